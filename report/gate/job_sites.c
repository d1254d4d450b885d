/* Copies a run's stacks into the job, where the same lines of all runs are one. */
#include "report/base/text.h"
#include "report/gate/gathering.h"

#include <stdio.h>
#include <stdlib.h>

struct copying {
    struct gathering *gathering;
    struct index seen;                        /* the addresses of the run's frames */
    ARRAY(const struct job_frame *) frame_of; /* by the number in `seen` */
};

static const struct job_frame *add_frame(struct gathering *gathering, struct location at)
{
    struct job *job = gathering->job;
    struct pool *scratch = gathering->model->pool;
    const char *file = text_or(at.file, "");
    /* Version 1 took files of one name for the same. */
    const char *place = !at.line                           ? text_or(at.module, "")
                        : gathering->options->is_version_1 ? basename(file)
                                                           : file;
    obstack_printf(&scratch->stack, "%s\n%s", text_or(at.function, ""), place);
    uint64_t key[] = {index_add_grown(&gathering->function_ids, scratch),
                      at.line ? at.line : at.address};
    uint32_t number = index_add(&gathering->frames, key, sizeof key);
    if (number == job->frames.count) {
        at.module = keep_text(&gathering->copies, at.module);
        at.function = keep_text(&gathering->copies, at.function);
        at.file = keep_text(&gathering->copies, at.file);
        struct job_frame *frame = POOL_ARRAY(job->pool, struct job_frame, 1);
        *frame = (struct job_frame){at, number, key[0]};
        *APPEND(job->frames) = frame;
    }
    return job->frames.items[number];
}

static const struct job_frame *frame_of(struct copying *copying, const struct location *location)
{
    uint32_t number =
        index_add(&copying->seen, &(uintptr_t){(uintptr_t)location}, sizeof(uintptr_t));
    if (number == copying->frame_of.count)
        *APPEND(copying->frame_of) = add_frame(copying->gathering, *location);
    return copying->frame_of.items[number];
}

static void describe_site(struct gathering *gathering, struct job_site *site, struct stack stack)
{
    struct job *job = gathering->job;
    struct line_name name = name_stack(gathering->model->pool, stack);
    site->own_frame = own_frame_of(stack);
    site->name = (struct line_name){
        keep_text(&gathering->copies, name.file), keep_text(&gathering->copies, name.function),
        keep_text(&gathering->copies, name.callers), keep_text(&gathering->copies, name.through)};
    site->runs = new_runs(job);
    if (!job->binding_note)
        job->binding_note =
            keep_text(&gathering->copies, binding_note(gathering->model, &site->location));
}

static uint32_t add_site(struct copying *copying, struct stack stack, size_t named_frame,
                         enum cltap_function function)
{
    struct gathering *gathering = copying->gathering;
    struct job *job = gathering->job;
    uint32_t key[1 + CLTAP_MAX_FRAMES * MAX_INLINED_LOCATIONS];
    key[0] = function;
    for (size_t i = 0; i < stack.count; i++)
        key[1 + i] = frame_of(copying, stack.frames[i])->number;
    uint32_t number = index_add(&gathering->sites, key, (1 + stack.count) * sizeof *key);
    if (number < job->sites.count)
        return number;
    struct job_site *site = APPEND(job->sites);
    site->location = frame_of(copying, stack.frames[named_frame])->location;
    site->function = function;
    site->frames = POOL_ARRAY(job->pool, const struct job_frame *, stack.count);
    for (; site->frame_count < stack.count; site->frame_count++)
        site->frames[site->frame_count] = job->frames.items[key[1 + site->frame_count]];
    describe_site(gathering, site, stack);
    return number;
}

void gather_sites(struct gathering *gathering)
{
    const struct model *model = gathering->model;
    struct copying copying = {.gathering = gathering};
    bool has_stacks_option = false;
    EACH (process, model->processes)
        has_stacks_option |= (process->options & CLTAP_OPTION_STACKS) != 0;
    gathering->site_of_caller = POOL_ARRAY(model->pool, uint32_t, model->places->callers.count);
    for (size_t i = 0; i < model->places->callers.count; i++) {
        const struct caller *caller = &model->places->callers.items[i];
        struct stack released = {
            has_stacks_option ? &caller->old_site_with_stacks : &caller->old_site, 1};
        gathering->site_of_caller[i] =
            gathering->options->is_version_1
                ? add_site(&copying, released, 0, caller->function)
                : add_site(&copying, caller->stack, caller->named_frame, caller->function);
        add_tally(&job_site_of(gathering, i)->runs[gathering->run], &model->caller_tallies[i]);
    }
    index_free(&copying.seen);
    free(copying.frame_of.items);
}
