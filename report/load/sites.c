/* Hands recorded stacks to report/places, and gives the model the sites that it names. */
#include "report/load/loader.h"

static struct module *code_of(struct process_loader *loader, const struct cltap_frame *frame)
{
    struct loader *run = loader->run;
    uint32_t id = frame->script_function ? frame->script_function : frame->module;
    struct object *script = frame->script_function ? find_id(loader, &run->objects, id) : NULL;
    if (script && !script->kind) {
        script->kind = CLTAP_RECORD_MODULE;
        script->index = run->modules.count;
        *APPEND(run->modules) = symbols_script(loader->model->symbols, script->file, script->text);
    }
    return run->modules.items[object_index(loader, id, CLTAP_RECORD_MODULE)];
}

static uint32_t add_stack(struct process_loader *loader, const struct cltap_site *record)
{
    struct recorded_frame frames[CLTAP_MAX_FRAMES];
    size_t count = record ? MIN(record->record.detail, CLTAP_MAX_FRAMES) : 0;
    for (size_t i = 0; i < count; i++)
        frames[i] =
            (struct recorded_frame){code_of(loader, &record->frames[i]), record->frames[i].address};
    return places_add_stack(loader->model->places, frames, count);
}

static uint32_t caller_number(struct loader *run, uint32_t stack, enum cltap_function function)
{
    uint32_t number = places_add_caller(run->model->places, stack, function,
                                        function_role(function) >= CLTAP_FIRST_COMMAND_ROLE);
    if (number == run->calls_by_caller.count)
        (void)APPEND(run->calls_by_caller);
    return number;
}

/* One that is added after the survey, as the file has changed meanwhile, stays with caller 0. */
struct use *add_use(struct process_loader *loader, struct recorded_site *site,
                    const struct cltap_call *record)
{
    struct use *use = APPEND(loader->run->uses);
    *use = (struct use){.recorded = site, .function = function_of(record), .next = site->first_use};
    site->first_use = use - loader->run->uses.items;
    return use;
}

void name_callers(struct process_loader *loader, size_t first)
{
    struct loader *run = loader->run;
    for (struct use *use = run->uses.items + first; use < run->uses.items + run->uses.count;
         use++) {
        if (!use->recorded->stack)
            use->recorded->stack = 1 + add_stack(loader, use->recorded->record);
        use->caller = caller_number(run, use->recorded->stack - 1, use->function);
        run->calls_by_caller.items[use->caller] += use->calls;
    }
}

/* The model has only the sites of the calls that are wanted, in order of their first calls. */
void add_model_site(struct loader *run, struct use *use, int64_t time)
{
    struct model *model = run->model;
    uint32_t number = model->places->callers.items[use->caller].site;
    if (!run->site_of_place[number]) {
        const struct call_site *place = &model->places->sites.items[number];
        *APPEND(model->sites) = (struct site){.location = *place->location,
                                              .function = place->function,
                                              .place = place,
                                              .first_ns = time};
        run->site_of_place[number] = model->sites.count;
    }
    use->site = run->site_of_place[number];
}
