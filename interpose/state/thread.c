#include "interpose/state/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "interpose/base/locks.h"

THREAD_LOCAL struct thread *current_thread;
THREAD_LOCAL const void *current_callback;

static SLIST_HEAD(, thread) free_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

/* A later destructor of the same thread may call OpenCL again, and then starts afresh. */
static void thread_end(void *state)
{
    current_thread = NULL;
    lock(LOCK_THREADS);
    /* A thread that was cancelled in our own code may have left its state torn. */
    for (struct thread *thread = state; thread; thread = thread->stand_in) {
        if (!thread->visit || thread->is_in_driver)
            SLIST_INSERT_HEAD(&free_threads, thread, free_links);
    }
    unlock(LOCK_THREADS);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, thread_end) == 0;
}

/* The first few need no allocation: without its state, a thread could not hide cltap. */
static struct thread *take_unused(void)
{
    static struct thread reserve[4];
    static size_t reserve_used;
    lock(LOCK_THREADS);
    struct thread *thread = SLIST_FIRST(&free_threads);
    if (thread)
        SLIST_REMOVE_HEAD(&free_threads, free_links);
    else if (reserve_used < LENGTH(reserve))
        thread = &reserve[reserve_used++];
    unlock(LOCK_THREADS);
    if (thread)
        return thread;
    thread = mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return thread == MAP_FAILED ? NULL : thread;
}

struct thread *thread_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    struct thread *thread = take_unused();
    if (!thread)
        return NULL;
    thread->target = NULL;
    thread->visit = NULL;
    thread->stand_in = NULL;
    thread->has_scopes = false;
    thread->stacks.bounds = (struct stack_bounds){0};
    thread->is_stand_in = current_thread;
    thread->errno_location = &errno;
    writer_take_over(&thread->writer);
    if (has_exit_key && !current_thread) /* a stand-in ends with its thread */
        pthread_setspecific(exit_key, thread);
    return current_thread = thread;
}

void threads_after_fork(void)
{
    if (is_inside_call())
        writer_detach(&current_thread->writer);
    if (has_exit_key)
        pthread_setspecific(exit_key, NULL);
    current_thread = NULL;
    SLIST_INIT(&free_threads);
}
