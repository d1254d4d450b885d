/* Runs a program with and without changes, compares what it computes, and times it. */
#ifndef REPORT_TRY_EXPERIMENT_H
#define REPORT_TRY_EXPERIMENT_H

#include "report/try/changes.h"

/* What the results of two runs are compared by. */
enum aspect { ASPECT_ENDING, ASPECT_DATA, ASPECT_CHECK, ASPECT_COUNT };

struct run_result {
    uint64_t aspects[ASPECT_COUNT]; /* a status or a hash; a timed run has only the first */
    const char *ending;             /* "exited with status 1" */
    uint64_t reads, read_bytes;
    int64_t span_ns, wall_ns;
    uint64_t counts[MAX_TRIED_CHANGES][CLTAP_REASON_COUNT];
};

/* The end of what a run wrote on stderr, as printable lines. */
struct last_words {
    const char *lines[10];
    size_t count;
};

struct program {
    /* `done` is how far the experiment has got, from 0 to 1. */
    struct run_result (*run)(void *state, const struct tried_changes *changes, change_set set,
                             bool is_timed, double done);
    void *state;
    bool has_check;
};

enum try_result {
    TRY_FASTER,
    TRY_SLOWER,
    TRY_NO_DIFFERENCE,
    TRY_NOTHING_TO_TRY,
    TRY_RESULTS_DIFFER
};

struct experiment {
    const struct report *report;
    struct program program;
    size_t repeats;
    struct tried_changes changes;
    struct run_result unchanged; /* the first run, which the others are compared with */
    bool has_failed;             /* its status was not the expected one */
    struct last_words errors;    /* of that run, if it failed */

    enum try_result result;
    bool is_unsteady[ASPECT_COUNT]; /* unchanged runs differ from each other */
    bool differs[ASPECT_COUNT];     /* a changed run differed, though unchanged ones agree */
    const char *changed_ending;     /* of a run that differed */

    bool is_timed;
    change_set timed_set; /* the changes that are kept or, if none is, all that were timed */
    struct comparison span, wall;
    change_set saved_set;         /* of those that are kept, the ones that suit any input */
    struct comparison saved_span; /* with only those */
};

/* All before `result` must be set. */
void run_experiment(struct experiment *experiment);

static inline bool any_aspect(const bool aspects[ASPECT_COUNT])
{
    return aspects[ASPECT_ENDING] || aspects[ASPECT_DATA] || aspects[ASPECT_CHECK];
}

/* Whether there was anything of this aspect to tell a changed run from an unchanged one by. */
static inline bool was_compared(const struct experiment *experiment, enum aspect aspect)
{
    return experiment->result != TRY_NOTHING_TO_TRY && !experiment->is_unsteady[aspect] &&
           (aspect != ASPECT_DATA || experiment->unchanged.reads) &&
           (aspect != ASPECT_CHECK || experiment->program.has_check);
}

#endif
