/* The figures that need a look at each call: launches by kernel, quiet times and shares of the
 * span.
 */
#include "report/base/text.h"
#include "report/gate/gathering.h"
#include "report/model/stream.h"

#include <stdlib.h>

/* Past so many groups, new sizes within a factor of two count as one, and so do new shapes. */
enum { MAX_EXACT_GROUPS = 1 << 15 };

/* Commands of one caller that do the same work. */
struct likeness {
    uint64_t size; /* of a launch, its shape */
    uint32_t caller, device, kernel, flags;
};

struct group {
    struct likeness likeness;
    bool is_launch;
    uint64_t count;
    struct samples times;
};

struct grouping {
    const struct model *model;
    struct index index;
    ARRAY(struct group) groups;
    uint32_t *last_group; /* by caller, plus one: a caller mostly repeats itself */
};

static struct group *group_of(struct grouping *grouping, const struct call *call)
{
    bool is_launch = call->role == CLTAP_ROLE_KERNEL;
    struct likeness likeness = {is_launch ? call->shape : call->bytes, call->caller, call->device,
                                is_launch ? call->kernel : 0,
                                call->role | (call->flags & CALL_PINNED)};
    if (grouping->groups.count >= MAX_EXACT_GROUPS)
        likeness.size = is_launch ? 0 : UINT64_MAX >> __builtin_clzll(likeness.size | 1);
    uint32_t *last = &grouping->last_group[call->caller];
    if (*last && !memcmp(&grouping->groups.items[*last - 1].likeness, &likeness, sizeof likeness))
        return &grouping->groups.items[*last - 1];
    *last = 1 + index_add(&grouping->index, &likeness, sizeof likeness);
    if (*last > grouping->groups.count)
        *APPEND(grouping->groups) =
            (struct group){likeness, is_launch, .times.limit = samples_limit(*last)};
    return &grouping->groups.items[*last - 1];
}

static void see_command(void *state, const struct call *call)
{
    struct group *group = group_of(state, call);
    group->count++;
    if (call->flags & CALL_TIMED)
        samples_add(&group->times, device_ns(call));
}

static void add_launches(struct gathering *gathering, const struct likeness *likeness,
                         const struct tally *tally, int64_t quiet_ns)
{
    struct job *job = gathering->job;
    const char *name = text_or(gathering->model->kernels.items[likeness->kernel].name, "");
    uint32_t key[] = {number_text(&gathering->kernels, name),
                      gathering->site_of_caller[likeness->caller]};
    if (key[0] == job->kernels.count)
        *APPEND(job->kernels) =
            (struct job_kernel){keep_text(&gathering->copies, name), new_runs(job)};
    uint32_t number = index_add(&gathering->launches, key, sizeof key);
    if (number == job->launches.count)
        *APPEND(job->launches) = (struct job_launches){key[0], key[1], new_runs(job)};
    add_tally(&job->launches.items[number].runs[gathering->run], tally);
    add_tally(&job->kernels.items[key[0]].runs[gathering->run], tally);
    job->kernels.items[key[0]].runs[gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
}

/* Other work on a runner only ever adds time, so the quickest commands repeat best. */
static void add_group(struct gathering *gathering, struct group *group)
{
    struct spread times = samples_finish(&group->times);
    int64_t quiet_ns = (int64_t)times.count * MAX(times.p10, 0);
    struct job_site *site = job_site_of(gathering, group->likeness.caller);
    site->runs[gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
    gathering->job->functions[site->function][gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
    struct tally tally = {
        .commands = group->count, .timed_commands = times.count, .device_ns = MAX(times.total, 0)};
    if (group->is_launch)
        add_launches(gathering, &group->likeness, &tally, quiet_ns);
}

void gather_commands(struct gathering *gathering)
{
    const struct model *model = gathering->model;
    struct grouping grouping = {model,
                                .last_group = NEW_ARRAY(uint32_t, model->places->callers.count)};
    visit_calls(model, &(struct visitor){see_command, &grouping, .roles = COMMAND_ROLES}, 1);
    EACH (group, grouping.groups)
        add_group(gathering, group);
    free(grouping.groups.items);
    free(grouping.last_group);
    index_free(&grouping.index);
}

/* A site's share is the time that its calls took between the first command and the last. */
void share_span(struct gathering *gathering, int64_t span_ns)
{
    const struct model *model = gathering->model;
    int64_t from = INT64_MAX;
    EACH (process, model->processes)
        if (process->tally.commands)
            from = MIN(from, process->span_start);
    EACH_CALL (call, model)
        if (call->end > from)
            job_site_of(gathering, call->caller)->runs[gathering->run].of[FIGURE_SPAN_NS] +=
                MAX(MIN(call->end - from, span_ns) - MAX(call->start - from, 0), 0);
}
