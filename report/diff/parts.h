/* The steps of diff_build. */
#ifndef REPORT_DIFF_PARTS_H
#define REPORT_DIFF_PARTS_H

#include "report/diff/diff.h"

/* Gives each site of each run a number, the same for those that are one place in the program. */
struct site_pairs {
    uint32_t *numbers[SIDE_COUNT]; /* by site; in the diff's pool */
};

struct site_pairs pair_sites(struct diff *diff);
void measure_rows(struct diff *diff, const struct site_pairs *pairs);
void explain_change(struct diff *diff);
void compare_environments(struct diff *diff);

#define EACH_SIDE(side) for (enum side side = BEFORE; (side) < SIDE_COUNT; (side)++)

#endif
