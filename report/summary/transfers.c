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

struct gathering {
    const struct model *model;
    struct gathered **devices; /* each NULL, or GROUPS_OF_DEVICE long */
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
        .device = example->device,
        .role = example->role,
        .transfer_type = call_transfer_type(example),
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

static struct gathered *new_groups(const struct model *model)
{
    /* A program uses few of the kinds and size classes. */
    uint32_t limit = samples_limit(model->devices.count * SIZE_CLASS_COUNT);
    struct gathered *groups = NEW_ARRAY(struct gathered, GROUPS_OF_DEVICE);
    for (struct gathered *group = groups; group < groups + GROUPS_OF_DEVICE; group++)
        group->host.limit = group->device_time.limit = group->service.limit =
            group->first_service.limit = limit;
    return groups;
}

static void see(void *state, const struct call *call)
{
    struct gathering *gathering = state;
    const struct model *model = gathering->model;
    struct gathered **groups = &gathering->devices[call->device];
    if (!*groups)
        *groups = new_groups(model);
    int kind = (call->role - CLTAP_ROLE_WRITE) * 2 + ((call->flags & CALL_PINNED) != 0);
    gather(&(*groups)[kind * SIZE_CLASS_COUNT + size_class(call->bytes)], call);
}

static struct visitor open_part(const struct summarising *work)
{
    struct gathering *gathering = NEW_ARRAY(struct gathering, 1);
    *gathering =
        (struct gathering){work->model, NEW_ARRAY(struct gathered *, work->model->devices.count)};
    return (struct visitor){see, gathering, .roles = TRANSFER_ROLES};
}

static void close_part(const struct summarising *work, void *state)
{
    struct gathered **devices = ((struct gathering *)state)->devices;
    for (size_t device = 0; device < work->model->devices.count; device++) {
        for (size_t i = 0; devices[device] && i < GROUPS_OF_DEVICE; i++)
            if (devices[device][i].example)
                *APPEND(work->summary->transfers) = finish(work->model, &devices[device][i]);
        free(devices[device]);
    }
    free(devices);
    free(state);
}

const struct summary_part transfers_part = {open_part, close_part};
