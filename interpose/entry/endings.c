/* _exit and exec run no handlers, so only standing in front of them tells them from a crash.
 * They are called from signal handlers and after vfork: nothing here may lock or allocate.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/linker/libc.h"
#include "interpose/state/session.h"

typedef int exec_function(const char *, char *const *, char *const *);

static struct {
    void (*exit)(int);
    exec_function *execve, *execvpe;
    int (*daemon)(int, int);
    int (*fexecve)(int, char *const *, char *const *);
} real;

/* Each wrapper calls this too, since another library's constructor may run before this one. */
__attribute__((constructor)) static void find_real_functions(void)
{
    if (real.exit)
        return;
    real.execve = real_dlsym(RTLD_NEXT, "execve");
    real.execvpe = real_dlsym(RTLD_NEXT, "execvpe");
    real.fexecve = real_dlsym(RTLD_NEXT, "fexecve");
    real.daemon = real_dlsym(RTLD_NEXT, "daemon");
    real.exit = real_dlsym(RTLD_NEXT, "_exit");
}

__attribute__((noreturn)) static void exit_at_once(int status)
{
    find_real_functions();
    session_set_exit(CLTAP_ENDING_QUICK_EXIT, status);
    real.exit(status);
    __builtin_unreachable();
}

EXPORTED void _exit(int status)
{
    exit_at_once(status);
}

EXPORTED void _Exit(int status)
{
    exit_at_once(status);
}

/* daemon ends the parent by an _exit within libc, which does not come to us. So the ending is set
 * first, and taken back if the call returns. In the child, which has no trace yet, that does
 * nothing.
 */
EXPORTED int daemon(int keeps_folder, int keeps_files)
{
    find_real_functions();
    session_set_exit(CLTAP_ENDING_QUICK_EXIT, 0);
    int result = real.daemon(keeps_folder, keeps_files);
    session_set_ending(CLTAP_ENDING_NONE);
    return result;
}

static void before_exec(void)
{
    find_real_functions();
    session_set_ending(CLTAP_ENDING_EXEC);
}

static int exec_failed(int result)
{
    session_set_ending(CLTAP_ENDING_NONE);
    return result;
}

enum search { AT_PATH, ON_PATH_VARIABLE };

static int replace_process(enum search search, const char *program, char *const *arguments,
                           char *const *variables)
{
    before_exec();
    exec_function *exec = search == AT_PATH ? real.execve : real.execvpe;
    return exec_failed(exec(program, arguments, variables));
}

EXPORTED int execve(const char *path, char *const arguments[], char *const variables[])
{
    return replace_process(AT_PATH, path, arguments, variables);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return replace_process(AT_PATH, path, arguments, environ);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const variables[])
{
    return replace_process(ON_PATH_VARIABLE, name, arguments, variables);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return replace_process(ON_PATH_VARIABLE, name, arguments, environ);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const variables[])
{
    before_exec();
    return exec_failed(real.fexecve(file, arguments, variables));
}

/* glibc has had a wrapper only since 2.34. */
EXPORTED int execveat(int folder, const char *path, char *const arguments[],
                      char *const variables[], int flags)
{
    before_exec();
    return exec_failed((int)syscall(SYS_execveat, folder, path, arguments, variables, flags));
}

static size_t count_listed(const char *first, va_list rest)
{
    va_list copy;
    va_copy(copy, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(copy, const char *))
        count++;
    va_end(copy);
    return count;
}

static int replace_with_listed(enum search search, const char *program, const char *first,
                               va_list rest, bool ends_with_variables)
{
    size_t count = count_listed(first, rest);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return replace_process(search, program, arguments,
                           ends_with_variables ? va_arg(rest, char **) : environ);
}

EXPORTED int execl(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = replace_with_listed(AT_PATH, path, first, rest, false);
    va_end(rest);
    return result;
}

EXPORTED int execle(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = replace_with_listed(AT_PATH, path, first, rest, true);
    va_end(rest);
    return result;
}

EXPORTED int execlp(const char *name, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = replace_with_listed(ON_PATH_VARIABLE, name, first, rest, false);
    va_end(rest);
    return result;
}
