/* The steps that finish a model once its calls are read, in the order given here. */
#ifndef REPORT_MODEL_TIMELINE_H
#define REPORT_MODEL_TIMELINE_H

#include "report/model/model.h"

/* Places untimed commands, and works out what each command and each wait waited for. */
void build_timeline(struct model *model);

/* Also lists the landmarks. */
void mark_first_touches(struct model *model);
void fit_lags(struct model *model);

/* After fit_costs. */
void infer_first_use(struct model *model);

/* The order that a queue imposes, as times in the recording or in a replay. */
struct queue_order {
    int64_t all_done;
    int64_t barrier_done; /* of an in-order queue, every command is a barrier */
};

static inline int64_t queue_releases(const struct queue_order *order, const struct call *call)
{
    bool waits_for_all =
        !call->waits && (call->role == CLTAP_ROLE_MARKER || call->role == CLTAP_ROLE_BARRIER);
    return waits_for_all ? order->all_done : order->barrier_done;
}

static inline void queue_advance(struct queue_order *order, const struct model *model,
                                 const struct call *call, int64_t done)
{
    order->all_done = MAX(order->all_done, done);
    if (!model->queues.items[call->queue].out_of_order || call->role == CLTAP_ROLE_BARRIER)
        order->barrier_done = MAX(order->barrier_done, done);
}

static inline enum tiny_command tiny_kind(const struct call *call)
{
    switch (call->role) {
    case CLTAP_ROLE_WRITE:
    case CLTAP_ROLE_UNMAP:
        return TINY_WRITE;
    case CLTAP_ROLE_READ:
    case CLTAP_ROLE_MAP:
        return TINY_READ;
    case CLTAP_ROLE_KERNEL:
        return TINY_KERNEL;
    default:
        return TINY_COPY;
    }
}

/* Of a command, or of the one that a wait waits for. */
static inline const struct lags *call_lags(const struct model *model, const struct call *call)
{
    call = awaited_command(model, call);
    return &call_device(model, call)->lags[tiny_kind(call)];
}

#endif
