/* Why large writes and reads fall short of the best that their device can do. */
#include "report/summary/parts.h"

#include <stdlib.h>

/* The best of fewer transfers than this says nothing of what the device can do. */
enum { LEAST_TO_COMPARE = 3 };

struct explaining {
    const struct model *model;
    const struct summary *summary;
    struct bandwidth_gap gaps[]; /* by device: writes, then reads */
};

static bool is_large(const struct call *call)
{
    return call->bytes >= LARGE_TRANSFER_BYTES && has_measured_service(call);
}

static double best_seen(const struct summary *summary, const struct bandwidth_gap *gap)
{
    double best = 0;
    EACH (group, summary->transfers)
        if (group->device == gap->device && group->role == gap->role)
            best = MAX(best, group->bytes_per_ns);
    return best;
}

static void find_best_rate(struct bandwidth_gap *gap, const struct summary *summary,
                           const struct device *device, enum transfer_type transfer_type)
{
    const struct cost_line *pinned = &device->costs[pinned_transfer_type(transfer_type)];
    const struct cost_line *own = &device->costs[transfer_type];
    gap->link_bytes_per_ns = link_bytes_per_ns(device);
    gap->best_source = pinned->bandwidth_source == COST_CALIBRATED ? COST_CALIBRATED : COST_FITTED;
    gap->best_bytes_per_ns = best_seen(summary, gap);
    if (own->bandwidth_source != COST_ASSUMED)
        gap->best_bytes_per_ns = MAX(gap->best_bytes_per_ns, own->bytes_per_ns);
    if (pinned->bandwidth_source != COST_ASSUMED)
        gap->best_bytes_per_ns = MAX(gap->best_bytes_per_ns, pinned->bytes_per_ns);
    else if (!device->shares_host_memory)
        gap->pageable_ns = UNMEASURED;
}

/* Takes up to `wanted` out of what is still unexplained. */
static int64_t take(int64_t *left, int64_t wanted)
{
    int64_t taken = clamp(wanted, 0, *left);
    *left -= taken;
    return taken;
}

static void explain(struct bandwidth_gap *gap, const struct device *device, const struct call *call)
{
    enum transfer_type transfer_type = call_transfer_type(call);
    int64_t stall = call->flags & CALL_WAITS ? ready_at(call) - call->start : 0;
    int64_t left = service_ns(call);
    gap->count++;
    gap->bytes += call->bytes;
    gap->total_ns += stall + left;
    gap->stalls_ns += stall;
    gap->at_best_ns += take(&left, to_whole(call->bytes / gap->best_bytes_per_ns));
    gap->first_use_ns += take(&left, to_whole(call->first_use_ns));
    gap->latency_ns += take(&left, device->costs[transfer_type].latency_ns);
    if (gap->pageable_ns != UNMEASURED && !device->shares_host_memory)
        gap->pageable_ns +=
            take(&left, transfer_ns(device, transfer_type, call->bytes) -
                            transfer_ns(device, pinned_transfer_type(transfer_type), call->bytes));
    gap->unexplained_ns += left;
}

static void see(void *state, const struct call *call)
{
    struct explaining *explaining = state;
    const struct model *model = explaining->model;
    if (!is_large(call))
        return;
    uint32_t device = call->device;
    struct bandwidth_gap *gap = &explaining->gaps[2 * device + (call->role == CLTAP_ROLE_READ)];
    if (gap->count == 0) {
        *gap = (struct bandwidth_gap){.device = device, .role = call->role};
        find_best_rate(gap, explaining->summary, call_device(model, call),
                       call_transfer_type(call));
    }
    explain(gap, call_device(model, call), call);
}

static struct visitor open_part(const struct summarising *work)
{
    size_t gaps = 2 * work->model->devices.count;
    struct explaining *explaining =
        allocate_zeroed(1, sizeof *explaining + gaps * sizeof *explaining->gaps);
    explaining->model = work->model;
    explaining->summary = work->summary;
    bool has_large = false;
    EACH (group, work->summary->transfers)
        has_large |= size_class_limit(group->size_class) >= LARGE_TRANSFER_BYTES;
    return (struct visitor){has_large ? see : NULL, explaining,
                            .roles = ROLE_BIT(CLTAP_ROLE_WRITE) | ROLE_BIT(CLTAP_ROLE_READ),
                            .skips_routine = true};
}

static void close_part(const struct summarising *work, void *state)
{
    struct explaining *explaining = state;
    for (size_t i = 0; i < 2 * work->model->devices.count; i++) {
        struct bandwidth_gap *gap = &explaining->gaps[i];
        if (gap->total_ns <= 0)
            continue;
        gap->achieved_bytes_per_ns = (double)gap->bytes / gap->total_ns;
        gap->is_compared = gap->best_source == COST_CALIBRATED || gap->count >= LEAST_TO_COMPARE;
        *APPEND(work->summary->bandwidth) = *gap;
    }
    free(explaining);
}

const struct summary_part bandwidth_part = {open_part, close_part};
