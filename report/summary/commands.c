/* Commands by device and role: the first beside the rest, and the phases of each. */
#include "report/summary/parts.h"

#include <stdlib.h>

struct gathered {
    uint64_t count;
    int64_t first_ns;
    struct samples steady;
};

void group_commands(struct summary *summary, struct model *model)
{
    struct gathered *groups = NEW_ARRAY(struct gathered, model->devices.count * ROLE_COUNT);
    EACH (call, model->calls) {
        if (!is_command(call))
            continue;
        struct gathered *group =
            &groups[model->queues.items[call->queue].device * ROLE_COUNT + call->role];
        int64_t service = has_measured_service(call) ? service_ns(call) : UNMEASURED;
        if (group->count++ == 0)
            group->first_ns = service;
        else if (service != UNMEASURED)
            samples_add(&group->steady, service);
    }
    for (size_t i = 0; i < model->devices.count * ROLE_COUNT; i++) {
        if (groups[i].count == 0)
            continue;
        struct phases *phases = &model->devices.items[i / ROLE_COUNT].phases[i % ROLE_COUNT];
        *APPEND(summary->commands) = (struct command_group){
            .device = i / ROLE_COUNT,
            .role = i % ROLE_COUNT,
            .count = groups[i].count,
            .first_ns = groups[i].first_ns,
            .steady = samples_finish(&groups[i].steady),
            .queued = samples_finish(&phases->queued),
            .submitted = samples_finish(&phases->submitted),
            .running = samples_finish(&phases->running),
        };
    }
    free(groups);
}
