#include "interpose/host/other_threads.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"
#include "interpose/host/peek.h"

enum { MAX_THREADS = 2048, CALLS_NOTED = 16 };

struct threads {
    size_t count;
    uint32_t tids[MAX_THREADS];
};

static struct threads drivers, before_call;
static _Atomic uint32_t noting_tid;
static uint64_t activity_before_call;
/* Once the program has a callback, the driver's threads run its code too, and so they count. */
static atomic_bool has_callbacks;

static bool holds(const struct threads *threads, uint32_t tid)
{
    for (size_t i = 0; i < threads->count; i++)
        if (threads->tids[i] == tid)
            return true;
    return false;
}

/* Empty if /proc does not tell, or there are too many. */
static void list_threads(struct threads *threads)
{
    static _Alignas(struct dirent64) char entries[4096];
    threads->count = 0;
    if (!sandbox_allows(SYS_getdents64))
        return;
    int folder = peek_open("/proc/self/task");
    for (long got; (got = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < got && threads->count < MAX_THREADS;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (entry->d_name[0] != '.')
                threads->tids[threads->count++] = (uint32_t)strtoul(entry->d_name, NULL, 10);
            at += entry->d_reclen;
        }
    }
    peek_close(folder);
    threads->count %= MAX_THREADS;
}

/* The clock that pthread_getcpuclockid gives, made from a tid. 0 for a thread that has ended. */
static uint64_t cpu_ns_of(uint32_t tid)
{
    const uint32_t thread_cpu_clock = 6;
    struct timespec time = {0};
    syscall(SYS_clock_gettime, (clockid_t)(~tid << 3 | thread_cpu_clock), &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t activity_of(const struct threads *threads, uint32_t own_tid, bool with_drivers)
{
    static uint64_t unknown;
    uint64_t sum = 0;
    for (size_t i = 0; i < threads->count; i++) {
        uint32_t tid = threads->tids[i];
        if (tid != own_tid && (with_drivers || !holds(&drivers, tid)))
            sum += tid + cpu_ns_of(tid);
    }
    return threads->count ? sum : ++unknown;
}

uint64_t others_activity(uint32_t tid)
{
    static struct threads threads;
    list_threads(&threads);
    return activity_of(&threads, tid, has_callbacks);
}

/* Drivers start their threads early. One that we miss counts as the program's, which is safe. */
bool may_start_driver_threads(enum cltap_function function)
{
    static atomic_uchar calls[CLTAP_FUNCTION_COUNT];
    if (function == CLTAP_clSetEventCallback || function == CLTAP_clEnqueueNativeKernel)
        has_callbacks = true;
    return PEEK(calls[function]) < CALLS_NOTED && ++calls[function];
}

void threads_note_before_call(uint32_t tid)
{
    noting_tid = tid;
    list_threads(&before_call);
    activity_before_call = activity_of(&before_call, tid, false);
}

bool threads_await_call(uint32_t tid)
{
    return PEEK(noting_tid) == tid;
}

void threads_note_after_call(uint32_t tid)
{
    static struct threads after;
    if (noting_tid != tid)
        return;
    noting_tid = 0;
    list_threads(&after);
    if (activity_of(&before_call, tid, false) != activity_before_call)
        return;
    for (size_t i = 0; i < after.count && drivers.count < MAX_THREADS; i++)
        if (!holds(&before_call, after.tids[i]))
            drivers.tids[drivers.count++] = after.tids[i];
}
