#include "interpose/state/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "interpose/base/locks.h"
#include "interpose/base/settings.h"
#include "interpose/state/backlog.h"
#include "interpose/state/hashing.h"
#include "interpose/trace/post_run.h"
#include "interpose/trace/process.h"

static bool has_started;

static void start_afresh_in_child(void)
{
    has_started = false;
    trace_after_fork();
    threads_after_fork();
    sites_after_fork();
    backlogs_after_fork();
    unlock_all();
}

static void note_quick_exit(void)
{
    trace_set_ending(CLTAP_ENDING_QUICK_EXIT);
}

static void set_up_process(void)
{
    settings_load();
    pthread_atfork(lock_all, unlock_all, start_afresh_in_child);
    at_quick_exit(note_quick_exit);
}

static struct thread *join(uint64_t start_ns)
{
    lock(LOCK_SESSION);
    bool is_first = !has_started;
    if (is_first) {
        struct cltap_header header = process_header(start_ns);
        trace_create(&header);
        has_started = true;
    }
    unlock(LOCK_SESSION);

    struct thread *thread = thread_start();
    if (!thread) {
        trace_note_no_memory();
        return NULL;
    }
    thread->writer.own_since = start_ns;
    if (is_first)
        process_describe(&thread->writer);
    else
        hashing_note_other_observer();
    if (is_first && settings.report)
        post_run_locate();
    return thread;
}

struct thread *session_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint64_t start_ns = now_ns();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, set_up_process);
    struct thread *thread = join(start_ns);
    pthread_setcancelstate(cancel_state, NULL);
    return thread;
}

void session_collect_last_stamps(void)
{
    /* An exit from a callback or a signal handler may hold the driver's locks. */
    if (trace_path() && !is_inside_call() && !current_callback) {
        int saved_errno = errno;
        struct thread *thread = current_thread ? current_thread : session_join();
        if (thread)
            backlogs_sweep(thread, SWEEP_ALL);
        errno = saved_errno;
    }
    backlogs_end_sweeps();
}

void session_collect_before_driver_exits(void)
{
    atexit(session_collect_last_stamps);
}

static void finish(int status, void *unused)
{
    (void)status;
    (void)unused;
    const char *trace = trace_path();
    trace_set_ending(CLTAP_ENDING_EXIT);
    if (trace && settings.report)
        post_run_report(trace);
}

/* Other libraries' destructors may still call OpenCL. A handler added now runs after them all. */
__attribute__((destructor)) static void finish_after_destructors(void)
{
    if (on_exit(finish, NULL) != 0)
        finish(0, NULL);
}
