#include "report/model/step.h"

void step_change_service(struct step *step, int64_t change_ns)
{
    if (change_ns >= 0) {
        step->device_ns += change_ns;
        return;
    }
    /* What the stamps do not show, such as staging, lies before and after them. */
    int64_t *parts[] = {&step->delay_ns, &step->late_ns, &step->device_ns};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t taken = clamp(*parts[i], 0, -change_ns);
        *parts[i] -= taken;
        change_ns += taken;
    }
}

void step_limit_service(struct step *step, int64_t service_ns)
{
    int64_t now_ns =
        step->issue_ns + step->delay_ns + step->device_ns + MAX(step->wake_ns + step->late_ns, 0);
    step_change_service(step, MIN(service_ns - now_ns, 0));
}

void step_skip_first_use(struct step *step, int64_t ns, const struct lags *lags)
{
    step->host_ns -= clamp(step->host_ns - lags->enqueue_ns, 0, ns);
    step_change_service(step, -ns);
}

void step_stop_waiting(struct step *step, const struct call *call)
{
    /* A large transfer is still staged, whoever waits for it. */
    if (is_command(call) && call->bytes > LATENCY_BOUND_BYTES)
        step->device_ns += MAX(step->late_ns, 0);
    step->late_ns = 0;
    step->waits = false;
    step->removed |= !is_command(call);
}
