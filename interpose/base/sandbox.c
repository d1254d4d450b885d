/* A filter is a small program that only jumps forward, so one pass finds every verdict that a
 * system call can reach. Its number and the architecture are known. Its arguments are not, so a
 * test of those is followed both ways.
 */
#include "interpose/base/sandbox.h"

#include <linux/audit.h>
#include <linux/seccomp.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

enum { CALL_COUNT = 512 };

/* What the filter's accumulator may hold at an instruction. */
enum { HOLDS_CALL = 1, HOLDS_ARCHITECTURE = 2, HOLDS_OTHER = 4 };

enum { MAY_RETURN = 1, MAY_KILL = 2 };

static atomic_bool may_kill[CALL_COUNT], has_filter, forbids_recording;

/* Each is needed by every trace, and none is guarded where it is made. */
static const short needed_calls[] = {
    SYS_mmap,      SYS_munmap,  SYS_madvise,       SYS_fallocate,      SYS_newfstatat,
    SYS_prlimit64, SYS_getpid,  SYS_gettid,        SYS_rt_sigprocmask, SYS_sched_yield,
    SYS_futex,     SYS_pwritev, SYS_clock_gettime,
};

static unsigned outcome_of(struct sock_filter step)
{
    uint32_t action = step.k & SECCOMP_RET_ACTION_FULL;
    bool returns =
        action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG || action == SECCOMP_RET_ERRNO;
    return BPF_RVAL(step.code) == BPF_K && returns ? MAY_RETURN : MAY_KILL;
}

static bool test_holds(struct sock_filter step, uint32_t value)
{
    switch (BPF_OP(step.code)) {
    case BPF_JEQ:
        return value == step.k;
    case BPF_JGT:
        return value > step.k;
    case BPF_JGE:
        return value >= step.k;
    default:
        return value & step.k;
    }
}

static unsigned held_after(struct sock_filter step, unsigned held)
{
    if (step.code == (BPF_LD | BPF_W | BPF_ABS))
        return step.k == offsetof(struct seccomp_data, nr)     ? HOLDS_CALL
               : step.k == offsetof(struct seccomp_data, arch) ? HOLDS_ARCHITECTURE
                                                               : HOLDS_OTHER;
    bool changes = BPF_CLASS(step.code) == BPF_LD || BPF_CLASS(step.code) == BPF_ALU ||
                   step.code == (BPF_MISC | BPF_TXA);
    return changes ? HOLDS_OTHER : held;
}

static void reach(uint8_t *states, size_t at, unsigned held)
{
    if (at < BPF_MAXINSNS)
        states[at] |= held;
}

static void follow_test(uint8_t *states, size_t at, struct sock_filter step, uint32_t call)
{
    for (unsigned held = HOLDS_CALL; held <= HOLDS_OTHER; held *= 2) {
        bool is_known = held != HOLDS_OTHER && BPF_SRC(step.code) == BPF_K;
        bool holds = test_holds(step, held == HOLDS_CALL ? call : ARCHITECTURE);
        if (!is_known || holds)
            reach(states, at + 1 + step.jt, states[at] & held);
        if (!is_known || !holds)
            reach(states, at + 1 + step.jf, states[at] & held);
    }
}

static unsigned outcomes_for(const struct sock_fprog *filter, uint32_t call)
{
    uint8_t states[BPF_MAXINSNS] = {HOLDS_OTHER};
    unsigned outcomes = 0;
    for (size_t at = 0; at < filter->len; at++) {
        struct sock_filter step = filter->filter[at];
        if (!states[at])
            continue;
        if (BPF_CLASS(step.code) == BPF_RET)
            outcomes |= outcome_of(step);
        else if (BPF_CLASS(step.code) != BPF_JMP)
            reach(states, at + 1, held_after(step, states[at]));
        else if (BPF_OP(step.code) == BPF_JA)
            reach(states, at + 1 + step.k, states[at]);
        else
            follow_test(states, at, step, call);
    }
    return outcomes;
}

void sandbox_add_filter(const struct sock_fprog *filter)
{
    has_filter = true;
    for (uint32_t call = 0; call < CALL_COUNT; call++) {
        unsigned outcomes = filter ? outcomes_for(filter, call) : MAY_KILL;
        if (outcomes & MAY_KILL)
            may_kill[call] = true;
    }
    /* Only an outright ban counts here. Filters often allow mmap and its kin on conditions that we
     * meet, such as no executable pages.
     */
    for (size_t i = 0; i < LENGTH(needed_calls); i++)
        if (!filter || outcomes_for(filter, needed_calls[i]) == MAY_KILL)
            forbids_recording = true;
}

bool sandbox_has_filter(void)
{
    return has_filter;
}

bool sandbox_allows(long call)
{
    return !PEEK(may_kill[call]);
}

bool sandbox_allows_recording(void)
{
    return !PEEK(forbids_recording);
}
