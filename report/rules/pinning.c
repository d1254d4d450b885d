#include "report/rules/pinning.h"

#include "report/model/cost.h"
#include "report/model/lags.h"
#include "report/rules/thresholds.h"

void extend_host_extent(struct host_extent *extent, const struct call *call)
{
    extent->low = extent->total ? MIN(extent->low, call->host_address) : call->host_address;
    extent->high = MAX(extent->high, call->host_address + call->bytes);
    extent->largest = MAX(extent->largest, call->bytes);
    extent->total += call->bytes;
}

int64_t pinning_ns(const struct device *device, const struct host_extent *extent)
{
    /* Memory from all over the heap would be drawn from a few pinned buffers instead. */
    enum { POOLED_BUFFERS = 8 };
    double bytes = MIN(extent->total, extent->high - extent->low);
    if (bytes >= extent->total / 2.0)
        bytes = MIN(bytes, (double)POOLED_BUFFERS * extent->largest);
    const struct device_calibration *calibration = device->calibration;
    return to_whole(bytes / (1 << 20) *
                    (calibration ? calibration->pin_ns_per_mib : ASSUMED_PIN_NS_PER_MIB));
}

bool is_pageable(const struct model *model, const struct call *call)
{
    return crosses_link(call) && !(call->flags & CALL_PINNED) &&
           !call_device(model, call)->shares_host_memory;
}

void step_use_pinned_memory(struct step *step, const struct model *model, const struct call *call)
{
    int64_t first_use_ns = to_whole(call->first_use_ns);
    enum transfer_type transfer_type = pinned_transfer_type(call_transfer_type(call));
    step_limit_service(step, transfer_ns(call_device(model, call), transfer_type, call->bytes) +
                                 first_use_ns);
    step->host_ns = MIN(step->host_ns, call_lags(model, call)->enqueue_ns + first_use_ns);
    if (call->flags & CALL_HELD)
        step_stop_waiting(step, call);
}
