#include "interpose/apply/call.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "interpose/apply/debt.h"
#include "interpose/apply/scorecard.h"
#include "interpose/apply/sites.h"
#include "interpose/base/locks.h"
#include "interpose/entry/entries.h"
#include "interpose/linker/binding.h"
#include "interpose/linker/libc.h"

/* The recorder looks for this, and marks its trace as that of a changed run. */
EXPORTED const char clTapChangesCalls[] = "";

/* The frames of two entry points differ in size by less than this. A signal handler's call lies
 * deeper than that, since the kernel puts a large frame before it.
 */
enum { FRAME_SLACK = 512 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_met_driver, is_in_forked_child;
static atomic_uint forks_under_way;
static _Atomic(pid_t) forking_process;
static __attribute__((tls_model("initial-exec"))) _Thread_local struct {
    unsigned depth;
    volatile enum { UNLOCKED, LOCKING, LOCKED } lock;
    uintptr_t frame; /* of the call that holds the lock */
} thread;

void applier_lock(void)
{
    thread.lock = LOCKING;
    pthread_mutex_lock(&mutex);
    thread.lock = LOCKED;
}

void applier_unlock(void)
{
    thread.lock = LOCKING;
    pthread_mutex_unlock(&mutex);
    thread.lock = UNLOCKED;
}

/* The lock is held by this very thread. Either a signal handler has interrupted the applier, or the
 * program has jumped out of it. A handler lies deeper on the stack, or on a stack of its own.
 */
static bool has_jumped_out(const void *frame)
{
    stack_t signal_stack;
    return (uintptr_t)frame + FRAME_SLACK >= thread.frame &&
           sigaltstack(NULL, &signal_stack) == 0 && !(signal_stack.ss_flags & SS_ONSTACK);
}

/* A child of a process that has used OpenCL must not wait for, or send, what its parent owes. The
 * program's own fork handlers may run in it before ours.
 */
static bool is_cut_off_by_fork(void)
{
    return PEEK(is_in_forked_child) || (PEEK(forks_under_way) && getpid() != PEEK(forking_process));
}

bool applier_try_lock(void)
{
    const void *frame = __builtin_frame_address(0);
    if (is_cut_off_by_fork() || thread.lock == LOCKING)
        return false;
    if (thread.lock == UNLOCKED) {
        applier_lock();
    } else {
        debt_pay_in_emergency();
        if (!has_jumped_out(frame))
            return false;
    }
    thread.frame = (uintptr_t)frame;
    return true;
}

bool applier_is_in_call(void)
{
    return thread.depth;
}

bool is_loader_starting(void)
{
    return applier_is_in_call();
}

static void before_fork(void)
{
    forking_process = getpid();
    forks_under_way++;
}

static void after_fork_in_parent(void)
{
    forks_under_way--;
}

static void after_fork_in_child(void)
{
    forks_under_way = 0;
    locks_after_fork();
    POKE(is_in_forked_child, PEEK(has_met_driver));
    scorecard_after_fork();
}

static void start(void)
{
    sites_load_plan();
    scorecard_load_settings();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Before the program can change its folder or its environment; or earlier, at a first call. */
__attribute__((constructor)) static void start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

/* What is owed is paid at the exit, when the program may have closed its loader. */
EXPORTED int dlclose(void *handle)
{
    int saved_errno = errno;
    targets_keep_loaded();
    errno = saved_errno;
    return real_dlclose(handle);
}

bool call_enter(struct call *call, const struct target *target, enum cltap_function function,
                const void *caller)
{
    *call = (struct call){
        .function = function, .role = function_role(function), .program_errno = errno};
    thread.depth++;
    start_once();
    if (!PEEK(has_met_driver))
        has_met_driver = true;
    call->site = site_at(caller, !is_cut_off_by_fork());
    call->target = target ? target : call->site->target ? call->site->target : any_target();
    call->real = call->target ? PEEK(call->target->real[function]) : NULL;
    scorecard_start_call(call);
    call->is_tapped = call->real && (sites_have_plan() || scorecard_wants_digest()) &&
                      !call->site->is_in_driver && applier_try_lock();

    errno = call->program_errno;
    return call->real;
}

void call_leave(struct call *call)
{
    if (call->is_tapped) {
        applier_unlock();
        errno = call->program_errno;
    }
    scorecard_end_call(call);
    thread.depth--;
}
