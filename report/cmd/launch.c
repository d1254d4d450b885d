#include "report/cmd/launch.h"

#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/numbers.h"
#include "report/cmd/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void add_to_list(const char *variable, const char *item, bool goes_first)
{
    struct pool *pool = pool_create();
    const char *list = getenv(variable);
    if (list && *list)
        item = pool_printf(pool, "%s:%s", goes_first ? item : list, goes_first ? list : item);
    setenv(variable, item, 1);
    pool_destroy(pool);
}

void require_preloadable(const char *library)
{
    if (strchr(library, ':'))
        fail("%s cannot be loaded from a path with a colon; move cltap", library);
}

void inject_library(const char *library, enum via via)
{
    require_preloadable(library);
    if (via == VIA_LAYER) {
        /* The last layer is the nearest to the program. */
        add_to_list("OPENCL_LAYERS", library, false);
        return;
    }
    /* LD_PRELOAD is split at spaces too, but a search path is not. */
    if (strchr(library, ' ')) {
        const char *name = basename(library);
        add_to_list("LD_LIBRARY_PATH", strndupa(library, name - library), false);
        library = name;
    }
    /* A sanitizer's runtime insists on coming first, and the applier must see who calls. */
    const char *preloaded = getenv("LD_PRELOAD");
    bool is_behind = preloaded && (strstr(preloaded, "san.so") || strstr(preloaded, "clang_rt.") ||
                                   strstr(preloaded, "libcltap-apply"));
    add_to_list("LD_PRELOAD", library, !is_behind);
}

static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGABRT};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    return signals;
}

/* Whether the signal was sent to our whole group, and the program is still in that group. */
static bool got_it_too(pid_t child, const struct witness *witness, int signal_number)
{
    return witness_saw(witness, signal_number) && getpgid(child) == getpgrp();
}

static int wait_for(pid_t child, const sigset_t *signals, const struct witness *witness)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD && !got_it_too(child, witness, number))
            kill(child, number);
    }
    /* A Ctrl-C that ended the program must not also cut off its report. */
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
    return status;
}

static const char *launch_hint(const char *program, int error)
{
    if (error == EACCES)
        return "; make it executable or, if it is a script, name its interpreter first";
    if (error != ENOENT)
        return "";
    if (access(program, F_OK) == 0)
        return strchr(program, '/') ? "; the file is there, so its interpreter or loader is missing"
                                    : "; write ./ before a program in this folder";
    if (strchr(program, '='))
        return "; set variables before 'cltap', or write 'env' before them";
    return strchr(program, ' ') ? "; do not quote the program and its arguments as one word" : "";
}

static void complain_of_launch(const char *program, int error)
{
    complain("cannot run %s: %s%s", program, strerror(error), launch_hint(program, error));
}

int become_program(char **command)
{
    execvp(command[0], command);
    int error = errno;
    complain_of_launch(command[0], error);
    return error == ENOENT ? 127 : 126;
}

struct ending launch_program(char **command)
{
    sigset_t signals = awaited_signals(), mask;
    sigprocmask(SIG_BLOCK, &signals, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    time_t start_time = time(NULL);
    int exec_error[2], error = 0;
    pid_t child = pipe2(exec_error, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        fail("cannot start %s: %s", command[0], strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execvp(command[0], command);
        _exit(write(exec_error[1], &errno, sizeof errno) > 0 && errno == ENOENT ? 127 : 126);
    }
    close(exec_error[1]);
    bool started = read(exec_error[0], &error, sizeof error) <= 0;
    close(exec_error[0]);
    if (!started)
        complain_of_launch(command[0], error);
    /* After the program, so that whatever reaches the witness has reached the program too. */
    struct witness witness = witness_start(command);
    int status = wait_for(child, &signals, &witness);
    witness_stop(&witness);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return (struct ending){started,
                           WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                           .has_exited = WIFEXITED(status), .pid = child, .start_time = start_time};
}
