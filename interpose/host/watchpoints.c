#include "interpose/host/watchpoints.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"
#include "interpose/base/system.h"

enum { MAX_FAILURES = 3, LARGEST_POINT = 8 };

/* The other name of clone, which no sanitizer takes for a fork. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

static struct tracer tracer;
static pid_t helper;
static _Atomic uint32_t owner; /* the tid of the thread that has the helper, or 0 */
static uint64_t orders_given, ordering_ns, resumed_ns;
static unsigned failures;

/* Gives the helper an order, as tracer.h describes. False if it did not answer. */
static bool ring_doorbell(enum tracer_order order)
{
    uint64_t before = now_ns();
    tracer.order = order;
    tracer.has_answered = false;
    tracer.doorbell = 1;
    ordering_ns += now_ns() - before;
    orders_given++;
    return tracer.has_answered;
}

static void reap_helper(void)
{
    if (sandbox_allows(SYS_wait4))
        syscall(SYS_wait4, helper, NULL, __WCLONE, NULL);
    helper = 0;
    owner = 0;
}

/* Where Yama is on, a child may trace its parent only with permission. That replaces any that the
 * program gave, as MPI does, so it is given only after a refusal.
 */
static bool start_helper(const struct thread *thread, bool gives_permission)
{
    static _Alignas(16) char stack[32 << 10];
    tracer.tid = (pid_t)thread->writer.tid;
    tracer.visit = &thread->visit;
    tracer.has_let_go = false;
    tracer.order = TRACER_START;
    tracer.state = TRACER_AWAITS_PERMISSION;
    int flags = CLONE_VM | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID;
    pid_t pid =
        __clone(tracer_main, stack + sizeof stack, flags, &tracer, NULL, NULL, &tracer.state);
    if (pid < 0)
        return false;
    helper = pid;
    if (gives_permission)
        prctl(PR_SET_PTRACER, pid, 0, 0, 0);
    uint32_t waiting = TRACER_AWAITS_PERMISSION;
    atomic_compare_exchange_strong(&tracer.state, &waiting, TRACER_ATTACHES);
    syscall(SYS_futex, &tracer.state, FUTEX_WAKE, 1, NULL);
    while (tracer.state == TRACER_ATTACHES)
        syscall(SYS_futex, &tracer.state, FUTEX_WAIT, TRACER_ATTACHES, NULL);
    /* The doorbell is a watchpoint, so an answer proves that they work. */
    if (ring_doorbell(TRACER_PAUSE)) {
        owner = thread->writer.tid;
        return true;
    }
    tracer.order = TRACER_STOP;
    reap_helper();
    return false;
}

/* A hit is a SIGTRAP. If that is blocked or ignored, the kernel undoes the program's choice. */
static bool may_be_trapped(void)
{
    sigset_t blocked;
    struct sigaction action;
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGTRAP) &&
           sigaction(SIGTRAP, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

/* The program's sandbox might kill it for such a helper, and Valgrind would. */
static bool may_have_helper(void)
{
    return !sandbox_has_filter() && !is_under_valgrind();
}

static bool have_helper(const struct thread *thread)
{
    static bool needs_permission;
    if (helper && watchpoints_are_lost() && watchpoints_free() == WATCHPOINTS)
        reap_helper();
    if (helper)
        return owner == thread->writer.tid && !watchpoints_are_lost();
    for (; failures < MAX_FAILURES && may_have_helper() && may_be_trapped();
         failures++, needs_permission = true)
        if (start_helper(thread, needs_permission)) {
            failures = 0;
            return true;
        }
    return false;
}

static size_t largest_point(uintptr_t start, size_t size)
{
    size_t point = LARGEST_POINT;
    while (point > size || start % point)
        point /= 2;
    return point;
}

unsigned watchpoints_needed(const char *start, size_t size)
{
    unsigned count = 0;
    for (size_t done = 0; done < size && count <= WATCHPOINTS; count++)
        done += largest_point((uintptr_t)start + done, size - done);
    return count;
}

unsigned watchpoints_free(void)
{
    unsigned count = 0;
    for (size_t i = 0; i < WATCHPOINTS; i++)
        count += !tracer.points[i].size;
    return count;
}

unsigned watchpoints_add(const struct thread *thread, const char *start, size_t size)
{
    if (watchpoints_needed(start, size) > watchpoints_free() || !have_helper(thread))
        return 0;
    /* The registers may still hold a point that has been removed, whose hit would pass for ours. */
    if (tracer.order != TRACER_PAUSE)
        ring_doorbell(TRACER_PAUSE);
    unsigned points = 0;
    for (size_t i = 0, done = 0; done < size; i++) {
        struct watchpoint *point = &tracer.points[i];
        if (point->size)
            continue;
        point->is_hit = false;
        point->address = (uintptr_t)start + done;
        point->size = largest_point(point->address, size - done);
        done += point->size;
        points |= 1U << i;
    }
    return points;
}

void watchpoints_remove(unsigned points)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (points >> i & 1)
            tracer.points[i].size = 0;
}

bool watchpoints_were_hit(unsigned points)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (points >> i & 1 && tracer.points[i].is_hit)
            return true;
    return false;
}

bool watchpoints_are_lost(void)
{
    return tracer.has_let_go || tracer.state == TRACER_GONE;
}

bool watchpoints_are_held(const struct writer *writer)
{
    return PEEK(owner) == writer->tid;
}

void watchpoints_after_fork(void)
{
    watchpoints_remove(~0U);
    helper = 0;
    owner = 0;
}

static void give_order(const struct writer *writer, enum tracer_order order)
{
    if (PEEK(owner) == writer->tid && !watchpoints_are_lost())
        ring_doorbell(order);
}

void watchpoints_interrupt(struct writer *writer, enum tracer_order order)
{
    if (PEEK(owner) != writer->tid)
        return;
    begin_own_time(writer);
    uint64_t away_ns = now_ns() - resumed_ns;
    give_order(writer, order);
    /* Each stop held the program up for about as long as an order takes. */
    uint64_t stopped_ns = atomic_exchange(&tracer.stops, 0) * ordering_ns / orders_given;
    writer->own_ns += stopped_ns < away_ns ? stopped_ns : away_ns;
}

void watchpoints_resume(const struct writer *writer)
{
    give_order(writer, TRACER_WATCH_PROGRAM);
    if (watchpoints_are_held(writer))
        resumed_ns = now_ns();
}

void watchpoints_tidy(const struct writer *writer)
{
    if (!helper || watchpoints_free() < WATCHPOINTS)
        return;
    give_order(writer, TRACER_STOP);
    if (watchpoints_are_lost())
        reap_helper();
}
