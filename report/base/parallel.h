/* Spreads work over the cores. No two threads may use one pool. */
#ifndef REPORT_BASE_PARALLEL_H
#define REPORT_BASE_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

/* How many threads are worth starting for work on so many items: at least 1. */
size_t useful_threads(size_t items);

/* Work that comes in numbered pieces, which must be done in order. */
struct job {
    /* Called with 0, 1, 2 and so on, until it returns false for its last piece. */
    bool (*do_piece)(void *state, size_t piece);
    void *state;
    bool follows; /* it does each piece only after the job before it has */
};

/* Returns when all the jobs are done. Different jobs run side by side, if each has at least a
 * hundred thousand `items` to go through. None begins a piece until all have finished the one that
 * is `most_apart` before it, so a ring of that many buffers is enough to hand pieces on.
 */
void run_jobs(const struct job *jobs, size_t count, size_t most_apart, size_t items);

/* Calls `task` with each index below `count`, side by side in the same way. */
void in_parallel(void (*task)(void *context, size_t index), void *context, size_t count,
                 size_t items);

#endif
