/* The backlogs that hold anything stand in one list, so that those of queues which the program
 * never waits on are looked at too.
 *
 * The list is under a quick lock, so it must be valid after every store. sys/queue.h does not
 * promise that.
 */
#include <stdlib.h>

#include "interpose/state/backlog_inside.h"

enum { QUEUES_PER_SWEEP = 4 };

static struct backlog *sweep_first, *sweep_last, *unused;
static size_t sweep_length;
static atomic_bool sweeps_have_ended;

struct backlog *take_unused_backlog(void)
{
    lock(LOCK_BACKLOGS);
    struct backlog *backlog = unused;
    if (backlog)
        unused = backlog->next;
    unlock(LOCK_BACKLOGS);
    return backlog;
}

void recycle_backlog(struct backlog *backlog)
{
    lock(LOCK_BACKLOGS);
    backlog->next = unused;
    atomic_signal_fence(memory_order_release);
    unused = backlog;
    unlock(LOCK_BACKLOGS);
}

void list_for_sweeps(struct backlog *backlog)
{
    lock(LOCK_BACKLOGS);
    backlog->next = NULL;
    atomic_signal_fence(memory_order_release);
    *(sweep_first && sweep_last ? &sweep_last->next : &sweep_first) = backlog;
    sweep_last = backlog;
    sweep_length++;
    unlock(LOCK_BACKLOGS);
}

static struct backlog *next_to_sweep(size_t *others)
{
    lock(LOCK_BACKLOGS);
    struct backlog *backlog = sweep_first;
    if (backlog)
        sweep_first = backlog->next;
    *others = sweep_length = sweep_first && sweep_length ? sweep_length - 1 : 0;
    unlock(LOCK_BACKLOGS);
    return backlog;
}

/* Puts it back on the list while it is in use; an idle one gives up its memory. */
static void finish_sweeping(struct thread *thread, struct backlog *backlog, bool is_in_use)
{
    bool stays = true, is_abandoned = false;
    struct entry *entries = NULL;
    if (backlog_lock(thread, backlog)) {
        is_abandoned = backlog->is_abandoned;
        stays = backlog->pending.first != backlog->pending.end || backlog->collector ||
                (is_in_use && !is_abandoned);
        backlog->is_listed = stays;
        backlog->was_collected = false;
        if (!stays) {
            entries = backlog->pending.entries;
            backlog->pending.capacity = backlog->ended_alone.count = 0;
            atomic_signal_fence(memory_order_release);
            backlog->pending.entries = NULL;
        }
        backlog_unlock(backlog);
    }
    free(entries);
    if (stays)
        list_for_sweeps(backlog);
    else if (is_abandoned)
        recycle_backlog(backlog);
}

static bool gives_up(const struct backlog *backlog, enum sweep sweep)
{
    bool is_released = PEEK(backlog->is_released);
    return (sweep == SWEEP_RELEASED_UNPOLLED && is_released && !backlog_may_be_polled(backlog)) ||
           (sweep == SWEEP_RELEASED && is_released) ||
           (sweep == SWEEP_HOLDING_MEMORY && !backlog->habits->events_hold_no_memory);
}

/* True if it found that commands of another backlog have ended. */
static bool sweep_one(struct thread *thread, struct backlog *backlog, enum sweep sweep)
{
    bool is_in_use = false, found_other_ends = false;
    if (backlog_lock(thread, backlog)) {
        is_in_use = backlog->was_collected;
        backlog_unlock(backlog);
    }
    if (gives_up(backlog, sweep))
        POKE(backlog->given_up_serial, backlog_serial(backlog));
    struct look look = {.misses = sweep >= SWEEP_ALL ? SIZE_MAX / 2 : USUAL_MISSES,
                        .only_gives_up = current_callback};
    if (sweep != SWEEP_NEGLECTED || !is_in_use)
        found_other_ends = backlog_look(thread, backlog, look);
    finish_sweeping(thread, backlog, is_in_use);
    return found_other_ends;
}

static bool sweep_in_turn(struct thread *thread, enum sweep sweep)
{
    bool found_other_ends = false;
    size_t left = sweep >= SWEEP_ALL ? SIZE_MAX : QUEUES_PER_SWEEP;
    while (left-- && !PEEK(sweeps_have_ended)) {
        size_t others;
        struct backlog *backlog = next_to_sweep(&others);
        if (!backlog)
            break;
        found_other_ends |= sweep_one(thread, backlog, sweep);
        if (left > others)
            left = others;
    }
    return found_other_ends;
}

void backlogs_sweep(struct thread *thread, enum sweep sweep)
{
    while (sweep >= SWEEP_ALL && sweep_in_turn(thread, SWEEP_ALL))
        continue;
    if (sweep != SWEEP_ALL)
        sweep_in_turn(thread, sweep);
}

void backlogs_end_sweeps(void)
{
    sweeps_have_ended = true;
}

bool backlogs_sweeps_have_ended(void)
{
    return sweeps_have_ended;
}

/* The parent collects its own commands, and other threads may have left any backlog locked. */
void backlogs_after_fork(void)
{
    sweep_first = sweep_last = unused = NULL;
    sweep_length = 0;
}
