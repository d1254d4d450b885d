/* Programs that close their descriptors, give up their rights, or end in unusual ways. */
#include "tests/recording/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Enough to need new chunks of the trace. */
enum { WRITES = 5000, STATUS = 7, NOBODY = 65534 };

static void reuse_stderr(void)
{
    close(STDERR_FILENO);
    int file = open("data.bin", O_WRONLY | O_CREAT, 0666);
    write_blocking(WRITES);
    if (file != STDERR_FILENO || write(file, "DATA", 4) != 4)
        exit(1);
}

static void *log_for_ever(void *unused)
{
    for (;;)
        if (write(STDOUT_FILENO, "a line for the log\n", 19) >= 0 || errno != EBADF ||
            read(STDIN_FILENO, &(char){0}, 1) >= 0 || errno != EBADF)
            _exit(1);
    return unused;
}

static void log_to_closed_stdout(void)
{
    pthread_t thread;
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    pthread_create(&thread, NULL, log_for_ever, NULL);
    write_blocking(20 * WRITES);
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, verdict)                                                                   \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), BPF_STMT(BPF_RET | BPF_K, verdict)
#define KILL SECCOMP_RET_KILL_PROCESS
#define ALLOW SECCOMP_RET_ALLOW

static void confine(struct sock_filter *steps, size_t count, bool by_prctl)
{
    struct sock_fprog filter = {(unsigned short)count, steps};
    write_blocking(1);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        (by_prctl ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)
                  : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter)) != 0)
        err(77, "seccomp");
    write_blocking(WRITES - 1);
    puts("done");
}

static void forbid_files_and_children(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        IF_EQUAL(SYS_openat, KILL),
        IF_EQUAL(SYS_clone, KILL),
        IF_EQUAL(SYS_clone3, KILL),
        IF_EQUAL(SYS_execve, KILL),
        IF_EQUAL(SYS_process_vm_writev, KILL),
        BPF_STMT(BPF_RET | BPF_K, ALLOW),
    };
    confine(steps, LENGTH(steps), strcmp(argument, "prctl") == 0);
}

static void forbid_opening_to_write(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        LOAD(args[2]),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_WRONLY | O_RDWR, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, ALLOW),
    };
    confine(steps, LENGTH(steps), false);
}

/* Some filters allow only the futex operations that locks need. */
static void forbid_one_futex_operation(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 0, 3),
        LOAD(args[1]),
        IF_EQUAL(FUTEX_CMP_REQUEUE_PRIVATE, KILL),
        BPF_STMT(BPF_RET | BPF_K, ALLOW),
    };
    confine(steps, LENGTH(steps), false);
}

static void allow_only_own_calls(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        IF_EQUAL(SYS_write, ALLOW),
        IF_EQUAL(SYS_exit_group, ALLOW),
        IF_EQUAL(SYS_brk, ALLOW),
        BPF_STMT(BPF_RET | BPF_K, KILL),
    };
    puts("confining");
    confine(steps, LENGTH(steps), false);
}

static void drop_root(void)
{
    write_blocking(1);
    if (strcmp(argument, "chroot") == 0 ? mkdir("jail", 0777) || chroot("jail") : setuid(NOBODY))
        err(77, "%s", argument);
    write_blocking(WRITES - 1);
}

/* As Go's runtime does, with no part of libc. */
static void exit_by_instruction(void)
{
    write_blocking(10);
#ifdef __x86_64__
    __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(STATUS));
#else
    register long call __asm__("x8") = SYS_exit_group, status __asm__("x0") = STATUS;
    __asm__ volatile("svc 0" : : "r"(call), "r"(status));
#endif
}

static void exit_by_syscall(void)
{
    write_blocking(10);
    syscall(SYS_exit_group, STATUS);
}

static void become_daemon(void)
{
    write_blocking(10);
    if (daemon(1, 1) != 0)
        err(1, "daemon");
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static bool has_last_words;

static void say_last_words(int status, void *unused)
{
    (void)unused;
    if (has_last_words)
        printf("the oldest handler saw %d", status);
}

static void add_oldest_handler(void)
{
    on_exit(say_last_words, NULL);
}

/* It runs after even the libraries' destructors, as a leak checker's does. */
__attribute__((section(".preinit_array"),
               used)) static void (*const earliest)(void) = add_oldest_handler;

/* Leaves to `exit` a thread, an alarm, an unflushed file and a handler. */
static void leave_loose_ends(void)
{
    pthread_t thread;
    write_blocking(10);
    pthread_create(&thread, NULL, idle, NULL);
    fputs("42\n", fopen("result.txt", "w"));
    has_last_words = true;
    alarm(1);
    exit(STATUS);
}

/* Writes, says so, and stays until its input ends. */
static void wait_for_input(void)
{
    write_blocking(10);
    puts("ready");
    while (getchar() != EOF)
        continue;
}

const struct scenario scenarios[] = {
    {"reuse-stderr", reuse_stderr},
    {"closed-stdout", log_to_closed_stdout},
    {"forbid-some", forbid_files_and_children},
    {"forbid-writing", forbid_opening_to_write},
    {"forbid-futex", forbid_one_futex_operation},
    {"allow-few", allow_only_own_calls},
    {"drop-root", drop_root},
    {"raw-exit", exit_by_instruction},
    {"syscall-exit", exit_by_syscall},
    {"daemon", become_daemon},
    {"loose-ends", leave_loose_ends},
    {"rank", wait_for_input},
    {0},
};
