#include "report/model/clocks.h"

#include <CL/cl.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Some drivers take QUEUED and START from different timers. */
    START_TOLERANCE_NS = 100000,
    FIT_TOLERANCE_NS = 2000,
    JUMP_NS = 2000000,
    NOTABLE_DRIFT_NS = 100000,
    MAX_LATE_NS = 100000000,
    LOOK_AHEAD_CALLS = 64,
};

static const double max_drift = 0.002;

/* Several times what any hardware does. */
static const double max_device_bytes_per_ns = 25000, max_link_bytes_per_ns = 2000;

/* QUEUED lies within its host call, so each command bounds the offset between the two clocks. A
 * stretch is a run of commands that one offset fits; drift ends it, and the next is fitted anew.
 */
struct stretch {
    int64_t low, high;
    uint32_t first_call;
};

struct clock {
    struct call *previous;
    uint64_t previous_queued;
    ARRAY(struct stretch) stretches;
    const struct call *end; /* of the process's calls */
    size_t current, since_jump;
    int64_t first_time, last_time, drifted_ns;
    bool is_drifting;
};

void reject_stamps(struct model *model, struct call *call, enum stamp_fault fault)
{
    struct device *device = call_device(model, call);
    device->stamp_faults[fault]++;
    device->first_faulty_call = MIN(device->first_faulty_call, call_index(model, call));
    call->flags &= ~CALL_TIMED;
}

static bool is_too_fast(const struct model *model, const struct call *call)
{
    /* A transfer to or from the very memory that backs a buffer may have nothing to move. */
    if ((!moves_data(call) && call->role != CLTAP_ROLE_FILL) ||
        model->memories.items[call->memory].flags & CL_MEM_USE_HOST_PTR)
        return false;
    double ns = device_ns(call) + MAX(call_device(model, call)->timer_resolution_ns, 100.0);
    return call->bytes / ns >
           (crosses_link(call) ? max_link_bytes_per_ns : max_device_bytes_per_ns);
}

/* STAMP_FAULT_COUNT if these stamps are possible in themselves. */
static enum stamp_fault own_fault(const struct model *model, const struct call *call,
                                  uint64_t queued)
{
    uint64_t start = call->device_start, end = call->device_end;
    int64_t waited = start - queued;
    if (start == 0 || end == 0)
        return STAMPS_ZERO;
    if (end < start || waited < -START_TOLERANCE_NS) {
        uint64_t latest = MAX(start, queued);
        bool wrapped = latest <= UINT32_MAX && latest - end > UINT32_MAX / 2 && latest > end;
        return wrapped ? STAMPS_WRAPPING : STAMPS_REVERSED;
    }
    if (queued == 0)
        return end < 16 ? STAMPS_CONSTANT : STAMPS_ZERO;
    if (end - start > MAX_TIME_NS || waited > MAX_TIME_NS)
        return STAMPS_TOO_LATE;
    return is_too_fast(model, call) ? STAMPS_TOO_FAST : STAMP_FAULT_COUNT;
}

static void screen(struct model *model, struct clock *clock, struct call *call, uint64_t queued)
{
    struct call *previous = clock->previous;
    bool repeats = previous && queued == clock->previous_queued && call->device_end != 0 &&
                   call->device_start == previous->device_start &&
                   call->device_end == previous->device_end;
    enum stamp_fault fault = repeats ? STAMPS_CONSTANT : own_fault(model, call, queued);
    if (repeats && previous->flags & CALL_TIMED)
        reject_stamps(model, previous, STAMPS_CONSTANT);
    /* NVIDIA stamps no map that has nothing to move, such as that of new pinned memory. */
    if (fault == STAMPS_ZERO && (call->role == CLTAP_ROLE_MAP || call->role == CLTAP_ROLE_UNMAP))
        call->flags &= ~CALL_TIMED;
    else if (fault != STAMP_FAULT_COUNT)
        reject_stamps(model, call, fault);
    clock->previous = call;
    clock->previous_queued = queued;
}

static uint64_t raw_queued(const struct call *call, const uint64_t *far_queued)
{
    return call->queued_before_ns == UINT32_MAX
               ? *far_queued
               : call->device_start - (uint64_t)call->queued_before_ns;
}

static struct stretch bounds_of(const struct model *model, const struct call *call, uint64_t queued)
{
    struct stretch bounds = {call->start - queued, call->end - queued, call_index(model, call)};
    /* A blocking write alone may return before it is complete. */
    if (call->flags & CALL_BLOCKING && call->role != CLTAP_ROLE_WRITE)
        bounds.high = clamp(call->end - call->device_end, bounds.low, bounds.high);
    return bounds;
}

/* How far apart the offsets that each allows are; not above 0 if one suits both. */
static int64_t gap_between(const struct stretch *a, const struct stretch *b)
{
    return MAX(a->low - b->high, b->low - a->high);
}

/* NVIDIA stamps QUEUED after the call has returned, if another thread has the queue busy. Unlike
 * a drifting clock's, the commands that follow then fit the stretch again.
 */
static bool fits_again_soon(const struct model *model, const struct clock *clock,
                            const struct call *call, const uint64_t *far_queued, int64_t tolerance)
{
    const struct stretch *stretch = &clock->stretches.items[clock->stretches.count - 1];
    for (ptrdiff_t i = 1; i < MIN(clock->end - call, LOOK_AHEAD_CALLS); i++) {
        if (!(call[i].flags & CALL_TIMED) ||
            call_device(model, &call[i]) != call_device(model, call))
            continue;
        struct stretch bounds = bounds_of(model, &call[i], raw_queued(&call[i], &far_queued[i]));
        if (gap_between(&bounds, stretch) <= tolerance)
            return true;
    }
    return false;
}

/* Adds the least drift that explains the stretches since the last jump. */
static void add_drift(struct clock *clock)
{
    const struct stretch *stretches = clock->stretches.items;
    size_t count = clock->stretches.count;
    if (count)
        clock->drifted_ns +=
            MAX(gap_between(&stretches[clock->since_jump], &stretches[count - 1]), 0);
    clock->since_jump = count;
}

/* `far_queued` points at the call's slot, which those of later calls follow. */
static void fit(struct model *model, struct clock *clock, struct call *call,
                const uint64_t *far_queued)
{
    struct stretch bounds = bounds_of(model, call, raw_queued(call, far_queued));
    if (clock->stretches.count == 0) {
        *APPEND(clock->stretches) = bounds;
        clock->first_time = clock->last_time = call->start;
        return;
    }
    struct stretch *stretch = &clock->stretches.items[clock->stretches.count - 1];
    int64_t miss = gap_between(&bounds, stretch), elapsed = call->end - clock->last_time;
    int64_t tolerance = FIT_TOLERANCE_NS + (int64_t)call_device(model, call)->timer_resolution_ns;
    clock->last_time = call->start;
    if (miss <= tolerance) {
        stretch->low = MAX(stretch->low, bounds.low);
        stretch->high = MIN(stretch->high, bounds.high);
        return;
    }
    if (bounds.high < stretch->low && miss < MAX_LATE_NS &&
        fits_again_soon(model, clock, call, far_queued, tolerance))
        return;
    if (miss > JUMP_NS + elapsed) {
        reject_stamps(model, call, STAMPS_WRAPPING);
        add_drift(clock);
    }
    *APPEND(clock->stretches) = bounds;
}

static void judge_drift(struct device *device, struct clock *clock)
{
    add_drift(clock);
    double drifted = (double)clock->drifted_ns;
    double drift = drifted / MAX(clock->last_time - clock->first_time, 1);
    clock->is_drifting = drifted > NOTABLE_DRIFT_NS && drift > max_drift;
    if (clock->is_drifting)
        device->drift = MAX(device->drift, drift);
}

static void sample_phases(struct phases *phases, const struct call *call, uint64_t queued)
{
    int64_t until_submit = llroundf(call->lead_ns), until_start = call->device_start - queued;
    samples_add(&phases->running, device_ns(call));
    if (until_submit >= 0 && until_submit <= until_start) {
        samples_add(&phases->queued, until_submit);
        samples_add(&phases->submitted, until_start - until_submit);
    }
}

static void move_to_host_clock(struct model *model, struct clock *clock, struct call *call)
{
    while (clock->current + 1 < clock->stretches.count &&
           clock->stretches.items[clock->current + 1].first_call <= call_index(model, call))
        clock->current++;
    const struct stretch *stretch = &clock->stretches.items[clock->current];
    /* Drivers stamp QUEUED early in the call, so the truth is near the lower bound. */
    int64_t offset = stretch->low + clamp((stretch->high - stretch->low) / 2, 0, 500);
    int64_t duration = device_ns(call);
    call->device_start = clamp(call->device_start + offset, call->start, 2 * MAX_TIME_NS);
    call->device_end = call->device_start + duration;
}

void fit_clocks(struct model *model, const struct process *process, const uint64_t *far_queued)
{
    struct clock *clocks = NEW_ARRAY(struct clock, model->devices.count);
    struct call *calls = model->calls.items;
    for (size_t i = 0; i < model->devices.count; i++)
        clocks[i].end = calls + process->end_call;
    for (size_t i = process->first_call; i < process->end_call; i++) {
        struct clock *clock = &clocks[model->queues.items[calls[i].queue].device];
        if (calls[i].flags & CALL_TIMED)
            screen(model, clock, &calls[i],
                   raw_queued(&calls[i], &far_queued[i - process->first_call]));
        if (calls[i].flags & CALL_TIMED)
            fit(model, clock, &calls[i], &far_queued[i - process->first_call]);
    }
    for (size_t i = 0; i < model->devices.count; i++)
        judge_drift(&model->devices.items[i], &clocks[i]);
    for (size_t i = process->first_call; i < process->end_call; i++) {
        struct call *call = &calls[i];
        struct clock *clock = &clocks[model->queues.items[call->queue].device];
        if (call->flags & CALL_TIMED && clock->is_drifting)
            reject_stamps(model, call, STAMPS_DRIFTING);
        uint64_t queued = raw_queued(call, &far_queued[i - process->first_call]);
        call->first_use_ns = 0;
        if (!(call->flags & CALL_TIMED))
            continue;
        sample_phases(&call_device(model, call)->phases[call->role], call, queued);
        move_to_host_clock(model, clock, call);
    }
    for (size_t i = 0; i < model->devices.count; i++)
        free(clocks[i].stretches.items);
    free(clocks);
}
