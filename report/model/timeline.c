#include "report/model/timeline.h"

#include "report/base/progress.h"
#include "report/model/clocks.h"

#include <stdlib.h>

enum {
    LATE_TOLERANCE_NS = 1000000,
    /* For placing untimed commands only. */
    ASSUMED_BYTES_PER_NS = 10,
    MAX_ROUND_TRIP_NS = 30000,
    /* An enqueue that takes this long, and spans its command's start, held the caller. */
    HELD_NS = 30000,
};

static const int64_t never = INT64_MAX / 4;

/* When the host knew a command to be complete, and whether it was waiting for that moment. */
struct deadline {
    int64_t time;
    bool is_tight;
};

struct timeline {
    struct model *model;
    int64_t half_trip_ns;
    struct deadline *deadlines; /* by queue */
    struct queue_order *orders;
    uint32_t *latest; /* by queue: one more than the index of the command that ends last */
};

/* Half the quickest round trip stands for the lag before and after an untimed command. */
static int64_t half_round_trip(const struct model *model)
{
    struct samples trips = {0};
    const struct call *command = NULL;
    EACH (call, model->calls) {
        if (is_command(call))
            command = call->flags & CALL_TIMED ? NULL : call;
        if (command && call->flags & CALL_WAITS && call->thread == command->thread) {
            samples_add(&trips, call->end - command->start);
            command = NULL;
        }
    }
    return clamp(samples_finish(&trips).p10, 0, MAX_ROUND_TRIP_NS) / 2;
}

static int64_t assumed_duration(const struct call *call)
{
    return moves_data(call) ? call->bytes / ASSUMED_BYTES_PER_NS : 0;
}

/* Until it is placed, an untimed command keeps its deadline in its device times. */
static void set_untimed_deadline(struct call *call, struct deadline deadline)
{
    call->device_end = deadline.time;
    call->device_start = deadline.is_tight;
}

static void apply_deadline(struct timeline *timeline, struct call *call, struct deadline deadline)
{
    int64_t late = call->device_end - deadline.time;
    if (late <= 0)
        return;
    if (call->flags & CALL_TIMED && late > LATE_TOLERANCE_NS + device_ns(call) / 50)
        reject_stamps(timeline->model, call, STAMPS_TOO_LATE);
    if (call->flags & CALL_TIMED) {
        late = MIN(late, call->device_start - call->start);
        call->device_start -= late;
        call->device_end -= late;
    } else {
        set_untimed_deadline(call, deadline);
    }
}

static void bound_command(struct timeline *timeline, struct call *call)
{
    struct deadline *queue = &timeline->deadlines[call->queue];
    apply_deadline(timeline, call, *queue);
    bool may_return_early = call->role == CLTAP_ROLE_WRITE && call->flags & CALL_TIMED;
    if (call->flags & CALL_BLOCKING && !may_return_early)
        apply_deadline(timeline, call, (struct deadline){call->end, true});
    if (call->flags & CALL_TIMED || call->device_end == never)
        return;
    struct deadline before = {call->device_end - assumed_duration(call), false};
    if (!timeline->model->queues.items[call->queue].out_of_order)
        *queue = before;
}

/* Backwards, since it is a later wait that bounds a command. */
static void bound_commands(struct timeline *timeline)
{
    struct model *model = timeline->model;
    for (size_t i = 0; i < model->queues.count; i++)
        timeline->deadlines[i].time = never;
    EACH (call, model->calls)
        if (is_command(call) && !(call->flags & CALL_TIMED))
            set_untimed_deadline(call, (struct deadline){never, false});
    for (size_t i = model->calls.count; i-- > 0;) {
        struct call *call = &model->calls.items[i];
        struct deadline deadline = {call->end, host_ns(call) >= timeline->half_trip_ns / 2};
        if (is_command(call)) {
            bound_command(timeline, call);
        } else if (call->role == CLTAP_ROLE_FINISH) {
            timeline->deadlines[call->queue] = deadline;
        } else {
            struct index_list waits = call_waits(model, call);
            for (size_t w = 0; w < waits.count; w++)
                if (is_command(&model->calls.items[waits.items[w]]))
                    apply_deadline(timeline, &model->calls.items[waits.items[w]], deadline);
        }
    }
}

/* A kernel is given all the time up to its deadline: a busy device makes savings smaller. */
static void place_untimed(struct timeline *timeline, struct call *call, int64_t released)
{
    struct deadline deadline = {call->device_end, call->device_start};
    int64_t latest = MAX(deadline.time - timeline->half_trip_ns, call->start);
    call->device_start = MIN(MAX(call->start + timeline->half_trip_ns, released), latest);
    bool fills = deadline.time != never && (deadline.is_tight || call->role == CLTAP_ROLE_KERNEL);
    call->device_end = fills ? latest : MIN(call->device_start + assumed_duration(call), latest);
}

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

static bool held_the_caller(const struct call *call)
{
    return call->flags & CALL_TIMED && !(call->flags & CALL_BLOCKING) &&
           (call->role == CLTAP_ROLE_WRITE || call->role == CLTAP_ROLE_READ) &&
           host_ns(call) >= HELD_NS && call->end > call->device_start + device_ns(call) / 2;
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
        place_untimed(timeline, call, released);
    call->lead_ns = call->device_start - released;
    if (held_the_caller(call))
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
    process->span_start = never;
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
    if (process->span_start == never)
        process->span_start = process->span_end = process->start;
    process->end = MAX(process->end, process->span_end);
}

void build_timeline(struct model *model)
{
    progress_show("Analysing", 0);
    struct timeline timeline = {
        .model = model,
        .half_trip_ns = half_round_trip(model),
        .deadlines = NEW_ARRAY(struct deadline, model->queues.count),
        .orders = NEW_ARRAY(struct queue_order, model->queues.count),
        .latest = NEW_ARRAY(uint32_t, model->queues.count),
    };
    bound_commands(&timeline);
    EACH (process, model->processes) {
        /* The unknown queue is the only one that processes share. */
        timeline.orders[0] = (struct queue_order){0};
        timeline.latest[0] = 0;
        link_process(&timeline, process);
    }
    free(timeline.deadlines);
    free(timeline.orders);
    free(timeline.latest);
}
