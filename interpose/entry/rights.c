/* The calls by which a program gives up rights. Afterwards the trace could not be opened again, so
 * it is opened first and kept open; and a seccomp filter is read, so that we never trip it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"
#include "interpose/linker/libc.h"
#include "interpose/state/session.h"

enum { MAX_ARGUMENTS = 6, LANDLOCK_RESTRICT_SELF = 446, MAX_ERROR = 4095 };

static struct {
    __typeof__(&setuid) setuid, seteuid;
    __typeof__(&setreuid) setreuid;
    __typeof__(&setresuid) setresuid;
    __typeof__(&chroot) chroot;
    __typeof__(&syscall) syscall;
} real;

/* Early, as these are also called after a fork, where the dynamic linker may be locked. */
__attribute__((constructor)) static void find_real_functions(void)
{
    if (real.syscall)
        return;
    real.setuid = real_dlsym(RTLD_NEXT, "setuid");
    real.seteuid = real_dlsym(RTLD_NEXT, "seteuid");
    real.setreuid = real_dlsym(RTLD_NEXT, "setreuid");
    real.setresuid = real_dlsym(RTLD_NEXT, "setresuid");
    real.chroot = real_dlsym(RTLD_NEXT, "chroot");
    real.syscall = real_dlsym(RTLD_NEXT, "syscall");
}

static void keep_trace_open(void)
{
    if (sandbox_allows_recording())
        trace_keep_open();
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists */
#define DEFINE(name, parameters, arguments)                                                        \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        find_real_functions();                                                                     \
        keep_trace_open();                                                                         \
        return real.name arguments;                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE(setuid, (uid_t user), (user))
DEFINE(seteuid, (uid_t user), (user))
DEFINE(setreuid, (uid_t user, uid_t effective), (user, effective))
DEFINE(setresuid, (uid_t user, uid_t effective, uid_t saved), (user, effective, saved))
DEFINE(chroot, (const char *path), (path))

/* For an allocator that calls `syscall` as it starts, when dlsym cannot be used yet. */
static long call_kernel(long number, const long *words)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = words[3], fifth __asm__("r8") = words[4],
                         sixth __asm__("r9") = words[5];
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
                       "r"(sixth)
                     : "rcx", "r11", "memory");
#else
    register long call __asm__("x8") = number, first __asm__("x0") = words[0],
                       second __asm__("x1") = words[1], third __asm__("x2") = words[2],
                       fourth __asm__("x3") = words[3], fifth __asm__("x4") = words[4],
                       sixth __asm__("x5") = words[5];
    __asm__ volatile("svc 0"
                     : "+r"(first)
                     : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    long result = first;
#endif
    if (result >= 0 || result < -MAX_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

static long pass_on(long number, const long *words)
{
    return real.syscall
               ? real.syscall(number, words[0], words[1], words[2], words[3], words[4], words[5])
               : call_kernel(number, words);
}

/* Reads the filter before it is in force, since it may bind other threads at once. Libraries probe
 * for seccomp by passing no filter; those calls fail, and are ignored.
 */
static void prepare_for_filter(bool is_strict, long address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a system call's arguments are words */
    const struct sock_fprog *filter = is_strict ? NULL : (const struct sock_fprog *)address;
    if (!is_strict && (!filter || !filter->filter || filter->len > BPF_MAXINSNS))
        return;
    int saved_errno = errno;
    keep_trace_open();
    bool is_recording = sandbox_allows_recording() && trace_path();
    sandbox_add_filter(filter);
    if (!sandbox_allows_recording())
        session_stand_down(is_recording);
    errno = saved_errno;
}

static long make_call(long number, const long *words)
{
    if (number == SYS_prctl && (int)words[0] == PR_SET_SECCOMP)
        prepare_for_filter((int)words[1] == SECCOMP_MODE_STRICT, words[2]);
    else if (number == SYS_seccomp && (int)words[0] == SECCOMP_SET_MODE_FILTER)
        prepare_for_filter(false, words[2]);
    else if (number == SYS_seccomp && (int)words[0] == SECCOMP_SET_MODE_STRICT && !(int)words[1])
        prepare_for_filter(true, 0);
    else if (number == SYS_pivot_root || number == LANDLOCK_RESTRICT_SELF)
        keep_trace_open();
    else if (number == SYS_exit_group)
        session_set_exit(CLTAP_ENDING_QUICK_EXIT, (int)words[0]);
    return pass_on(number, words);
}

/* Like libc's own, these two read more arguments than the caller may have given. */
__attribute__((no_sanitize("address"))) EXPORTED long syscall(long number, ...)
{
    long words[MAX_ARGUMENTS];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return make_call(number, words);
}

EXPORTED int prctl(int option, ...)
{
    long words[MAX_ARGUMENTS] = {option};
    va_list rest;
    va_start(rest, option);
    for (int i = 1; i < MAX_ARGUMENTS - 1; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return (int)make_call(SYS_prctl, words);
}
