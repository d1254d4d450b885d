#include "interpose/state/windows.h"

/* What timing a command costs at worst: on an NVIDIA H100 and H200, about 9 us. */
#define COMMAND_COST_NS 9000.0
/* The share of the program's time that may go on that. */
#define ALLOWANCE 0.04
#define LEAST_SHARE_TIMED (1.0 / 32)

enum {
    SHORTEST_BLOCK = 32,
    LONGEST_BLOCK = 96,
    /* Set-up and first uses happen once, and a short program should be timed whole. */
    FIRST_WINDOW = 256,
    /* A rare line would be missed by chance, so its first calls open a window each. The very first
     * may pay for a first use, hence two.
     */
    CALLS_THAT_OPEN = 2,
    SITES_THAT_OPEN = 1024,
    /* The past is halved in weight each time that it holds this many commands. */
    MEMORY = 16384,
};

static _Alignas(CACHE_LINE) atomic_int left_in_block = FIRST_WINDOW;
static atomic_bool is_closed;
static atomic_int left_for_new_site;
static atomic_uchar site_calls[SITES_THAT_OPEN];

/* Used only by the thread that takes a block's last command. */
static struct past {
    _Atomic uint64_t block_start_ns;
    double ns, commands, timed_commands;
    double owed_windows;
    int block_length;
    uint64_t chance;
} past = {.block_length = FIRST_WINDOW};

/* From 0 up to 1. Not rand, whose sequence is the program's. */
static double next_chance(void)
{
    past.chance = past.chance * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(past.chance >> 11) * 0x1p-53;
}

static void remember_block(void)
{
    uint64_t now = now_ns();
    double weight = past.commands < MEMORY ? 1 : 0.5;
    past.ns = past.ns * weight + (double)(now - PEEK(past.block_start_ns));
    past.commands = past.commands * weight + past.block_length;
    past.timed_commands = past.timed_commands * weight + (PEEK(is_closed) ? 0 : past.block_length);
    POKE(past.block_start_ns, now);
}

/* The share of commands that the allowance pays for at the program's pace. It is raised if too few
 * were timed in the past, and lowered if too many were.
 */
static double share_to_time(void)
{
    double affordable = ALLOWANCE * past.ns / COMMAND_COST_NS;
    double share = (2 * affordable - past.timed_commands) / past.commands;
    return share < LEAST_SHARE_TIMED ? LEAST_SHARE_TIMED : share;
}

COLD static void begin_block(void)
{
    remember_block();
    double share = share_to_time();
    /* Each block earns `share` of a window on average, and is one once a whole window is owed. */
    past.owed_windows += share >= 1 ? 1 : 2 * share * next_chance();
    bool is_window = past.owed_windows >= 1;
    past.owed_windows -= is_window;
    past.block_length =
        SHORTEST_BLOCK + (int)((LONGEST_BLOCK - SHORTEST_BLOCK + 1) * next_chance());
    POKE(is_closed, !is_window);
    left_in_block = past.block_length;
}

/* Threads that race here make the window a little longer. */
static bool is_near_new_site(uint32_t site)
{
    int left = PEEK(left_for_new_site);
    if (site < SITES_THAT_OPEN && UNLIKELY(PEEK(site_calls[site]) < CALLS_THAT_OPEN)) {
        site_calls[site]++;
        left = SHORTEST_BLOCK;
    }
    if (UNLIKELY(left))
        POKE(left_for_new_site, left - 1);
    return left;
}

bool window_takes_command(uint32_t site)
{
    bool is_taken = is_near_new_site(site) || !PEEK(is_closed);
    if (UNLIKELY(!PEEK(past.block_start_ns)))
        POKE(past.block_start_ns, now_ns());
    if (UNLIKELY(--left_in_block == 0))
        begin_block();
    return is_taken;
}

void windows_after_fork(void)
{
    past = (struct past){.block_length = FIRST_WINDOW};
    is_closed = false;
    left_for_new_site = 0;
    for (size_t i = 0; i < SITES_THAT_OPEN; i++)
        POKE(site_calls[i], 0);
    left_in_block = FIRST_WINDOW;
}
