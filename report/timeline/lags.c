/* The fixed costs of each kind of command on each device. */
#include "report/model/lags.h"
#include "report/timeline/learning.h"
#include "report/timeline/profiling_cost.h"

#include <stdlib.h>

enum { ASSUMED_LAG_NS = 3000, LEAST_SAMPLES = 3 };
enum lag { LAG_ENQUEUE, LAG_ISSUE, LAG_FOLLOW, LAG_WAKE, LAG_COUNT };

struct observed_lags {
    struct samples samples[TINY_COUNT][LAG_COUNT];
    struct spread spreads[TINY_COUNT][LAG_COUNT];
    int64_t busy_until;
    struct sampled_costs sampled;
};

struct observed_run {
    struct model *model;
    const struct process *process;
    struct observed_lags devices[];
};

static bool shows_fixed_costs(const struct call *command)
{
    return is_command(command) && !is_first_use(command) &&
           (command->bytes <= LATENCY_BOUND_BYTES ||
            (moves_data(command) && command->flags & CALL_PINNED &&
             !(command->flags & CALL_REGION)));
}

static void observe_command(struct samples *samples, const struct call *call, int64_t busy_until)
{
    /* Another queue's work may have held it up, or even its call. */
    if (busy_until > ready_at(call) && busy_until <= call->device_start)
        return;
    if (!(call->flags & CALL_WAITS))
        samples_add(&samples[LAG_ENQUEUE], host_ns(call));
    if (released_at(call) <= call->start)
        samples_add(&samples[LAG_ISSUE], call->device_start - call->start);
    else if (released_at(call) > call->end + host_ns(call) && call->flags & CALL_TIMED)
        samples_add(&samples[LAG_FOLLOW], MAX(call->lead_ns, 0));
}

static void see_call(void *state, const struct call *call)
{
    struct observed_run *run = state;
    const struct call *command = awaited_command(run->model, call);
    struct observed_lags *device = &run->devices[command->device];
    struct samples *samples = device->samples[tiny_kind(command)];
    int64_t busy_until = device->busy_until;
    if (is_command(call))
        device->busy_until = MAX(busy_until, call->device_end);
    if (!shows_fixed_costs(command))
        return;
    if (run->process->options & CLTAP_OPTION_SAMPLED_TIMING) {
        observe_sampled_cost(&device->sampled, call, command);
        if (command->flags & CALL_SAMPLED_OUT)
            return;
    }
    if (call == command)
        observe_command(samples, call, busy_until);
    if (call->flags & CALL_WAITS && call->role != CLTAP_ROLE_POLL && call->device_end > call->start)
        samples_add(&samples[LAG_WAKE], MAX(call->end - call->device_end, 0));
}

static void begin_process(void *state, const struct process *process)
{
    ((struct observed_run *)state)->process = process;
}

struct visitor observe_lags(struct model *model)
{
    struct observed_run *run =
        allocate_zeroed(1, sizeof *run + model->devices.count * sizeof *run->devices);
    run->model = model;
    return (struct visitor){see_call, run,
                            .roles = ROLES_FROM_TO(CLTAP_ROLE_FINISH, CLTAP_ROLE_OTHER_COMMAND),
                            .begin_process = begin_process};
}

/* A kind that ran only once or twice ran cold: it takes the least median of any kind. */
static int64_t median_or(const struct observed_lags *observed, enum tiny_command kind, enum lag lag,
                         int64_t otherwise)
{
    if (observed->spreads[kind][lag].count >= LEAST_SAMPLES)
        return observed->spreads[kind][lag].median;
    int64_t least = INT64_MAX;
    for (enum tiny_command other = 0; other < TINY_COUNT; other++)
        if (observed->spreads[other][lag].count)
            least = MIN(least, observed->spreads[other][lag].median);
    return least == INT64_MAX ? otherwise : least;
}

static void fit_kind(struct device *device, const struct observed_lags *observed,
                     enum tiny_command kind)
{
    struct lags *lags = &device->lags[kind];
    lags->issue_ns = median_or(observed, kind, LAG_ISSUE, ASSUMED_LAG_NS);
    lags->wake_ns = median_or(observed, kind, LAG_WAKE, ASSUMED_LAG_NS);
    lags->enqueue_ns = median_or(observed, kind, LAG_ENQUEUE, lags->issue_ns / 3);
    lags->follow_ns = median_or(observed, kind, LAG_FOLLOW, lags->issue_ns / 6);
}

void fit_lags(void *observed)
{
    struct model *model = ((struct observed_run *)observed)->model;
    struct observed_lags *devices = ((struct observed_run *)observed)->devices;
    for (size_t i = 0; i < model->devices.count; i++) {
        for (enum tiny_command kind = 0; kind < TINY_COUNT; kind++)
            for (enum lag lag = 0; lag < LAG_COUNT; lag++)
                devices[i].spreads[kind][lag] = samples_finish(&devices[i].samples[kind][lag]);
        for (enum tiny_command kind = 0; kind < TINY_COUNT; kind++)
            fit_kind(&model->devices.items[i], &devices[i], kind);
        apportion_profiling_cost(&model->devices.items[i], &devices[i].sampled);
    }
    free(observed);
}
