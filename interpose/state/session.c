#include "interpose/state/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "interpose/base/locks.h"
#include "interpose/base/readable.h"
#include "interpose/base/sandbox.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"
#include "interpose/linker/modules.h"
#include "interpose/state/backlog.h"
#include "interpose/state/events.h"
#include "interpose/state/hashing.h"
#include "interpose/state/objects.h"
#include "interpose/state/visit.h"
#include "interpose/state/windows.h"
#include "interpose/trace/post_run.h"
#include "interpose/trace/process.h"

/* Below this bit, the alerts count the forks that are under way. */
enum { HAS_STOOD_DOWN = 1 << 30, FORKS = HAS_STOOD_DOWN - 1 };

atomic_uint session_alerts;

static bool has_started;
static _Atomic pid_t forking_process;

static void before_fork(void)
{
    if (sandbox_allows_recording())
        forking_process = getpid();
    session_alerts++;
}

static void after_fork_in_parent(void)
{
    session_alerts--;
}

static void start_afresh_in_child(void)
{
    if (!(atomic_fetch_and(&session_alerts, ~FORKS) & FORKS))
        return;
    if (session_alerts & HAS_STOOD_DOWN)
        return;
    has_started = false;
    locks_after_fork();
    trace_after_fork();
    chunks_after_fork();
    partial_after_fork();
    threads_after_fork();
    backlogs_after_fork();
    windows_after_fork();
    objects_after_fork();
    events_after_fork();
    areas_after_fork();
}

/* The program's own fork handlers may come before ours, and call OpenCL in the child. */
bool session_goes_on(void)
{
    if (session_alerts & HAS_STOOD_DOWN)
        return false;
    if (getpid() != forking_process)
        start_afresh_in_child();
    return true;
}

void session_stand_down(bool is_recording)
{
    if (is_recording) {
        trace_count_dropped();
        trace_stop(CLTAP_LOSS_SANDBOX, EPERM);
    }
    session_alerts |= HAS_STOOD_DOWN;
}

static void follow_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, start_afresh_in_child);
}

/* At the start, since the first OpenCL call may be made in a fork handler, where none can be added.
 * Another library's constructor may make it even earlier.
 */
__attribute__((constructor)) static void follow_forks_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, follow_forks);
}

static void note_quick_exit(void)
{
    session_set_ending(CLTAP_ENDING_QUICK_EXIT);
}

static void set_up_process(void)
{
    settings_load();
    clocks_choose();
    follow_forks_once();
    at_quick_exit(note_quick_exit);
}

static void prepare_report(void)
{
    const void *linker_address = pointer_to(getauxval(AT_BASE));
    struct loaded_object library, linker;
    if (find_loaded_object(&has_started, &library))
        post_run_prepare(library.path,
                         find_loaded_object(linker_address, &linker) ? linker.path : NULL);
}

static struct thread *join(uint64_t start_ns)
{
    lock(LOCK_SESSION);
    bool is_first = !has_started;
    if (is_first) {
        struct cltap_header header = process_header(start_ns);
        trace_create(&header);
        partial_begin(start_ns);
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
        prepare_report();
    return thread;
}

struct thread *session_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint64_t start_ns = now_ns();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigset_t signals = hold_signals();
    pthread_once(&once, set_up_process);
    struct thread *thread = join(start_ns);
    restore_signals(&signals);
    pthread_setcancelstate(cancel_state, NULL);
    return thread;
}

void session_collect_last_stamps(void)
{
    int saved_errno = errno;
    struct visit visit;
    struct thread *thread =
        sandbox_allows_recording() && trace_path() && !holds_a_lock() ? visit_begin(&visit) : NULL;
    if (thread) {
        /* An exit from a callback or a signal handler may hold the driver's locks. */
        if (!visit.outer && !visit.interrupted && !current_callback)
            backlogs_sweep(thread, SWEEP_ALL);
        visit_end(thread, &visit);
    }
    errno = saved_errno;
    backlogs_end_sweeps();
}

void session_collect_before_driver_exits(void)
{
    atexit(session_collect_last_stamps);
}

void session_set_ending(enum cltap_ending ending)
{
    if (sandbox_allows_recording())
        trace_set_ending(ending, 0);
}

void session_set_exit(enum cltap_ending ending, int status)
{
    if (sandbox_allows_recording())
        trace_set_ending(ending, cltap_status_field(status));
}

static void finish(int status, void *unused)
{
    (void)unused;
    session_set_exit(CLTAP_ENDING_EXIT, status);
    const char *trace = settings.report && sandbox_allows_recording() ? trace_path() : NULL;
    if (trace)
        post_run_arrange(trace, status);
}

/* Other libraries' destructors may still call OpenCL. A handler added now runs after them all. */
__attribute__((destructor)) static void finish_after_destructors(void)
{
    if (on_exit(finish, NULL) != 0)
        session_set_ending(CLTAP_ENDING_EXIT);
}
