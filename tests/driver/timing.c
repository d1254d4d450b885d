/* The clock, and what each command costs. */
#include "tests/driver/clock/simclock.h"
#include "tests/driver/schedule.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000, SLEEP_ERROR_NS = 200000 };

/* From this size up, malloc always gives new pages. */
enum { FRESH_BYTES = 32 << 20 };

int64_t now(void)
{
    if (simclock_now)
        return simclock_now();
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * (int64_t)SECOND + time.tv_nsec;
}

void wait_until(int64_t time)
{
    if (simclock_advance_to)
        simclock_advance_to(time);
    for (int64_t left; (left = time - now()) > 0;) {
        left -= SLEEP_ERROR_NS;
        if (left > 0)
            nanosleep(&(struct timespec){left / SECOND, left % SECOND}, NULL);
    }
}

void spend(double ns)
{
    if (!sim.null_mode && ns > 0)
        wait_until(now() + (int64_t)ns);
}

static double row_cost(const struct move *move)
{
    size_t rows = move->region[1] * move->region[2];
    bool packed = move->to.pitch[0] == move->region[0] && move->from.pitch[0] == move->region[0];
    return rows > 1 && !packed ? rows * sim.row_ns : 0;
}

static bool is_untouched(const char *host, size_t bytes)
{
    const char *middle = host + bytes / 2;
    unsigned char resident;
    return host && bytes >= FRESH_BYTES &&
           mincore((void *)(middle - (uintptr_t)middle % getpagesize()), 1, &resident) == 0 &&
           !(resident & 1);
}

/* What a pageable transfer costs for not blocking. */
static double unblocked_ns(const struct command *command)
{
    double staged = command->bytes < sim.staging_bytes ? command->bytes : sim.staging_bytes;
    return (command->engine == ENGINE_DOWNLOAD ? sim.unblocked_read_ns : 0) +
           staged / sim.unblocked_gbps;
}

static void add_transfer_cost(struct cost *cost, const struct command *command)
{
    const struct move *move = &command->move;
    const char *host = command->engine == ENGINE_UPLOAD ? move->from.at : move->to.at;
    bool pageable = command->pageable && residence_of(host) == RESIDENCE_PAGEABLE;
    bool aligned = sim.host_alignment < 1 || (uintptr_t)host % (size_t)sim.host_alignment == 0;
    double weight = command->bytes * (aligned ? 1 : sim.unaligned_factor);
    double moving_ns = weight / (pageable ? sim.pageable_gbps : sim.pinned_gbps);
    if (pageable && command->engine == ENGINE_DOWNLOAD && is_untouched(host, command->bytes))
        moving_ns = command->bytes / sim.untouched_gbps;
    if (command->bytes <= sim.staging_bytes && moving_ns > weight / sim.pinned_gbps) {
        cost->staging_ns = moving_ns - weight / sim.pinned_gbps;
        moving_ns -= cost->staging_ns;
    } else {
        cost->blocks_caller = pageable && host && sim.pageable_blocks;
    }
    if (pageable && host && !command->blocking)
        cost->call_ns += unblocked_ns(command);
    cost->run_ns = sim.transfer_ns + moving_ns + row_cost(move);
}

struct cost cost_of(cl_command_queue queue, const struct command *command, bool has_event)
{
    if (sim.null_mode)
        return (struct cost){0};
    struct cost cost = {.call_ns = sim.enqueue_ns + command->host_ns, .run_ns = command->run_ns};
    if (queue->flags & CL_QUEUE_PROFILING_ENABLE)
        cost.call_ns += sim.profiling_ns + (has_event ? sim.event_ns : 0);
    if (command->engine == ENGINE_UPLOAD || command->engine == ENGINE_DOWNLOAD)
        add_transfer_cost(&cost, command);
    else if (command->engine == ENGINE_COMPUTE && !command->run_ns)
        cost.run_ns = sim.copy_ns + command->bytes / sim.copy_gbps;
    cost.blocks_caller &= command->bytes > sim.staging_bytes;
    return cost;
}
