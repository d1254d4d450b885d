/* Fits time = latency + bytes / bandwidth for each device and kind of transfer. A calibration is
 * believed first, then the trace, then a like kind in the trace, and last a default.
 */
#include "report/model/cost.h"
#include "report/timeline/learning.h"

#include <stdlib.h>

enum {
    BANDWIDTH_BOUND_BYTES = 65536,
    STAGED_BYTES = 2 << 20,
    ASSUMED_LATENCY_NS = 10000,
    ASSUMED_BYTES_PER_NS = 10,
    ASSUMED_COPY_BYTES_PER_NS = 200,
    /* A few transfers on an idle queue that took this many times as long as the many on a busy one
     * met something else, such as a compiler or a sleeping device.
     */
    OUTLIER_FACTOR = 50,
    LEAST_SURE_SAMPLES = 3,
};

/* The share of a PCIe link's rate that is left after packet headers. */
static const double link_efficiency = 0.8;

static void line_from_curve(struct cost_line *line, const struct curve *curve)
{
    line->latency_ns = MAX(curve->points[0].ns, 1);
    const struct curve_point *last = &curve->points[curve->count - 1];
    line->bytes_per_ns = MAX(last->bytes, 1.0) / MAX(last->ns - line->latency_ns, last->ns / 2 + 1);
    line->latency_source = line->bandwidth_source = COST_CALIBRATED;
}

struct observations {
    struct samples service, running;
    struct samples whole; /* on an idle queue, so that no latency was hidden */
    double bytes;
};

struct class_summary {
    double bytes;
    int64_t service_ns, running_ns;
    uint64_t count;
};

/* Indexed by size class; first uses and images serve only where there is nothing better. */
struct transfer_type_observations {
    struct observations steady[SIZE_CLASS_COUNT], odd[SIZE_CLASS_COUNT];
    struct samples idle_latency;
    struct class_summary smallest, largest;
    uint64_t latency_samples;
    int64_t quickest_whole_ns; /* of any size; 0 if there was none */
};

static void observe(struct transfer_type_observations *transfer_type, const struct model *model,
                    const struct call *call)
{
    bool was_idle = ready_at(call) == call->start;
    bool is_image = model->memories.items[call->memory].kind == CLTAP_MEMORY_IMAGE;
    if ((call->flags & CALL_REGION && !is_image) || !has_measured_service(call))
        return;
    bool is_first = call->flags & CALL_FIRST_TOUCH;
    struct observations *class = &(
        is_first || is_image ? transfer_type->odd : transfer_type->steady)[size_class(call->bytes)];
    /* START to END leaves out the cost of a first use, and covers a transfer that is not staged. */
    bool is_whole = call->flags & CALL_PINNED || call->bytes > STAGED_BYTES ||
                    call_device(model, call)->shares_host_memory;
    samples_add(&class->service, is_first && is_whole && call->flags & CALL_TIMED &&
                                         call->bytes >= BANDWIDTH_BOUND_BYTES
                                     ? device_ns(call)
                                     : service_ns(call));
    if (call->flags & CALL_TIMED)
        samples_add(&class->running, device_ns(call));
    class->bytes += call->bytes;
    if (was_idle || call->flags & CALL_BLOCKING)
        samples_add(&class->whole, service_ns(call));
    if (!was_idle || is_first || is_image)
        return;
    if (call->bytes <= LATENCY_BOUND_BYTES)
        samples_add(&transfer_type->idle_latency, service_ns(call));
    else if (call->flags & CALL_TIMED && call->flags & CALL_PINNED)
        samples_add(&transfer_type->idle_latency, service_ns(call) - device_ns(call));
}

/* Widens the transfer type's range of sizes where it lacks a small or a large one. */
static void summarise(struct transfer_type_observations *transfer_type,
                      struct observations *classes, uint64_t *samples)
{
    bool has_large = transfer_type->largest.bytes >= BANDWIDTH_BOUND_BYTES;
    for (int i = 0; i < SIZE_CLASS_COUNT; i++) {
        struct spread service = samples_finish(&classes[i].service);
        int64_t running = samples_finish(&classes[i].running).median;
        int64_t whole_ns = samples_finish(&classes[i].whole).median;
        if (service.count == 0)
            continue;
        if (whole_ns > 0 &&
            (!transfer_type->quickest_whole_ns || whole_ns < transfer_type->quickest_whole_ns))
            transfer_type->quickest_whole_ns = whole_ns;
        struct class_summary summary = {classes[i].bytes / service.count, service.median, running,
                                        service.count};
        if (*samples == 0 || transfer_type->smallest.bytes > LATENCY_BOUND_BYTES)
            transfer_type->smallest = summary;
        if (!has_large)
            transfer_type->largest = summary;
        *samples += service.count;
    }
}

static void fit_latency(struct cost_line *line, struct transfer_type_observations *observed)
{
    summarise(observed, observed->steady, &line->samples);
    summarise(observed, observed->odd, &line->samples);
    struct spread idle = samples_finish(&observed->idle_latency);
    if (idle.count < observed->smallest.count / 2 &&
        idle.median > OUTLIER_FACTOR * MAX(observed->smallest.service_ns, ASSUMED_LATENCY_NS / 2))
        idle.count = 0;
    if (idle.count || (line->samples && observed->smallest.bytes <= LATENCY_BOUND_BYTES)) {
        line->latency_ns = MAX(idle.count ? idle.median : observed->smallest.service_ns, 1);
        line->latency_source = COST_FITTED;
        observed->latency_samples = MAX(idle.count, 1);
    }
}

static void fit_bandwidth(struct cost_line *line, const struct transfer_type_observations *observed)
{
    const struct class_summary *largest = &observed->largest;
    if (largest->bytes < BANDWIDTH_BOUND_BYTES)
        return;
    /* Transfers that were quicker than the latency had theirs hidden behind earlier work. */
    int64_t latency_ns = line->latency_ns < largest->service_ns ? line->latency_ns : 0;
    double moving_ns = MAX(largest->service_ns - latency_ns, largest->running_ns);
    line->bytes_per_ns = largest->bytes / MAX(moving_ns, largest->service_ns / 32.0 + 1);
    line->bandwidth_source = COST_FITTED;
}

/* The quickest that any kind of write, read or copy usually took from end to end; or INT64_MAX. */
static int64_t quickest_usual_ns(const struct cost_line *lines,
                                 const struct transfer_type_observations *observed)
{
    int64_t quickest_ns = INT64_MAX;
    for (enum transfer_type transfer_type = 0; transfer_type <= TRANSFER_COPY; transfer_type++)
        if (lines[transfer_type].samples >= LEAST_SURE_SAMPLES &&
            observed[transfer_type].quickest_whole_ns)
            quickest_ns = MIN(quickest_ns, observed[transfer_type].quickest_whole_ns);
    return quickest_ns;
}

/* A transfer type whose latency the trace does not show takes that of the one that it shows best.
 */
static void fit_transfer_types(struct cost_line *lines, struct transfer_type_observations *observed)
{
    enum transfer_type lender = 0;
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT; transfer_type++)
        fit_latency(&lines[transfer_type], &observed[transfer_type]);
    int64_t usual_ns = quickest_usual_ns(lines, observed);
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT;
         transfer_type++) {
        /* One or two cold transfers do not outweigh many whole ones that were quicker. */
        if (lines[transfer_type].samples < LEAST_SURE_SAMPLES &&
            lines[transfer_type].latency_ns > usual_ns) {
            lines[transfer_type].latency_ns = MIN(ASSUMED_LATENCY_NS, usual_ns);
            lines[transfer_type].latency_source = COST_ASSUMED;
            observed[transfer_type].latency_samples = 0;
        }
        if (transfer_type <= TRANSFER_COPY &&
            observed[transfer_type].latency_samples > observed[lender].latency_samples)
            lender = transfer_type;
    }
    int64_t lent_ns = lines[lender].latency_ns;
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT;
         transfer_type++) {
        if (lines[transfer_type].latency_source == COST_ASSUMED)
            lines[transfer_type].latency_ns = lent_ns;
        /* No transfer takes less than its latency. */
        if (observed[transfer_type].quickest_whole_ns)
            lines[transfer_type].latency_ns =
                MIN(lines[transfer_type].latency_ns, observed[transfer_type].quickest_whole_ns);
        fit_bandwidth(&lines[transfer_type], &observed[transfer_type]);
    }
}

/* From the other direction, with the same kind of memory. */
static void borrow_bandwidth(struct device *device, enum transfer_type transfer_type)
{
    struct cost_line *line = &device->costs[transfer_type];
    bool is_pinned =
        transfer_type == TRANSFER_WRITE_PINNED || transfer_type == TRANSFER_READ_PINNED;
    for (enum transfer_type other = 0; other <= TRANSFER_READ_PINNED; other++) {
        const struct cost_line *lender = &device->costs[other];
        bool same_memory = device->shares_host_memory ||
                           (transfer_type != TRANSFER_COPY && other % 2 == is_pinned);
        if (line->bandwidth_source == COST_ASSUMED && lender->bandwidth_source != COST_ASSUMED &&
            same_memory)
            line->bytes_per_ns = lender->bytes_per_ns;
    }
}

static double assumed_bandwidth(const struct device *device, enum transfer_type transfer_type)
{
    if (device->shares_host_memory)
        return ASSUMED_BYTES_PER_NS;
    if (transfer_type == TRANSFER_COPY)
        return ASSUMED_COPY_BYTES_PER_NS;
    if (pinned_transfer_type(transfer_type) != transfer_type)
        return ASSUMED_BYTES_PER_NS;
    double link = link_bytes_per_ns(device);
    return link > 0 ? link * link_efficiency : 2 * ASSUMED_BYTES_PER_NS;
}

static void fit_device(struct device *device, struct transfer_type_observations *observed)
{
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT; transfer_type++)
        device->costs[transfer_type] = (struct cost_line){
            ASSUMED_LATENCY_NS, .bytes_per_ns = assumed_bandwidth(device, transfer_type)};
    if (observed)
        fit_transfer_types(device->costs, observed);
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT; transfer_type++)
        if (calibrated_curve(device, transfer_type))
            line_from_curve(&device->costs[transfer_type], calibrated_curve(device, transfer_type));
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT; transfer_type++)
        borrow_bandwidth(device, transfer_type);
}

void assume_costs(struct model *model)
{
    EACH (device, model->devices)
        fit_device(device, NULL);
}

struct observed_costs {
    struct model *model;
    struct transfer_type_observations
        *devices[]; /* each by transfer type; NULL until it has a transfer */
};

static void see_transfer(void *state, const struct call *call)
{
    struct observed_costs *observed = state;
    struct transfer_type_observations **transfer_types = &observed->devices[call->device];
    if (!*transfer_types)
        *transfer_types = NEW_ARRAY(struct transfer_type_observations, TRANSFER_TYPE_COUNT);
    observe(&(*transfer_types)[call_transfer_type(call)], observed->model, call);
}

struct visitor observe_costs(struct model *model)
{
    struct observed_costs *observed =
        allocate_zeroed(1, sizeof *observed + model->devices.count * sizeof(void *));
    observed->model = model;
    return (struct visitor){see_transfer, observed,
                            .roles = ROLES_FROM_TO(CLTAP_ROLE_WRITE, CLTAP_ROLE_COPY) |
                                     ROLE_BIT(CLTAP_ROLE_MAP)};
}

void fit_costs(void *state)
{
    struct observed_costs *observed = state;
    for (size_t i = 0; i < observed->model->devices.count; i++) {
        fit_device(&observed->model->devices.items[i], observed->devices[i]);
        free(observed->devices[i]);
    }
    free(observed);
}
