/* What is left of a process while its report is written; post_run.h says why. It starts with its
 * signals blocked, so the program's timers and children cannot change its status.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "interpose/base/base.h"
#include "interpose/base/system.h"
#include "interpose/trace/post_run.h"

enum { QUIET_SECONDS = 2 };

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* So that pipes end and locks are freed, as they would be by now. */
static void close_files_but_stderr(void)
{
    DIR *listing = opendir("/proc/self/fd");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > STDERR_FILENO && file != dirfd(listing))
            close(file);
    }
    if (listing)
        closedir(listing);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    int file;
    do
        file = open("/dev/null", O_RDWR);
    while (file >= 0 && file <= STDERR_FILENO);
    close(file);
}

/* The report inherits our blocked signals, so a closed stderr cannot kill it, and only we can end
 * it.
 */
static pid_t start_report(char *trace)
{
    char *words[] = {getenv(HOLDER_PROGRAM),    "report", "--post-run", trace,
                     getenv(HOLDER_EXECUTABLE), NULL};
    pid_t child;
    return words[0] && posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0 ? child : -1;
}

/* Signals that the program ignored, as under nohup, stay ignored. */
static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < LENGTH(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, interrupts[i]);
    }
    return signals;
}

/* False if it did not write the report. */
static bool wait_for_report(pid_t child)
{
    sigset_t signals = awaited_signals();
    const struct timespec quiet = {.tv_sec = QUIET_SECONDS}, *limit = &quiet;
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigtimedwait(&signals, NULL, limit);
        if (number < 0 && errno == EAGAIN) {
            say("the program has ended, and its report is being written. Ctrl-C or SIGTERM skips "
                "that, and CLTAP_REPORT=0 turns it off.");
            limit = NULL;
        } else if (number > 0 && number != SIGCHLD) {
            kill(child, SIGKILL);
        }
    }
    return status == 0;
}

/* The dynamic linker jumps here, where x86 code expects to have been called. */
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void holder_start(void)
{
    const char *status = getenv(HOLDER_STATUS);
    char *trace = getenv(HOLDER_TRACE);
    if (!status || !trace) {
        say("this is a library, to be named in LD_PRELOAD. See 'cltap --help'.");
        _exit(2);
    }
    close_files_but_stderr();
    signal(SIGCHLD, SIG_DFL);
    pid_t child = start_report(trace);
    if (child < 0 || !wait_for_report(child))
        say_how_to_report(trace);
    _exit((int)strtol(status, NULL, 10));
}
