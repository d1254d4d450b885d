/* Each scenario makes ten blocking writes, and then ends or divides in its own way. */
#include "tests/recording/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

enum { WRITES = 10, STATUS = 7 };

static void reap(pid_t child)
{
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        errx(1, "the child failed");
}

static void write_and_return(void)
{
    write_blocking(WRITES);
}

/* The argument is the signal's number. */
static void die_of_signal(void)
{
    write_blocking(WRITES);
    signal((int)count_argument(), SIG_DFL);
    raise((int)count_argument());
}

static void exit_without_handlers(void)
{
    write_blocking(WRITES);
    if (strcmp(argument, "quick_exit") == 0)
        quick_exit(STATUS);
    if (strcmp(argument, "_Exit") == 0)
        _Exit(STATUS);
    _exit(STATUS);
}

static void replace_process(void)
{
    char *self = "/proc/self/exe", *words[] = {"endings", "return", NULL};
    write_blocking(WRITES);
    if (strcmp(argument, "execl") == 0)
        execl(self, words[0], words[1], NULL);
    if (strcmp(argument, "execle") == 0)
        execle(self, words[0], words[1], NULL, environ);
    if (strcmp(argument, "execlp") == 0)
        execlp(self, words[0], words[1], NULL);
    if (strcmp(argument, "execvp") == 0)
        execvp(self, words);
    if (strcmp(argument, "execv") == 0)
        execv(self, words);
    exit(1);
}

static void fail_to_exec_then_die(void)
{
    write_blocking(WRITES);
    execl("/no/such/program", "program", NULL);
    warn("exec");
    raise(SIGKILL);
}

/* One child goes on with its parent's objects, one exits, and one borrows its memory. */
static void fork_children(void)
{
    write_blocking(WRITES);
    pid_t child = fork();
    if (child == 0) {
        write_blocking(3);
        exit(0);
    }
    reap(child);
    if ((child = fork()) == 0)
        exit(0);
    reap(child);
    if ((child = vfork()) == 0) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        _exit(0);
    reap(child);
    write_blocking(WRITES);
    if (*argument)
        raise(SIGKILL);
}

static void *write_for_ever(void *unused)
{
    for (;;)
        write_blocking(1);
    return unused;
}

static void exit_while_a_thread_works(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, write_for_ever, NULL);
    write_blocking(WRITES);
    usleep(2000);
}

static void hang(void)
{
    write_blocking(WRITES);
    write_after(lane.queue, MADE(clCreateUserEvent(device.context, &status)));
    CHECK(clFinish(lane.queue)); /* never returns */
}

static void write_once(void)
{
    write_blocking(1);
}

static bool writes_in_destructor;

__attribute__((destructor)) static void destroy(void)
{
    if (writes_in_destructor) {
        write_once();
        CHECK(clReleaseCommandQueue(lane.queue));
    }
}

static void call_after_main(void)
{
    atexit(write_once);
    write_blocking(WRITES);
    atexit(write_once);
    writes_in_destructor = true;
}

static void release_queue(void)
{
    CHECK(clFinish(lane.queue));
    CHECK(clReleaseCommandQueue(lane.queue));
    CHECK(clReleaseMemObject(lane.input));
    CHECK(clReleaseContext(device.context));
}

/* The handler, set before the driver's own, runs after it. */
static void release_after_the_driver(void)
{
    atexit(release_queue);
    for (int i = 0; i < WRITES; i++)
        write_after(lane.queue, NULL);
    usleep(20000);
}

const struct scenario scenarios[] = {
    {"return", write_and_return},
    {"signal", die_of_signal},
    {"exit", exit_without_handlers},
    {"exec", replace_process},
    {"failed-exec", fail_to_exec_then_die},
    {"fork", fork_children},
    {"busy-thread", exit_while_a_thread_works},
    {"hang", hang},
    {"after-main", call_after_main},
    {"after-driver", release_after_the_driver},
    {0},
};
