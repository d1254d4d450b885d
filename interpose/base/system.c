#include "interpose/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STAT_PARENT_FIELD = 4, STAT_START_FIELD = 22 };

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
    char path[NAME_MAX];
    va_list values;
    va_start(values, path_format);
    vsnprintf(path, sizeof path, path_format, values);
    va_end(values);

    size_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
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

void make_plain(char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    while (*(name += strspn(name, plain)))
        *name = '_';
}
