#include "interpose/stacks/sites.h"

#include <stdlib.h>

#include "interpose/base/settings.h"
#include "interpose/stacks/python.h"

/* Of native frames, and again of a script's. --stacks allows all that a site can hold. */
enum { USUAL_DEPTH = CLTAP_MAX_FRAMES / 2 };

/* Keyed by a hash of the stack, the loader and the trace's generation. */
struct site {
    struct table_entry entry;
    uint32_t id;
};

static struct registry sites;

struct stack {
    struct native_stack native;
    struct script_stack script;
};

static bool is_loader_or_layer(const struct frame *frame)
{
    return frame->module && frame->module->is_loader_or_layer;
}

static void name_loader(struct writer *writer, const struct target *target)
{
    static atomic_uint named_in[MAX_TARGETS]; /* one more than the trace's generation */
    if (target->path[0] &&
        atomic_exchange(&named_in[target - targets], trace_generation + 1) != trace_generation + 1)
        writer_append_text(writer, CLTAP_TEXT_LOADER, 0, target->path);
}

/* The frames through which a call reached our layer are left out. */
static size_t describe_native(struct writer *writer, const struct native_stack *native,
                              struct cltap_frame *described)
{
    size_t first = 0, count = 0;
    while (first + 1 < native->count && is_loader_or_layer(native->frames[first]))
        first++;
    for (size_t i = first; i < (settings.no_callers ? first + 1 : native->count); i++) {
        struct module *module = native->frames[i]->module;
        described[count++] = (struct cltap_frame){
            .module = module ? module_id(writer, module) : 0,
            .address = native->frames[i]->entry.key - (module ? module->object.bias : 0),
        };
    }
    return count;
}

COLD static uint32_t define(struct writer *writer, const struct stack *stack,
                            const struct target *target, uint64_t key)
{
    begin_own_time(writer);
    name_loader(writer, target);
    struct {
        struct cltap_record record;
        uint32_t id;
        struct cltap_frame frames[CLTAP_MAX_FRAMES];
    } record;
    size_t count = describe_native(writer, &stack->native, record.frames);
    for (size_t i = 0; i < stack->script.count && count < CLTAP_MAX_FRAMES; i++)
        record.frames[count++] = python_describe(writer, &stack->script.frames[i]);
    uint32_t id = record.id = trace_new_ids(ID_SITE, 1);
    writer_append(writer, CLTAP_RECORD_SITE, (unsigned)count, &record,
                  sizeof(struct cltap_site) + count * sizeof *record.frames);

    struct site *site = malloc(sizeof *site);
    if (site) {
        site->id = id;
        registry_add(&sites, &site->entry, key);
    }
    return id;
}

static inline uint64_t key_of(uint64_t native_key, uint64_t script_key, const struct target *target)
{
    return key_with(native_key + script_key, (uintptr_t)target + trace_generation);
}

static inline size_t depth(void)
{
    return settings.stacks ? CLTAP_MAX_FRAMES : USUAL_DEPTH;
}

/* Recursion can make stacks without end. Past the limit, a new one keeps its innermost frames. */
COLD static uint32_t define_shortened(struct writer *writer, struct stack *stack,
                                      const struct target *target)
{
    enum { SHORT_DEPTH = 4 };
    if (stack->native.count > SHORT_DEPTH)
        stack->native.count = SHORT_DEPTH;
    stack->native.key = 0;
    for (size_t i = 0; i < stack->native.count; i++)
        stack->native.key = key_with(stack->native.key, stack->native.frames[i]->identity);
    python_read_stack(&stack->script, stack->script.count ? SHORT_DEPTH : 0);
    uint64_t key = key_of(stack->native.key, stack->script.key, target);
    const struct site *site = registry_find(&sites, key);
    return site ? site->id : define(writer, stack, target, key);
}

static uint32_t site_of_stack(struct writer *writer, struct stack *stack,
                              const struct target *target)
{
    struct native_stack *native = &stack->native;
    /* Ending on the interpreter's frame tells the report that a script's frames are missing. */
    if (native->interpreter && !stack->script.count && native->count < depth()) {
        native->frames[native->count++] = native->interpreter;
        native->key = key_with(native->key, native->interpreter->identity);
    }
    uint64_t key = key_of(native->key, stack->script.key, target);
    const struct site *site = registry_find(&sites, key);
    if (site)
        return site->id;
    return registry_is_full(&sites) ? define_shortened(writer, stack, target)
                                    : define(writer, stack, target, key);
}

/* Unwinds, and keeps what it read in `slot`. The slot is free until it is whole again. */
__attribute__((noinline)) static uint32_t
site_of_new_stack(struct writer *writer, struct recent_stacks *recent, struct recent_stack *slot,
                  struct frame *caller, const struct target *target, uintptr_t start, uint64_t tag)
{
    struct stack stack;
    stack.native.start = start;
    stack.native.words = &slot->words;
    slot->tag = 0;
    bool needs_only_caller = settings.no_callers && !is_loader_or_layer(caller);
    read_native_stack(&stack.native, writer, &recent->bounds, caller,
                      needs_only_caller ? 1 : depth());
    python_read_stack(&stack.script, settings.no_callers ? 0 : depth());
    slot->native_key = stack.native.key;
    uint32_t site = site_of_stack(writer, &stack, target);
    slot->site = stack.script.count ? 0 : site;
    if (needs_only_caller)
        slot->words.count = 0;
    slot->tag = slot->words.count <= MAX_STACK_WORDS ? tag : 0;
    return site;
}

/* 0 if it has not been defined. */
__attribute__((noinline)) static uint32_t site_with_script(const struct recent_stack *slot,
                                                           const struct target *target)
{
    struct script_stack script;
    python_read_stack(&script, settings.no_callers ? 0 : depth());
    if (!script.count)
        return slot->site;
    const struct site *site = registry_find(&sites, key_of(slot->native_key, script.key, target));
    return site ? site->id : 0;
}

/* Asking for its frame address makes this function save the frame pointer there, so that all that
 * a walk depends on is on the stack.
 */
__attribute__((noinline)) uint32_t site_of_call(struct writer *writer, struct recent_stacks *recent,
                                                struct frame *caller, const struct target *target)
{
    if (UNLIKELY(!caller))
        return 0;
    uintptr_t start = (uintptr_t)__builtin_frame_address(0);
    uint64_t tag =
        key_of(caller->identity, start + ((uint64_t)PEEK(unloaded_modules) << 48), target) | 1;
    struct recent_stack *slot;
    uint32_t site = 0;
    if (recall_stack(recent, tag, start, &slot))
        site = UNLIKELY(PEEK(python_is_known)) ? site_with_script(slot, target) : slot->site;
    if (UNLIKELY(!site))
        site = site_of_new_stack(writer, recent, slot, caller, target, start, tag);
    __asm__ volatile(""); /* no tail call: the frame must still be there for the walk */
    return site;
}
