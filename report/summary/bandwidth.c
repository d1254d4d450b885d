/* Why large writes and reads fall short of the best that their device can do. */
#include "report/summary/parts.h"

#include <stdlib.h>

static bool is_large_crossing(const struct call *call)
{
    return crosses_link(call) && call->bytes >= LARGE_TRANSFER_BYTES && has_measured_service(call);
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
                           const struct device *device, enum route route)
{
    const struct cost_line *pinned = &device->costs[pinned_route(route)];
    const struct cost_line *own = &device->costs[route];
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
    enum route route = call_route(call);
    int64_t stall = call->flags & CALL_WAITS ? ready_at(call) - call->start : 0;
    int64_t left = service_ns(call);
    gap->count++;
    gap->bytes += call->bytes;
    gap->total_ns += stall + left;
    gap->stalls_ns += stall;
    gap->at_best_ns += take(&left, to_whole(call->bytes / gap->best_bytes_per_ns));
    gap->first_use_ns += take(&left, to_whole(call->first_use_ns));
    gap->latency_ns += take(&left, device->costs[route].latency_ns);
    if (gap->pageable_ns != UNMEASURED && !device->shares_host_memory)
        gap->pageable_ns += take(&left, transfer_ns(device, route, call->bytes) -
                                            transfer_ns(device, pinned_route(route), call->bytes));
    gap->unexplained_ns += left;
}

void explain_bandwidth(struct summary *summary, const struct model *model)
{
    struct bandwidth_gap *gaps = NEW_ARRAY(struct bandwidth_gap, 2 * model->devices.count);
    EACH (landmark, model->landmarks) {
        const struct call *call = &model->calls.items[*landmark];
        if (!is_large_crossing(call))
            continue;
        uint32_t device = model->queues.items[call->queue].device;
        struct bandwidth_gap *gap = &gaps[2 * device + (call->role == CLTAP_ROLE_READ)];
        if (gap->count == 0) {
            *gap = (struct bandwidth_gap){.device = device, .role = call->role};
            find_best_rate(gap, summary, call_device(model, call), call_route(call));
        }
        explain(gap, call_device(model, call), call);
    }
    for (struct bandwidth_gap *gap = gaps; gap < gaps + 2 * model->devices.count; gap++) {
        if (gap->total_ns <= 0)
            continue;
        gap->achieved_bytes_per_ns = (double)gap->bytes / gap->total_ns;
        *APPEND(summary->bandwidth) = *gap;
    }
    free(gaps);
}
