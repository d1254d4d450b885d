/* Infers what the first use of a buffer or a kernel cost beyond later ones. */
#include "report/model/cost.h"
#include "report/model/lags.h"
#include "report/timeline/learning.h"

#include <stdlib.h>

struct observed_uses {
    struct model *model;
    struct samples *shapes; /* the device times of later launches */
    ARRAY(uint32_t) first_uses;
};

static void see_command(void *state, const struct call *call)
{
    struct observed_uses *observed = state;
    if (is_first_use(call))
        *APPEND(observed->first_uses) = call_index(observed->model, call);
    else if (call->role == CLTAP_ROLE_KERNEL)
        samples_add(&observed->shapes[call->shape], device_ns(call));
}

struct visitor observe_first_uses(struct model *model)
{
    struct observed_uses *observed = NEW_ARRAY(struct observed_uses, 1);
    observed->model = model;
    observed->shapes = NEW_ARRAY(struct samples, model->shapes.count);
    for (size_t i = 0; i < model->shapes.count; i++)
        observed->shapes[i].limit = samples_limit(model->shapes.count);
    return (struct visitor){see_command, observed, .roles = COMMAND_ROLES};
}

static int64_t usual_service_ns(const struct model *model, const struct call *call,
                                const int64_t *kernel_times)
{
    if (moves_data(call) && !(call->flags & CALL_REGION))
        return transfer_ns(call_device(model, call), call_transfer_type(call), call->bytes);
    const struct lags *lags = call_lags(model, call);
    int64_t running = device_ns(call);
    if (call->role == CLTAP_ROLE_KERNEL && kernel_times[call->shape] != UNMEASURED)
        running = MIN(running, kernel_times[call->shape]);
    /* On the host's memory, a fill pays for new pages as it runs; else it is quicker than a copy.
     */
    if (call->role == CLTAP_ROLE_FILL && call_device(model, call)->shares_host_memory)
        running = MIN(running, transfer_ns(call_device(model, call), TRANSFER_COPY, call->bytes));
    return MAX(lags->issue_ns, lags->follow_ns) + running +
           (call->flags & CALL_WAITS ? lags->wake_ns : 0);
}

/* Drivers allocate within the enqueue, which shows even where no later use is there to compare. */
static int64_t extra_enqueue_ns(const struct model *model, const struct call *call)
{
    bool may_stage = crosses_link(call) && !(call->flags & CALL_PINNED);
    if (call->flags & CALL_WAITS || may_stage || !(call->flags & CALL_TIMED))
        return 0;
    return MIN(call->end, call->device_start) - ready_at(call) - call_lags(model, call)->enqueue_ns;
}

void infer_first_uses(void *state)
{
    struct observed_uses *observed = state;
    struct model *model = observed->model;
    int64_t *kernel_times = NEW_ARRAY(int64_t, model->shapes.count);
    for (size_t i = 0; i < model->shapes.count; i++)
        kernel_times[i] = samples_finish(&observed->shapes[i]).median;
    uint32_t trimmed_at = 0;
    EACH (index, observed->first_uses) {
        struct call *call = &model->calls.items[*index];
        int64_t extra_ns = service_ns(call) - usual_service_ns(model, call, kernel_times);
        call->first_use_ns = MAX(MAX(extra_ns, extra_enqueue_ns(model, call)), 0);
        if (*index - trimmed_at >= CALLS_BETWEEN_TRIMS) {
            trimmed_at = *index;
            paged_trim();
        }
    }
    FREE_ALL(kernel_times, observed->shapes, observed->first_uses.items, observed);
}
