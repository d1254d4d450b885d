/* Matching a name that someone typed. */
#ifndef REPORT_BASE_NAME_SEARCH_H
#define REPORT_BASE_NAME_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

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

/* The nearest is no further off than two letters swapped. */
bool is_likely_typo(const struct name_search *search);

#endif
