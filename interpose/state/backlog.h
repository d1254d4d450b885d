/* A queue's commands whose stamps are still to be read. Each gets a *serial*: 1, 2, 3 and so on.
 *
 * On most drivers it does harm to ask about a command that may be unfinished. So the taps note what
 * the program itself learns, and the backlog works out what else must have ended. Say that uploads
 * 1 to 3 are on one queue, and kernel 7 on another waits for upload 2. The backlog keeps that wait
 * as a *link*. Once the program has waited for kernel 7, kernels 1 to 7 have ended, since their
 * queue is in order. So has upload 2, by the link, and so upload 1. Upload 3 is left alone.
 *
 * Where asking is harmless the rest are polled too, oldest first, so that the cost of a look does
 * not grow with how many are waiting.
 *
 * To *collect* a command is to record its stamps and release its event. To *give it up* is to
 * release the event with no stamps.
 */
#ifndef INTERPOSE_STATE_BACKLOG_H
#define INTERPOSE_STATE_BACKLOG_H

#include "interpose/state/drivers.h"
#include "interpose/state/thread.h"

/* Never freed, only reused, and its serials go on counting: a stale pointer finds nothing. */
struct backlog;

/* NULL without memory. */
struct backlog *backlog_create(const struct target *target, const struct driver_habits *habits,
                               bool out_of_order);
void backlog_set_out_of_order(struct backlog *backlog, bool out_of_order);
bool backlog_is_out_of_order(const struct backlog *backlog);
bool backlog_may_be_polled(const struct backlog *backlog);

/* The program has released its queue. */
void backlog_note_release(struct backlog *backlog);

/* We no longer know its queue. What it holds is still collected if it may be polled, and else given
 * up.
 */
void backlog_abandon(struct backlog *backlog);

/* The latest serial. */
uint64_t backlog_serial(const struct backlog *backlog);

struct addition {
    cl_event event;
    uint32_t id;
    uint64_t serial_before; /* read before the driver was called */
    bool follows_all;       /* even on an out-of-order queue, as a barrier with no wait list does */
    const struct awaited *awaited; /* may be NULL */
};

/* Takes over one reference to the event, and returns its serial; or 0 if it cannot. */
uint64_t backlog_add(struct thread *thread, struct backlog *backlog,
                     const struct addition *addition);

bool backlog_holds(struct thread *thread, struct backlog *backlog, uint64_t serial);

/* Whether the driver may be asked about this command. */
bool backlog_may_ask(struct thread *thread, struct backlog *backlog, uint64_t serial);

/* These two make no call to the driver, so they are safe in a callback, and `thread` may be NULL.
 * `status` is CL_COMPLETE, or an error, which says nothing of any other command.
 */
void backlog_note_end(struct thread *thread, struct backlog *backlog, uint64_t serial,
                      cl_int status);
void backlog_note_all_ended(struct backlog *backlog, uint64_t up_to_serial);

/* Records and releases what has ended. */
void backlog_collect(struct thread *thread, struct backlog *backlog);

enum sweep {
    SWEEP_NEGLECTED, /* a few queues that nobody has collected from lately */
    SWEEP_SOME,      /* a few queues */
    SWEEP_ALL,
    /* These sweep all, and then give up the events that are left: */
    SWEEP_RELEASED_UNPOLLED, /* of released queues that may not be polled */
    SWEEP_RELEASED,          /* of all released queues */
    SWEEP_HOLDING_MEMORY,    /* of drivers whose events may keep memory alive */
};

/* Collects from queues that the program is not waiting on, taking them in turn. In a callback it
 * asks the driver nothing, and only gives commands up.
 */
void backlogs_sweep(struct thread *thread, enum sweep sweep);
void backlogs_end_sweeps(void);
bool backlogs_sweeps_have_ended(void);

/* For a thread that has jumped out of our code. */
void backlogs_forget_thread(struct thread *thread);

void backlogs_after_fork(void);

#endif
