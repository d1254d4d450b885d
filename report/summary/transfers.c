/* Transfers by device, kind and size class. */
#include "report/summary/parts.h"

#include <stdlib.h>

enum {
    ROLES = CLTAP_ROLE_MIGRATE - CLTAP_ROLE_WRITE + 1,
    GROUPS_OF_DEVICE = ROLES * 2 * SIZE_CLASS_COUNT,
};

struct gathered {
    const struct call *example;
    uint64_t bytes, blocking;
    struct samples host, device_time, service, first_service;
};

static void gather(struct gathered *group, const struct call *call)
{
    group->example = call;
    group->bytes += call->bytes;
    group->blocking += (call->flags & CALL_BLOCKING) != 0;
    samples_add(&group->host, host_ns(call));
    if (call->flags & CALL_TIMED)
        samples_add(&group->device_time, device_ns(call));
    if (has_measured_service(call))
        samples_add(is_first_use(call) ? &group->first_service : &group->service, service_ns(call));
}

static struct transfer_group finish(const struct model *model, struct gathered *gathered)
{
    const struct call *example = gathered->example;
    struct spread first_service = samples_finish(&gathered->first_service);
    struct transfer_group group = {
        .device = model->queues.items[example->queue].device,
        .role = example->role,
        .route = call_route(example),
        .kind = pool_printf(model->pool, "%s%s", role_name(example->role),
                            example->flags & CALL_PINNED ? ", pinned" : ""),
        .size_class = size_class(example->bytes),
        .count = gathered->host.count,
        .bytes = gathered->bytes,
        .blocking = gathered->blocking,
    };
    group.host = samples_finish(&gathered->host);
    group.device_time = samples_finish(&gathered->device_time);
    group.service = gathered->service.count ? samples_finish(&gathered->service) : first_service;
    /* A map or a migration may have nothing to move. */
    if (group.service.median > 0 && group.role <= CLTAP_ROLE_FILL)
        group.bytes_per_ns = (double)group.bytes / group.count / group.service.median;
    return group;
}

void group_transfers(struct summary *summary, const struct model *model)
{
    struct gathered **devices = NEW_ARRAY(struct gathered *, model->devices.count);
    EACH (call, model->calls) {
        if (!is_transfer(call))
            continue;
        struct gathered **groups = &devices[model->queues.items[call->queue].device];
        if (!*groups)
            *groups = NEW_ARRAY(struct gathered, GROUPS_OF_DEVICE);
        int kind = (call->role - CLTAP_ROLE_WRITE) * 2 + ((call->flags & CALL_PINNED) != 0);
        gather(&(*groups)[kind * SIZE_CLASS_COUNT + size_class(call->bytes)], call);
    }
    for (size_t device = 0; device < model->devices.count; device++) {
        for (size_t i = 0; devices[device] && i < GROUPS_OF_DEVICE; i++)
            if (devices[device][i].example)
                *APPEND(summary->transfers) = finish(model, &devices[device][i]);
        free(devices[device]);
    }
    free(devices);
}
