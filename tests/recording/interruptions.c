/* Programs that fork, jump or take signals in the midst of OpenCL. Each is valid on the null
 * driver, which takes no lock of its own.
 */
#include "tests/recording/scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>

enum { FORKS = 40, WRITES = 100 };

static void (*before_fork)(void), (*in_parent)(void), (*in_child)(void);

static void run_before_fork(void)
{
    if (before_fork)
        before_fork();
}

static void run_in_parent(void)
{
    if (in_parent)
        in_parent();
}

static void run_in_child(void)
{
    if (in_child)
        in_child();
}

static void add_fork_handlers(void)
{
    pthread_atfork(run_before_fork, run_in_parent, run_in_child);
}

/* Before any library's constructor, so that these are older than the recorder's. */
__attribute__((section(".preinit_array"),
               used)) static void (*const earliest)(void) = add_fork_handlers;

static void fork_many(int count)
{
    while (count--) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        if (waitpid(child, &status, 0) != child || status != 0)
            errx(1, "a child failed");
    }
}

static void write_once(void)
{
    write_blocking(1);
}

static void call_in_fork_handlers(void)
{
    before_fork = in_parent = in_child = write_once;
    write_once();
    fork_many(3);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool should_stop;

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
}

static void give_mutex(void)
{
    pthread_mutex_unlock(&mutex);
}

static void use_new_objects(void)
{
    cl_mem buffer = MADE(clCreateBuffer(device.context, 0, WRITE_BYTES, NULL, &status));
    CHECK(clReleaseEvent(write_after(lane.queue, NULL)));
    CHECK(clFinish(lane.queue));
    CHECK(clReleaseMemObject(buffer));
}

static void *work_under_mutex(void *unused)
{
    while (!should_stop) {
        take_mutex();
        for (int i = 0; i < WRITES; i++)
            use_new_objects();
        give_mutex();
        usleep(100);
    }
    return unused;
}

static void fork_beside_worker(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work_under_mutex, NULL);
    fork_many(FORKS);
    should_stop = true;
    pthread_join(worker, NULL);
}

/* The driver's own fork handler takes its lock before this program's handler takes the mutex. So a
 * call that needs the driver's lock must not be made under the mutex. On the null driver only the
 * making of pinned memory needs it, which the applier does at its first change to a write.
 */
static void lock_in_fork_handlers(void)
{
    use_new_objects();
    before_fork = take_mutex;
    in_parent = in_child = give_mutex;
    fork_beside_worker();
}

/* Some children find our locks held by the worker, which is not among their threads. */
static void call_in_children(void)
{
    in_child = use_new_objects;
    fork_beside_worker();
}

static void set_timer(void (*handler)(int), long first_us, long period_us)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, first_us}}, NULL);
}

static void clean_up(void)
{
    CHECK(clFinish(lane.queue));
    CHECK(clReleaseMemObject(lane.input));
    CHECK(clReleaseCommandQueue(lane.queue));
}

static void exit_on_signal(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as programs do on Ctrl-C */
}

/* The argument is the microseconds until the signal. */
static void exit_from_handler(void)
{
    write_once();
    atexit(clean_up);
    set_timer(exit_on_signal, count_argument(), 0);
    for (;;)
        write_once();
}

static volatile sig_atomic_t signals_seen;

static void flush_on_signal(int number)
{
    (void)number;
    if (clFlush(lane.queue) != CL_SUCCESS) /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
        _exit(1);
    signals_seen++;
}

/* Prints how many writes it made. */
static void call_from_handler(void)
{
    long writes = 1;
    write_once();
    flush_on_signal(0);
    set_timer(flush_on_signal, 100, 100);
    for (; signals_seen < 300; writes++)
        write_once();
    set_timer(SIG_IGN, 0, 0);
    printf("%ld\n", writes);
}

static sigjmp_buf way_out;

static void jump_on_signal(int number)
{
    siglongjmp(way_out, number); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

/* Its frame covers that of an earlier call, without writing to it. */
__attribute__((noinline)) static void write_from_deep_frame(void)
{
    char unused[8192];
    __asm__ volatile("" : : "r"(unused) : "memory");
    write_blocking(WRITES);
    __asm__ volatile("" : : "r"(unused) : "memory");
}

/* A time-out on a wait. It ends with no chance to collect, so only the calls can have done so. */
static void jump_out_of_wait(void)
{
    cl_event never = MADE(clCreateUserEvent(device.context, &status));
    if (!sigsetjmp(way_out, 1)) {
        set_timer(jump_on_signal, 20000, 0);
        clWaitForEvents(1, &never);
    }
    if (strcmp(argument, "deep") == 0)
        write_from_deep_frame();
    else
        write_blocking(WRITES);
    CHECK(clFinish(lane.queue));
    _exit(0);
}

/* Most of these jumps are out of the recorder's own code. Then it writes on a new line. */
static void jump_at_random(void)
{
    static int jumps;
    write_once();
    sigsetjmp(way_out, 1);
    if (jumps++ < 200) {
        set_timer(jump_on_signal, 50 + jumps, 0);
        for (;;)
            CHECK(clFinish(lane.queue));
    }
    for (int i = 0; i < WRITES; i++)
        CHECK(clEnqueueTask(lane.queue, lane.kernel, 0, NULL, NULL));
    CHECK(clFinish(lane.queue));
    _exit(0);
}

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

/* Counts SIGTERMs until a SIGUSR2. */
static void count_terms(void)
{
    sigset_t last;
    sigemptyset(&last);
    sigaddset(&last, SIGUSR2);
    sigprocmask(SIG_BLOCK, &last, NULL);
    signal(SIGTERM, count_signal);
    puts("ready");
    while (sigwaitinfo(&last, NULL) != SIGUSR2)
        printf("signal %d\n", (int)signals_seen);
    printf("%d in all\n", (int)signals_seen);
}

const struct scenario scenarios[] = {
    {"fork-handlers-call", call_in_fork_handlers},
    {"fork-handlers-lock", lock_in_fork_handlers},
    {"children-call", call_in_children},
    {"handler-exits", exit_from_handler},
    {"handler-calls", call_from_handler},
    {"jump-from-wait", jump_out_of_wait},
    {"jump-at-random", jump_at_random},
    {"count-terms", count_terms},
    {0},
};
