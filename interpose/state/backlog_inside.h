/* What backlog.c, collect.c and sweeps.c share. */
#ifndef INTERPOSE_STATE_BACKLOG_INSIDE_H
#define INTERPOSE_STATE_BACKLOG_INSIDE_H

#include "interpose/base/locks.h"
#include "interpose/state/backlog.h"
#include "interpose/state/pending.h"

struct backlog {
    _Alignas(CACHE_LINE) struct quick_lock lock;
    struct pending pending;
    _Atomic uint64_t added;
    _Atomic uint64_t ended_serial;    /* all up to it have ended */
    _Atomic uint64_t given_up_serial; /* all up to it are to be released, ended or not */
    struct {
        uint64_t *serials;
        size_t count, capacity;
    } ended_alone;          /* commands after `ended_serial` that are known to have ended */
    uint64_t polled_serial; /* where the polling of an out-of-order queue has got to */
    /* The one thread that may erase entries, and so can ask the driver with the lock dropped. */
    const struct thread *collector;
    const struct target *target;
    const struct driver_habits *habits;
    struct backlog *next; /* under LOCK_BACKLOGS */
    atomic_bool out_of_order, may_be_polled, is_released;
    bool is_listed;       /* on the sweep list, or in a sweeper's hands; always so unless empty */
    bool was_collected;   /* since the last sweep came by */
    bool is_wanted_again; /* by a thread that found another collecting */
    bool is_abandoned;
};

/* False in a signal handler that has interrupted this thread's own use of it. */
static inline bool backlog_lock(struct thread *thread, struct backlog *backlog)
{
    if (thread)
        thread->locked_backlog = backlog;
    return quick_lock(&backlog->lock);
}

static inline void backlog_unlock(struct backlog *backlog)
{
    quick_unlock(&backlog->lock);
}

/* How far one look at a backlog goes. */
struct look {
    size_t misses; /* how many unfinished commands of an out-of-order queue it may pass over */
    size_t spared; /* of the newest, which it does not ask about */
    bool only_gives_up;
};

enum { USUAL_MISSES = 4 };

/* True if it found that commands of another backlog have ended. */
bool backlog_look(struct thread *thread, struct backlog *backlog, struct look look);

void list_for_sweeps(struct backlog *backlog);

/* Takes a backlog that nothing uses, or returns NULL; and gives one back. */
struct backlog *take_unused_backlog(void);
void recycle_backlog(struct backlog *backlog);

#endif
