/* The second pass: each process's calls, merged across its threads in order of time. */
#include "report/base/heap.h"
#include "report/base/paged.h"
#include "report/load/loader.h"
#include "report/model/lags.h"

#include <CL/cl.h>
#include <assert.h>
#include <stdlib.h>

struct cursor {
    struct record_walk walk;
    const struct cltap_call *next;
    const struct cluster *cluster;
};

/* A call is counted for its caller alone. The process and the test get what their callers gained
 * meanwhile: a caller's tally is taken from theirs before its first call, and added when they end.
 */
struct counts {
    ARRAY(uint32_t) open; /* the callers whose tallies have been taken */
    bool *is_open;        /* by caller */
    uint32_t test;        /* that they are in */
    struct index tallies; /* numbers the model's test_tallies */
};

struct reading {
    struct loader *run;
    struct process_loader *loader; /* NULL between processes */
    size_t next_file;
    struct heap clusters;    /* by the time of their next calls */
    struct cursor **cursors; /* by cluster, while it is being read */
    struct counts counts;
    size_t next_change;
    uint32_t test;
    int64_t latest_start;
    bool has_begun;
    struct call blank_call; /* copying it is several times quicker than clearing a call */
};

static const struct tally no_counts;

/* False if only processes that are left out remain. */
static bool find_next_process(struct reading *reading)
{
    struct loader *run = reading->run;
    size_t files = run->model->trace->files.count;
    while (reading->next_file < files && !run->processes[reading->next_file].process)
        reading->next_file++;
    return reading->next_file < files;
}

struct reading *reading_open(struct loader *run)
{
    struct reading *reading = NEW_ARRAY(struct reading, 1);
    reading->run = run;
    reading->blank_call = (struct call){.awaited = NO_CALL, .completed_by = NO_CALL};
    reading->counts.is_open = NEW_ARRAY(bool, run->model->places->callers.count);
    find_next_process(reading);
    return reading;
}

void reading_close(struct reading *reading)
{
    free(reading->clusters.items);
    free(reading->counts.is_open);
    free(reading->counts.open.items);
    index_free(&reading->counts.tallies);
    free(reading);
}

static struct tally *test_tally(struct reading *reading, uint32_t caller)
{
    struct model *model = reading->run->model;
    uint32_t key[] = {reading->loader->process - model->processes.items, reading->counts.test,
                      caller};
    uint32_t number = index_add(&reading->counts.tallies, key, sizeof key);
    if (number == model->test_tallies.count)
        *APPEND(model->test_tallies) = (struct test_tally){key[0], key[1], key[2], {0}};
    return &model->test_tallies.items[number].tally;
}

static void add_change(struct reading *reading, uint32_t caller, const struct tally *before,
                       const struct tally *after)
{
    tally_add_change(&reading->loader->process->tally, before, after);
    if (reading->run->options->counts_by_test)
        tally_add_change(test_tally(reading, caller), before, after);
}

static struct tally *open_count(struct reading *reading, uint32_t caller)
{
    struct tally *tally = &reading->run->model->caller_tallies[caller];
    if (!reading->counts.is_open[caller]) {
        reading->counts.is_open[caller] = true;
        *APPEND(reading->counts.open) = caller;
        add_change(reading, caller, tally, &no_counts);
    }
    return tally;
}

static void close_counts(struct reading *reading)
{
    EACH (caller, reading->counts.open) {
        add_change(reading, *caller, &no_counts, &reading->run->model->caller_tallies[*caller]);
        reading->counts.is_open[*caller] = false;
    }
    reading->counts.open.count = 0;
}

static void follow_scopes(struct reading *reading, int64_t time)
{
    const struct process_loader *loader = reading->loader;
    for (; reading->next_change < loader->scope_changes.count; reading->next_change++) {
        const struct scope_change *change = &loader->scope_changes.items[reading->next_change];
        if (change->at > time)
            break;
        if (change->kind == CLTAP_SCOPE_RANGE)
            reading->run->threads.items[change->thread].scope = change->scope;
        else
            reading->test = change->scope;
    }
}

/* Gives the test that the thread's next call counts for. */
static uint32_t follow_test(struct reading *reading, const struct thread_reading *thread)
{
    if (!reading->run->options->counts_by_test)
        return reading->test;
    const struct scope *scopes = reading->run->model->scopes.items;
    uint32_t test = reading->test ? reading->test : thread->scope;
    while (scopes[test].parent)
        test = scopes[test].parent;
    if (test != reading->counts.test)
        close_counts(reading);
    return reading->counts.test = test;
}

static bool is_wanted(const struct model *model, const struct narrowing *narrowing,
                      const struct call *call)
{
    if (call->start < model->from_ns || (model->to_ns && call->start > model->to_ns))
        return false;
    if (narrowing->scopes.count && !model->scopes.items[call->scope].is_chosen &&
        !model->scopes.items[call->test].is_chosen)
        return false;
    EACH (queue, narrowing->queues)
        if (*queue == call->queue)
            return true;
    return !call->queue || narrowing->queues.count == 0;
}

/* Times never go back, even in a damaged file. */
static int64_t time_after(const struct process_loader *loader, uint64_t recorded, int64_t earliest)
{
    int64_t time = recorded + loader->clock_shift;
    if (time > MAX_TIME_NS)
        loader->file->damaged = true;
    return time > MAX_TIME_NS ? earliest : MAX(time, earliest);
}

static void give_pause(struct loader *run, struct thread_reading *thread, uint32_t index)
{
    struct model *model = run->model;
    if (!model->pauses)
        model->pauses = PAGED_ARRAY(struct pause, run->most_calls);
    model->calls.items[index].flags |= CALL_HAS_PAUSE;
    model->pauses[index].slept_ns += thread->pause.slept_ns;
    model->pauses[index].runnable_ns += thread->pause.runnable_ns;
    thread->pause = (struct pause){0};
}

/* The record follows the call at whose start or end it was taken. Only the first kind ends a gap.
 */
static void read_thread_time(struct reading *reading, const struct cltap_thread_time *record,
                             struct thread_reading *thread)
{
    struct cltap_thread_time before = thread->times;
    thread->times = *record;
    if (!before.at_ns)
        return;
    int64_t at = run_time(reading->loader, record->at_ns);
    int64_t elapsed_ns = clamp(record->at_ns - before.at_ns, 0, MAX_TIME_NS);
    int64_t working_ns = clamp(record->cpu_ns - before.cpu_ns, 0, elapsed_ns);
    int64_t runnable_ns = clamp(record->run_queue_ns - before.run_queue_ns, 0, elapsed_ns);
    reading->loader->process->runnable_ns += runnable_ns;
    if (at - thread->start > thread->end - at && thread->end - thread->start >= thread->gap_ns)
        return;
    int64_t idle_ns = MIN(elapsed_ns - working_ns, thread->gap_ns);
    thread->gap_ns = 0;
    thread->pause.runnable_ns += MIN(runnable_ns, idle_ns);
    thread->pause.slept_ns += MAX(idle_ns - runnable_ns, 0);
    if (thread->call != NO_CALL && thread->call >= reading->run->model->calls.count)
        give_pause(reading->run, thread, thread->call);
}

static void keep_call(struct reading *reading, struct draft *draft, struct recorded_block *block)
{
    struct call *call = draft->call;
    struct thread_reading *thread = &reading->run->threads.items[call->thread];
    call->device = reading->run->model->queues.items[call->queue].device;
    call->lags = choose_lags(call);
    call->own_ns = MIN(thread->own_ns, UINT32_MAX);
    call->quick_ns = MIN(thread->quick_ns, UINT32_MAX);
    call->quick_site = thread->quick_ns ? thread->quick_site : call->site;
    thread->own_ns = thread->quick_ns = thread->longest_quick_ns = 0;
    if (((const struct cltap_call *)draft->record)->start_ns == thread->last_start)
        call->flags |= CALL_ENDS_THREAD;
    if (thread->pause.slept_ns || thread->pause.runnable_ns)
        give_pause(reading->run, thread, draft->index);
    if (call->flags & CALL_WAITS)
        draft->tally->blocked_ns += host_ns(call);
    thread->call = draft->index;
    block->wait_count += block->recorded[block->count++].wait_count;
}

static void note_quick_call(struct thread_reading *thread, const struct call *call)
{
    thread->quick_ns += host_ns(call);
    if (host_ns(call) >= thread->longest_quick_ns) {
        thread->longest_quick_ns = host_ns(call);
        thread->quick_site = call->site;
    }
}

static void count_in_scopes(struct model *model, const struct call *call,
                            const struct tally *before, const struct tally *after)
{
    if (call->scope)
        tally_add_change(&model->scopes.items[call->scope].tally, before, after);
    /* Where a baseline takes a range for a test, the range's own sum has the call already. */
    if (call->test && model->scopes.items[call->test].kind == CLTAP_SCOPE_TEST)
        tally_add_change(&model->scopes.items[call->test].tally, before, after);
}

static void count_call(struct reading *reading, struct draft *draft, struct recorded_block *block)
{
    const struct cltap_call *record = draft->record;
    struct loader *run = reading->run;
    struct process *process = reading->loader->process;
    struct call *call = draft->call;
    struct thread_reading *thread = &run->threads.items[call->thread];
    struct use *use = use_of(reading->loader, record);
    if (!use->site)
        add_model_site(run, use, call->start);
    call->caller = use->caller;
    call->site = use->site - 1;
    struct tally *tally = draft->tally = open_count(reading, call->caller);
    struct tally before;
    bool has_scope = call->scope || call->test;
    if (has_scope)
        before = *tally;
    tally->calls++;
    tally->host_ns += host_ns(call);
    tally->blocking += record->record.kind >= CLTAP_RECORD_COMMAND &&
                       ((const struct cltap_command *)record)->flags & CLTAP_COMMAND_BLOCKING;
    thread->own_ns += record->own_ns;
    if (!record->end_ns) {
        *APPEND(process->unfinished) =
            (struct unfinished_call){call->site, call->thread, call->start};
    } else if (record->result != CL_SUCCESS) {
        tally->failed++;
        count_failure(run, call->site, record->result, false, call->start);
    } else {
        describe_call(draft);
    }
    if (draft->index != NO_CALL)
        keep_call(reading, draft, block);
    else
        note_quick_call(thread, call);
    if (has_scope)
        count_in_scopes(run->model, call, &before, tally);
    if (!reading->has_begun)
        process->start = call->start;
    reading->has_begun = true;
    process->end = MAX(process->end, call->end);
}

static void read_call(struct reading *reading, const struct cltap_call *record,
                      uint32_t thread_index, struct recorded_block *block)
{
    struct process_loader *loader = reading->loader;
    struct model *model = loader->model;
    struct thread_reading *thread = &reading->run->threads.items[thread_index];
    int64_t start = reading->latest_start =
        time_after(loader, record->start_ns, reading->latest_start);
    follow_scopes(reading, start);
    /* The call is drafted in the next free place, which it keeps only if it joins the timeline. */
    struct call *call = &block->calls[block->count];
    *call = reading->blank_call;
    call->start = start;
    call->end = record->end_ns ? time_after(loader, record->end_ns, start) : start;
    call->thread = thread_index;
    call->queue = queue_of_call(loader, record);
    call->role = function_role(function_of(record));
    call->scope = thread->scope;
    call->test = follow_test(reading, thread);
    block->recorded[block->count] = (struct recorded_call){0};
    struct draft draft = {loader,
                          record,
                          call,
                          NO_CALL,
                          &block->recorded[block->count],
                          block->waits + block->wait_count,
                          NULL};
    thread->gap_ns = thread->end ? MAX(start - thread->end, 0) : 0;
    thread->start = start;
    thread->end = call->end;
    thread->call = NO_CALL;
    if (!model->narrowed || is_wanted(model, &reading->run->options->narrowing, call)) {
        /* A file that changes while it is read may hold more calls than the survey saw. */
        if (joins_timeline(record) && call_index(model, call) < reading->run->most_calls)
            draft.index = call_index(model, call);
        count_call(reading, &draft, block);
    } else if (record->end_ns && record->result == CL_SUCCESS) {
        /* It may still set an argument, or be the first use that a later call then is not. */
        draft.tally = &(struct tally){0};
        describe_call(&draft);
    }
}

static void advance(struct reading *reading, struct cursor *cursor)
{
    const struct cltap_record *record;
    while ((record = next_but_outcomes(&cursor->walk)) && record->kind < CLTAP_RECORD_CALL)
        if (record->kind == CLTAP_RECORD_THREAD_TIME)
            read_thread_time(reading, (const void *)record,
                             &reading->run->threads.items[cursor->cluster->thread]);
    cursor->next = (const struct cltap_call *)record;
}

static bool has_room(const struct recorded_block *block)
{
    return block->count < RECORDED_BLOCK_CALLS && block->wait_count < RECORDED_BLOCK_CALLS;
}

/* Reads the cluster whose turn it is, until another's turn comes or the block is full. */
static void read_turn(struct reading *reading, struct recorded_block *block)
{
    struct process_loader *loader = reading->loader;
    uint32_t index = heap_pop(&reading->clusters).index;
    struct cursor *cursor = reading->cursors[index];
    if (!cursor) {
        cursor = reading->cursors[index] = NEW_ARRAY(struct cursor, 1);
        cursor->cluster = &loader->clusters.items[index];
        cursor->walk = walk_between(loader->file, cursor->cluster->begin, cursor->cluster->end);
        advance(reading, cursor);
    }
    int64_t turn_ends = reading->clusters.count ? reading->clusters.items[0].time : INT64_MAX;
    while (cursor->next && (int64_t)cursor->next->start_ns <= turn_ends && has_room(block)) {
        if (cursor->next->record.kind == CLTAP_RECORD_BOUND_ARGUMENT)
            note_argument(loader, (const void *)cursor->next);
        else
            read_call(reading, cursor->next, cursor->cluster->thread, block);
        advance(reading, cursor);
    }
    if (cursor->next)
        heap_push(&reading->clusters, (struct heap_entry){cursor->next->start_ns, index});
    else
        free(cursor);
}

static void begin_process(struct reading *reading)
{
    struct loader *run = reading->run;
    assert(reading->next_file < run->model->trace->files.count);
    struct process_loader *loader = reading->loader = &run->processes[reading->next_file++];
    reading->cursors = NEW_ARRAY(struct cursor *, loader->clusters.count);
    for (size_t i = 0; i < loader->clusters.count; i++)
        heap_push(&reading->clusters,
                  (struct heap_entry){loader->clusters.items[i].first_start, i});
    reading->latest_start = loader->process->start;
    reading->next_change = reading->test = 0;
    reading->has_begun = false;
    loader->process->first_call = run->model->calls.count;
}

static void end_process(struct reading *reading)
{
    struct process_loader *loader = reading->loader;
    close_counts(reading);
    loader->process->end_call = loader->model->calls.count;
    loader->process->damaged = loader->file->damaged;
    index_free(&loader->launched);
    index_free(&loader->built);
    free(reading->cursors);
    reading->loader = NULL;
}

void read_block(struct reading *reading, struct recorded_block *block)
{
    struct loader *run = reading->run;
    struct model *model = run->model;
    block->begins_process = !reading->loader;
    if (block->begins_process)
        begin_process(reading);
    block->process = reading->loader->process;
    block->calls = model->calls.items + model->calls.count;
    block->count = block->wait_count = 0;
    while (reading->clusters.count && has_room(block))
        read_turn(reading, block);
    model->calls.count += block->count;
    block->ends_process = reading->clusters.count == 0;
    if (block->ends_process)
        end_process(reading);
    block->ends_run = block->ends_process && !find_next_process(reading);
}
