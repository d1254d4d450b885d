/* Sweeps each process from its first call to its last, and says what every moment went to. */
#include "report/base/heap.h"
#include "report/model/timeline.h"
#include "report/summary/parts.h"

#include <stdlib.h>

static const struct {
    const char *key, *label, *noun;
} part_names[TIME_PART_COUNT] = {
    [TIME_KERNELS] = {"kernels_ns", "Kernels", "kernels"},
    [TIME_TRANSFERS] = {"exposed_transfers_ns", "Transfers, with no kernel running", "transfers"},
    [TIME_COMPILATION] = {"compilation_ns", "Device idle: compilation", "compilation"},
    [TIME_FIRST_USE] = {"first_use_ns", "Device idle: first use (inferred)", "first uses"},
    [TIME_UNTIMED] = {"untimed_ns", "Waiting for untimed commands", "waiting for the device"},
    [TIME_LATENCY] = {"latency_ns", "Device idle: latency and staging", "latency"},
    [TIME_SET_UP] = {"set_up_ns", "Device idle: set-up and tear-down", "the driver's set-up"},
    [TIME_OPENCL_CALLS] = {"opencl_calls_ns", "Device idle: other OpenCL calls",
                           "other OpenCL calls"},
    [TIME_PROFILER] = {"profiler_ns", "Device idle: cltap", "cltap itself"},
    [TIME_HOST_CODE] = {"host_code_ns", "Device idle: host code", "the host's own code"},
};

const char *time_part_key(enum time_part part)
{
    return part_names[part].key;
}

const char *time_part_label(enum time_part part)
{
    return part_names[part].label;
}

const char *time_part_noun(enum time_part part)
{
    return part_names[part].noun;
}

struct sweep {
    const struct model *model;
    struct time_split *split;
    struct wait_split *waits; /* by site */
    int64_t now;
    int64_t until[TIME_PART_COUNT]; /* each part applies up to here */
    struct heap coming;             /* timed commands that are yet to start */
    struct heap behind;             /* waits, until the earlier work in them ends */
    bool has_one_device;
};

/* From when, and as what, the delay before the next command counts. A command that lies unsent for
 * longer than is usual is waiting for the host.
 */
static int64_t delay_begins(const struct sweep *sweep, enum time_part *part)
{
    if (sweep->coming.count == 0)
        return INT64_MAX;
    const struct call *next = &sweep->model->calls.items[sweep->coming.items[0].index];
    int64_t usual = 2 * call_lags(sweep->model, next)->issue_ns;
    *part = next->first_use_ns > usual ? TIME_FIRST_USE : TIME_LATENCY;
    return MAX(ready_at(next), next->device_start - usual - to_whole(next->first_use_ns));
}

static void account_up_to(struct sweep *sweep, int64_t time)
{
    enum time_part delay_part = TIME_HOST_CODE;
    int64_t delay_from = delay_begins(sweep, &delay_part);
    while (sweep->now < time) {
        enum time_part part = 0;
        while (part < TIME_HOST_CODE && sweep->until[part] <= sweep->now)
            part++;
        int64_t end = part == TIME_HOST_CODE ? time : MIN(time, sweep->until[part]);
        if (delay_part < part && delay_from <= sweep->now)
            part = delay_part;
        else if (delay_part < part)
            end = MIN(end, delay_from);
        sweep->split->parts[part] += end - sweep->now;
        if (part == TIME_KERNELS)
            sweep->split->hidden_transfers +=
                MAX(MIN(end, sweep->until[TIME_TRANSFERS]) - sweep->now, 0);
        sweep->now = end;
    }
}

static void extend(struct sweep *sweep, enum time_part part, int64_t until)
{
    sweep->until[part] = MAX(sweep->until[part], until);
}

/* The device's work within a wait is the difference of the running totals at its two ends. */
static void add_device_totals(struct sweep *sweep, uint32_t site, int sign)
{
    sweep->waits[site].earlier_kernels_ns += sign * sweep->split->parts[TIME_KERNELS];
    sweep->waits[site].earlier_transfers_ns += sign * sweep->split->parts[TIME_TRANSFERS];
}

static int64_t next_time(const struct heap *heap)
{
    return heap->count ? heap->items[0].time : INT64_MAX;
}

static void advance(struct sweep *sweep, int64_t time)
{
    for (;;) {
        int64_t next = MIN(next_time(&sweep->coming), next_time(&sweep->behind));
        account_up_to(sweep, MIN(next, time));
        if (next > time)
            return;
        if (next == next_time(&sweep->behind)) {
            add_device_totals(sweep, heap_pop(&sweep->behind).index, 1);
            continue;
        }
        const struct call *call = &sweep->model->calls.items[heap_pop(&sweep->coming).index];
        if (call->role != CLTAP_ROLE_MARKER && call->role != CLTAP_ROLE_BARRIER)
            extend(sweep, is_transfer(call) ? TIME_TRANSFERS : TIME_KERNELS, call->device_end);
    }
}

static bool waits_for_untimed(const struct call *call)
{
    return !(call->flags & CALL_TIMED) && (is_command(call) || call->awaited != NO_CALL);
}

static void begin_wait(struct sweep *sweep, const struct call *call)
{
    struct wait_split *wait = &sweep->waits[call->site];
    wait->count++;
    wait->total_ns += host_ns(call);
    if (waits_for_untimed(call))
        wait->untimed_ns += host_ns(call);
    if (!(call->flags & CALL_TIMED))
        return;
    wait->command_ns +=
        MAX(MIN(call->end, call->device_end) - MAX(call->start, call->device_start), 0);
    /* With several devices, only what the command depends on is known to be in its way. */
    const struct call *command = awaited_command(sweep->model, call);
    int64_t ahead =
        MIN(sweep->has_one_device ? call->device_start : released_at(command), call->end);
    if (ahead > call->start) {
        add_device_totals(sweep, call->site, -1);
        heap_push(&sweep->behind, (struct heap_entry){ahead, call->site});
    }
}

static enum time_part host_part(const struct model *model, const struct call *call)
{
    if (call->flags & CALL_WAITS)
        return waits_for_untimed(call) ? TIME_UNTIMED : TIME_LATENCY;
    enum cltap_function function = model->sites.items[call->site].function;
    if (call->role == CLTAP_ROLE_SETUP || function == CLTAP_clReleaseContext)
        return TIME_SET_UP;
    return call->role == CLTAP_ROLE_BUILD ? TIME_COMPILATION : TIME_OPENCL_CALLS;
}

static void sweep_process(struct sweep *sweep, const struct process *process)
{
    for (size_t i = process->first_call; i < process->end_call; i++) {
        const struct call *call = &sweep->model->calls.items[i];
        if (call->own_ns) {
            advance(sweep, call->start - call->own_ns);
            extend(sweep, TIME_PROFILER, call->start);
        }
        advance(sweep, call->start);
        extend(sweep, host_part(sweep->model, call), call->end);
        if (call->flags & CALL_WAITS)
            begin_wait(sweep, call);
        if (is_timed_command(call))
            heap_push(&sweep->coming, (struct heap_entry){call->device_start, i});
    }
    advance(sweep, process->end);
    sweep->split->total = sweep->now - process->start;
}

static int longest_first(const void *a, const void *b)
{
    const struct wait_split *x = a, *y = b;
    return x->total_ns != y->total_ns ? COMPARE(y->total_ns, x->total_ns)
                                      : COMPARE(x->site, y->site);
}

static void list_waits(struct summary *summary, struct wait_split *waits, size_t site_count)
{
    for (size_t site = 0; site < site_count; site++) {
        struct wait_split *wait = &waits[site];
        wait->site = site;
        wait->latency_ns = wait->total_ns - wait->earlier_kernels_ns - wait->earlier_transfers_ns -
                           wait->command_ns - wait->untimed_ns;
        if (wait->count)
            *APPEND(summary->waits) = *wait;
    }
    SORT(summary->waits, longest_first);
}

void split_time_and_waits(struct summary *summary, const struct model *model)
{
    size_t used_devices = 0;
    EACH (device, model->devices)
        used_devices += device->commands > 0;
    struct wait_split *waits = NEW_ARRAY(struct wait_split, model->sites.count);
    summary->process_times = NEW_ARRAY(struct time_split, model->processes.count);
    for (size_t i = 0; i < model->processes.count; i++) {
        struct sweep sweep = {
            .model = model,
            .split = &summary->process_times[i],
            .waits = waits,
            .now = model->processes.items[i].start,
            .has_one_device = used_devices <= 1,
        };
        sweep_process(&sweep, &model->processes.items[i]);
        free(sweep.coming.items);
        free(sweep.behind.items);
        for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
            summary->time.parts[part] += sweep.split->parts[part];
        summary->time.total += sweep.split->total;
        summary->time.hidden_transfers += sweep.split->hidden_transfers;
    }
    list_waits(summary, waits, model->sites.count);
    free(waits);
}
