/* For reading the files that people write and commit: baselines and budgets. */
#ifndef REPORT_GATE_INPUT_H
#define REPORT_GATE_INPUT_H

#include "report/base/memory.h"
#include "report/model/opencl_names.h"

#include <stdbool.h>

/* The text with no byte order mark, or NULL after complaining. `what` is "budget" or the like. */
char *read_input(struct pool *pool, const char *what, const char *path, size_t limit);

/* Finds, among the names offered, the one that is meant or else the one most like it. */
struct name_search {
    const char *wanted;
    const char *nearest; /* NULL until one is offered */
    size_t number;       /* as offered with `nearest` */
    size_t distance;
};

void offer_name(struct name_search *search, const char *name, size_t number);

/* Letter case does not count, unless it tells two names apart. */
bool found_name(const struct name_search *search);

struct name_search search_functions(const char *wanted);

#endif
