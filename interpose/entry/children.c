/* The calls by which a parent learns that a child has exited; cltap/raw_exit.h says why. They are
 * called from signal handlers: nothing here may allocate.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cltap/raw_exit.h"
#include "interpose/base/sandbox.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"
#include "interpose/linker/libc.h"
#include "interpose/trace/folder.h"

static struct {
    __typeof__(&waitpid) waitpid;
    __typeof__(&wait4) wait4;
    __typeof__(&waitid) waitid;
} real;

static time_t started;

/* Each wrapper calls this too, since another library's constructor may run before this one. */
__attribute__((constructor)) static void find_real_functions(void)
{
    if (real.waitid)
        return;
    started = time(NULL);
    real.waitpid = real_dlsym(RTLD_NEXT, "waitpid");
    real.wait4 = real_dlsym(RTLD_NEXT, "wait4");
    real.waitid = real_dlsym(RTLD_NEXT, "waitid");
}

/* A process has a file for each program that it has run, and the last is the one that exited. */
COLD static void note_normal_exit(pid_t child, int status)
{
    int saved_errno = errno, cancel_state, last = 0;
    char path[PATH_MAX];
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    while (trace_file_path(path, settings.output, child, last + 1) && access(path, F_OK) == 0)
        last++;
    int file = last && trace_file_path(path, settings.output, child, last)
                   ? open_above_stdio(path, O_RDWR, 0)
                   : -1;
    if (file >= 0) {
        cltap_note_raw_exit(file, child, status, started);
        close(file);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

static void reaped(pid_t child, bool has_exited, int status)
{
    if (child > 0 && has_exited && settings.output && !sandbox_has_filter())
        note_normal_exit(child, status);
}

EXPORTED pid_t waitpid(pid_t wanted, int *status, int options)
{
    find_real_functions();
    status = status ? status : &(int){0};
    pid_t child = real.waitpid(wanted, status, options);
    if (child > 0)
        reaped(child, WIFEXITED(*status), WEXITSTATUS(*status));
    return child;
}

EXPORTED pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
    find_real_functions();
    status = status ? status : &(int){0};
    pid_t child = real.wait4(wanted, status, options, usage);
    if (child > 0)
        reaped(child, WIFEXITED(*status), WEXITSTATUS(*status));
    return child;
}

EXPORTED pid_t wait(int *status)
{
    return waitpid(-1, status, 0);
}

EXPORTED pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORTED int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    find_real_functions();
    int result = real.waitid(type, id, info, options);
    if (result == 0 && info)
        reaped(info->si_pid, info->si_code == CLD_EXITED, info->si_status);
    return result;
}
