/* What a job does, in terms that outlast a rebuild: no lines, addresses or folders. */
#ifndef REPORT_GATE_BASELINE_H
#define REPORT_GATE_BASELINE_H

#include "report/gate/job.h"

#include <stdio.h>

/* The lowest and highest of the runs. */
struct counts {
    struct range_seen {
        int64_t low, high;
    } of[EXACT_FIGURES];
};

bool has_counts(const struct counts *counts);

struct baseline_site {
    const char *file;   /* without its folder; the module's name where there are no lines */
    const char *caller; /* "" if unknown */
    enum cltap_function function;
    struct counts counts;
    int64_t host_ns, quiet_ns;   /* medians, where the baseline has times */
    const struct job_site *site; /* NULL in a baseline that was read from a file */
};

struct timing {
    enum timing_kind { TIMING_SPAN, TIMING_TRANSFERS, TIMING_KERNEL } kind;
    const char *kernel; /* else "" */
    int64_t *runs;      /* ascending; NULL if some command had no device times */
    size_t count;
};

struct baseline {
    struct counts total, functions[CLTAP_FUNCTION_COUNT];
    ARRAY(struct baseline_site) sites; /* by file and caller, then in the order of their lines */
    struct setup setup;
    ARRAY(struct timing) timings; /* none unless asked for; the span comes first */
};

enum {
    MAX_BASELINE_SITES = 10000,
    /* With fewer than five runs on each side, no outcome of a rank test is rarer than 1 in 100. */
    LEAST_TIMED_RUNS = 5,
    MOST_TIMED_RUNS = 50,
};

/* Adds to the job's faults if it cannot. The baseline's strings are the job's. */
void baseline_of_job(struct baseline *baseline, struct job *job, bool with_times);
void baseline_free(struct baseline *baseline);

/* Orders by file, then caller. */
int compare_callers(const struct baseline_site *a, const struct baseline_site *b);

/* NULL if times from the two can be compared; else how they differ. */
const char *setup_difference(struct pool *pool, const struct setup *a, const struct setup *b);

void baseline_write(const struct baseline *baseline, FILE *out);

/* False after complaining. */
bool baseline_load(struct baseline *baseline, struct pool *pool, const char *path);

#endif
