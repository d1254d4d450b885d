#include "report/base/parallel.h"
#include "report/base/progress.h"
#include "report/model/replay.h"
#include "report/summary/parts.h"

#include <stdlib.h>

static void measure_imbalance(struct summary *summary, const struct model *model)
{
    int64_t total = 0, most = 0;
    size_t ranks = 0;
    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process *process = &model->processes.items[i];
        if (process->rank < 0 || !process->tally.commands)
            continue;
        const int64_t *parts = summary->process_times[i].parts;
        int64_t busy =
            parts[TIME_KERNELS] + parts[TIME_TRANSFERS] + parts[TIME_UNTIMED] + parts[TIME_LATENCY];
        if (ranks++ == 0 || busy > most) {
            most = busy;
            summary->busiest_rank = process->rank;
        }
        total += busy;
    }
    if (ranks >= 2 && total > 0)
        summary->rank_imbalance = (double)most * ranks / total;
}

static int busiest_first(const void *a, const void *b)
{
    const struct queue_use *x = a, *y = b;
    return x->device_ns != y->device_ns ? COMPARE(y->device_ns, x->device_ns)
                                        : COMPARE(x->queue, y->queue);
}

static void list_queues(struct summary *summary, const struct model *model)
{
    struct tally *tallies = NEW_ARRAY(struct tally, model->queues.count);
    EACH (call, model->calls) {
        bool is_timed = is_timed_command(call);
        tallies[call->queue].commands += is_command(call);
        tallies[call->queue].timed_commands += is_timed;
        tallies[call->queue].device_ns += is_timed ? device_ns(call) : 0;
    }
    for (size_t i = 1; i < model->queues.count; i++)
        if (tallies[i].commands)
            *APPEND(summary->queues) =
                (struct queue_use){i, tallies[i].commands,
                                   tallies[i].timed_commands ? tallies[i].device_ns : UNMEASURED};
    SORT(summary->queues, busiest_first);
    free(tallies);
}

struct building {
    struct summary *summary;
    struct model *model;
    const struct summary_options *options;
};

/* The halves take about as long, and only the second uses the model's pool. */
static void build_half(void *context, size_t half)
{
    const struct building *building = context;
    struct summary *summary = building->summary;
    struct model *model = building->model;
    if (half == 0) {
        split_time_and_waits(summary, model);
        measure_imbalance(summary, model);
        list_queues(summary, model);
        return;
    }
    group_transfers(summary, model);
    group_commands(summary, model);
    summarise_kernels(summary, model, building->options);
    list_implicit_transfers(summary, model);
    explain_bandwidth(summary, model);
}

void summary_build(struct summary *summary, struct model *model,
                   const struct summary_options *options)
{
    int64_t first = INT64_MAX, last = 0;
    EACH (process, model->processes) {
        if (process->tally.calls == 0)
            continue;
        first = MIN(first, process->start);
        last = MAX(last, process->end);
    }
    *summary = (struct summary){
        .wall_ns = MAX(last - first, 0),
        .span_ns = recorded_times(model).span_ns,
    };
    progress_show("Analysing", 0.2);
    in_parallel(build_half, &(struct building){summary, model, options}, 2, model->calls.count);
}

void summary_free(struct summary *summary)
{
    EACH (kernel, summary->kernels)
        free(kernel->groups.items);
    free(summary->process_times);
    free(summary->waits.items);
    free(summary->transfers.items);
    free(summary->commands.items);
    free(summary->kernels.items);
    free(summary->implicit.items);
    free(summary->bandwidth.items);
    free(summary->queues.items);
}
