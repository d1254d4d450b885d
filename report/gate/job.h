/* Repeated runs of one job, reduced to the figures that the gate can judge. */
#ifndef REPORT_GATE_JOB_H
#define REPORT_GATE_JOB_H

#include "report/analysis/report.h"
#include "report/base/quantity.h"

enum figure {
    FIGURE_H2D_BYTES,
    FIGURE_D2H_BYTES,
    FIGURE_D2D_BYTES,
    FIGURE_MAPPED_BYTES,
    FIGURE_COMMANDS,
    FIGURE_BLOCKING_CALLS,
    FIGURE_WAITS,
    FIGURE_SMALL_TRANSFERS,
    FIGURE_FAILED_CALLS,
    EXACT_FIGURES, /* those above do not depend on timing, and make up a baseline */
    FIGURE_CALLS = EXACT_FIGURES,
    FIGURE_BYTES,
    FIGURE_UNTIMED_COMMANDS,
    FIGURE_DROPPED_RECORDS,
    FIGURE_HOST_NS,
    FIGURE_BLOCKED_NS,
    FIGURE_DEVICE_NS,
    FIGURE_QUIET_NS, /* device time, had each command been as quick as the quickest tenth like it */
    FIGURE_WALL_NS,
    FIGURE_SPAN_NS,
    FIGURE_COUNT
};

const char *figure_key(enum figure figure); /* as in the JSON report's totals */
enum quantity_kind figure_kind(enum figure figure);

/* Each `runs` below points to one of these for each run. */
struct figures {
    int64_t of[FIGURE_COUNT];
};

struct job_site {
    struct location location;
    enum cltap_function function;
    struct figures *runs;
};

struct job_kernel {
    const char *name;
    struct figures *runs;
};

/* The launches of one kernel from one site. */
struct job_launches {
    uint32_t kernel, site;
    struct figures *runs;
};

struct job_finding {
    size_t run;
    uint32_t site;
    enum severity severity;
    int64_t saving_ns;
    const char *rule, *message, *advice;
};

/* What times depend on, besides the program. */
struct setup {
    const char *device, *driver, *timing;
};

struct job {
    struct pool *pool;
    size_t run_count;
    struct figures *total, *functions[CLTAP_FUNCTION_COUNT];
    ARRAY(struct job_site) sites;
    ARRAY(struct job_kernel) kernels;
    ARRAY(struct job_launches) launches;
    ARRAY(struct job_finding) findings;
    struct setup *setups; /* by run */
    bool lacks_hashes, has_host_timing;
    ARRAY(const char *) faults; /* sentences: why these runs cannot be judged */
    ARRAY(const char *) notes;  /* sentences: why sites have no lines */
    const char *binding_note;   /* for a failure that is blamed on a binding; may be NULL */
};

enum { MAX_RUNS = 1000 };

void job_load(struct job *job, char *const *paths, size_t count,
              const struct report_options *options);
void job_free(struct job *job);

/* Over the runs: the median of a time, and the highest of anything else. */
int64_t job_figure(const struct job *job, const struct figures *runs, enum figure figure);

#endif
