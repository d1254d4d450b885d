/* A replay works out when each call would return and each command end, from the graph and from
 * each call's step (see step.h). A trial's changes alter the steps first.
 *
 * Say that a loop launches a kernel of 10 and waits for it, with lags of 3 before and 2 after. Each
 * turn takes 15. A change that removes the wait leaves only the QUEUE edge from each launch to the
 * one before, so each turn takes 10 and the saving is 5 a turn: not the 15 spent in the wait.
 *
 * Up to eight trials go through the calls together, so that a call is taken apart and its edges
 * followed only once for them all.
 */
#include "report/model/replay.h"

#include "report/base/parallel.h"
#include "report/model/graph.h"
#include "report/model/take_apart.h"

#include <assert.h>
#include <stdlib.h>

/* Where one call stands in one trial. */
struct times {
    int64_t returned;
    int64_t done;    /* its command */
    int64_t drained; /* that, and all before it in its queue */
    int64_t is_removed;
};

struct extent {
    int64_t start, end, span_start, span_end;
};

/* Processes that overlapped end with the slowest of them. */
struct total {
    struct extent group;
    int64_t group_until; /* as recorded; below 0 before the first process */
    struct replayed *result;
};

/* One trial, as it goes. */
struct running_trial {
    const struct step *step;      /* of the present call: one of the next two */
    const struct step *unchanged; /* among the replay's */
    struct step changed;
    int64_t unexplained_ns;
    /* Of this process: the start of its first command, and its latest end outside the span and
     * within it.
     */
    int64_t span_start, ends[2];
    struct total total;
};

/* A change, in the list of its site. */
struct applied {
    struct changing changing;
    void (*apply)(struct changing *changing, const struct call *call, struct step *step);
    struct running_trial *trial;
    struct applied *next;
};

struct replay {
    const struct model *model;
    const struct process *process;
    size_t trial_count;
    unsigned modes;                   /* a bit for each that a trial has */
    struct applied *applied, **first; /* the second by site, in order of trial */
    struct times *near;               /* of the last NEAR_CALLS calls, by trial */
    /* Of earlier calls that are still needed. */
    ARRAY(struct times) far;
    ARRAY(uint32_t) spare_far;
    uint32_t *far_places;                 /* by call */
    bool *has_enqueued;                   /* by thread */
    struct step steps[REPLAY_MODE_COUNT]; /* of the present call */
    struct running_trial trials[TRIALS_AT_ONCE];
    struct times origin[TRIALS_AT_ONCE]; /* the start of this process */
};

/* What a call's edges hold it to, each by trial. Nearly always one edge sets each of the first two,
 * which then simply point at the times of its source.
 */
struct bounds {
    const struct times *from;     /* `returned`: the calls before it */
    const struct times *released; /* `done`: what OpenCL makes it wait for */
    int64_t recorded_from;
    const struct times *served; /* the command that it flushes or waits for last, or NULL */
    bool has_far_edge;
    struct rare_bounds *rare; /* NULL unless it has other edges */
};

struct rare_bounds {
    struct times merged[TRIALS_AT_ONCE];
    int64_t free_at[TRIALS_AT_ONCE]; /* of its buffers */
    int64_t turn_at[TRIALS_AT_ONCE]; /* of the kernel before it on its device */
    int64_t user_event_ns;           /* from its start until one in its wait list is set */
};

static const struct times no_times[TRIALS_AT_ONCE];

/* Any numbering that counts up with the calls will do, and their addresses are the cheapest. */
static inline struct times *near_times(const struct replay *replay, const struct call *call)
{
    return &replay->near[(uintptr_t)call / sizeof *call % NEAR_CALLS * replay->trial_count];
}

static void keep_far_times(struct replay *replay, const struct call *call)
{
    if (!replay->far_places)
        replay->far_places = BY_CALL(replay->model, uint32_t);
    uint32_t place = replay->far.count;
    if (replay->spare_far.count)
        place = replay->spare_far.items[--replay->spare_far.count];
    while (replay->far.count < place + replay->trial_count)
        (void)APPEND(replay->far);
    memcpy(&replay->far.items[place], near_times(replay, call),
           replay->trial_count * sizeof(struct times));
    replay->far_places[call_index(replay->model, call)] = place + 1;
}

static const struct times *source_times(const struct replay *replay, const struct call *call,
                                        const struct edge *edge)
{
    const struct call *source = edge_source(call, edge);
    if (edge->distance < NEAR_CALLS)
        return near_times(replay, source);
    uint32_t place = replay->far_places[call_index(replay->model, source)];
    assert(place);
    return &replay->far.items[place - 1];
}

static void release_far_times(struct replay *replay, const struct call *call)
{
    const struct model *model = replay->model;
    EACH (edge, call_edges(model, call)) {
        uint32_t source = call_index(model, edge_source(call, edge));
        if (edge->distance >= NEAR_CALLS && replay->far_places[source] &&
            model->last_dependents[source] == call_index(model, call)) {
            *APPEND(replay->spare_far) = replay->far_places[source] - 1;
            replay->far_places[source] = 0;
        }
    }
}

static void begin_merging(const struct replay *replay, struct bounds *bounds,
                          struct rare_bounds *rare)
{
    for (size_t trial = 0; trial < replay->trial_count; trial++) {
        rare->merged[trial] = (struct times){
            .returned = (bounds->from ? bounds->from : replay->origin)[trial].returned,
            .done = bounds->released[trial].done,
        };
        rare->free_at[trial] = rare->turn_at[trial] = 0;
    }
    rare->user_event_ns = INT64_MIN / 2;
    bounds->from = bounds->released = rare->merged;
    bounds->rare = rare;
}

static void raise_to(int64_t *bound, int64_t time)
{
    *bound = MAX(*bound, time);
}

static void merge_edge(const struct replay *replay, const struct call *call,
                       const struct edge *edge, const struct times *times, struct rare_bounds *rare)
{
    const struct call *source = edge_source(call, edge);
    /* A user event may be set by a call that is yet to be replayed. */
    if (edge->kind == EDGE_WAIT_LIST && !is_command(source)) {
        if (source->device_end)
            raise_to(&rare->user_event_ns, source->device_end - call->start);
        return;
    }
    /* Placing has the last word on whether an order that OpenCL did not promise held. Kernels that
     * took turns are taken to fill the device, so that no change makes them overlap.
     */
    bool took_turns = edge->kind == EDGE_KERNEL_TURN && source->device_end <= call->device_start;
    bool kept_apart = edge->kind == EDGE_BUFFER && source->device_end <= call->start;
    bool had_data = edge->kind == EDGE_HOST_USE && source->device_end <= source->end;
    for (size_t trial = 0; trial < replay->trial_count; trial++) {
        struct times *merged = &rare->merged[trial];
        if (is_thread_edge(edge))
            raise_to(&merged->returned, times[trial].returned);
        else if (is_promised(edge))
            raise_to(&merged->done,
                     edge->kind == EDGE_WHOLE_QUEUE ? times[trial].drained : times[trial].done);
        else if (edge->kind == EDGE_SAME_QUEUE)
            raise_to(&merged->drained, times[trial].drained);
        else if (had_data || kept_apart || took_turns)
            raise_to(had_data     ? &merged->returned
                     : kept_apart ? &rare->free_at[trial]
                                  : &rare->turn_at[trial],
                     times[trial].done);
    }
}

static bool waits_for_source_alone(const struct replay *replay, const struct call *source,
                                   const struct edge *edge)
{
    if (edge->kind == EDGE_WHOLE_QUEUE)
        return !replay->model->queues.items[source->queue].out_of_order;
    return is_promised(edge) && is_command(source);
}

/* `rare` is room for the bounds to use if they must. */
static struct bounds follow_edges(const struct replay *replay, const struct call *call,
                                  struct rare_bounds *rare)
{
    struct bounds bounds = {.released = no_times, .recorded_from = replay->process->start};
    EACH (edge, call_edges(replay->model, call)) {
        const struct call *source = edge_source(call, edge);
        const struct times *times = source_times(replay, call, edge);
        bounds.has_far_edge |= edge->distance >= NEAR_CALLS;
        if (is_thread_edge(edge))
            bounds.recorded_from = MAX(bounds.recorded_from, source->end);
        else if (!is_command(call) && is_command(source) && edge->kind != EDGE_HOST_USE &&
                 (call->role == CLTAP_ROLE_FLUSH ||
                  call->awaited == call_index(replay->model, source)))
            bounds.served = times;
        if (is_thread_edge(edge) && !bounds.from) {
            bounds.from = times;
        } else if (bounds.released == no_times && waits_for_source_alone(replay, source, edge)) {
            bounds.released = times;
        } else {
            if (!bounds.rare)
                begin_merging(replay, &bounds, rare);
            merge_edge(replay, call, edge, times, rare);
        }
    }
    if (!bounds.from)
        bounds.from = replay->origin;
    return bounds;
}

/* Nearly every call of a long run is a command with only these two edges. */
static inline bool follows_thread_and_queue(const struct call *call, const struct edge *edges)
{
    return call->edge_count == 2 && edges[0].kind == EDGE_THREAD && edges[1].kind == EDGE_QUEUE &&
           (edges[0].distance | edges[1].distance) < NEAR_CALLS;
}

static inline struct times run_step(const struct call *call, bool is_a_command,
                                    const struct step *step, const struct bounds *bounds,
                                    size_t trial)
{
    int64_t start = bounds->from[trial].returned + step->gap_ns;
    int64_t done = bounds->released[trial].done;
    int64_t ready = start + step->issue_ns, drained = INT64_MIN, turn_at = INT64_MIN;
    if (bounds->rare) {
        done = MAX(done, start + bounds->rare->user_event_ns);
        ready = MAX(ready, bounds->rare->free_at[trial]);
        turn_at = bounds->rare->turn_at[trial];
        drained = bounds->rare->merged[trial].drained;
    }
    /* A flush of a removed command, or a wait for one, goes with it. */
    if (step->removed || (bounds->served && bounds->served[trial].is_removed)) {
        /* Another command will be the first use instead. */
        int64_t end = start + (is_first_use(call) ? to_whole(call->first_use_ns) : 0);
        return (struct times){end, done, MAX(done, drained), true};
    }
    if (is_a_command) {
        int64_t follow_ns = MAX(step->follow_ns, MIN(step->handover_ns, done - ready));
        done = MAX(MAX(ready, done + follow_ns) + step->delay_ns, turn_at) + step->device_ns;
    }
    int64_t end = start + step->host_ns;
    if (step->waits)
        end = MAX(end, done + step->wake_ns) + step->late_ns;
    return (struct times){end, done, MAX(done, drained), false};
}

/* Sets the call's step in each mode that a trial has. */
ALWAYS_INLINE void take_apart(struct replay *replay, const struct call *call, bool is_a_command,
                              int64_t recorded_from)
{
    const struct model *model = replay->model;
    const struct lags *lags = call_lags(model, call);
    int64_t gap_ns = call->start - recorded_from;
    if (replay->process->blanks.count)
        gap_ns -= blank_ns(replay->process, recorded_from, call->start);
    struct step step = {.gap_ns = gap_ns, .host_ns = host_ns(call)};
    if (is_a_command)
        take_apart_command(&step, call, lags);
    if (call->flags & CALL_WAITS)
        take_apart_wait(&step, call, lags);
    if (replay->modes != 1 << REPLAY_UNPROFILED) {
        replay->steps[REPLAY_AS_RECORDED] = step;
        replay->steps[REPLAY_MODELLED] = step_as_modelled(model, call, step, lags);
    }
    step.handover_ns = handover_ns(model, call, lags);
    if (call->own_ns)
        step.gap_ns -= clamp(call->own_ns, 0, gap_ns);
    if (call->flags & CALL_PROFILED)
        step_take_out_profiling(&step, call, lags);
    replay->steps[REPLAY_UNPROFILED] = step;
}

/* Points each trial that changes the call's site at a step of its own. */
static void apply_changes(struct replay *replay, struct applied *applied, const struct call *call)
{
    while (applied) {
        struct running_trial *trial = applied->trial;
        const struct step *before = trial->step;
        struct step *changed = &trial->changed;
        *changed = *before;
        for (; applied && applied->trial == trial; applied = applied->next)
            applied->apply(&applied->changing, call, changed);
        if (before->delay_ns + before->late_ns > 0)
            trial->unexplained_ns += unexplained_saving_ns(replay->model, call, before, changed);
        trial->step = changed;
    }
}

static void note_first_command(struct replay *replay, const struct call *call,
                               const struct times *from)
{
    replay->has_enqueued[call->thread] = true;
    for (size_t i = 0; i < replay->trial_count; i++) {
        struct running_trial *trial = &replay->trials[i];
        trial->span_start = MIN(trial->span_start, from[i].returned + trial->step->gap_ns);
    }
}

ALWAYS_INLINE void run_trials(struct replay *replay, const struct call *call, bool is_a_command,
                              const struct bounds *bounds)
{
    take_apart(replay, call, is_a_command, bounds->recorded_from);
    if (replay->first[call->site])
        apply_changes(replay, replay->first[call->site], call);
    if (is_a_command && !replay->has_enqueued[call->thread])
        note_first_command(replay, call, bounds->from);
    bool is_in_span = is_a_command || (call->flags & CALL_WAITS && call->device_end > call->start);
    struct times *times = near_times(replay, call);
    for (size_t i = 0, count = replay->trial_count; i < count; i++) {
        struct running_trial *trial = &replay->trials[i];
        struct times own = times[i] = run_step(call, is_a_command, trial->step, bounds, i);
        raise_to(&trial->ends[is_in_span], MAX(own.returned, own.done));
        trial->step = trial->unchanged;
    }
    if (call->flags & CALL_HAS_FAR_DEPENDENT)
        keep_far_times(replay, call);
}

static void replay_any_call(struct replay *replay, const struct call *call)
{
    struct rare_bounds rare;
    struct bounds bounds = follow_edges(replay, call, &rare);
    run_trials(replay, call, is_command(call), &bounds);
    if (bounds.has_far_edge)
        release_far_times(replay, call);
}

static void replay_call(void *state, const struct call *call)
{
    struct replay *replay = state;
    const struct edge *edges = call_edges(replay->model, call).items;
    if (!follows_thread_and_queue(call, edges)) {
        replay_any_call(replay, call);
        return;
    }
    const struct call *before = edge_source(call, &edges[0]);
    run_trials(replay, call, true,
               &(struct bounds){.from = near_times(replay, before),
                                .released = near_times(replay, edge_source(call, &edges[1])),
                                .recorded_from = before->end});
}

static void close_group(struct total *total)
{
    total->result->run_ns += total->group.end - total->group.start;
    total->result->span_ns += MAX(total->group.span_end - total->group.span_start, 0);
}

static void add_process(struct total *total, const struct process *process, struct extent extent)
{
    if (process->start > total->group_until) {
        close_group(total);
        total->group = (struct extent){process->start, process->start, INT64_MAX, 0};
    }
    total->group_until = MAX(total->group_until, process->end);
    total->group.end = MAX(total->group.end, extent.end);
    if (process->tally.commands) {
        total->group.span_start = MIN(total->group.span_start, extent.span_start);
        total->group.span_end = MAX(total->group.span_end, extent.span_end);
    }
}

static void begin_process(void *state, const struct process *process)
{
    struct replay *replay = state;
    replay->process = process;
    for (size_t i = 0; i < replay->trial_count; i++) {
        struct running_trial *trial = &replay->trials[i];
        replay->origin[i].returned = trial->ends[false] = process->start;
        trial->ends[true] = 0;
        trial->span_start = INT64_MAX;
    }
}

static void end_process(void *state, const struct process *process)
{
    struct replay *replay = state;
    /* Calls that are only counted may follow the last one of the timeline. */
    int64_t last = process->span_end;
    if (process->end_call > process->first_call)
        last = MAX(last, call_at(replay->model, process->last_to_return)->end);
    int64_t tail_ns = process->end - last - blank_ns(process, last, process->end);
    for (size_t i = 0; i < replay->trial_count; i++) {
        struct running_trial *trial = &replay->trials[i];
        add_process(&trial->total, process,
                    (struct extent){process->start,
                                    MAX(trial->ends[false], trial->ends[true]) + tail_ns,
                                    trial->span_start, trial->ends[true]});
    }
}

static int64_t without_blanks(const struct process *process, int64_t time)
{
    return time - blank_ns(process, process->start, time);
}

struct replayed recorded_times(const struct model *model)
{
    struct replayed result = {0};
    struct total total = {.group_until = -1, .result = &result};
    EACH (process, model->processes)
        add_process(&total, process,
                    (struct extent){process->start, without_blanks(process, process->end),
                                    without_blanks(process, process->span_start),
                                    without_blanks(process, process->span_end)});
    close_group(&total);
    return result;
}

struct visitor replay_open(const struct model *model, struct trial *trials, size_t count)
{
    assert(count <= TRIALS_AT_ONCE);
    struct replay *replay = NEW_ARRAY(struct replay, 1);
    size_t changes = 0;
    for (size_t trial = 0; trial < count; trial++)
        changes += trials[trial].change_count;
    *replay = (struct replay){
        .model = model,
        .trial_count = count,
        .applied = NEW_ARRAY(struct applied, changes),
        .first = NEW_ARRAY(struct applied *, model->sites.count),
        .has_enqueued = NEW_ARRAY(bool, model->threads.count),
        .near = NEW_ARRAY(struct times, NEAR_CALLS * count),
    };
    /* Backwards, so that each site's list comes out in order. */
    for (size_t trial = count; trial-- > 0;) {
        trials[trial].result = (struct replayed){0};
        const struct step *step = &replay->steps[trials[trial].mode];
        replay->trials[trial] = (struct running_trial){
            step, step, .total = {.group_until = -1, .result = &trials[trial].result}};
        replay->modes |= 1 << trials[trial].mode;
        for (size_t i = trials[trial].change_count; i-- > 0;) {
            const struct change *change = &trials[trial].changes[i];
            assert(change->site < model->sites.count);
            struct applied *applied = &replay->applied[--changes];
            *applied = (struct applied){{model, change->details, change->subject, {0}},
                                        change->apply,
                                        &replay->trials[trial],
                                        replay->first[change->site]};
            replay->first[change->site] = applied;
        }
    }
    return (struct visitor){replay_call, replay, .begin_process = begin_process,
                            .end_process = end_process};
}

void replay_close(void *state)
{
    struct replay *replay = state;
    for (size_t i = 0; i < replay->trial_count; i++) {
        struct running_trial *trial = &replay->trials[i];
        close_group(&trial->total);
        trial->total.result->unexplained_ns = trial->unexplained_ns;
    }
    FREE_ALL(replay->has_enqueued, replay->applied, replay->first, replay->near, replay->far.items,
             replay->spare_far.items);
    paged_free(replay->far_places);
    free(replay);
}

void replay_trials(const struct model *model, struct trial *trials, size_t count)
{
    if (count == 0)
        return;
    size_t threads = useful_threads(model->calls.count);
    size_t groups = MIN(roundup(howmany(count, TRIALS_AT_ONCE), threads), count);
    struct visitor *visitors = NEW_ARRAY(struct visitor, groups);
    for (size_t i = 0; i < groups; i++) {
        size_t first = count * i / groups, end = count * (i + 1) / groups;
        visitors[i] = replay_open(model, trials + first, end - first);
    }
    visit_calls(model, visitors, groups);
    for (size_t i = 0; i < groups; i++)
        replay_close(visitors[i].state);
    free(visitors);
}
