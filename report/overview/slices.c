/* Lays calls out on their lanes, merging neighbours as little as the limit allows. */
#include "report/base/units.h"
#include "report/overview/parts.h"

#include <stdlib.h>

/* Grains are 1, 2, 5, 10, 20... ns. The last is longer than any run. */
enum { GRAIN_STEPS = 3 * 18 };

struct lane_calls {
    uint32_t *items;
    size_t count;
};

struct layout {
    const struct model *model;
    struct lanes *lanes;
    struct lane_calls *calls; /* by lane, earliest first */
    bool *is_detailed;        /* by call, or NULL */
};

struct row {
    struct stretch open; /* its last slice */
    bool is_used, is_detailed;
};

static struct stretch stretch_of(const struct call *call, bool on_queue)
{
    return on_queue ? (struct stretch){call->device_start, call->device_end}
                    : (struct stretch){call->start, call->end};
}

struct order {
    const struct call *calls;
    bool on_queue;
};

static int earliest_first(const void *a, const void *b, void *context)
{
    const struct order *order = context;
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    int64_t x_start = stretch_of(&order->calls[x], order->on_queue).start;
    int64_t y_start = stretch_of(&order->calls[y], order->on_queue).start;
    return x_start != y_start ? COMPARE(x_start, y_start) : COMPARE(x, y);
}

static void sort_calls(struct lane_calls *calls, struct order order)
{
    for (size_t i = 1; i < calls->count; i++) {
        if (earliest_first(&calls->items[i - 1], &calls->items[i], &order) > 0) {
            qsort_r(calls->items, calls->count, sizeof *calls->items, earliest_first, &order);
            return;
        }
    }
}

/* A queue's list has its untimed commands too, at their estimated places. */
static void list_calls(struct layout *layout)
{
    const struct lanes *lanes = layout->lanes;
    layout->calls = NEW_ARRAY(struct lane_calls, lanes->list.count);
    for (size_t index = 0; index < layout->model->calls.count; index++) {
        const struct call *call = &layout->model->calls.items[index];
        uint32_t queue = lanes->of_queue[call->queue];
        *APPEND(layout->calls[lanes->of_thread[call->thread]]) = index;
        if (is_command(call) && lanes->list.items[queue].is_queue)
            *APPEND(layout->calls[queue]) = index;
    }
    for (size_t i = 0; i < lanes->list.count; i++)
        sort_calls(&layout->calls[i],
                   (struct order){layout->model->calls.items, lanes->list.items[i].is_queue});
}

/* The first that is free, or else the one that will be soonest. */
static struct row *choose_row(struct row *rows, int64_t start)
{
    struct row *soonest = rows;
    for (struct row *row = rows; row < rows + MAX_LANE_ROWS; row++) {
        if (!row->is_used || row->open.end <= start)
            return row;
        soonest = row->open.end < soonest->open.end ? row : soonest;
    }
    return soonest;
}

/* Returns whether the call begins a slice. */
static bool extend_row(struct row *row, struct stretch call, bool is_detailed, int64_t grain_ns)
{
    bool is_near = !is_detailed && !row->is_detailed && call.end - row->open.start < grain_ns;
    if (row->is_used && (is_near || call.start < row->open.end)) {
        row->open.end = MAX(row->open.end, call.end);
        return false;
    }
    *row = (struct row){call, true, is_detailed};
    return true;
}

static void add_call(struct slice *slice, const struct model *model, const struct call *call,
                     bool on_queue, int64_t idle_ns)
{
    struct stretch own = stretch_of(call, on_queue);
    if (slice->count++ == 0) {
        slice->start = own.start;
        slice->end = own.end;
        slice->longest = call_index(model, call);
        slice->idle_ns = idle_ns;
        slice->unsent_ns = clamp(call->start - (own.start - idle_ns), 0, idle_ns);
    } else {
        struct stretch longest = stretch_of(&model->calls.items[slice->longest], on_queue);
        if (own.end - own.start > longest.end - longest.start)
            slice->longest = call_index(model, call);
        slice->end = MAX(slice->end, own.end);
        slice->lost_ns += idle_ns;
    }
    slice->blocking += (call->flags & CALL_BLOCKING) != 0;
    slice->bytes += is_transfer(call) ? call->bytes : 0;
    slice->activity_ns[call_activity(call)] += own.end - own.start;
    if (!on_queue && call->flags & CALL_WAITS)
        slice->lost_ns += host_ns(call);
}

/* Returns the number of slices, or gives up past `most`. Makes them only if `keeps`. */
static size_t lay_lane(const struct layout *layout, size_t index, size_t most, bool keeps)
{
    struct lane *lane = &layout->lanes->list.items[index];
    struct row rows[MAX_LANE_ROWS] = {0};
    size_t count = 0;
    int64_t busy_until = INT64_MIN;
    bool knows_gap = false;
    EACH (item, layout->calls[index]) {
        const struct call *call = &layout->model->calls.items[*item];
        if (lane->is_queue && !is_timed_command(call)) {
            knows_gap = false;
            continue;
        }
        struct stretch own = stretch_of(call, lane->is_queue);
        struct row *row = choose_row(rows, own.start);
        bool begins = extend_row(row, own, layout->is_detailed && layout->is_detailed[*item],
                                 layout->lanes->grain_ns);
        if ((count += begins) > most)
            break;
        if (!keeps)
            continue;
        __auto_type slices = &lane->rows[row - rows];
        add_call(begins ? APPEND(*slices) : &slices->items[slices->count - 1], layout->model, call,
                 lane->is_queue, knows_gap ? MAX(own.start - busy_until, 0) : 0);
        busy_until = MAX(busy_until, own.end);
        knows_gap = lane->is_queue && lane->members == 1;
    }
    return count;
}

static bool fits(const struct layout *layout, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->lanes->list.count && count <= most; i++)
        count += lay_lane(layout, i, most - count, false);
    return count <= most;
}

static int64_t grain_of(int step)
{
    int64_t grain = (int[]){1, 2, 5}[step % 3];
    for (; step >= 3; step -= 3)
        grain *= 10;
    return grain;
}

static void find_grain(const struct layout *layout, size_t most)
{
    int low = 0, high = GRAIN_STEPS - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        layout->lanes->grain_ns = grain_of(middle);
        if (fits(layout, most))
            high = middle;
        else
            low = middle + 1;
    }
    layout->lanes->grain_ns = grain_of(high);
}

static void widen(struct stretch *stretch, bool is_first, struct stretch part)
{
    stretch->start = is_first ? part.start : MIN(stretch->start, part.start);
    stretch->end = is_first ? part.end : MAX(stretch->end, part.end);
}

static void find_extents(struct lanes *lanes, const struct model *model)
{
    size_t commands = 0;
    EACH (call, model->calls) {
        struct stretch own = stretch_of(call, false);
        if (is_timed_command(call))
            widen(&own, false, stretch_of(call, true));
        widen(&lanes->whole, call == model->calls.items, own);
        if (is_command(call))
            widen(&lanes->commands, commands++ == 0, own);
    }
}

static void describe_merges(struct overview *overview, const struct model *model)
{
    const struct lanes *lanes = &overview->lanes;
    uint64_t blocks = 0, merged = 0, apart = 0;
    EACH (lane, lanes->list) {
        for (size_t row = 0; row < MAX_LANE_ROWS; row++) {
            EACH (slice, lane->rows[row]) {
                blocks += slice->count > 1;
                *(slice->count > 1 ? &merged : &apart) += slice->count;
            }
        }
    }
    if (blocks == 0)
        return;
    const char *which = pool_printf(model->pool, "overlap more than %d deep", MAX_LANE_ROWS);
    if (lanes->grain_ns)
        which = pool_printf(model->pool, "together span under %s, or %s,",
                            show_time(lanes->grain_ns).text, which);
    *APPEND(overview->merges) = pool_printf(
        model->pool,
        "Aggregated: neighbours that %s are merged, with exact totals. Of the host's calls and the "
        "device's commands, %s are in %s block%s and %s are shown singly%s.",
        which, show_count(merged).text, show_count(blocks).text, plural(blocks),
        show_count(apart).text,
        lanes->detailed.count ? ": the long ones, those around the findings' examples, and even "
                                "samples of the run. --from and --to show any other part in full"
                              : "");
}

void fill_lanes(struct overview *overview, const struct report *report,
                const struct overview_limits *limits)
{
    struct layout layout = {.model = report->model, .lanes = &overview->lanes};
    list_calls(&layout);
    if (!fits(&layout, limits->slices)) {
        layout.is_detailed = choose_detail(layout.lanes, report, limits->detailed_calls);
        find_grain(&layout, limits->slices);
    }
    for (size_t i = 0; i < layout.lanes->list.count; i++) {
        lay_lane(&layout, i, SIZE_MAX, true);
        free(layout.calls[i].items);
    }
    free(layout.calls);
    free(layout.is_detailed);
    find_extents(layout.lanes, report->model);
    describe_merges(overview, report->model);
}
