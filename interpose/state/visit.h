/* A visit is the time that a thread spends in one call, in our code or in the driver's.
 *
 * Visits usually follow one another. When one begins and the last has not ended, there are three
 * possible causes:
 *
 * - The driver is running a callback, or a signal has interrupted the driver. The thread's state is
 *   whole, so the new call is recorded inside the old one.
 * - A signal has interrupted our own code, perhaps in the middle of a record. The handler's calls
 *   get a second state, the stand-in, which shares nothing with the first.
 * - The program has left the old call for good, by longjmp or an exception. Its place on the stack
 *   tells: the new visit lies no deeper, or the old one has been overwritten.
 */
#ifndef INTERPOSE_STATE_VISIT_H
#define INTERPOSE_STATE_VISIT_H

#include "interpose/state/session.h"

/* Must lie on the stack. */
struct visit {
    uintptr_t seal; /* made from its address, to tell whether it has been overwritten */
    const struct visit *outer;
    struct thread *interrupted; /* set if the visit uses its stand-in */
};

static inline uintptr_t seal_of(const struct visit *visit)
{
    return ~(uintptr_t)visit;
}

/* Brackets the call to the driver. The fences keep our stores on their own side of it. */
static inline void visit_set_in_driver(struct thread *thread, bool is_in_driver)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->is_in_driver = is_in_driver;
    atomic_signal_fence(memory_order_seq_cst);
}

/* The state for an unusual visit to use, or NULL if there is none. */
struct thread *visit_find_state(struct visit *visit);

/* NULL if the call cannot be recorded; there is then no visit to end. */
static inline struct thread *visit_begin(struct visit *visit)
{
    struct thread *thread = current_thread;
    visit->interrupted = NULL;
    if (UNLIKELY(!thread || thread->visit || PEEK(session_alerts)) &&
        !(thread = visit_find_state(visit)))
        return NULL;
    visit->seal = seal_of(visit);
    visit->outer = thread->visit;
    visit_set_in_driver(thread, false);
    thread->visit = visit;
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

static inline void visit_end(struct thread *thread, const struct visit *visit)
{
    visit_set_in_driver(thread, true); /* as an outer visit was */
    thread->visit = visit->outer;
    if (UNLIKELY(visit->interrupted) && current_thread == thread)
        current_thread = visit->interrupted;
}

#endif
