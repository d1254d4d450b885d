/* Judging a job against a baseline. Each function adds to the verdict. */
#ifndef REPORT_GATE_GATES_H
#define REPORT_GATE_GATES_H

#include "report/gate/baseline.h"
#include "report/gate/verdict.h"

/* How far a figure may rise: an amount, plus a share of the baseline's total. */
struct tolerance {
    double amount, share;
};

struct comparison {
    const char *path; /* of `before` */
    const struct baseline *before, *now;
    struct tolerance tolerances[EXACT_FIGURES];
    double min_effect; /* the share by which a time may rise */
};

/* A whole run or one test, then and now. */
struct versions {
    const struct work *before, *now;
    const struct line_match *matches; /* by site of `now` */
    const char *test;                 /* or NULL */
    int64_t extra_builds;             /* that it may do in place of another test */
};

/* For a site that is not blamed because it was_nameless. */
static inline void note_nameless_site(struct verdict *verdict, const struct baseline_site *site)
{
    verdict->nameless_module = site->site->frames[site->site->own_frame]->location.module;
}

/* Adds an outcome for each figure; of a test, only for those that fail. */
void judge_counts(struct verdict *verdict, const struct comparison *comparison,
                  const struct versions *versions);
void judge_times(struct verdict *verdict, const struct comparison *comparison,
                 const struct line_match *matches);
void judge_tests(struct verdict *verdict, const struct comparison *comparison);

/* The exact one-sided Mann-Whitney test: the chance that, were all runs alike, those of `now` would
 * rank at least this far above those of `before`. A tie counts against them.
 */
double chance_of_ranks(const int64_t *before, size_t before_count, const int64_t *now,
                       size_t now_count);

#endif
