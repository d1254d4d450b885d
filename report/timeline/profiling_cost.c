#include "report/timeline/profiling_cost.h"

#include "report/model/lags.h"

/* Fewer commands than this, within the windows or between them, show too little. */
enum { LEAST_SAMPLES = 16 };

void observe_sampled_cost(struct sampled_costs *costs, const struct call *call,
                          const struct call *command)
{
    if (!(command->flags & (CALL_PROFILED | CALL_SAMPLED_OUT)))
        return;
    __auto_type kind = &costs->of[(command->flags & CALL_PROFILED) != 0][tiny_kind(command)];
    if (!(call->flags & CALL_WAITS))
        samples_add(&kind->enqueue, host_ns(call));
    else if (call->role != CLTAP_ROLE_POLL && call <= command + 1)
        samples_add(&kind->waited, call->end - command->start);
}

/* In proportion, as the machine may have been slower than when it was calibrated; but a lag that is
 * far longer than those has another cause, such as a processor that has gone idle.
 */
static int64_t own_part(int64_t lag, int64_t plain, int64_t profiled)
{
    if (plain <= 0 || profiled <= plain)
        return 0;
    return to_whole(MIN(lag, 2.0 * profiled) * (1 - (double)plain / profiled));
}

/* Within the call, profiling adds a fixed time, which is the larger part of a cheaper enqueue. */
static int64_t own_enqueue_part(int64_t lag, int64_t plain, int64_t profiled)
{
    int64_t in_proportion = own_part(lag, plain, profiled);
    return in_proportion ? MAX(in_proportion, MIN(profiled - plain, lag * 2 / 3)) : 0;
}

/* Replaces a pair of figures where the run itself has both. */
static bool take_measured(struct samples *between, struct samples *within, int64_t lags_ns,
                          int64_t *plain_ns, int64_t *profiled_ns)
{
    struct spread plain = samples_finish(between), profiled = samples_finish(within);
    if (plain.count < LEAST_SAMPLES || profiled.count < LEAST_SAMPLES)
        return false;
    /* The round trip may hold the device's work too, which is the same in both. */
    int64_t own_ns = MAX(profiled.median - plain.median, 0);
    *profiled_ns = lags_ns ? lags_ns : profiled.median;
    *plain_ns = MAX(*profiled_ns - own_ns, *profiled_ns / 4);
    return true;
}

/* Some drivers do all their work in the enqueue call, and profiling adds a fixed time to that. The
 * command starts so much later, less what its own stamps take in, and a wait is no slower.
 */
static bool is_paid_in_call(const struct tiny_cost *plain, const struct tiny_cost *profiled)
{
    int64_t added_ns = profiled->waited_ns - plain->waited_ns;
    return plain->enqueue_ns > 0 && added_ns > plain->waited_ns / 4 &&
           profiled->enqueue_ns - plain->enqueue_ns > added_ns / 2;
}

static void apportion_fixed_cost(struct lags *lags, int64_t added_ns, int64_t in_stamps_ns)
{
    lags->own_device_ns = MIN(in_stamps_ns, added_ns);
    lags->own_issue_ns = MIN(added_ns - lags->own_device_ns, lags->issue_ns * 9 / 10);
    lags->own_wake_ns = MIN(added_ns - lags->own_device_ns - lags->own_issue_ns, lags->wake_ns / 2);
}

static void set_handovers(struct device *device)
{
    int64_t gain_ns = device->profile->write_behind_kernel_gain_ns;
    const struct lags *kernel = &device->lags[TINY_KERNEL];
    for (enum tiny_command kind = TINY_WRITE; gain_ns && kind <= TINY_READ; kind++) {
        struct lags *lags = &device->lags[kind];
        int64_t by_wait_ns =
            kernel->wake_ns - kernel->own_wake_ns + lags->issue_ns - lags->own_issue_ns;
        lags->handover_ns = MAX(by_wait_ns - (kind == TINY_WRITE ? gain_ns : 0), 0);
    }
}

static void apportion(struct lags *lags, const struct tiny_cost *plain,
                      const struct tiny_cost *profiled)
{
    lags->own_issue_ns = own_part(lags->issue_ns, plain->waited_ns, profiled->waited_ns);
    lags->own_wake_ns = own_part(lags->wake_ns, plain->waited_ns, profiled->waited_ns);
    lags->own_follow_ns = own_part(lags->follow_ns, plain->streamed_ns, profiled->streamed_ns);
    lags->own_enqueue_ns =
        own_enqueue_part(lags->enqueue_ns, plain->enqueue_ns, profiled->enqueue_ns);
}

void apportion_profiling_cost(struct device *device, struct sampled_costs *sampled)
{
    const struct device_calibration *known =
        device->calibration ? device->calibration : device->profile->typical;
    if (known)
        device->own_cost = device->calibration ? OWN_COST_CALIBRATED : OWN_COST_TYPICAL;
    for (enum tiny_command kind = 0; kind < TINY_COUNT; kind++) {
        struct tiny_cost plain = known ? known->plain[kind] : (struct tiny_cost){0};
        struct tiny_cost profiled = known ? known->profiled[kind] : (struct tiny_cost){0};
        struct lags *lags = &device->lags[kind];
        if (take_measured(&sampled->of[0][kind].enqueue, &sampled->of[1][kind].enqueue, 0,
                          &plain.enqueue_ns, &profiled.enqueue_ns))
            device->own_cost = OWN_COST_SAMPLED;
        if (take_measured(&sampled->of[0][kind].waited, &sampled->of[1][kind].waited,
                          lags->issue_ns + lags->wake_ns, &plain.waited_ns, &profiled.waited_ns))
            device->own_cost = OWN_COST_SAMPLED;
        apportion(lags, &plain, &profiled);
        if (is_paid_in_call(&plain, &profiled))
            apportion_fixed_cost(lags, profiled.waited_ns - plain.waited_ns,
                                 kind == TINY_KERNEL ? device->profile->kernel_stamps_ns : 0);
        device->lags[TINY_COUNT + kind] = (struct lags){
            .enqueue_ns = lags->enqueue_ns - lags->own_enqueue_ns,
            .issue_ns = lags->issue_ns - lags->own_issue_ns,
            .follow_ns = lags->follow_ns - lags->own_follow_ns,
            .wake_ns = lags->wake_ns - lags->own_wake_ns,
        };
    }
    set_handovers(device);
}
