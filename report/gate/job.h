/* A job is what CI runs: one program or a whole suite, perhaps several times over. job_load reads
 * its traces one at a time, and keeps only the figures that the gate can judge.
 *
 *     traces -> job -> baseline -> verdict      by counts.c, tests.c and times.c
 *                  \-------------> verdict      by budget.c
 *
 * A `struct figures *` below is an array, with an item for each run.
 */
#ifndef REPORT_GATE_JOB_H
#define REPORT_GATE_JOB_H

#include "report/analysis/report.h"
#include "report/gate/figures.h"
#include "report/places/matching.h"

/* A line of the program, the same in all runs. */
struct job_frame {
    struct location location;
    uint32_t number;
    uint32_t function_id; /* the same for all lines of one function */
};

/* A whole stack and the OpenCL function that it calls: what the model has as a caller. */
struct job_site {
    struct location location; /* that a report would name */
    enum cltap_function function;
    const struct job_frame **frames; /* innermost first; the last is the user's */
    uint32_t frame_count;
    uint32_t own_frame;    /* the index of the innermost of the user's frames */
    struct line_name name; /* of that frame */
    struct figures *runs;
    struct figures *pinning; /* the part of `runs` that only pins memory, or NULL */
};

static inline bool is_own_frame(const struct job_site *site, size_t index)
{
    return site->frames[index]->location.ownership ==
           site->frames[site->own_frame]->location.ownership;
}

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

struct job_test {
    const char *name;
    uint32_t run_count, last_run; /* of the runs that it was in */
    /* How many programs it launched that another test had built, over its processes and runs. */
    struct range_seen borrowed_builds;
};

/* What one site did in one test, without pinning. */
struct job_test_site {
    uint32_t test, site;
    uint32_t process;   /* the first that did it, numbered through all runs */
    uint32_t run_count; /* of the runs that it was in */
    bool repeats_build; /* it builds what its process had built before */
    bool lasts;         /* it leaves something to later tests, builds, or is in a fixture */
    const struct counts *counts;
    const char *shared; /* the function whose set-up it may be part of, or NULL */
};

/* What times depend on, besides the program. */
struct conditions {
    const char *device, *driver, *timing;
};

/* Shell patterns for a process's command line, or for the test that it was in. */
struct process_rules {
    ARRAY(const char *) left_out, may_crash;
};

struct job_options {
    const struct report_options *analysis;
    struct process_rules processes;
    bool is_version_1; /* a site is the one frame that cltap 0.1 named, and pinning counts */
    bool by_test;
    /* Each of these costs at least a pass over all calls. */
    bool with_commands; /* launches by kernel, and quiet times */
    bool with_spans, with_findings;
};

struct job {
    struct pool *pool;
    size_t run_count;
    char *const *paths; /* by run */
    struct figures *total, *functions[CLTAP_FUNCTION_COUNT];
    ARRAY(const struct job_frame *) frames;
    ARRAY(struct job_site) sites;
    ARRAY(struct job_kernel) kernels;
    ARRAY(struct job_launches) launches;
    ARRAY(struct job_finding) findings;
    ARRAY(struct job_test) tests;
    ARRAY(struct job_test_site) test_sites;
    struct conditions *conditions; /* by run */
    bool lacks_hashes, has_host_timing;
    size_t left_out_count, crashed_count; /* of processes, by `process_rules` */
    size_t accepted_count; /* of processes that failed, but whose parent then did not */
    /* A sentence, if a process or a run exited with a status other than 0. Such runs are judged,
     * but no baseline is advised from them.
     */
    const char *failure;
    const char *excusing_option; /* that says the failure is meant, or NULL */
    ARRAY(const char *) faults;  /* sentences: why these runs cannot be judged */
    ARRAY(const char *) notes;   /* sentences: why sites have no lines */
    const char *binding_note;    /* for a failure that is blamed on a binding; or NULL */
};

/* The brackets in a name such as test_size[64] need no escaping where it is given in full. */
bool matches_pattern(const char *pattern, const char *name);

/* Adds the patterns that `rules` lacks. */
void add_process_rules(struct process_rules *rules, const struct process_rules *more);

/* Names from a trace are made printable, so typed patterns must be too, to match them. */
void make_rules_printable(struct process_rules *rules, struct pool *pool);
void free_process_rules(struct process_rules *rules);

enum { MAX_RUNS = 1000 };

#define FAILURE_REMEDY "Mend the run that failed, and record it again."

/* Ends the name of a program's work between its tests. */
#define OUTSIDE_TESTS " (outside its tests)"

void job_load(struct job *job, char *const *paths, size_t count, const struct job_options *options);
void job_free(struct job *job);

/* Over the runs: the median of a time, and the highest of anything else. */
int64_t job_figure(const struct job *job, const struct figures *runs, enum figure figure);

#endif
