/* Tells which of a baseline's sites each of today's is, when lines move and names change. */
#ifndef REPORT_GATE_MATCH_H
#define REPORT_GATE_MATCH_H

#include "report/gate/baseline.h"

struct pairing {
    const struct baseline_site *before; /* NULL if the site is new */
    /* Its counts are as they were, or its caller still makes the same calls in the same order. */
    bool is_certain;
    const struct baseline_site *twin; /* the like line next to a new one: either may be the new */
};

/* One for each of the sites of `now`; no site of `before` is in two. */
struct pairing *match_sites(struct pool *pool, const struct baseline *before,
                            const struct baseline *now);

#endif
