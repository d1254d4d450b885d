/* The half of the survey that reads definitions and calls. See loader.h. */
#include "report/base/paged.h"
#include "report/base/progress.h"
#include "report/load/loader.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { MOST_MACHINE_SAMPLES = 1 << 16, FEW_MACHINE_SAMPLES = 64 };

struct survey {
    struct process_loader *loader;
    struct loader *run;
    struct definitions *definitions;
    struct index threads;
    size_t first_thread;
    uint32_t thread;
    bool has_thread;
};

static void switch_thread(struct survey *survey, uint32_t id, uint32_t tid)
{
    struct model *model = survey->run->model;
    const struct process *process = survey->loader->process;
    survey->thread = survey->first_thread + index_add(&survey->threads, &id, sizeof id);
    survey->has_thread = true;
    if (survey->thread < model->threads.count)
        return;
    *APPEND(model->threads) =
        (struct thread){process ? process - model->processes.items : NO_PROCESS, tid};
    APPEND(survey->run->threads)->call = NO_CALL;
}

static void note_event_use(struct survey *survey, uint32_t event, enum event_use use)
{
    uint8_t *uses = add_id(survey->loader, &survey->run->event_uses, event);
    if (uses)
        *uses |= use;
}

/* Drops every other sample of a long run, but never the first or the latest. */
static void note_machine(struct survey *survey, const struct cltap_machine *record)
{
    __auto_type samples = &survey->loader->process->machines;
    size_t files = survey->run->model->trace->files.count;
    if (samples->count >= MAX(MOST_MACHINE_SAMPLES / files, FEW_MACHINE_SAMPLES)) {
        samples->count /= 2;
        for (size_t i = 0; i < samples->count; i++)
            samples->items[i] = samples->items[2 * i];
    }
    *APPEND(*samples) = (struct machine_sample){run_time(survey->loader, record->at_ns), *record};
}

static void note_scope(struct survey *survey, const struct cltap_scope *record)
{
    struct process_loader *loader = survey->loader;
    size_t order = loader->scope_changes.count;
    if (record->record.detail <= CLTAP_SCOPE_TEST)
        *APPEND(loader->scope_changes) =
            (struct scope_change){run_time(loader, record->at_ns), survey->thread, 0,
                                  record->record.detail,           order,          record};
}

static void note_other(struct survey *survey, const struct cltap_record *record)
{
    /* Queues keep their numbers when a process is left out, so its objects are read. */
    if (survey->loader->process && record->kind == CLTAP_RECORD_MACHINE)
        note_machine(survey, (const void *)record);
    else if (survey->loader->process && record->kind == CLTAP_RECORD_SCOPE)
        note_scope(survey, (const void *)record);
    else
        read_definition(survey->definitions, record);
}

static void note_wait_list(struct survey *survey, const uint32_t *events, size_t count)
{
    survey->run->most_waits += count;
    for (size_t i = 0; i < count; i++)
        note_event_use(survey, events[i], EVENT_AWAITED);
}

static void note_object_call(struct survey *survey, const struct cltap_object_call *record)
{
    enum cltap_function function = function_of(&record->call);
    unsigned flags = record->call.record.detail;
    if (function == CLTAP_clSetUserEventStatus && record->call.result == CL_SUCCESS) {
        uint64_t *set_ns = add_id(survey->loader, &survey->run->set_times, record->object);
        if (set_ns)
            *set_ns = record->call.start_ns;
    } else if (flags & CLTAP_OBJECT_IS_EVENT && flags & CLTAP_OBJECT_DESTROYED) {
        note_event_use(survey, record->object, EVENT_RELEASED);
    } else if (flags & CLTAP_OBJECT_IS_EVENT && function == CLTAP_clGetEventProfilingInfo) {
        note_event_use(survey, record->object, EVENT_STAMPS_QUERIED);
    }
}

static void note_call(struct survey *survey, const void *record)
{
    const struct cltap_call *call = record;
    struct loader *run = survey->run;
    int kind = call->record.kind;
    if (kind == CLTAP_RECORD_ARGUMENT || kind == CLTAP_RECORD_BOUND_ARGUMENT)
        run->most_arguments =
            MAX(run->most_arguments, ((const struct cltap_argument *)record)->index + 1U);
    if (kind == CLTAP_RECORD_BOUND_ARGUMENT)
        return;
    use_of(survey->loader, call)->calls++;
    if (joins_timeline(call)) {
        uint64_t *last_start = &run->threads.items[survey->thread].last_start;
        *last_start = MAX(*last_start, call->start_ns);
        run->most_calls++;
    }
    run->most_launches += kind == CLTAP_RECORD_LAUNCH;
    if (kind >= CLTAP_RECORD_COMMAND) {
        const struct cltap_command *command = record;
        if (command->wait_count)
            note_wait_list(survey, command_wait_list(command), command->wait_count);
    } else if (kind == CLTAP_RECORD_WAIT) {
        const struct cltap_wait *wait = record;
        note_wait_list(survey, wait->events, wait->count);
    } else if (kind == CLTAP_RECORD_POLL) {
        const struct cltap_poll *poll = record;
        note_wait_list(survey, &poll->event, 1);
        note_event_use(survey, poll->event, EVENT_STATUS_QUERIED);
    } else if (kind == CLTAP_RECORD_OBJECT_CALL) {
        note_object_call(survey, record);
    }
}

static void walk_records(struct survey *survey)
{
    struct process_loader *loader = survey->loader;
    struct record_walk walk = walk_file(loader->file);
    struct cluster *cluster = NULL;
    size_t chunk_end = 0, count = 0;
    for (const struct cltap_record *record; (record = next_but_outcomes(&walk));) {
        if (++count % RECORDS_BETWEEN_TRIMS == 0) {
            paged_trim();
            progress_show("Reading", 0.2 * walk.offset / loader->file->size);
        }
        if (record->kind == CLTAP_RECORD_THREAD) {
            const struct cltap_thread *thread = (const void *)record;
            switch_thread(survey, thread->id, thread->tid);
            cluster = NULL;
            continue;
        }
        if (!survey->has_thread)
            switch_thread(survey, 0, 0);
        if (record->kind < CLTAP_RECORD_CALL && record->kind != CLTAP_RECORD_THREAD_TIME) {
            note_other(survey, record);
            continue;
        }
        if (!loader->process)
            continue;
        bool is_call = record->kind >= CLTAP_RECORD_CALL;
        if (!cluster || chunk_end != walk.chunk_end) {
            cluster = APPEND(loader->clusters);
            *cluster =
                (struct cluster){walk.record_offset, 0, survey->thread,
                                 is_call ? ((const struct cltap_call *)record)->start_ns
                                         : ((const struct cltap_thread_time *)record)->at_ns};
            chunk_end = walk.chunk_end;
        }
        cluster->end = walk.offset;
        if (is_call)
            note_call(survey, record);
    }
}

static int earliest_sample_first(const void *a, const void *b)
{
    return COMPARE(((const struct machine_sample *)a)->at, ((const struct machine_sample *)b)->at);
}

void survey_calls(struct process_loader *loader)
{
    struct loader *run = loader->run;
    size_t first_visit = run->model->scope_visits.count, first_use = run->uses.count;
    struct survey survey = {.loader = loader,
                            .run = run,
                            .definitions = definitions_begin(loader),
                            .first_thread = run->model->threads.count};
    walk_records(&survey);
    definitions_end(survey.definitions);
    name_callers(loader, first_use);
    if (loader->process) {
        SORT(loader->process->machines, earliest_sample_first);
        build_scopes(loader, survey.first_thread);
        find_blanks(loader, first_visit);
    }
    index_free(&survey.threads);
}
