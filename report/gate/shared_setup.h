/* Lets the set-up that tests share fall to any of them. job_sharing.c finds it. */
#ifndef REPORT_GATE_SHARED_SETUP_H
#define REPORT_GATE_SHARED_SETUP_H

#include "report/gate/baseline.h"

/* A test that did some set-up in the baseline, and the site at which it did. */
struct owner {
    const struct baseline_test *test;
    const struct baseline_site *site;
};

struct owners {
    ARRAY(struct owner) list;
};

struct shared_setup {
    const struct baseline *before, *now;
    struct pool *scratch;
    struct index kinds; /* of set-up: a program, a function of it, and an OpenCL function */
    ARRAY(struct owners) owners; /* by kind */
    struct index handed;    /* pairs of an owner and a process in which its set-up was taken over */
    struct index functions; /* the name of every function on the run's stacks */
};

void shared_setup_open(struct shared_setup *setup, const struct baseline *before,
                       const struct baseline *now, const struct job *job);
void shared_setup_close(struct shared_setup *setup);

/* Whether a site that is new in a test is set-up that another test did in the baseline, and does
 * not do in this process.
 */
bool takes_over_setup(struct shared_setup *setup, const struct baseline_test *test,
                      const struct baseline_site *site);

/* Whether a site of the baseline is set-up that today's `test` no longer does. */
bool is_rid_of_setup(const struct shared_setup *setup, const struct baseline_test *test,
                     const struct baseline_site *old);

#endif
