/* A device's clock has its own origin, and drifts. But QUEUED is stamped during the host's call, so
 * each command puts bounds on the offset between the two clocks.
 *
 * Say that a call runs from 100 to 110 on the host, with QUEUED at 5,003. The offset is then
 * between -4,903 and -4,893. A second call from 200 to 204, with QUEUED at 5,101, narrows that to
 * between -4,901 and -4,897. A *fit* is a run of commands that one offset suits. When drift leaves
 * no such offset, the next fit begins.
 */
#include "report/timeline/clocks.h"

#include "report/timeline/stamps.h"

#include <stdlib.h>

enum {
    FIT_TOLERANCE_NS = 2000,
    JUMP_NS = 2000000,
    NOTABLE_DRIFT_NS = 100000,
    MAX_LATE_NS = 100000000,
    LOOK_AHEAD_CALLS = 64,
};

static const double max_drift = 0.002;

struct fit {
    int64_t low, high; /* the offsets that it allows */
    size_t first;      /* its first call in this block */
};

struct clock {
    ARRAY(struct fit) fits; /* of this block; the first goes on from the block before */
    size_t current;
    struct fit after_jump; /* the first since the clock last jumped */
    bool is_after_jump;    /* that one is still the last of `fits` */
    int64_t first_time, last_time;
    int64_t drifted_ns; /* before that jump */
    bool is_drifting;
};

struct clocks {
    struct model *model;
    struct screen *screen;
    struct clock *devices;
};

struct clocks *clocks_open(struct model *model)
{
    struct clocks *clocks = NEW_ARRAY(struct clocks, 1);
    *clocks =
        (struct clocks){model, screen_open(model), NEW_ARRAY(struct clock, model->devices.count)};
    return clocks;
}

void clocks_close(struct clocks *clocks)
{
    screen_close(clocks->screen);
    free(clocks->devices);
    free(clocks);
}

static struct clock *clock_of(const struct clocks *clocks, const struct call *call)
{
    return &clocks->devices[call->device];
}

static struct fit *last_fit(const struct clock *clock)
{
    return &clock->fits.items[clock->fits.count - 1];
}

static struct fit bounds_of(const struct recorded_block *block, size_t at)
{
    const struct call *call = &block->calls[at];
    const struct raw_stamps *stamps = &block->recorded[at].stamps;
    struct fit bounds = {call->start - stamps->queued, call->end - stamps->queued, at};
    /* A blocking write alone may return before it is complete. */
    if (call->flags & CALL_BLOCKING && call->role != CLTAP_ROLE_WRITE)
        bounds.high = clamp(call->end - stamps->end, bounds.low, bounds.high);
    return bounds;
}

/* How far apart the offsets that each allows are; not above 0 if one suits both. */
static int64_t gap_between(const struct fit *a, const struct fit *b)
{
    return MAX(a->low - b->high, b->low - a->high);
}

/* NVIDIA stamps QUEUED after the call has returned, if another thread has the queue busy. Unlike
 * a drifting clock's, the commands that follow then suit the old offset again.
 */
static bool fits_again_soon(const struct clocks *clocks, const struct recorded_block *block,
                            size_t at, int64_t tolerance)
{
    const struct clock *clock = clock_of(clocks, &block->calls[at]);
    for (size_t i = at + 1; i < MIN(block->count, at + LOOK_AHEAD_CALLS); i++) {
        if (!(block->calls[i].flags & CALL_TIMED) || clock_of(clocks, &block->calls[i]) != clock)
            continue;
        struct fit bounds = bounds_of(block, i);
        if (gap_between(&bounds, last_fit(clock)) <= tolerance)
            return true;
    }
    return false;
}

/* The least drift that explains all the fits so far. */
static int64_t drifted_ns(const struct clock *clock)
{
    return clock->drifted_ns +
           (clock->is_after_jump ? 0 : MAX(gap_between(&clock->after_jump, last_fit(clock)), 0));
}

static void fit_command(struct clocks *clocks, struct recorded_block *block, size_t at)
{
    struct call *call = &block->calls[at];
    struct clock *clock = clock_of(clocks, call);
    struct fit bounds = bounds_of(block, at);
    if (clock->fits.count == 0) {
        *APPEND(clock->fits) = bounds;
        clock->is_after_jump = true;
        clock->first_time = clock->last_time = call->start;
        return;
    }
    struct fit *fit = last_fit(clock);
    int64_t miss = gap_between(&bounds, fit), elapsed = call->end - clock->last_time;
    int64_t tolerance =
        FIT_TOLERANCE_NS + (int64_t)call_device(clocks->model, call)->timer_resolution_ns;
    clock->last_time = call->start;
    if (miss <= tolerance) {
        fit->low = MAX(fit->low, bounds.low);
        fit->high = MIN(fit->high, bounds.high);
        return;
    }
    if (bounds.high < fit->low && miss < MAX_LATE_NS &&
        fits_again_soon(clocks, block, at, tolerance))
        return;
    bool jumps = miss > JUMP_NS + elapsed;
    if (jumps) {
        reject_stamps(clocks->model, call, STAMPS_WRAPPING);
        clock->drifted_ns = drifted_ns(clock);
    } else if (clock->is_after_jump) {
        clock->after_jump = *fit;
    }
    clock->is_after_jump = jumps;
    *APPEND(clock->fits) = bounds;
}

static void judge_drift(struct device *device, struct clock *clock)
{
    if (clock->fits.count == 0)
        return;
    double drifted = (double)drifted_ns(clock);
    double drift = drifted / MAX(clock->last_time - clock->first_time, 1);
    clock->is_drifting = drifted > NOTABLE_DRIFT_NS && drift > max_drift;
    if (clock->is_drifting)
        device->drift = MAX(device->drift, drift);
}

static void sample_phases(struct phases *phases, const struct raw_stamps *stamps)
{
    int64_t until_start = stamps->start - stamps->queued;
    samples_add(&phases->running, stamps->end - stamps->start);
    if (stamps->submit_after >= 0 && stamps->submit_after <= until_start) {
        samples_add(&phases->queued, stamps->submit_after);
        samples_add(&phases->submitted, until_start - stamps->submit_after);
    }
}

static void move_to_host_clock(struct clock *clock, struct recorded_block *block, size_t at)
{
    while (clock->current + 1 < clock->fits.count &&
           clock->fits.items[clock->current + 1].first <= at)
        clock->current++;
    const struct fit *fit = &clock->fits.items[clock->current];
    const struct raw_stamps *stamps = &block->recorded[at].stamps;
    struct call *call = &block->calls[at];
    /* Drivers stamp QUEUED early in the call, so the truth is near the lower bound. */
    int64_t offset = fit->low + clamp((fit->high - fit->low) / 2, 0, 500);
    call->device_start = clamp(stamps->start + offset, call->start, 2 * MAX_TIME_NS);
    call->device_end = call->device_start + (stamps->end - stamps->start);
}

static void end_block(struct clock *clock, bool ends_process)
{
    if (ends_process) {
        free(clock->fits.items);
        *clock = (struct clock){0};
    } else if (clock->fits.count) {
        clock->fits.items[0] = *last_fit(clock);
        clock->fits.count = 1;
        clock->current = 0;
    }
}

void fit_clocks(struct clocks *clocks, struct recorded_block *block)
{
    struct model *model = clocks->model;
    screen_stamps(clocks->screen, block);
    for (size_t i = 0; i < block->count; i++)
        if (block->calls[i].flags & CALL_TIMED)
            fit_command(clocks, block, i);
    for (size_t i = 0; i < model->devices.count; i++)
        judge_drift(&model->devices.items[i], &clocks->devices[i]);
    for (size_t i = 0; i < block->count; i++) {
        struct call *call = &block->calls[i];
        if (call->flags & CALL_TIMED && clock_of(clocks, call)->is_drifting)
            reject_stamps(model, call, STAMPS_DRIFTING);
        if (!(call->flags & CALL_TIMED))
            continue;
        sample_phases(&call_device(model, call)->phases[call->role], &block->recorded[i].stamps);
        move_to_host_clock(clock_of(clocks, call), block, i);
    }
    for (size_t i = 0; i < model->devices.count; i++)
        end_block(&clocks->devices[i], block->ends_process);
}
