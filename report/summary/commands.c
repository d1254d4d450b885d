/* Commands by device and role: the first beside the rest, and the phases of each. */
#include "report/summary/parts.h"

#include <stdlib.h>

struct gathered {
    uint64_t count;
    int64_t first_ns;
    struct samples steady;
};

struct gathering {
    const struct model *model;
    uint64_t unseen, sampled_out;
    struct gathered groups[]; /* by device and role */
};

static void see(void *state, const struct call *call)
{
    struct gathering *gathering = state;
    uint32_t device = call->device;
    struct gathered *group = &gathering->groups[device * ROLE_COUNT + call->role];
    int64_t service = has_measured_service(call) ? service_ns(call) : UNMEASURED;
    gathering->sampled_out += (call->flags & CALL_SAMPLED_OUT) != 0;
    gathering->unseen += (call->flags & CALL_END_UNSEEN) != 0;
    if (group->count++ == 0) {
        group->first_ns = service;
        group->steady.limit = samples_limit(gathering->model->devices.count);
    } else if (service != UNMEASURED) {
        samples_add(&group->steady, service);
    }
}

static struct visitor open_part(const struct summarising *work)
{
    size_t groups = work->model->devices.count * ROLE_COUNT;
    struct gathering *gathering =
        allocate_zeroed(1, sizeof *gathering + groups * sizeof *gathering->groups);
    gathering->model = work->model;
    return (struct visitor){see, gathering, .roles = COMMAND_ROLES};
}

static void close_part(const struct summarising *work, void *state)
{
    struct gathering *gathering = state;
    struct gathered *groups = gathering->groups;
    struct summary *summary = work->summary;
    struct model *model = work->model;
    summary->sampled_out_commands = gathering->sampled_out;
    summary->unseen_commands = gathering->unseen;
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
    free(gathering);
}

const struct summary_part commands_part = {open_part, close_part};
