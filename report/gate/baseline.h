/* What a job does, in terms that outlast a rebuild: no line numbers, addresses or folders.
 *
 * `cltap baseline` writes one to a file. `cltap check` reads that, makes another of today's job,
 * and compares the two.
 */
#ifndef REPORT_GATE_BASELINE_H
#define REPORT_GATE_BASELINE_H

#include "report/gate/job.h"

#include <stdio.h>

struct baseline_site {
    struct line_name name;
    enum cltap_function function;
    const struct counts *counts;
    const char *shared; /* this and the next three as in struct job_test_site */
    bool repeats_build, lasts;
    uint32_t process;
    int64_t host_ns, quiet_ns;   /* medians, where the baseline has times */
    const struct job_site *site; /* NULL in a baseline that was read from a file */
};

/* By name, then in the order of their lines. */
struct site_list {
    struct baseline_site *items;
    size_t count;
};

/* What a whole run does, or one test. */
struct work {
    struct site_list sites;
    struct counts total, functions[CLTAP_FUNCTION_COUNT];
};

struct baseline_test {
    const char *name;
    struct site_list sites;
    uint32_t borrowed_builds;
    const struct job_test *test; /* NULL in a baseline that was read from a file */
};

struct timing {
    enum timing_kind { TIMING_SPAN, TIMING_TRANSFERS, TIMING_KERNEL } kind;
    const char *kernel; /* else "" */
    int64_t *runs;      /* ascending; NULL if some command had no device times */
    size_t count;
};

struct baseline {
    int version;
    uint32_t figures; /* the set that it holds */
    bool by_test;
    struct process_rules processes;
    ARRAY(struct baseline_test) tests; /* by name */
    struct work whole;                 /* this and the rest are empty if it is by test */
    struct conditions conditions;
    ARRAY(struct timing) timings; /* none unless asked for; the span comes first */
};

#define BASELINE_KIND "cltap-baseline"

enum {
    BASELINE_VERSION = 2,
    MAX_BASELINE_SITES = 500000,
    MAX_BASELINE_BYTES = 96 << 20,
    MAX_TIMED_KERNELS = 10000,
    /* With fewer than five runs on each side, no outcome of a rank test is rarer than 1 in 100. */
    LEAST_TIMED_RUNS = 5,
    MOST_TIMED_RUNS = 50,
};

/* Fills in a baseline of which only the fields up to `processes` are set. Adds to the job's faults
 * if it cannot. The baseline's strings are the job's.
 */
void baseline_of_job(struct baseline *baseline, struct job *job, bool with_times);
void baseline_free(struct baseline *baseline);

/* Drops the tests that match a --leave-out pattern. */
void drop_left_out_tests(struct baseline *baseline);

size_t count_baseline_sites(const struct baseline *baseline);

/* Orders two struct baseline_test, for qsort. */
int compare_tests(const void *left, const void *right);

/* NULL if there is none. */
struct baseline_test *find_test(const struct baseline *baseline, const char *name);

/* One match for each site of `now`, for the caller to free. */
struct line_match *match_sites(struct site_list before, struct site_list now);

/* Whether `before` has calls like this site's with no names, in a module that now has lines. Sites
 * were then addresses, and which of them became this line is anyone's guess.
 */
bool was_nameless(struct site_list before, const struct baseline_site *site);

/* Whether some call comes through a module of the user's that gave no names. */
bool has_nameless_sites(const struct job *job);

/* Which tests of an older baseline to write anew, and whether to drop those that did not run. */
struct update {
    ARRAY(const char *) accepted; /* shell patterns */
    bool prunes;
    /* Set by update_baseline: */
    size_t added_count, accepted_count, dropped_count, absent_count;
};

/* Moves the new and the accepted tests of `now` into `old`. Gives a pattern that matches no test,
 * or NULL.
 */
const char *update_baseline(struct baseline *old, struct baseline *now, struct update *update);

/* NULL if times from the two can be compared; else how they differ. */
const char *difference_in_conditions(struct pool *pool, const struct conditions *a,
                                     const struct conditions *b);

void baseline_write(const struct baseline *baseline, FILE *out);

/* False after complaining. */
bool baseline_load(struct baseline *baseline, struct pool *pool, const char *path);

#endif
