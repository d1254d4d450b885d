/* Keeps each distinct frame, stack and caller once. */
#include "report/base/text.h"
#include "report/places/store.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { OLD_MAX_FRAMES = 16, MAX_ADDRESSES = 256 };

struct places *places_create(struct symbols *symbols)
{
    struct pool *pool = pool_create();
    struct places *places = POOL_ARRAY(pool, struct places, 1);
    places->store = POOL_ARRAY(pool, struct stack_store, 1);
    places->store->pool = pool;
    places->store->symbols = symbols;
    return places;
}

void places_destroy(struct places *places)
{
    if (!places)
        return;
    struct stack_store *store = places->store;
    index_free(&store->address_numbers);
    index_free(&store->frame_numbers);
    index_free(&store->stack_numbers);
    index_free(&store->files);
    index_free(&store->functions);
    index_free(&store->bodies);
    FREE_ALL(store->addresses.items, store->frames.items, store->stacks.items, store->links.items,
             places->callers.items, places->sites.items);
    pool_destroy(store->pool);
}

/* Two calls on one line are one frame; with no line, the address tells frames apart. */
static const struct location *add_frame(struct stack_store *store, struct module *code,
                                        const struct location *location)
{
    const char *module = text_or(location->module, "");
    obstack_printf(&store->pool->stack, "%s\n%s\n%s\n%jx", module, text_or(location->function, ""),
                   text_or(location->file, ""),
                   location->line ? location->line : location->address);
    uint32_t number = index_add_grown(&store->frame_numbers, store->pool);
    if (number < store->frames.count)
        return &store->frames.items[number]->location;
    struct frame *frame = *APPEND(store->frames) = POOL_ARRAY(store->pool, struct frame, 1);
    obstack_printf(&store->pool->stack, "%s", text_or(location->file, module));
    uint32_t file = index_add_grown(&store->files, store->pool);
    *frame = (struct frame){*location, number, code, file, NO_FUNCTION, NO_FUNCTION};
    if (location->function) {
        obstack_printf(&store->pool->stack, "%s\n%s", module, location->function);
        frame->function = index_add_grown(&store->functions, store->pool);
        uint32_t body[] = {frame->function, file};
        frame->body = index_add(&store->bodies, body, sizeof body);
    }
    return &frame->location;
}

static struct resolved_address resolve_address(struct stack_store *store,
                                               const struct recorded_frame *recorded)
{
    uint32_t number = index_add(&store->address_numbers, recorded, sizeof *recorded);
    if (number < store->addresses.count)
        return store->addresses.items[number];
    struct resolved_call call = symbols_call(store->symbols, recorded->module, recorded->address);
    const struct location **frames = POOL_ARRAY(store->pool, const struct location *, call.count);
    for (size_t i = 0; i < call.count; i++)
        frames[i] = add_frame(store, recorded->module, &call.locations[i]);
    struct call_address *alone = POOL_ARRAY(store->pool, struct call_address, 1);
    *alone = (struct call_address){symbols_identity(recorded->module), recorded->address, NULL};
    return *APPEND(store->addresses) = (struct resolved_address){{frames, call.count}, alone};
}

/* Drops the frames outside the user's code, such as those of a test runner. */
static void end_at_outermost_own_frame(struct stored_stack *stored)
{
    size_t count = 1;
    for (size_t i = 0; i < stored->stack.count; i++) {
        enum ownership ownership = stored->stack.frames[i]->ownership;
        if (ownership > CODE_OF_BINDING && ownership >= stored->ownership) {
            stored->ownership = ownership;
            count = i + 1;
        }
    }
    stored->stack.count = count;
}

static void add_address(struct pool *pool, struct stored_stack *stored,
                        const struct call_address *call)
{
    size_t count = 0;
    for (const struct call_address *known = stored->addresses; known; known = known->next)
        if ((known->module == call->module && known->return_address == call->return_address) ||
            ++count == MAX_ADDRESSES)
            return;
    struct call_address *address = POOL_ARRAY(pool, struct call_address, 1);
    *address = (struct call_address){call->module, call->return_address, stored->addresses};
    stored->addresses = address;
}

static bool is_in_libc(const struct recorded_frame *frame)
{
    const char *path = symbols_identity(frame->module)->path;
    return path && strcmp(basename(path), "libc.so.6") == 0;
}

/* A thread's stack ends in libc, and the main thread's in two frames of libc and then _start.
 * Leaving those out spares each report from reading libc's debug information.
 */
static size_t count_before_start(const struct recorded_frame *recorded, size_t count)
{
    if (count > 3 && is_in_libc(&recorded[count - 2]) && is_in_libc(&recorded[count - 3]))
        count--;
    while (count > 1 && is_in_libc(&recorded[count - 1]))
        count--;
    return count;
}

/* Stacks of different addresses, such as those of an unrolled loop, may be the same lines. */
static uint32_t resolve(struct stack_store *store, const struct recorded_frame *recorded,
                        size_t count)
{
    const struct location *frames[CLTAP_MAX_FRAMES * MAX_INLINED_LOCATIONS];
    struct stored_stack stored = {.stack.frames = frames,
                                  .addresses = resolve_address(store, recorded).alone,
                                  .newest_caller = NO_CALLER,
                                  .has_callers = count > 1};
    count = count_before_start(recorded, count);
    for (size_t i = 0; i < count; i++) {
        struct stack nest = resolve_address(store, &recorded[i]).frames;
        for (size_t k = 0; k < nest.count; k++)
            frames[stored.stack.count++] = nest.frames[k];
        if (i == 0)
            stored.direct_count = stored.stack.count;
        if (i < OLD_MAX_FRAMES && (i == 0 || !symbols_is_script(recorded[i].module)))
            stored.old_count = stored.stack.count;
    }
    size_t size = stored.stack.count * sizeof(const struct location *);
    /* A stack would be a key of some hundred bytes, so a hash too long to collide stands for it. */
    XXH128_hash_t key = XXH3_128bits(frames, size);
    uint32_t number = index_add(&store->stack_numbers, &key, sizeof key);
    if (number < store->stacks.count) {
        add_address(store->pool, &store->stacks.items[number], stored.addresses);
        return number;
    }
    stored.stack.frames = obstack_copy(&store->pool->stack, frames, size);
    end_at_outermost_own_frame(&stored);
    store->ownership = MAX(store->ownership, stored.ownership);
    *APPEND(store->stacks) = stored;
    return number;
}

uint32_t places_add_stack(struct places *places, const struct recorded_frame *frames, size_t count)
{
    assert(count <= CLTAP_MAX_FRAMES);
    struct stack_store *store = places->store;
    struct recorded_frame unknown = {0};
    if (count == 0) {
        unknown.module = symbols_module(store->symbols, NULL);
        frames = &unknown;
        count = 1;
    }
    places->has_callers |= count > 1;
    return resolve(store, frames, count);
}

uint32_t places_add_caller(struct places *places, uint32_t stack, enum cltap_function function,
                           bool enqueues)
{
    struct stack_store *store = places->store;
    assert(stack < store->stacks.count);
    struct stored_stack *stored = &store->stacks.items[stack];
    uint32_t number = stored->newest_caller;
    while (number != NO_CALLER && places->callers.items[number].function != function)
        number = store->links.items[number].older_caller;
    if (number == NO_CALLER && places->sites.count)
        return 0;
    if (number == NO_CALLER) {
        *APPEND(store->links) = (struct caller_link){stack, stored->newest_caller};
        number = stored->newest_caller = places->callers.count;
        *APPEND(places->callers) = (struct caller){.stack = stored->stack, .function = function};
    }
    places->callers.items[number].enqueues |= enqueues;
    return number;
}
