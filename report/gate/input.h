/* For reading the files that people write and commit: baselines and budgets. */
#ifndef REPORT_GATE_INPUT_H
#define REPORT_GATE_INPUT_H

#include "report/base/memory.h"
#include "report/base/name_search.h"
#include "report/model/opencl_names.h"

/* The text with no byte order mark, or NULL after complaining. `what` is "budget" or the like. */
char *read_input(struct pool *pool, const char *what, const char *path, size_t limit,
                 const char *remedy);

struct name_search search_functions(const char *wanted);
struct name_search search_figures(const char *wanted); /* among the exact ones */

#endif
