#include "report/timeline/building.h"

#include "report/model/stream.h"
#include "report/timeline/clocks.h"
#include "report/timeline/learning.h"
#include "report/timeline/linking.h"
#include "report/timeline/placing.h"

#include <stdlib.h>

/* After this many calls, placing stops waiting for a moment when no command at all is pending. */
enum { MOST_UNPLACED_CALLS = 1 << 15 };

struct timeline {
    struct model *model;
    struct clocks *clocks;
    struct linker *linker;
    struct placer *placer;
    size_t placed; /* the index of the first call that is not */
};

struct timeline *timeline_open(struct model *model, size_t most_calls, size_t most_listed)
{
    struct timeline *timeline = NEW_ARRAY(struct timeline, 1);
    assume_costs(model);
    model->blocks = NEW_ARRAY(struct block_roles, most_calls / BLOCK_CALLS + 1);
    *timeline = (struct timeline){.model = model,
                                  .clocks = clocks_open(model),
                                  .linker = linker_open(model, most_calls, most_listed),
                                  .placer = placer_open(model)};
    return timeline;
}

void timeline_set_on_clock(struct timeline *timeline, struct recorded_block *block)
{
    fit_clocks(timeline->clocks, block);
}

void timeline_place(struct timeline *timeline, const struct recorded_block *block)
{
    size_t end = call_index(timeline->model, block->calls) + block->count;
    struct settled settled = link_block(timeline->linker, block);
    if (!block->ends_process)
        end = end - timeline->placed > MOST_UNPLACED_CALLS ? settled.untimed : settled.all;
    if (block->begins_process)
        begin_placing(timeline->placer, block->process);
    if (end > timeline->placed)
        place_calls(timeline->placer, timeline->placed, end);
    timeline->placed = MAX(timeline->placed, end);
    if (block->ends_process)
        end_placing(timeline->placer);
}

struct device_counts {
    struct model *model;
    struct process *process;
};

static void begin_counting(void *state, const struct process *process)
{
    struct device_counts *counts = state;
    counts->process = &counts->model->processes.items[process - counts->model->processes.items];
}

/* Only now is it settled which commands are timed. */
static void count_command(void *state, const struct call *call)
{
    struct device_counts *counts = state;
    call_device(counts->model, call)->commands++;
    if (!(call->flags & CALL_TIMED))
        return;
    struct tally *tallies[] = {&counts->model->caller_tallies[call->caller],
                               &counts->process->tally};
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        tallies[i]->timed_commands++;
        tallies[i]->device_ns += device_ns(call);
    }
}

void timeline_close(struct timeline *timeline)
{
    struct model *model = timeline->model;
    clocks_close(timeline->clocks);
    linker_close(timeline->linker);
    placer_close(timeline->placer);
    free(timeline);

    const struct visitor learners[] = {observe_costs(model),
                                       observe_lags(model),
                                       observe_first_uses(model),
                                       {count_command, &(struct device_counts){model, NULL},
                                        .roles = COMMAND_ROLES, .begin_process = begin_counting}};
    visit_calls(model, learners, COUNT_OF(learners));
    fit_costs(learners[0].state);
    fit_lags(learners[1].state);
    infer_first_uses(learners[2].state);
}
