#include "report/probe/child.h"

#include "report/base/errors.h"
#include "report/base/progress.h"
#include "report/base/units.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_TICK_MS = 1, LONGEST_TICK_MS = 64, NS_PER_MS = 1000000 };

/* Memory that the parent shares with the child. */
static struct mailbox {
    _Atomic unsigned steps;
    _Atomic double fraction_done;
    char problem[sizeof((struct child_job *)NULL)->problem];
    _Alignas(max_align_t) char data[];
} * mailbox;

void child_step(double fraction_done)
{
    mailbox->fraction_done = fraction_done;
    mailbox->steps++;
}

void child_fail(const char *format, ...)
{
    char problem[sizeof mailbox->problem];
    va_list values;
    va_start(values, format);
    vsnprintf(problem, sizeof problem, format, values);
    va_end(values);
    if (mailbox)
        memcpy(mailbox->problem, problem, sizeof problem);
    else
        complain("the driver %s", problem); /* in a child that has called exec */
    _exit(1);
}

/* A driver may call exit, even with status 0, and then the work is not done. */
static void fail_on_exit(int status, void *unused)
{
    (void)unused;
    child_fail("ended the process with status %d", status);
}

__attribute__((noreturn)) static void be_child(const struct child_job *job)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    on_exit(fail_on_exit, NULL);
    job->work(mailbox->data);
    _exit(0);
}

/* False if the child went silent. It is then killed but not awaited, as it may be stuck. */
static bool await(pid_t child, const struct child_job *job, int *status)
{
    unsigned seen = 0;
    int64_t silent_ns = 0;
    for (int tick = FIRST_TICK_MS; waitpid(child, status, WNOHANG) == 0;
         tick += tick < LONGEST_TICK_MS) {
        if (silent_ns >= job->timeout_ns) {
            kill(child, SIGKILL);
            return false;
        }
        poll(NULL, 0, tick);
        unsigned steps = mailbox->steps;
        silent_ns = steps == seen ? silent_ns + (int64_t)tick * NS_PER_MS : 0;
        seen = steps;
        if (job->task && steps)
            progress_show(job->task, mailbox->fraction_done);
    }
    return true;
}

bool run_in_child(struct child_job *job)
{
    size_t size = sizeof *mailbox + job->size;
    mailbox = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t child = -1;
    if (mailbox != MAP_FAILED) {
        memcpy(mailbox->data, job->data, job->size);
        child = fork();
    }
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (child == 0)
        be_child(job);

    int status = 0;
    char *problem = job->problem;
    size_t room = sizeof job->problem;
    *problem = '\0';
    if (!await(child, job, &status))
        snprintf(problem, room, "gave no answer for %s", show_time(job->timeout_ns).text);
    else if (WIFSIGNALED(status))
        snprintf(problem, room, "crashed (%s)", strsignal(WTERMSIG(status)));
    else if (*mailbox->problem)
        memcpy(problem, mailbox->problem, room);
    else if (WEXITSTATUS(status) != 0)
        snprintf(problem, room, "ended the process with status %d", WEXITSTATUS(status));
    job->killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    memcpy(job->data, mailbox->data, job->size);
    munmap(mailbox, size);
    progress_clear();
    return !*problem;
}
