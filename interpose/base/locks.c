#include "interpose/base/locks.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"
#include "interpose/base/system.h"

enum {
    SPINS = 200,
    YIELDS = 20,
    NAP_NS = 100000,
    /* A waiter takes over a quick lock after five seconds or more, though the work under it takes
     * nanoseconds. It counts naps and reads no clock, so that time in which the whole process was
     * stopped does not count.
     */
    NAPS_BEFORE_TAKING_OVER = 50000,
};

THREAD_LOCAL char lock_owner;

static struct {
    _Alignas(CACHE_LINE) struct quick_lock quick;
    pthread_mutex_t mutex;
    sigset_t signals; /* that the owner had blocked before */
    bool was_held_at_fork;
} locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = {.mutex = PTHREAD_MUTEX_INITIALIZER}};

bool quick_lock_wait(struct quick_lock *lock)
{
    const char *awaited = NULL;
    for (unsigned tries = 0;; tries++) {
        const char *owner = PEEK(lock->owner);
        if (owner == &lock_owner)
            return false;
        bool is_deserted = owner == awaited && tries > NAPS_BEFORE_TAKING_OVER;
        if ((!owner || is_deserted) &&
            atomic_compare_exchange_strong(&lock->owner, &owner, &lock_owner))
            return true;
        if (owner != awaited && tries > SPINS)
            tries = SPINS;
        awaited = owner;
        if (tries > SPINS + YIELDS &&
            sandbox_allows(SYS_nanosleep)) /* the raw call is no point of cancellation */
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
        else if (tries > SPINS)
            sched_yield();
    }
}

void lock(enum lock which)
{
    if (which >= FIRST_QUICK_LOCK) {
        quick_lock(&locks[which].quick);
        return;
    }
    sigset_t before = hold_signals();
    pthread_mutex_lock(&locks[which].mutex);
    locks[which].signals = before;
    POKE(locks[which].quick.owner, &lock_owner);
}

void unlock(enum lock which)
{
    quick_unlock(&locks[which].quick);
    if (which >= FIRST_QUICK_LOCK)
        return;
    sigset_t before = locks[which].signals;
    pthread_mutex_unlock(&locks[which].mutex);
    restore_signals(&before);
}

bool holds_a_lock(void)
{
    for (int i = 0; i < LOCK_COUNT; i++)
        if (quick_lock_is_held(&locks[i].quick))
            return true;
    return false;
}

void unlock_all_held(void)
{
    for (int i = LOCK_COUNT - 1; i >= 0; i--)
        if (quick_lock_is_held(&locks[i].quick))
            unlock(i);
}

void locks_after_fork(void)
{
    for (int i = 0; i < LOCK_COUNT; i++) {
        locks[i].was_held_at_fork = PEEK(locks[i].quick.owner);
        quick_unlock(&locks[i].quick);
        locks[i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
}

bool lock_was_held_at_fork(enum lock which)
{
    return locks[which].was_held_at_fork;
}
