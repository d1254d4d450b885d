/* The library's locks. None is held across a call to the driver, whose callbacks come back in, to
 * the dynamic linker, which holds its own lock while a constructor calls OpenCL, or to the program.
 *
 * The program can still stop a thread that holds one: a signal handler may exit or jump away, and a
 * fork leaves all other threads behind. So there are two kinds.
 *
 * - A slow lock blocks signals, at the price of two system calls, so its owner always finishes.
 * - A quick lock costs one atomic operation. What it guards must be valid after every single store,
 *   because a waiter in the end takes it from an owner that never comes back.
 *
 * No lock is taken for a fork, as the program's own fork handlers may wait for a thread that needs
 * it. The child asks lock_was_held_at_fork, and drops what may be half changed.
 */
#ifndef INTERPOSE_BASE_LOCKS_H
#define INTERPOSE_BASE_LOCKS_H

#include "interpose/base/base.h"

enum { EVENT_SHARD_BITS = 4, EVENT_SHARDS = 1 << EVENT_SHARD_BITS };

/* Take them in this order. */
enum lock {
    LOCK_SESSION,
    LOCK_HASHING,
    LOCK_WATCH,
    LOCK_TARGETS,
    LOCK_THREADS,
    LOCK_PERIOD,
    LOCK_FILE,
    LOCK_DESCRIPTORS,
    FIRST_QUICK_LOCK,
    LOCK_OBJECTS = FIRST_QUICK_LOCK,
    LOCK_AREAS,
    LOCK_BACKLOGS,
    LOCK_DEFINITIONS,
    LOCK_FIRST_EVENT_SHARD,
    LOCK_COUNT = LOCK_FIRST_EVENT_SHARD + EVENT_SHARDS,
};

void lock(enum lock which);
void unlock(enum lock which);

/* For a signal handler's call: whether the code that it interrupted holds one of the above. */
bool holds_a_lock(void);

/* For a thread that has jumped out of our code. */
void unlock_all_held(void);

/* Frees them all in a forked child. */
void locks_after_fork(void);
bool lock_was_held_at_fork(enum lock which);

/* A quick lock of one object. Zeroed, it is free. */
struct quick_lock {
    _Atomic(const char *) owner;
};

/* Only its address is used, as the name of the thread. */
extern THREAD_LOCAL char lock_owner;

bool quick_lock_wait(struct quick_lock *lock);

/* False if this thread holds it already, in code that a signal has interrupted. */
static inline bool quick_lock(struct quick_lock *lock)
{
    const char *nobody = NULL;
    return atomic_compare_exchange_strong_explicit(&lock->owner, &nobody, &lock_owner,
                                                   memory_order_acquire, memory_order_relaxed) ||
           quick_lock_wait(lock);
}

static inline void quick_unlock(struct quick_lock *lock)
{
    atomic_store_explicit(&lock->owner, NULL, memory_order_release);
}

static inline bool quick_lock_is_held(const struct quick_lock *lock)
{
    return PEEK(lock->owner) == &lock_owner;
}

#endif
