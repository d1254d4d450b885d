/* Turns a recorded call into a step. Every replay does so for every call, so it is all inline. */
#ifndef REPORT_MODEL_TAKE_APART_H
#define REPORT_MODEL_TAKE_APART_H

#include "report/model/cost.h"
#include "report/model/lags.h"
#include "report/model/step.h"

/* A small command on an idle queue that starts within this many usual lags was only unlucky. */
enum { JITTER_LAGS = 4 };

static inline void take_apart_wait(struct step *step, const struct call *call,
                                   const struct lags *lags)
{
    int64_t done = call->device_end;
    step->waits = true;
    step->host_ns = MIN(host_ns(call), lags->enqueue_ns);
    step->wake_ns = MIN(call->end - done, lags->wake_ns);
    step->late_ns = call->end - MAX(call->start + step->host_ns, done + step->wake_ns);
}

static inline void take_apart_command(struct step *step, const struct call *call,
                                      const struct lags *lags)
{
    int64_t released = released_at(call);
    bool shows_jitter =
        released <= call->start && call->bytes <= LATENCY_BOUND_BYTES && !is_first_use(call);
    step->issue_ns =
        MIN(call->device_start - call->start, lags->issue_ns * (shows_jitter ? JITTER_LAGS : 1));
    step->follow_ns = MIN(call->device_start - released, lags->follow_ns);
    step->delay_ns =
        call->device_start - MAX(call->start + step->issue_ns, released + step->follow_ns);
    step->device_ns = device_ns(call);
    step->wake_ns = lags->wake_ns;
}

/* Of a call's delay and lateness, what its size or a first use accounts for. */
static inline int64_t explained_ns(const struct model *model, const struct call *call,
                                   int64_t delay_ns, int64_t late_ns)
{
    const struct call *command = awaited_command(model, call);
    int64_t ns = to_whole(command->first_use_ns);
    /* Drivers stage a transfer before its START and after its END. */
    if (command->bytes > LATENCY_BOUND_BYTES &&
        call_transfer_type(command) != TRANSFER_TYPE_COUNT) {
        const struct lags *lags = call_lags(model, command);
        ns += MAX(
            transfer_ns(call_device(model, command), call_transfer_type(command), command->bytes) -
                (lags->issue_ns + device_ns(command) + lags->wake_ns),
            0);
    }
    /* A driver that submits only at a flush leaves a command lying until the host sends one. */
    if (is_command(call) && !(call->flags & CALL_WAITS) &&
        call_device(model, call)->profile->waits_for_flush)
        ns += delay_ns;
    return clamp(delay_ns + late_ns, 0, ns);
}

static inline int64_t unexplained_saving_ns(const struct model *model, const struct call *call,
                                            const struct step *before, const struct step *after)
{
    int64_t had_ns = before->delay_ns + before->late_ns;
    int64_t kept_ns = after->removed ? 0 : after->delay_ns + (after->waits ? after->late_ns : 0);
    return kept_ns >= had_ns ? 0
                             : MAX(had_ns - kept_ns -
                                       explained_ns(model, call, before->delay_ns, before->late_ns),
                                   0);
}

/* Of the recording, only the host's gaps and enqueues and the device's own times are left. */
ALWAYS_INLINE struct step step_as_modelled(const struct model *model, const struct call *call,
                                           struct step step, const struct lags *lags)
{
    int64_t extra_ns = step.delay_ns + step.late_ns > 0
                           ? explained_ns(model, call, step.delay_ns, step.late_ns)
                           : 0;
    step.delay_ns = MIN(step.delay_ns, extra_ns);
    step.late_ns = extra_ns - step.delay_ns;
    step.issue_ns = lags->issue_ns;
    step.follow_ns = lags->follow_ns;
    /* A wait for what was long over, or a write that returned early, has no such lag. */
    if (call->device_end > call->start && call->device_end <= call->end)
        step.wake_ns = lags->wake_ns;
    return step;
}

/* Takes off `own` where the value is as usual, and in proportion where it is less. */
static inline int64_t without(int64_t value, int64_t own, int64_t usual)
{
    if (own == 0 || value <= 0)
        return value;
    return value - (value >= usual ? own : to_whole((double)own * value / usual));
}

/* Where the recording had the transfer behind a running kernel, its own lags show that already. */
static inline int64_t handover_ns(const struct model *model, const struct call *call,
                                  const struct lags *lags)
{
    bool follows_kernel = lags->handover_ns && is_command(call) && call->awaited != NO_CALL &&
                          computes(&model->calls.items[call->awaited]);
    return follows_kernel && released_at(call) <= call->start ? lags->handover_ns : 0;
}

/* What the driver spends on profiling the command. */
ALWAYS_INLINE void step_take_out_profiling(struct step *step, const struct call *call,
                                           const struct lags *lags)
{
    step->wake_ns = without(step->wake_ns, lags->own_wake_ns, lags->wake_ns);
    step->host_ns = without(step->host_ns, lags->own_enqueue_ns, lags->enqueue_ns);
    if (!is_command(call))
        return;
    step->issue_ns = without(step->issue_ns, lags->own_issue_ns, lags->issue_ns);
    step->follow_ns = without(step->follow_ns, lags->own_follow_ns, lags->follow_ns);
    step->device_ns -= MIN(lags->own_device_ns, step->device_ns * 3 / 4);
}

#endif
