/* Lays calls out on their lanes, merging neighbours as little as the limit allows.
 *
 * It takes one pass, and never holds more than twice the limit. Each call joins its lane's last
 * slice if the two together last less than the *grain*, and else becomes a slice of its own. When
 * there are too many, the grain grows, and the slices themselves are merged in the same way:
 *
 *   grain 10 us   [a b] [c] [d e]      [a long call]   [f g] [h]
 *   grain 20 us   [a b c]   [d e]      [a long call]   [f g h]
 *
 * Totals add up, so they stay exact, and a call that is longer than the grain stays apart.
 */
#include "report/base/units.h"
#include "report/overview/parts.h"

#include <stdlib.h>

/* Grains are 1, 2, 5, 10, 20... ns. The last is longer than any run. */
enum { GRAIN_STEPS = 3 * 18 };

/* A lane's slices in one list, before they are dealt into rows. */
struct draft {
    ARRAY(struct slice) slices;
    const struct lane *lane;
    const struct process *process; /* NULL where several threads or queues share the lane */
    bool is_out_of_order;
    bool has_untimed; /* a command since the last timed one */
    int64_t busy_until;
};

struct layout {
    const struct model *model;
    struct lanes *lanes;
    struct draft *drafts; /* by lane */
    struct detailed_calls detail;
    size_t count, most;
    int grain_step;
};

static int64_t blank_before(const struct draft *draft, int64_t from, const struct slice *slice)
{
    return draft->process && draft->process->blanks.count && from < slice->start && from > INT64_MIN
               ? blank_ns(draft->process, from, slice->start)
               : 0;
}

/* Of a queue whose earlier commands had ended by `busy_until`; 0 if that is not known. */
static int64_t idle_before(const struct draft *draft, int64_t busy_until, const struct slice *slice)
{
    bool is_known = draft->lane->is_queue && draft->process && busy_until > INT64_MIN &&
                    !slice->follows_untimed && !blank_before(draft, busy_until, slice);
    return is_known ? MAX(slice->start - busy_until, 0) : 0;
}

static bool is_near(const struct slice *open, const struct slice *next, int64_t grain_ns)
{
    return !open->is_detailed && !next->is_detailed && next->end - open->start < grain_ns;
}

static void merge(struct slice *into, const struct slice *next, int64_t idle_ns)
{
    into->end = MAX(into->end, next->end);
    into->count += next->count;
    into->blocking += next->blocking;
    into->bytes += next->bytes;
    into->lost_ns += next->lost_ns + idle_ns;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        into->activity_ns[activity] += next->activity_ns[activity];
    if (next->longest.ns > into->longest.ns)
        into->longest = next->longest;
}

static int earliest_first(const void *a, const void *b)
{
    const struct slice *x = a, *y = b;
    return x->start != y->start ? COMPARE(x->start, y->start)
                                : COMPARE(x->longest.call, y->longest.call);
}

static void sort_slices(struct draft *draft)
{
    for (size_t i = 1; i < draft->slices.count; i++) {
        if (earliest_first(&draft->slices.items[i - 1], &draft->slices.items[i]) > 0) {
            SORT(draft->slices, earliest_first);
            return;
        }
    }
}

/* The first row that is free at `start`, or else the one that is free soonest. `rows` has the last
 * slice of each, or NULL.
 */
static size_t choose_row(struct slice *const *rows, int64_t start)
{
    size_t soonest = 0;
    for (size_t row = 0; row < MAX_LANE_ROWS; row++) {
        if (!rows[row] || rows[row]->end <= start)
            return row;
        soonest = rows[row]->end < rows[soonest]->end ? row : soonest;
    }
    return soonest;
}

/* Merges what the grain allows and what overlaps too deeply, and gives each slice its row. */
static void compact(struct draft *draft, int64_t grain_ns)
{
    struct slice *rows[MAX_LANE_ROWS] = {0};
    int64_t busy_until = INT64_MIN;
    size_t kept = 0;
    sort_slices(draft);
    EACH (item, draft->slices) {
        struct slice slice = *item;
        size_t row = choose_row(rows, slice.start);
        int64_t idle_ns = idle_before(draft, busy_until, &slice);
        if (rows[row] && (is_near(rows[row], &slice, grain_ns) || slice.start < rows[row]->end)) {
            merge(rows[row], &slice, idle_ns);
        } else {
            slice.row = row;
            slice.idle_ns = idle_ns;
            slice.blank_ns = blank_before(draft, busy_until, &slice);
            rows[row] = &draft->slices.items[kept++];
            *rows[row] = slice;
        }
        busy_until = MAX(busy_until, slice.end);
    }
    draft->slices.count = kept;
}

static int64_t grain_of(int step)
{
    int64_t grain = (int[]){1, 2, 5}[step % 3];
    for (; step >= 3; step -= 3)
        grain *= 10;
    return grain;
}

static void fit_limit(struct layout *layout)
{
    for (;; layout->lanes->grain_ns = grain_of(layout->grain_step++)) {
        layout->count = 0;
        for (size_t i = 0; i < layout->lanes->list.count; i++) {
            compact(&layout->drafts[i], layout->lanes->grain_ns);
            layout->count += layout->drafts[i].slices.count;
        }
        if (layout->count <= layout->most || layout->grain_step == GRAIN_STEPS)
            return;
    }
}

static void add_call(struct layout *layout, struct draft *draft, const struct call *call,
                     struct interval interval)
{
    uint32_t index = call_index(layout->model, call);
    int64_t ns = interval.end - interval.start;
    struct slice slice = {
        .start = interval.start,
        .end = interval.end,
        .called = call->start,
        .longest = {index, call->site, ns},
        .count = 1,
        .blocking = (call->flags & CALL_BLOCKING) != 0,
        .bytes = is_transfer(call) ? call->bytes : 0,
        .lost_ns = !draft->lane->is_queue && call->flags & CALL_WAITS ? ns : 0,
        .is_detailed = is_detailed(&layout->detail, index),
        .follows_untimed = draft->has_untimed,
    };
    slice.activity_ns[call_activity(call)] = ns;
    struct slice *last = draft->slices.count ? &draft->slices.items[draft->slices.count - 1] : NULL;
    /* In an out-of-order queue, a later command may yet fill the gap between the two. */
    if (draft->slices.count && !draft->is_out_of_order && slice.start >= last->end &&
        is_near(last, &slice, layout->lanes->grain_ns)) {
        merge(last, &slice, idle_before(draft, draft->busy_until, &slice));
    } else {
        *APPEND(draft->slices) = slice;
        layout->count++;
    }
    draft->busy_until = MAX(draft->busy_until, slice.end);
    draft->has_untimed = false;
    if (layout->count > 2 * layout->most)
        fit_limit(layout);
}

static void lay_call(struct layout *layout, const struct call *call)
{
    const struct lanes *lanes = layout->lanes;
    add_call(layout, &layout->drafts[lanes->of_thread[call->thread]], call,
             (struct interval){call->start, call->end});
    struct draft *queue = is_command(call) ? &layout->drafts[lanes->of_queue[call->queue]] : NULL;
    if (is_timed_command(call))
        add_call(layout, queue, call, (struct interval){call->device_start, call->device_end});
    else if (queue && queue->lane->is_queue)
        queue->has_untimed = true;
}

static struct draft new_draft(const struct model *model, const struct lane *lane)
{
    struct draft draft = {.lane = lane, .busy_until = INT64_MIN};
    uint32_t process = lane->is_queue ? model->queues.items[lane->subject].process
                                      : model->threads.items[lane->subject].process;
    if (lane->members == 1 && process < model->processes.count) {
        draft.process = &model->processes.items[process];
        draft.is_out_of_order = lane->is_queue && model->queues.items[lane->subject].out_of_order;
    }
    return draft;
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
        which = pool_printf(model->pool, "together last under %s, or %s,",
                            show_time(lanes->grain_ns).text, which);
    *APPEND(overview->merges) = pool_printf(
        model->pool,
        "Aggregated: neighbours that %s are merged, with exact totals. Of the host's calls and the "
        "device's commands, %s are in %s block%s and %s are shown singly%s.",
        which, show_count(merged).text, show_count(blocks).text, plural(blocks),
        show_count(apart).text,
        lanes->detailed.count ? ": the long ones, those around examples and slow moments, and even "
                                "samples of the run. --from and --to show any other part in full"
                              : "");
}

void fill_lanes(struct overview *overview, const struct report *report,
                const struct overview_limits *limits)
{
    const struct model *model = report->model;
    struct lanes *lanes = &overview->lanes;
    struct layout layout = {.model = model, .lanes = lanes, .most = limits->slices};
    layout.drafts = NEW_ARRAY(struct draft, lanes->list.count);
    uint64_t unmerged = 0;
    for (size_t i = 0; i < lanes->list.count; i++) {
        layout.drafts[i] = new_draft(model, &lanes->list.items[i]);
        unmerged += lanes->list.items[i].calls;
    }
    if (unmerged > limits->slices)
        layout.detail = choose_detail(lanes, report, limits->detailed_calls);
    EACH_CALL (call, model)
        lay_call(&layout, call);
    fit_limit(&layout);
    for (size_t i = 0; i < lanes->list.count; i++) {
        EACH (slice, layout.drafts[i].slices)
            *APPEND(lanes->list.items[i].rows[slice->row]) = *slice;
        free(layout.drafts[i].slices.items);
    }
    free(layout.drafts);
    describe_merges(overview, model);
}
