/* Resolves recorded stacks, and names each after the line that the user would change. */
#include "report/base/text.h"
#include "report/load/loader.h"

#include <stdlib.h>
#include <string.h>

/* Innermost first, with inlined functions as frames of their own. */
struct stack {
    bool is_unwound; /* recorded with --stacks */
    size_t count;
    struct location frames[];
};

/* Two calls on one line are one place; with no line, the address tells places apart. */
static void add_place_key(struct pool *pool, const struct location *location)
{
    obstack_printf(&pool->stack, "%s\n%s\n%s\n%jx\n", text_or(location->module, ""),
                   text_or(location->function, ""), text_or(location->file, ""),
                   location->line ? location->line : location->address);
}

/* Looks up the key that was grown in the pool, and takes it back out. */
static uint32_t add_grown_key(struct index *index, struct pool *pool)
{
    size_t size = obstack_object_size(&pool->stack);
    void *key = obstack_finish(&pool->stack);
    uint32_t number = index_add(index, key, size);
    obstack_free(&pool->stack, key);
    return number;
}

static const struct stack *resolve(struct process_loader *loader, const struct recorded_site *site)
{
    struct loader *run = loader->run;
    struct location frames[CLTAP_MAX_FRAMES * MAX_INLINED_LOCATIONS] = {0};
    size_t count = 0;
    for (const struct cltap_frame *frame = site->frames;
         frame && frame < site->frames + site->frame_count; frame++) {
        uint32_t module = object_index(loader, frame->module, CLTAP_RECORD_MODULE);
        count += symbols_resolve(run->model->symbols, &loader->modules.items[module],
                                 frame->address, frames + count);
    }
    count = MAX(count, 1);
    for (size_t i = 0; i < count; i++)
        add_place_key(loader->pool, &frames[i]);
    uint32_t number = add_grown_key(&run->stacks, loader->pool);
    if (number == run->stack_list.count) {
        struct stack *stack =
            pool_zeroed(run->model->pool, 1, sizeof *stack + count * sizeof *frames);
        stack->is_unwound = site->frame_count > 1;
        stack->count = count;
        memcpy(stack->frames, frames, count * sizeof *frames);
        *APPEND(run->stack_list) = stack;
    }
    return run->stack_list.items[number];
}

/* Until name_sites, there is a site for each stack and function. */
uint32_t site_index(struct process_loader *loader, uint32_t id, enum cltap_function function)
{
    struct loader *run = loader->run;
    struct recorded_site *site = &loader->sites.items[id < loader->sites.count ? id : 0];
    if (site->stack && site->function == function)
        return site->site;
    if (!site->stack)
        site->stack = resolve(loader, site);
    uintptr_t key[] = {(uintptr_t)site->stack, function};
    site->function = function;
    site->site = index_add(&run->sites, key, sizeof key);
    if (site->site == run->model->sites.count) {
        APPEND(run->model->sites)->function = function;
        *APPEND(run->stack_of_site) = site->stack;
    }
    return site->site;
}

/* How a function of the program appears in all the stacks. */
struct usage {
    uint32_t lines, command_lines, callers;
};

struct naming {
    struct pool *pool;
    struct index functions, facts;
    ARRAY(struct usage) usages;
};

static struct usage *usage_of(struct naming *naming, const struct location *frame)
{
    obstack_printf(&naming->pool->stack, "%s\n%s", text_or(frame->module, ""), frame->function);
    uint32_t number = add_grown_key(&naming->functions, naming->pool);
    return number < naming->usages.count ? &naming->usages.items[number] : APPEND(naming->usages);
}

static bool is_new_fact(struct naming *naming, const char *fact, const struct location *subject,
                        const struct location *place)
{
    uint32_t known = naming->facts.count;
    obstack_printf(&naming->pool->stack, "%s\n%s\n", fact, subject->function);
    add_place_key(naming->pool, place);
    return add_grown_key(&naming->facts, naming->pool) == known;
}

static void survey_stack(struct naming *naming, const struct stack *stack, bool is_command)
{
    for (size_t i = 0; stack->is_unwound && i < stack->count; i++) {
        const struct location *frame = &stack->frames[i];
        if (!frame->function || frame->is_plumbing)
            continue;
        struct usage *usage = usage_of(naming, frame);
        usage->lines += is_new_fact(naming, "line", frame, frame);
        usage->command_lines += is_command && is_new_fact(naming, "command", frame, frame);
        usage->callers += i + 1 < stack->count && is_new_fact(naming, "caller", frame, frame + 1);
    }
}

/* A helper does little itself, and either serves several callers or only wraps one command. */
static bool is_helper(struct naming *naming, const struct location *frame, bool is_innermost)
{
    if (!frame->function)
        return false;
    const struct usage *usage = usage_of(naming, frame);
    return (usage->callers >= 2 && usage->command_lines <= 2) ||
           (is_innermost && usage->command_lines <= 1 && usage->lines <= 2);
}

static size_t next_own_frame(const struct stack *stack, size_t from)
{
    while (from < stack->count && stack->frames[from].is_plumbing)
        from++;
    return from;
}

static size_t frame_to_name(struct naming *naming, const struct stack *stack)
{
    size_t innermost = next_own_frame(stack, 0);
    if (innermost == stack->count)
        return 0;
    size_t chosen = innermost;
    while (stack->is_unwound && is_helper(naming, &stack->frames[chosen], chosen == innermost) &&
           next_own_frame(stack, chosen + 1) < stack->count)
        chosen = next_own_frame(stack, chosen + 1);
    return chosen;
}

static void name_site(struct model *model, struct site *site, const struct stack *stack,
                      size_t frame)
{
    struct location *via = POOL_ARRAY(model->pool, struct location, frame);
    for (size_t i = 0; i < frame; i++)
        via[i] = stack->frames[frame - 1 - i];
    site->location = stack->frames[frame];
    site->via = via;
    site->via_count = frame;
}

static void renumber_failures(struct model *model, const uint32_t *renumbered)
{
    struct index merged = {0};
    EACH (failure, model->failures) {
        failure->site = renumbered[failure->site];
        uint32_t key[] = {failure->site, failure->code, failure->while_running};
        uint32_t known = merged.count;
        struct failure *into = &model->failures.items[index_add(&merged, key, sizeof key)];
        if (merged.count > known)
            *into = *failure;
        else
            into->count += failure->count;
    }
    model->failures.count = merged.count;
    index_free(&merged);
}

static void renumber_sites(struct model *model, const uint32_t *renumbered)
{
    EACH (call, model->calls)
        call->site = renumbered[call->site];
    EACH (process, model->processes)
        EACH (unfinished, process->unfinished)
            unfinished->site = renumbered[unfinished->site];
    renumber_failures(model, renumbered);
}

void name_sites(struct loader *run)
{
    struct model *model = run->model;
    struct site *sites = model->sites.items;
    struct naming naming = {.pool = pool_create()};
    for (size_t i = 0; i < model->sites.count; i++)
        survey_stack(&naming, run->stack_of_site.items[i], sites[i].tally.commands);

    struct index named = {0};
    uint32_t *renumbered = POOL_ARRAY(naming.pool, uint32_t, model->sites.count);
    for (size_t i = 0; i < model->sites.count; i++) {
        const struct stack *stack = run->stack_of_site.items[i];
        name_site(model, &sites[i], stack, frame_to_name(&naming, stack));
        uint32_t known = named.count;
        obstack_printf(&naming.pool->stack, "%d\n", sites[i].function);
        add_place_key(naming.pool, &sites[i].location);
        renumbered[i] = add_grown_key(&named, naming.pool);
        if (named.count > known)
            sites[renumbered[i]] = sites[i];
        else
            tally_add(&sites[renumbered[i]].tally, &sites[i].tally);
    }
    if (named.count < model->sites.count)
        renumber_sites(model, renumbered);
    model->sites.count = named.count;

    index_free(&named);
    index_free(&naming.functions);
    index_free(&naming.facts);
    free(naming.usages.items);
    pool_destroy(naming.pool);
}
