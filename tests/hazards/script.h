/* A random program, as data: the steps of a loop's body.
 *
 * The steps are free of races, so a script has one right result. It holds every wait that it needs,
 * and others that it does not. Whatever takes a needed wait away changes the result.
 */
#ifndef TESTS_HAZARDS_SCRIPT_H
#define TESTS_HAZARDS_SCRIPT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_STEPS = 64, QUEUES = 3, UNORDERED_QUEUE = 2, NO_STEP = -1 };

enum data {
    /* On the device. */
    BUFFER_A,
    BUFFER_B,
    TABLE,     /* read-only for kernels */
    TEMPORARY, /* made anew by RENEW */
    PART_OF_A, /* a sub-buffer */
    /* In both places. */
    HOST_POINTER,
    FINE_SVM,
    /* On the host. */
    ARRAY_A,
    ARRAY_B,
    ARRAY_C,
    DATA_COUNT
};

enum verb {
    /* Commands. */
    WRITE,
    WRITE_ROWS, /* many small writes, adjacent or strided */
    READ,
    COPY,
    FILL,
    LAUNCH,
    MAP, /* blocks, changes the data, and unmaps */
    MARK,
    LATCH, /* a marker behind a user event, which another thread sets after refilling `to` */
    /* Waits. */
    FINISH,
    WAIT,
    POLL,
    AWAIT_CALLBACK,
    /* Others. */
    QUERY,   /* of an event that is known to be complete */
    MISTAKE, /* a write that the driver refuses */
    RENEW,   /* replaces TEMPORARY */
    REFILL,  /* the host writes `to` */
    USE,     /* the host reads `from` */
};

static inline bool is_command(enum verb verb)
{
    return verb <= LATCH;
}

struct uses {
    unsigned reads, writes; /* a bit for each enum data */
};

static inline bool clash(struct uses a, struct uses b)
{
    return (a.writes & (b.reads | b.writes)) || (a.reads & b.writes);
}

struct step {
    enum verb verb;
    int queue;
    enum data from, to;
    struct uses uses;
    int after;  /* the step whose event this one waits for or asks about, or NO_STEP */
    int choice; /* between two forms of the verb */
    bool blocks;
    bool is_for_later; /* it is waited for at once, but the host needs it only after another wait */
    bool wants_event, is_on_other_thread;
    /* Edits. A removed step may still be made in the first round, the last, or both. */
    bool is_removed, stays_first, stays_last, is_merged;
};

static inline bool is_made_in(const struct step *step, bool is_first_round, bool is_last_round)
{
    return !step->is_removed || (step->stays_first && is_first_round) ||
           (step->stays_last && is_last_round);
}

struct script {
    struct step steps[MAX_STEPS];
    int count;
    bool has_twin; /* a second thread runs it at the same time, on its own data */
};

/* `is_for_applier` lets a step that does not block be for later too. */
struct script make_script(uint32_t seed, bool has_shared_memory, bool has_fine_svm,
                          bool is_for_applier);

/* The first step that could race with an earlier one after the edits, or NO_STEP. */
int find_race(const struct script *script);

#endif
