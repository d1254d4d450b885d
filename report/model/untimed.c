/* A batch is a queue's untimed commands between two waits. Its transfers take what their sizes
 * suggest, and its kernels share the rest: a busy device makes savings smaller, so that errs
 * safely.
 */
#include "report/model/untimed.h"

#include "report/model/clocks.h"
#include "report/model/cost.h"

#include <stdlib.h>

enum { LATE_TOLERANCE_NS = 1000000, MAX_ROUND_TRIP_NS = 16000 };

/* Until it is placed, a command keeps its deadline in device_end, and one of these in device_start.
 * The first of a batch has the kernels' share there instead, and the transfers' scale in lead_ns.
 */
enum { LOOSE = -1, TIGHT = -2 };

static const int64_t never = INT64_MAX / 4;

/* When the host knew a command to be complete, and whether it was waiting for that moment. */
struct deadline {
    int64_t time;
    bool is_tight;
};

struct batch {
    struct deadline deadline;
    int64_t finish_start; /* of the clFinish that set the deadline, or 0 */
    struct call *first;
    uint64_t kernels;
    double transfers_ns;
    double kernel_ns, transfer_scale; /* the most that lets every command end by the deadline */
};

struct estimator {
    struct model *model;
    int64_t half_trip_ns;  /* the lag before a command, and after it */
    struct batch *batches; /* by queue */
};

/* Leaves each untimed command with no deadline, and returns the quickest usual round trip. */
static int64_t survey_untimed(struct model *model)
{
    struct samples trips = {0};
    const struct call *command = NULL;
    EACH (call, model->calls) {
        if (is_command(call))
            command = call->flags & CALL_TIMED ? NULL : call;
        if (command == call) {
            call->device_start = LOOSE;
            call->device_end = never;
        }
        if (command && call->flags & CALL_WAITS && call->thread == command->thread) {
            samples_add(&trips, call->end - command->start);
            command = NULL;
        }
    }
    int64_t most = 0;
    EACH (device, model->devices)
        if (device->calibration)
            most = MAX(most, device->calibration->plain[TINY_WRITE].waited_ns);
    return clamp(samples_finish(&trips).p10, 0, most ? most : MAX_ROUND_TRIP_NS);
}

/* Never 0 but for a kernel, so that any batch can be stretched to its deadline. */
static double likely_transfer_ns(const struct model *model, const struct call *call)
{
    if (!moves_data(call))
        return !computes(call);
    const struct device *device = call_device(model, call);
    enum route route = call_route(call);
    return MAX(transfer_ns(device, route, call->bytes) - transfer_ns(device, route, 0), 1);
}

/* A slow enqueue is busy with the command, which can hardly start before the call ends. */
static int64_t earliest_start(const struct estimator *estimator, const struct call *call)
{
    int64_t issued = call->start + estimator->half_trip_ns;
    return computes(call) ? MAX(issued, call->end - estimator->half_trip_ns) : issued;
}

/* All that the batch holds so far must run between `start` and its deadline. */
static void fit_after(const struct estimator *estimator, struct batch *batch, int64_t start)
{
    double room = MAX(batch->deadline.time - estimator->half_trip_ns - start, 0);
    if (batch->transfers_ns > 0)
        batch->transfer_scale = MIN(batch->transfer_scale, room / batch->transfers_ns);
    if (batch->kernels)
        batch->kernel_ns = MIN(batch->kernel_ns, (room - batch->transfers_ns) / batch->kernels);
}

static void close_batch(struct batch *batch)
{
    if (!batch->first)
        return;
    bool may_stretch = batch->deadline.is_tight && batch->kernels == 0;
    batch->first->device_start = batch->deadline.time == never ? 0 : MAX(batch->kernel_ns, 0);
    batch->first->lead_ns = may_stretch ? batch->transfer_scale : MIN(batch->transfer_scale, 1);
    batch->first = NULL;
}

static void open_batch(struct batch *batch, struct deadline deadline)
{
    close_batch(batch);
    *batch = (struct batch){deadline, .kernel_ns = MAX_TIME_NS, .transfer_scale = MAX_TIME_NS};
}

/* What follows a wait in an in-order queue cannot start before what it waited for has ended. */
static void split_batch(const struct estimator *estimator, struct batch *batch,
                        struct deadline deadline)
{
    if (deadline.is_tight)
        fit_after(estimator, batch, deadline.time - estimator->half_trip_ns);
    open_batch(batch, deadline);
}

static void add_to_batch(const struct estimator *estimator, struct batch *batch, struct call *call)
{
    call->device_start = LOOSE;
    call->device_end = batch->deadline.time;
    batch->first = call;
    batch->kernels += computes(call);
    batch->transfers_ns += likely_transfer_ns(estimator->model, call);
    fit_after(estimator, batch, earliest_start(estimator, call));
}

static void apply_deadline(struct model *model, struct call *call, struct deadline deadline)
{
    int64_t late = call->device_end - deadline.time;
    if (late <= 0)
        return;
    if (call->flags & CALL_TIMED && late > LATE_TOLERANCE_NS + device_ns(call) / 50)
        reject_stamps(model, call, STAMPS_TOO_LATE);
    if (call->flags & CALL_TIMED) {
        late = MIN(late, call->device_start - call->start);
        call->device_start -= late;
        call->device_end -= late;
    } else {
        call->device_end = deadline.time;
        call->device_start = deadline.is_tight ? TIGHT : LOOSE;
    }
}

static void bound_command(struct estimator *estimator, struct call *call)
{
    struct model *model = estimator->model;
    struct batch *batch = &estimator->batches[call->queue];
    bool in_order = !model->queues.items[call->queue].out_of_order;
    /* Another thread's enqueue may reach the queue after a clFinish that began later. */
    if (!(call->flags & CALL_TIMED && batch->finish_start && call->end > batch->finish_start))
        apply_deadline(model, call, batch->deadline);
    bool may_return_early = call->role == CLTAP_ROLE_WRITE && call->flags & CALL_TIMED;
    if (call->flags & CALL_BLOCKING && !may_return_early)
        apply_deadline(model, call, (struct deadline){call->end, true});
    if (call->flags & CALL_TIMED) {
        if (in_order && call->device_end < batch->deadline.time)
            open_batch(batch, (struct deadline){call->device_end, false});
        return;
    }
    struct deadline own = {call->device_end, call->device_start == TIGHT};
    if (in_order) {
        if (own.time < batch->deadline.time)
            split_batch(estimator, batch, own);
        add_to_batch(estimator, batch, call);
        return;
    }
    struct batch alone = {0};
    open_batch(&alone, own);
    add_to_batch(estimator, &alone, call);
    close_batch(&alone);
}

/* Backwards, since it is a later wait that bounds a command. */
static void bound_commands(struct estimator *estimator)
{
    struct model *model = estimator->model;
    for (size_t i = model->calls.count; i-- > 0;) {
        struct call *call = &model->calls.items[i];
        struct deadline deadline = {call->end, host_ns(call) >= estimator->half_trip_ns / 2};
        if (call->role == CLTAP_ROLE_FINISH) {
            split_batch(estimator, &estimator->batches[call->queue], deadline);
            estimator->batches[call->queue].finish_start = call->start;
        }
        if (is_command(call)) {
            bound_command(estimator, call);
            deadline = (struct deadline){call->device_end, false};
        }
        struct index_list waits = call_waits(model, call);
        for (size_t w = 0; w < waits.count; w++) {
            struct call *awaited = &model->calls.items[waits.items[w]];
            if (is_command(awaited) && awaited < call &&
                !(is_command(call) && awaited->flags & CALL_TIMED))
                apply_deadline(model, awaited, deadline);
        }
    }
}

struct estimator *estimator_open(struct model *model)
{
    struct estimator *estimator = NEW_ARRAY(struct estimator, 1);
    *estimator = (struct estimator){model, survey_untimed(model) / 2,
                                    NEW_ARRAY(struct batch, model->queues.count)};
    for (size_t i = 0; i < model->queues.count; i++)
        open_batch(&estimator->batches[i], (struct deadline){never, false});
    bound_commands(estimator);
    for (size_t i = 0; i < model->queues.count; i++)
        close_batch(&estimator->batches[i]);
    return estimator;
}

void estimator_close(struct estimator *estimator)
{
    free(estimator->batches);
    free(estimator);
}

void place_untimed(struct estimator *estimator, struct call *call, int64_t released)
{
    struct batch *batch = &estimator->batches[call->queue];
    if (call->device_start >= 0) {
        batch->kernel_ns = call->device_start;
        batch->transfer_scale = call->lead_ns;
    }
    double ns = computes(call) ? batch->kernel_ns
                               : batch->transfer_scale * likely_transfer_ns(estimator->model, call);
    int64_t latest = MAX(call->device_end - estimator->half_trip_ns, call->start);
    call->device_start = clamp(MAX(earliest_start(estimator, call), released), call->start, latest);
    call->device_end = MIN(call->device_start + to_whole(ns), latest);
}
