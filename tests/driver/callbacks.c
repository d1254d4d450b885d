/* Event callbacks: called inside the call that sets them if already due, else on our own thread. */
#include "tests/driver/schedule.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

enum { NAP_NS = 50000 };

struct callback {
    cl_event event;
    cl_int trigger;
    void (*function)(cl_event event, cl_int status, void *data);
    void *data;
    struct callback *prev, *next;
};

static struct callback *waiting;
static pid_t thread_owner; /* a forked child needs a thread of its own */

static bool is_due(const struct callback *callback)
{
    return event_status(callback->event) <= callback->trigger;
}

static void deliver(struct callback *callback)
{
    cl_int status = event_status(callback->event);
    callback->function(callback->event, status < 0 ? status : callback->trigger, callback->data);
    release(callback->event);
    free(callback);
}

/* Sleeps until the event of some callback is scheduled. Returns NULL if none is due yet. */
static struct callback *take_due_callbacks(void)
{
    struct callback *due = NULL, *callback, *next;
    lock();
    for (bool any_scheduled = false;; wait_for_change()) {
        struct callback *all = waiting;
        waiting = NULL;
        DL_FOREACH_SAFE (all, callback, next) {
            any_scheduled |= callback->event->scheduled;
            if (is_due(callback))
                DL_APPEND(due, callback);
            else
                DL_APPEND(waiting, callback);
        }
        if (any_scheduled)
            break;
    }
    unlock();
    return due;
}

static void *deliver_for_ever(void *unused)
{
    for (;;) {
        struct callback *due = take_due_callbacks(), *callback, *next;
        if (!due)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        DL_FOREACH_SAFE (due, callback, next)
            deliver(callback);
    }
    return unused;
}

static void start_thread(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, deliver_for_ever, NULL) != 0)
        abort();
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread_owner = getpid();
}

void add_callback(cl_event event, cl_int trigger,
                  void (*function)(cl_event event, cl_int status, void *data), void *data)
{
    struct callback *callback = allocate(sizeof *callback);
    *callback = (struct callback){retain(event), trigger, function, data, NULL, NULL};
    if (is_due(callback)) {
        deliver(callback);
        return;
    }
    lock();
    DL_APPEND(waiting, callback);
    if (thread_owner != getpid())
        start_thread();
    announce_change();
    unlock();
}

cl_int clSetEventCallback(cl_event event, cl_int trigger,
                          void (*function)(cl_event event, cl_int status, void *data), void *data)
{
    if (!is(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    if (!function || trigger < CL_COMPLETE || trigger > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    disturb_by_asking(event, "clSetEventCallback");
    add_callback(event, trigger, function, data);
    return CL_SUCCESS;
}
