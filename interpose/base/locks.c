#include "interpose/base/locks.h"

#include <pthread.h>

#include "interpose/base/base.h"

static struct {
    _Alignas(CACHE_LINE) pthread_mutex_t mutex;
} locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = {PTHREAD_MUTEX_INITIALIZER}};

void lock(enum lock which)
{
    pthread_mutex_lock(&locks[which].mutex);
}

void unlock(enum lock which)
{
    pthread_mutex_unlock(&locks[which].mutex);
}

void lock_all(void)
{
    for (int i = 0; i < LOCK_COUNT; i++)
        lock(i);
}

void unlock_all(void)
{
    for (int i = 0; i < LOCK_COUNT; i++)
        unlock(i);
}
