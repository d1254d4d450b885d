#include "interpose/trace/post_run.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"

static char library[PATH_MAX], program[PATH_MAX];
static const char *linker;
static FILE *last_stream;

static struct {
    const char *trace;
    int status;
    pthread_t thread;
} ending;

static void find_program(void)
{
    static const char *const places[] = {"cltap", "../../bin/cltap"};
    int folder_length = (int)(strrchr(library, '/') - library);
    for (size_t i = 0; i < LENGTH(places); i++)
        if (format_path(program, "%.*s/%s", folder_length, library, places[i]) &&
            access(program, X_OK) == 0)
            return;
    program[0] = '\0';
}

/* An exec that fails does no harm, but one that then cannot load the holder would. */
static bool can_start_holder(void)
{
    /* Valgrind has its own report to make, which an exec would lose. */
    if (!program[0] || !linker || sandbox_has_filter() || is_under_valgrind())
        return false;
    int file = open_above_stdio(library, O_RDONLY, 0);
    return file >= 0 && close(file) == 0;
}

static void become_holder(void)
{
    static char told[4][PATH_MAX], executable[PATH_MAX];
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        executable[0] = '\0';
    format_path(told[0], HOLDER_STATUS "=%d", ending.status);
    format_path(told[1], HOLDER_TRACE "=%s", ending.trace);
    format_path(told[2], HOLDER_PROGRAM "=%s", program);
    format_path(told[3], HOLDER_EXECUTABLE "=%s", executable);

    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char *variables[LENGTH(told) + count + 1];
    for (; kept < LENGTH(told); kept++)
        variables[kept] = told[kept];
    for (size_t i = 0; i < count && environ[i]; i++)
        if (!sets_variable(environ[i], "LD_PRELOAD") && !sets_variable(environ[i], "OPENCL_LAYERS"))
            variables[kept++] = environ[i];
    variables[kept] = NULL;

    if (!stderr_is_original())
        fcntl(STDERR_FILENO, F_SETFD, FD_CLOEXEC);
    sigset_t signals = hold_signals();
    /* Not execve, which is ours, and would record another ending. */
    syscall(SYS_execve, linker, (const char *[]){linker, library, NULL}, variables);
    restore_signals(&signals);
}

void say_how_to_report(const char *trace)
{
    say("recorded. To see the report, run: cltap report '%s'", trace);
}

static void report(void)
{
    if (can_start_holder())
        become_holder();
    say_how_to_report(ending.trace);
}

/* The last thing that `exit` does, after even the oldest handler, is to flush the streams. We leave
 * a byte in a stream of our own, so that this function is called then. fcloseall flushes the
 * streams that `exit` has not come to yet.
 */
static ssize_t on_last_flush(void *cookie, const char *bytes, size_t size)
{
    static atomic_flag has_run = ATOMIC_FLAG_INIT;
    (void)cookie, (void)bytes;
    if (pthread_equal(pthread_self(), ending.thread) && !atomic_flag_test_and_set(&has_run)) {
        fcloseall();
        report();
    }
    return (ssize_t)size;
}

/* All that allocates is done here, since `exit` may be called from a handler that interrupted
 * malloc.
 */
void post_run_prepare(const char *library_path, const char *linker_path)
{
    static char buffer[BUFSIZ];
    char path[PATH_MAX];
    if (last_stream) /* a forked child has its parent's */
        return;
    linker = linker_path;
    if (format_path(path, "%s/%s", library_path[0] == '/' ? "" : settings.start_folder,
                    library_path) &&
        realpath(path, library))
        find_program();
    last_stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = on_last_flush});
    if (last_stream)
        setvbuf(last_stream, buffer, _IOFBF, sizeof buffer);
}

void post_run_arrange(const char *trace, int status)
{
    ending.trace = trace;
    ending.status = status;
    ending.thread = pthread_self();
    if (!last_stream || fputc_unlocked('\n', last_stream) == EOF)
        say_how_to_report(trace);
}
