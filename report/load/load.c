#include "report/base/errors.h"
#include "report/base/parallel.h"
#include "report/base/progress.h"
#include "report/load/calibrations.h"
#include "report/load/loader.h"
#include "report/model/stream.h"
#include "report/timeline/building.h"
#include "report/trace/input_limits.h"
#include "report/trace/restore.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A thread takes 64 event ids at a time, and in a pack may fill only 64 bytes. A page of ids that
 * stands for less of the trace than this is a sign of damage.
 */
enum { LEAST_BYTES_PER_ID_PAGE = 512, SPARE_ID_PAGES = 16 };

static void add_unknown_objects(struct loader *run)
{
    struct model *model = run->model;
    *APPEND(model->devices) =
        (struct device){.first_faulty_call = NO_CALL, .profile = device_profile(NULL, NULL, 0)};
    (void)APPEND(model->queues);
    *PAGED_APPEND(model->memories) =
        (struct memory){.created_by = NO_CALL, .first_used_by = NO_CALL, .released_by = NO_CALL};
    APPEND(model->kernels)->name = "(unknown kernel)";
    (void)APPEND(model->programs);
    (void)APPEND(model->shapes);
    APPEND(model->scopes)->name = "";
    *APPEND(run->modules) = symbols_module(model->symbols, NULL);
    (void)APPEND(run->kernels);
    (void)APPEND(run->uses);
    APPEND(run->builds)->call = NO_CALL;
    (void)APPEND(run->shapes_of_kernel);
}

static void open_loader(struct loader *run)
{
    size_t pages = 0;
    EACH (file, run->model->trace->files)
        pages += file->size / LEAST_BYTES_PER_ID_PAGE + SPARE_ID_PAGES;
    run->objects = id_table_create(sizeof(struct object), pages);
    run->sites = id_table_create(sizeof(struct recorded_site), pages);
    run->outcomes = id_table_create(sizeof(struct outcome), pages);
    run->extras = id_table_create(sizeof(struct extras), pages);
    run->hashes = id_table_create(sizeof(uint64_t), pages);
    run->event_uses = id_table_create(sizeof(uint8_t), pages);
    run->set_times = id_table_create(sizeof(uint64_t), pages);
    run->awaited = id_table_create(sizeof(uint32_t), pages);
    run->processes = NEW_ARRAY(struct process_loader, run->model->trace->files.count);
    add_unknown_objects(run);
}

static void close_loader(struct loader *run)
{
    for (size_t i = 0; i < run->model->trace->files.count; i++) {
        free(run->processes[i].clusters.items);
        free(run->processes[i].scope_changes.items);
    }
    EACH (kernel, run->kernels)
        free(kernel->arguments.items);
    struct id_table *tables[] = {&run->objects, &run->sites,      &run->outcomes,  &run->extras,
                                 &run->hashes,  &run->event_uses, &run->set_times, &run->awaited};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        id_table_free(tables[i]);
    struct index *indexes[] = {&run->devices, &run->kernel_names, &run->shapes, &run->failures,
                               &run->scopes};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        index_free(indexes[i]);
    FREE_ALL(run->processes, run->threads.items, run->modules.items, run->kernels.items,
             run->builds.items, run->repeated_builds.items, run->calls_by_caller.items,
             run->uses.items, run->shapes_of_kernel.items, run->site_of_place);
}

static bool is_wanted(const struct model_options *options, uint32_t file, uint32_t pid)
{
    EACH (left_out, options->left_out_files)
        if (*left_out == file)
            return false;
    EACH (wanted, options->narrowing.pids)
        if (*wanted == pid)
            return true;
    return options->narrowing.pids.count == 0;
}

static struct process process_of(const struct trace_file *file, int64_t start)
{
    const struct cltap_header *header = &file->header;
    return (struct process){
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .rank = MAX(header->rank, -1),
        .options = header->options,
        .ending = header->ending <= CLTAP_ENDING_EXEC ? header->ending : CLTAP_ENDING_NONE,
        .exit_status = cltap_status_of(header->exit_status),
        .run_status = cltap_status_of(header->run_status),
        .losses = header->losses,
        .dropped_records = MIN(header->dropped_records, MAX_TIME_NS),
        .running = file->running,
        .start = start,
        .end = start,
        .unix_ns = header->start_unix_ns - start,
        .file = file,
    };
}

static bool survey_next_calls(void *state, size_t file)
{
    struct loader *run = state;
    survey_calls(&run->processes[file]);
    return file + 1 < run->model->trace->files.count;
}

static bool survey_next_outcomes(void *state, size_t file)
{
    struct loader *run = state;
    if (run->processes[file].process)
        survey_outcomes(&run->processes[file]);
    return file + 1 < run->model->trace->files.count;
}

static void survey_run(struct loader *run)
{
    enum { USUAL_COMMAND_BYTES = 40 };
    size_t bytes = 0;
    struct model *model = run->model;
    struct trace_file *files = model->trace->files.items;
    /* Loaders point at their processes, so the array must not move. */
    model->processes.items = NEW_ARRAY(struct process, model->trace->files.count);
    EACH (file, model->trace->files) {
        int64_t start = start_in_run(model->trace, file);
        struct process_loader *loader = &run->processes[file - files];
        *loader = (struct process_loader){.run = run,
                                          .model = model,
                                          .file = file,
                                          .number = file - files,
                                          .clock_shift = start - file->header.start_ns};
        if (is_wanted(run->options, loader->number, file->header.pid)) {
            loader->process = &model->processes.items[model->processes.count++];
            *loader->process = process_of(file, start);
        }
        bytes += file->size;
    }
    struct job halves[] = {{survey_next_calls, run, false}, {survey_next_outcomes, run, false}};
    run_jobs(halves, COUNT_OF(halves), SIZE_MAX, bytes / USUAL_COMMAND_BYTES);
    places_name_sites(model->places, run->calls_by_caller.items);
    run->site_of_place = NEW_ARRAY(uint32_t, model->places->sites.count);
    model->caller_tallies = NEW_ARRAY(struct tally, model->places->callers.count);
}

static bool has_chosen_scope(const struct model *model)
{
    EACH (scope, model->scopes)
        if (scope->is_chosen)
            return true;
    return false;
}

static bool narrowing_fits(const struct model *model, const struct narrowing *narrowing)
{
    EACH (pid, narrowing->pids) {
        bool found = false;
        EACH (process, model->processes)
            found |= process->pid == *pid;
        if (!found) {
            complain("the trace has no process %u; its report lists them", *pid);
            return false;
        }
    }
    EACH (queue, narrowing->queues) {
        if (*queue == 0 || *queue >= model->queues.count) {
            complain("the trace has no queue %u; it has %zu, numbered from 1", *queue,
                     model->queues.count - 1);
            return false;
        }
    }
    if (narrowing->scopes.count && !has_chosen_scope(model)) {
        complain("the trace has no range or test named %s; %s", narrowing->scopes.items[0],
                 model->scopes.count > 1 ? "its report lists them, and * stands for any text"
                                         : "a program names ranges with <cltap.h>");
        return false;
    }
    return true;
}

enum { RING_BLOCKS = 16 };

/* Room is made for a block, it is read, its stamps are put on the host's clock, and it is linked
 * and placed. The four run side by side, each on a different block.
 */
struct pipeline {
    struct loader *run;
    struct reading *reading;
    struct timeline *timeline;
    struct recorded_block *ring;
    atomic_bool has_read_all;
};

/* Enough for every block so far to be full, and for the draft of one more call. */
static bool make_room_for_next(void *state, size_t number)
{
    struct pipeline *pipeline = state;
    const struct loader *run = pipeline->run;
    size_t first = number * RECORDED_BLOCK_CALLS, end = first + RECORDED_BLOCK_CALLS;
    paged_prepare(run->model->calls.items, first * sizeof(struct call),
                  (MIN(end, run->most_calls) + 1) * sizeof(struct call));
    return end < run->most_calls && !pipeline->has_read_all;
}

static bool read_next(void *state, size_t number)
{
    struct pipeline *pipeline = state;
    struct recorded_block *block = &pipeline->ring[number % RING_BLOCKS];
    read_block(pipeline->reading, block);
    paged_trim();
    progress_show("Reading",
                  0.2 + 0.8 * pipeline->run->model->calls.count / (pipeline->run->most_calls + 1));
    pipeline->has_read_all = block->ends_run;
    return !block->ends_run;
}

static bool set_next_on_clock(void *state, size_t number)
{
    struct pipeline *pipeline = state;
    struct recorded_block *block = &pipeline->ring[number % RING_BLOCKS];
    timeline_set_on_clock(pipeline->timeline, block);
    return !block->ends_run;
}

static bool place_next(void *state, size_t number)
{
    struct pipeline *pipeline = state;
    struct recorded_block *block = &pipeline->ring[number % RING_BLOCKS];
    timeline_place(pipeline->timeline, block);
    return !block->ends_run;
}

static void read_run(struct loader *run)
{
    struct model *model = run->model;
    size_t most_bindings = run->most_launches * MIN(run->most_arguments, MAX_ARGUMENTS);
    model->calls.items = paged_reserve((run->most_calls + 1) * sizeof *model->calls.items);
    model->lists.items = paged_reserve((1 + run->most_launches + most_bindings) * sizeof(uint32_t));
    paged_grow(model->lists.items, ++model->lists.count * sizeof(uint32_t));
    struct pipeline pipeline = {
        run, reading_open(run),
        timeline_open(model, run->most_calls, run->most_waits + most_bindings),
        NEW_ARRAY(struct recorded_block, RING_BLOCKS), false};
    struct job stages[] = {{make_room_for_next, &pipeline, false},
                           {read_next, &pipeline, true},
                           {set_next_on_clock, &pipeline, true},
                           {place_next, &pipeline, true}};
    run_jobs(stages, COUNT_OF(stages), RING_BLOCKS, run->most_calls);
    free(pipeline.ring);
    reading_close(pipeline.reading);
    mark_repeated_builds(run);
    timeline_close(pipeline.timeline);
}

static void add_up_tallies(struct loader *run)
{
    struct model *model = run->model;
    for (size_t i = 0; i < model->places->callers.count; i++) {
        uint32_t site = run->site_of_place[model->places->callers.items[i].site];
        if (site)
            tally_add(&model->sites.items[site - 1].tally, &model->caller_tallies[i]);
    }
    EACH (site, model->sites) {
        tally_add(&model->functions[site->function], &site->tally);
        tally_add(&model->total, &site->tally);
    }
}

/* A scope that its program never left lasts as long as its process. */
static void close_scope_visits(struct model *model)
{
    EACH (visit, model->scope_visits) {
        const struct thread *thread = &model->threads.items[visit->thread];
        if (visit->end == MAX_TIME_NS)
            visit->end = MAX(model->processes.items[thread->process].end, visit->start);
    }
}

static bool choose_window(struct model *model, const struct narrowing *narrowing)
{
    struct time_window window = {narrowing->from_ns, narrowing->to_ns};
    if ((narrowing->from.kind || narrowing->to.kind) &&
        !find_window(model->trace, narrowing->from, narrowing->to, &window))
        return false;
    model->from_ns = window.from_ns;
    model->to_ns = window.to_ns;
    model->narrowed = window.from_ns || window.to_ns || narrowing->pids.count ||
                      narrowing->queues.count || narrowing->scopes.count;
    return true;
}

static bool load_run(struct model *model, const struct model_options *options)
{
    const struct narrowing *narrowing = &options->narrowing;
    struct loader *run = NEW_ARRAY(struct loader, 1);
    run->model = model;
    run->options = options;
    open_loader(run);
    survey_run(run);
    progress_clear();
    bool is_usable = narrowing_fits(model, narrowing);
    if (is_usable && run->most_calls > MAX_CALLS) {
        complain("the trace has %zu commands and waits, over the limit of %d; take a part of it "
                 "with 'cltap pack --from --to'",
                 run->most_calls, MAX_CALLS);
        is_usable = false;
    }
    if (is_usable) {
        read_run(run);
        add_up_tallies(run);
        close_scope_visits(model);
        progress_clear();
    }
    close_loader(run);
    free(run);
    if (is_usable && model->narrowed && model->sites.count == 0) {
        complain("no call lies in that part of the run; widen --from and --to, which count from "
                 "its first OpenCL call");
        return false;
    }
    return is_usable;
}

struct model *model_load(const char *trace_path, const struct model_options *options)
{
    struct trace *trace = trace_open(trace_path);
    if (!trace || (options->key_path && !restore_names(trace, options->key_path))) {
        trace_close(trace);
        return NULL;
    }
    struct model *model = NEW_ARRAY(struct model, 1);
    model->pool = pool_create();
    model->trace = trace;
    model->symbols = symbols_open(trace, &options->symbols);
    model->places = places_create(model->symbols);
    if (model->symbols && choose_window(model, &options->narrowing) &&
        choose_calibration(&model->calibration, model->pool, trace, options->calibration_path) &&
        load_run(model, options))
        return model;
    model_free(model);
    return NULL;
}

void model_free(struct model *model)
{
    EACH (process, model->processes)
        FREE_ALL(process->variables.items, process->unfinished.items, process->blanks.items,
                 process->machines.items);
    EACH (device, model->devices)
        for (struct phases *phases = device->phases; phases < device->phases + ROLE_COUNT; phases++)
            FREE_ALL(phases->queued.kept.items, phases->submitted.kept.items,
                     phases->running.kept.items);
    FREE_ALL(model->processes.items, model->threads.items, model->devices.items,
             model->queues.items, model->programs.items, model->kernels.items, model->shapes.items,
             model->sites.items, model->failures.items, model->scopes.items,
             model->scope_visits.items, model->watches.items, model->blocks, model->caller_tallies,
             model->test_tallies.items, model->calibration.devices.items);
    void *paged[] = {model->memories.items, model->calls.items,    model->edges.items,
                     model->lists.items,    model->hashes,         model->host_extents,
                     model->pauses,         model->last_dependents};
    for (size_t i = 0; i < COUNT_OF(paged); i++)
        paged_free(paged[i]);
    places_destroy(model->places);
    if (model->symbols)
        symbols_close(model->symbols);
    trace_close(model->trace);
    pool_destroy(model->pool);
    free(model);
}
