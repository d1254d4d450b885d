#include "report/timeline/placing.h"

#include "report/model/graph.h"
#include "report/model/stream.h"
#include "report/timeline/stamps.h"
#include "report/timeline/untimed.h"

#include <CL/cl.h>
#include <stdlib.h>

enum {
    /* An enqueue held its caller if it outlasted this much of the device's work, and half of its
     * own command.
     */
    HELD_NS = 30000,
    /* A command may seem to end this long after its wait, through an error in the clocks' fit. */
    LATE_TOLERANCE_NS = 1000000,
};

struct placer {
    struct model *model;
    struct process *process;
    struct estimator *estimator;
    const struct call **latest; /* by queue: the command that ends last */
    int64_t span_start, span_end, last_return;
};

struct placer *placer_open(struct model *model)
{
    struct placer *placer = NEW_ARRAY(struct placer, 1);
    placer->model = model;
    placer->estimator = estimator_open(model);
    placer->latest = NEW_ARRAY(const struct call *, model->queues.count);
    return placer;
}

void placer_close(struct placer *placer)
{
    estimator_close(placer->estimator);
    free(placer->latest);
    free(placer);
}

/* A command cannot have ended after the wait for it. */
static void hold_to_its_wait(struct model *model, struct call *call)
{
    if (call->completed_by == NO_CALL)
        return;
    const struct call *wait = call_at(model, call->completed_by);
    int64_t late = call->device_end - wait->end;
    /* A blocking write may return as soon as the driver has copied its data. */
    if (late <= 0 || wait->role == CLTAP_ROLE_WRITE)
        return;
    if (late > LATE_TOLERANCE_NS + device_ns(call) / 50) {
        reject_stamps(model, call, STAMPS_TOO_LATE);
        return;
    }
    late = MIN(late, call->device_start - call->start);
    call->device_start -= late;
    call->device_end -= late;
}

static const struct call *find_awaited(const struct placer *placer, const struct call *call)
{
    const struct call *last = NULL;
    EACH (edge, call_edges(placer->model, call)) {
        if (!is_promised(edge))
            continue;
        const struct call *source =
            edge->kind == EDGE_WHOLE_QUEUE ? placer->latest[call->queue] : edge_source(call, edge);
        if (!last || source->device_end >= last->device_end)
            last = source;
    }
    return last;
}

static bool held_the_caller(const struct model *model, const struct call *call)
{
    /* A CPU device's threads may simply have taken the caller's core. */
    return (call->flags & (CALL_TIMED | CALL_BLOCKING)) == CALL_TIMED && crosses_link(call) &&
           MAX(device_ns(call), released_at(call) - call->start) >= HELD_NS &&
           call->end - call->device_start >= MAX(device_ns(call) / 2, 1) &&
           !(call_device(model, call)->type & CL_DEVICE_TYPE_CPU);
}

static void place_command(struct placer *placer, struct call *call, const struct call *awaited)
{
    struct model *model = placer->model;
    int64_t released = awaited ? awaited->device_end : 0;
    if (!(call->flags & CALL_TIMED))
        place_untimed(placer->estimator, call, released);
    call->lead_ns = call->device_start - released;
    if (held_the_caller(model, call))
        call->flags |= CALL_HELD | CALL_WAITS;
    const struct call **latest = &placer->latest[call->queue];
    if (!*latest || call->device_end >= (*latest)->device_end)
        *latest = call;
    placer->span_start = MIN(placer->span_start, call->start);
    placer->span_end = MAX(placer->span_end, MAX(call->end, call->device_end));
}

static void place_wait(struct placer *placer, struct call *call, const struct call *awaited)
{
    call->queue = awaited->queue;
    call->device = awaited->device;
    call->lags = awaited->lags;
    call->device_start = awaited->device_start;
    call->device_end = awaited->device_end;
    call->flags |= awaited->flags & (CALL_TIMED | CALL_PROFILED);
    if (call->device_end > call->start)
        placer->span_end = MAX(placer->span_end, call->end);
}

void place_calls(struct placer *placer, size_t first, size_t end)
{
    struct model *model = placer->model;
    struct call *calls = model->calls.items;
    bool has_untimed = false;
    for (size_t i = first; i < end; i = index_after(i)) {
        if (is_timed_command(&calls[i]))
            hold_to_its_wait(model, &calls[i]);
        has_untimed |= is_command(&calls[i]) && !(calls[i].flags & CALL_TIMED);
    }
    if (has_untimed || placer->process->options & CLTAP_OPTION_SAMPLED_TIMING)
        plan_untimed(placer->estimator, placer->process, first, end);
    for (size_t i = first; i < end; i = index_after(i)) {
        struct call *call = &calls[i];
        const struct call *awaited = find_awaited(placer, call);
        call->awaited = awaited ? call_index(model, awaited) : NO_CALL;
        if (call->end >= placer->last_return) {
            placer->last_return = call->end;
            placer->process->last_to_return = i;
        }
        if (is_command(call))
            place_command(placer, call, awaited);
        else if (awaited)
            place_wait(placer, call, awaited);
        note_in_block(model, call);
    }
}

void begin_placing(struct placer *placer, struct process *process)
{
    placer->process = process;
    placer->latest[0] = NULL;
    placer->span_start = INT64_MAX;
    placer->span_end = placer->last_return = 0;
}

void end_placing(struct placer *placer)
{
    struct process *process = placer->process;
    bool has_commands = placer->span_start != INT64_MAX;
    process->span_start = has_commands ? placer->span_start : process->start;
    process->span_end = has_commands ? placer->span_end : process->start;
    process->end = MAX(process->end, process->span_end);
}
