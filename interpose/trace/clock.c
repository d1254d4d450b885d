#include "interpose/trace/clock.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/base/system.h"

enum {
    /* A reading that takes longer was interrupted, so its ticks and time do not belong together. */
    LONGEST_READING_TICKS = 500,
    SHORTEST_RATE_NS = 1000000,
    /* Two measurements of the rate agree if they differ by less than one part in this many. */
    RATE_AGREEMENT = 2000,
};

static bool counts_ticks;

static uint64_t kernel_time(void)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* A preloaded library may give the program a clock of its own, which ticks do not follow. */
static bool is_clock_the_kernels(void)
{
    for (int i = 0; i < 3; i++) {
        uint64_t before = kernel_time(), seen = now_ns();
        if (seen < before || seen > kernel_time())
            return false;
    }
    return true;
}

void clocks_choose(void)
{
    char source[32];
    read_file(source, sizeof source,
              "/sys/devices/system/clocksource/clocksource0/current_clocksource");
    counts_ticks = strcmp(source, "tsc\n") == 0 && is_clock_the_kernels() && read_ticks();
}

/* A suspended machine or a stepped clock spoils one measurement. The rate is then not used until
 * two in a row agree again.
 */
static void measure_rate(struct clock *clock)
{
    uint64_t ns = clock->anchor.ns - clock->rate_anchor.ns;
    uint64_t ticks = clock->anchor.ticks - clock->rate_anchor.ticks;
    if (ns < SHORTEST_RATE_NS)
        return;
    clock->rate_anchor = clock->anchor;
    if (ns > UINT32_MAX || ticks == 0)
        return;
    uint64_t rate = (ns << RATE_BITS) / ticks;
    uint64_t difference = rate > clock->rate ? rate - clock->rate : clock->rate - rate;
    clock->is_rate_steady = difference < rate / RATE_AGREEMENT;
    clock->rate = rate;
}

uint64_t clock_ask(struct clock *clock)
{
    if (!counts_ticks)
        return clock_advance_to(clock, now_ns());
    uint64_t before = read_ticks(), ns = now_ns(), took = read_ticks() - before;
    clock->life_ticks = 0;
    if (took <= LONGEST_READING_TICKS) {
        clock->anchor = (struct clock_anchor){before + took / 2, ns};
        measure_rate(clock);
        if (clock->is_rate_steady)
            clock->life_ticks = ((uint64_t)ANCHOR_LIFE_NS << RATE_BITS) / clock->rate;
    }
    return clock_advance_to(clock, ns);
}
