/* Gives the busiest threads and queues a lane each, and the rest one to share. */
#include "report/base/units.h"
#include "report/overview/parts.h"

#include <stdlib.h>

struct candidate {
    uint32_t subject;
    uint64_t calls;
    int64_t busy_ns;
    bool has_example;
};

/* Those with a finding's example first, then the busiest; those with no call last. */
static int most_telling_first(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    if (!x->calls != !y->calls)
        return COMPARE(y->calls, x->calls);
    if (x->has_example != y->has_example)
        return COMPARE(y->has_example, x->has_example);
    return x->busy_ns != y->busy_ns ? COMPARE(y->busy_ns, x->busy_ns)
                                    : COMPARE(x->subject, y->subject);
}

static int by_subject(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->subject, ((const struct candidate *)b)->subject);
}

/* Returns the lane of each thread or queue. */
static uint32_t *add_lanes(struct overview *overview, struct pool *pool, bool is_queue,
                           struct candidate *candidates, size_t count, size_t most)
{
    uint32_t *lane_of = NEW_ARRAY(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        candidates[i].subject = i;
    sort_items(candidates, count, sizeof *candidates, most_telling_first);
    while (count > 0 && candidates[count - 1].calls == 0)
        count--;
    size_t alone = count <= most ? count : most - 1;
    sort_items(candidates, alone, sizeof *candidates, by_subject);
    /* The shared lane comes first: with thousands of queues it holds most of the work. */
    for (size_t turn = 0; turn < count; turn++) {
        size_t i = (alone + turn) % count;
        if (i <= alone)
            *APPEND(overview->lanes.list) =
                (struct lane){.is_queue = is_queue, .subject = candidates[i].subject};
        struct lane *lane = &overview->lanes.list.items[overview->lanes.list.count - 1];
        lane->members++;
        lane->calls += candidates[i].calls;
        lane_of[candidates[i].subject] = overview->lanes.list.count - 1;
    }
    if (alone < count)
        *APPEND(overview->merges) =
            pool_printf(pool, "The %s least busy of %s %s share one lane; %s shows chosen ones.",
                        show_count(count - alone).text, show_count(count).text,
                        is_queue ? "queues" : "threads", is_queue ? "--queue" : "--process");
    return lane_of;
}

static void weigh(struct candidate *candidate, int64_t ns)
{
    candidate->calls++;
    candidate->busy_ns += ns;
}

struct weights {
    struct candidate *threads, *queues;
    uint64_t untimed;
    struct interval whole, commands;
};

static void weigh_call(void *state, const struct call *call)
{
    struct weights *weights = state;
    struct interval interval = {call->start, call->end};
    weigh(&weights->threads[call->thread], host_ns(call));
    if (is_timed_command(call)) {
        weigh(&weights->queues[call->queue], device_ns(call));
        widen(&interval, (struct interval){call->device_start, call->device_end});
    } else {
        weights->untimed += is_command(call);
    }
    widen(&weights->whole, interval);
    if (is_command(call))
        widen(&weights->commands, interval);
}

struct visitor begin_weighing(const struct model *model)
{
    struct weights *weights = NEW_ARRAY(struct weights, 1);
    weights->threads = NEW_ARRAY(struct candidate, model->threads.count);
    weights->queues = NEW_ARRAY(struct candidate, model->queues.count);
    weights->whole = weights->commands = (struct interval){INT64_MAX, INT64_MIN};
    return (struct visitor){.see = weigh_call, .state = weights};
}

static struct interval or_empty(struct interval interval)
{
    return interval.start <= interval.end ? interval : (struct interval){0, 0};
}

void choose_lanes(struct overview *overview, const struct report *report, void *state, size_t most)
{
    const struct model *model = report->model;
    struct weights *weights = state;
    struct candidate *threads = weights->threads, *queues = weights->queues;
    uint64_t untimed = weights->untimed;
    overview->lanes.whole = or_empty(weights->whole);
    overview->lanes.commands = or_empty(weights->commands);
    EACH (finding, report->findings.list) {
        if (finding->example == NO_CALL)
            continue;
        const struct call *call = call_at(model, finding->example);
        threads[call->thread].has_example = queues[call->queue].has_example = true;
    }
    overview->lanes.of_thread =
        add_lanes(overview, model->pool, false, threads, model->threads.count, most);
    overview->lanes.of_queue =
        add_lanes(overview, model->pool, true, queues, model->queues.count, most);
    if (untimed)
        *APPEND(overview->merges) =
            pool_printf(model->pool,
                        "With no device times, %s command%s can be shown only as the host's "
                        "call, and a gap where one may have run is not marked as idle.",
                        show_count(untimed).text, plural(untimed));
    FREE_ALL(threads, queues, weights);
}
