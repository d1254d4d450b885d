#include "interpose/base/system.h"

#include "interpose/base/locks.h"
#include "interpose/base/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STAT_PARENT_FIELD = 4, STAT_START_FIELD = 22 };

sigset_t hold_signals(void)
{
    /* If a fault's signal is blocked, the kernel kills the process in place of its handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t held, before;
    sigfillset(&held);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&held, faults[i]);
    sigemptyset(&before);
    if (sandbox_allows_recording())
        pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

void restore_signals(const sigset_t *before)
{
    if (sandbox_allows_recording())
        pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Like a closed descriptor, one opened with O_PATH cannot be read or written. */
static bool is_placeholder(int file)
{
    int flags = fcntl(file, F_GETFL);
    return flags >= 0 && flags & O_PATH;
}

static bool is_usable(int file)
{
    int flags = fcntl(file, F_GETFL);
    return flags >= 0 && !(flags & O_PATH);
}

/* Opening the file as 0, 1 or 2 and then moving it up would leave a moment in which the program's
 * output could reach it. So the free low numbers are filled first.
 */
static int open_behind_placeholders(const char *path, int flags, mode_t mode)
{
    int placeholders[STDERR_FILENO + 2], count = 0;
    lock(LOCK_DESCRIPTORS);
    do
        placeholders[count] = open("/", O_PATH | O_CLOEXEC);
    while (placeholders[count++] <= STDERR_FILENO && count < (int)LENGTH(placeholders));
    int file = open(path, flags, mode), error = errno;
    while (count--)
        if (is_placeholder(placeholders[count])) /* the program may have replaced it */
            close(placeholders[count]);
    unlock(LOCK_DESCRIPTORS);
    errno = error;
    return file;
}

int open_above_stdio(const char *path, int flags, mode_t mode)
{
    if (!sandbox_allows(SYS_openat) || !sandbox_allows(SYS_close) || !sandbox_allows(SYS_fcntl)) {
        errno = EPERM;
        return -1;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int file = is_usable(STDIN_FILENO) && is_usable(STDOUT_FILENO) && is_usable(STDERR_FILENO)
                   ? open(path, flags | O_CLOEXEC, mode)
                   : open_behind_placeholders(path, flags | O_CLOEXEC, mode);
    pthread_setcancelstate(cancel_state, NULL);
    return file;
}

DIR *open_folder(const char *path)
{
    int descriptor = open_above_stdio(path, O_RDONLY | O_DIRECTORY, 0);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (descriptor >= 0 && !listing)
        close(descriptor);
    return listing;
}

static struct stat first_stderr; /* zero if it was closed */

static void note_stderr(void)
{
    int saved_errno = errno;
    fstat(STDERR_FILENO, &first_stderr);
    errno = saved_errno;
}

/* Another library's constructor may call OpenCL before this one has run. */
__attribute__((constructor)) static void note_stderr_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_stderr);
}

bool stderr_is_original(void)
{
    struct stat now;
    note_stderr_once();
    return first_stderr.st_mode && fstat(STDERR_FILENO, &now) == 0 &&
           now.st_dev == first_stderr.st_dev && now.st_ino == first_stderr.st_ino;
}

/* A closed pipe or `ulimit -f` answers a write with a signal, which would kill the program. */
static void write_without_signals(const char *text, size_t length)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (write(STDERR_FILENO, text, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void say(const char *format, ...)
{
    char line[PATH_MAX] = "cltap: ";
    size_t length = strlen(line);
    va_list values;
    va_start(values, format);
    vsnprintf(line + length, sizeof line - length - 1, format, values);
    va_end(values);
    length = strlen(line);
    line[length++] = '\n';
    if (sandbox_allows(SYS_write) && stderr_is_original())
        write_without_signals(line, length);
}

bool format_path(char *path, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(path, PATH_MAX, format, values);
    va_end(values);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

size_t read_file(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list values;
    va_start(values, path_format);
    vsnprintf(path, sizeof path, path_format, values);
    va_end(values);

    size_t length = 0;
    int file = open_above_stdio(path, O_RDONLY, 0);
    if (file >= 0) {
        for (ssize_t got; (got = read(file, text + length, size - 1 - length)) > 0;)
            length += (size_t)got;
        close(file);
    }
    text[length] = '\0';
    return length;
}

struct process_status process_status(pid_t pid)
{
    struct process_status status = {0};
    char text[1024];
    read_file(text, sizeof text, "/proc/%d/stat", pid);
    /* The second field is the program's name in brackets, and may hold anything. */
    const char *field = strrchr(text, ')');
    for (int number = 3; field && (field = strchr(field + 1, ' ')); number++) {
        if (number == STAT_PARENT_FIELD)
            status.parent = (pid_t)strtol(field, NULL, 10);
        if (number == STAT_START_FIELD)
            status.start_ticks = strtoull(field, NULL, 10);
    }
    return status;
}

bool sets_variable(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

bool is_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
}

void make_plain(char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    while (*(name += strspn(name, plain)))
        *name = '_';
}
