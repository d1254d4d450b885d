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
    index_free(&store->addresses);
    index_free(&store->frame_numbers);
    index_free(&store->files);
    index_free(&store->functions);
    index_free(&store->bodies);
    index_free(&store->recordings);
    index_free(&store->stack_numbers);
    index_free(&store->caller_numbers);
    free(store->frames_of_address.items);
    free(store->frames.items);
    free(store->stack_of_recording.items);
    free(store->stacks.items);
    free(store->stack_of_caller.items);
    free(places->callers.items);
    free(places->sites.items);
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

static struct stack frames_of(struct stack_store *store, const struct recorded_frame *recorded)
{
    uint32_t number = index_add(&store->addresses, recorded, sizeof *recorded);
    if (number < store->frames_of_address.count)
        return store->frames_of_address.items[number];
    struct resolved_call call = symbols_call(store->symbols, recorded->module, recorded->address);
    const struct location **frames = POOL_ARRAY(store->pool, const struct location *, call.count);
    for (size_t i = 0; i < call.count; i++)
        frames[i] = add_frame(store, recorded->module, &call.locations[i]);
    return *APPEND(store->frames_of_address) = (struct stack){frames, call.count};
}

/* A stack would be a key of some hundred bytes, so a hash too long to collide stands for it. */
static uint32_t add_long_key(struct index *index, const void *key, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(key, size);
    return index_add(index, &hash, sizeof hash);
}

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

static void add_address(struct stack_store *store, uint32_t stack,
                        const struct recorded_frame *call)
{
    struct stored_stack *stored = &store->stacks.items[stack];
    const struct module_identity *module = symbols_identity(call->module);
    size_t count = 0;
    for (const struct call_address *known = stored->addresses; known; known = known->next)
        if ((known->module == module && known->return_address == call->address) ||
            ++count == MAX_ADDRESSES)
            return;
    struct call_address *address = POOL_ARRAY(store->pool, struct call_address, 1);
    *address = (struct call_address){module, call->address, stored->addresses};
    stored->addresses = address;
}

static bool is_in_libc(const struct recorded_frame *frame)
{
    const char *path = symbols_identity(frame->module)->path;
    return path && strcmp(basename(path), "libc.so.6") == 0;
}

/* Every stack ends in libc's start of a thread, or in that of the program and then _start. Leaving
 * those out spares each report from reading libc's debug information.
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
    struct stored_stack stored = {.has_callers = count > 1};
    count = count_before_start(recorded, count);
    for (size_t i = 0; i < count; i++) {
        struct stack nest = frames_of(store, &recorded[i]);
        for (size_t k = 0; k < nest.count; k++)
            frames[stored.stack.count++] = nest.frames[k];
        if (i == 0)
            stored.direct_count = stored.stack.count;
        if (i < OLD_MAX_FRAMES && (i == 0 || !symbols_is_script(recorded[i].module)))
            stored.old_count = stored.stack.count;
    }
    size_t size = stored.stack.count * sizeof(const struct location *);
    uint32_t number = add_long_key(&store->stack_numbers, frames, size);
    if (number == store->stacks.count) {
        stored.stack.frames = obstack_copy(&store->pool->stack, frames, size);
        end_at_outermost_own_frame(&stored);
        store->ownership = MAX(store->ownership, stored.ownership);
        *APPEND(store->stacks) = stored;
    }
    add_address(store, number, recorded);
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
    uint32_t number = add_long_key(&store->recordings, frames, count * sizeof *frames);
    if (number == store->stack_of_recording.count)
        *APPEND(store->stack_of_recording) = resolve(store, frames, count);
    return store->stack_of_recording.items[number];
}

uint32_t places_add_caller(struct places *places, uint32_t stack, enum cltap_function function,
                           bool enqueues)
{
    struct stack_store *store = places->store;
    assert(stack < store->stacks.count && places->sites.count == 0);
    uint32_t key[] = {stack, function};
    uint32_t number = index_add(&store->caller_numbers, key, sizeof key);
    if (number == places->callers.count) {
        *APPEND(places->callers) =
            (struct caller){.stack = store->stacks.items[stack].stack, .function = function};
        *APPEND(store->stack_of_caller) = stack;
    }
    places->callers.items[number].enqueues |= enqueues;
    return number;
}
