#include "report/model/timeline.h"

#include "report/base/progress.h"
#include "report/model/untimed.h"

#include <CL/cl.h>
#include <stdlib.h>

/* An enqueue held its caller if it outlasted this much of the device's work, and half of its own.
 */
enum { HELD_NS = 30000 };

struct timeline {
    struct model *model;
    struct estimator *estimator;
    struct queue_order *orders; /* by queue */
    uint32_t *latest; /* by queue: one more than the index of the command that ends last */
};

/* The call in a wait list that ends last, or NO_CALL. */
static uint32_t last_in_wait_list(const struct model *model, const struct call *call)
{
    const struct call *calls = model->calls.items;
    struct index_list waits = call_waits(model, call);
    uint32_t last = NO_CALL;
    for (size_t i = 0; i < waits.count; i++)
        if (last == NO_CALL || calls[waits.items[i]].device_end >= calls[last].device_end)
            last = waits.items[i];
    return last;
}

static bool held_the_caller(const struct model *model, const struct call *call)
{
    /* A CPU device's threads may simply have taken the caller's core. */
    if (call_device(model, call)->type & CL_DEVICE_TYPE_CPU)
        return false;
    return call->flags & CALL_TIMED && !(call->flags & CALL_BLOCKING) && crosses_link(call) &&
           call->end - call->device_start >= MAX(device_ns(call) / 2, 1) &&
           MAX(device_ns(call), released_at(call) - call->start) >= HELD_NS;
}

static void link_command(struct timeline *timeline, struct call *call)
{
    struct model *model = timeline->model;
    struct queue_order *order = &timeline->orders[call->queue];
    int64_t released = queue_releases(order, call);
    uint32_t last = last_in_wait_list(model, call);
    if (last != NO_CALL)
        released = MAX(released, model->calls.items[last].device_end);
    if (!(call->flags & CALL_TIMED))
        place_untimed(timeline->estimator, call, released);
    call->lead_ns = call->device_start - released;
    if (held_the_caller(model, call))
        call->flags |= CALL_HELD | CALL_WAITS;
    if (call->device_end >= order->all_done)
        timeline->latest[call->queue] = call_index(model, call) + 1;
    queue_advance(order, model, call, call->device_end);
}

static void link_wait(struct timeline *timeline, struct call *call)
{
    struct model *model = timeline->model;
    call->awaited = call->role == CLTAP_ROLE_FINISH ? timeline->latest[call->queue] - 1
                                                    : last_in_wait_list(model, call);
    if (call->awaited == NO_CALL)
        return;
    const struct call *awaited = &model->calls.items[call->awaited];
    call->queue = awaited->queue;
    call->device_start = awaited->device_start;
    call->device_end = awaited->device_end;
    call->flags |= awaited->flags & CALL_TIMED;
}

static void link_process(struct timeline *timeline, struct process *process)
{
    process->span_start = INT64_MAX;
    for (size_t i = process->first_call; i < process->end_call; i++) {
        struct call *call = &timeline->model->calls.items[i];
        if (is_command(call)) {
            link_command(timeline, call);
            process->span_start = MIN(process->span_start, call->start);
            process->span_end = MAX(process->span_end, MAX(call->end, call->device_end));
        } else if (call->flags & CALL_WAITS) {
            link_wait(timeline, call);
            if (call->device_end > call->start)
                process->span_end = MAX(process->span_end, call->end);
        }
    }
    if (process->span_start == INT64_MAX)
        process->span_start = process->span_end = process->start;
    process->end = MAX(process->end, process->span_end);
}

void build_timeline(struct model *model)
{
    progress_show("Analysing", 0);
    struct timeline timeline = {
        .model = model,
        .estimator = estimator_open(model),
        .orders = NEW_ARRAY(struct queue_order, model->queues.count),
        .latest = NEW_ARRAY(uint32_t, model->queues.count),
    };
    EACH (process, model->processes) {
        /* The unknown queue is the only one that processes share. */
        timeline.orders[0] = (struct queue_order){0};
        timeline.latest[0] = 0;
        link_process(&timeline, process);
    }
    estimator_close(timeline.estimator);
    free(timeline.orders);
    free(timeline.latest);
}
