/* The steps of job_load. */
#ifndef REPORT_GATE_GATHERING_H
#define REPORT_GATE_GATHERING_H

#include "report/gate/job.h"

struct gathering {
    struct job *job;
    const struct job_options *options;
    struct copies copies;
    /* These give a thing the same number in every run. */
    struct index frames, function_ids, sites, kernels, launches, tests, test_sites, notes, traces;
    uint32_t process_count; /* of the earlier runs */

    size_t run;
    struct model *model;
    uint32_t *site_of_caller;
};

#define ADD_FAULT(job, ...) (*APPEND((job)->faults) = pool_printf((job)->pool, __VA_ARGS__))

static inline struct figures *new_runs(struct job *job)
{
    return POOL_ARRAY(job->pool, struct figures, job->run_count);
}

static inline uint32_t number_text(struct index *index, const char *text)
{
    return index_add(index, text, strlen(text) + 1);
}

static inline struct job_site *job_site_of(const struct gathering *gathering, uint32_t caller)
{
    return &gathering->job->sites.items[gathering->site_of_caller[caller]];
}

/* job_processes.c: reads a trace without the processes that are left out, and adds a fault if it
 * cannot be judged. NULL if it cannot be read.
 */
struct model *load_run(struct gathering *gathering, const char *path, const char *name);

/* job_statuses.c: `excused` marks, by process, those that are left out or may crash. Call it before
 * any is left out, as a parent or a cause may be among them.
 */
void gather_statuses(struct job *job, const struct model *model, const bool *excused);

/* A command line without folders, which differ from one checkout to the next. */
const char *short_command(struct pool *pool, const struct process *process);

/* job_sites.c: fills in `site_of_caller`, and adds the callers' figures. */
void gather_sites(struct gathering *gathering);

/* job_commands.c: adds launches by kernel and quiet times; and each site's share of the span. */
void gather_commands(struct gathering *gathering);
void share_span(struct gathering *gathering, int64_t span_ns);

/* job_pinning.c: a tally for each call that only pins memory. Free the items. */
struct pinning {
    ARRAY(struct test_tally) calls;
};

struct pinning find_pinning(const struct model *model);

/* job_tests.c: adds the run's tests. It sorts the test_tallies, and takes the pinning out. */
void gather_tests(struct gathering *gathering, const struct pinning *pinning);

/* Gives an index into the test_tallies, once they are sorted. */
bool find_tally(const struct model *model, uint32_t process, uint32_t test, uint32_t caller,
                uint32_t *index);

/* job_sharing.c: what tests leave behind for each other. */
struct sharing {
    const char *shared; /* this and the next two as in struct job_test_site */
    bool repeats_build, lasts;
    uint32_t borrowed_builds;
};

/* One for each of the model's test tallies, in its pool. `test_of_tally` gives the job's test. */
struct sharing *find_sharing(const struct gathering *gathering, const uint32_t *test_of_tally);

/* Whether the scope is the set-up or the teardown of a test's fixtures in pytest. */
bool is_fixture(const struct scope *scope);

#endif
