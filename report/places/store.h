/* What the files of this folder share: each distinct frame and stack, kept once. */
#ifndef REPORT_PLACES_STORE_H
#define REPORT_PLACES_STORE_H

#include "report/base/index.h"
#include "report/places/places.h"

#define NO_FUNCTION UINT32_MAX

struct frame {
    struct location location; /* first, so that a stack's pointers lead back here */
    uint32_t number;
    struct module *module;
    uint32_t file;
    /* Each is the same for all the lines of a function, or NO_FUNCTION. `body` also tells apart
     * functions of one name in different files.
     */
    uint32_t function, body;
};

static inline const struct frame *frame_at(struct stack stack, size_t index)
{
    return (const struct frame *)stack.frames[index];
}

struct stored_stack {
    struct stack stack;
    enum ownership ownership; /* the highest of its frames */
    bool has_callers;         /* more than one address was recorded */
    const struct call_address *addresses;
    size_t direct_count; /* the frames of the first recorded address: the call itself */
    size_t old_count;    /* the frames that cltap 0.1 would have recorded with --stacks */
};

struct stack_store {
    struct pool *pool;
    struct symbols *symbols;
    enum ownership ownership; /* the highest of all frames */
    struct index addresses, frame_numbers, files, functions, bodies;
    struct index recordings, stack_numbers, caller_numbers;
    ARRAY(struct stack) frames_of_address;
    ARRAY(struct frame *) frames;
    ARRAY(uint32_t) stack_of_recording;
    ARRAY(struct stored_stack) stacks;
    ARRAY(uint32_t) stack_of_caller;
};

static inline const struct stored_stack *stack_of(const struct places *places,
                                                  const struct caller *caller)
{
    const struct stack_store *store = places->store;
    return &store->stacks.items[store->stack_of_caller.items[caller - places->callers.items]];
}

/* naming.c: sets each caller's `named_frame`. */
void choose_named_frames(struct places *places);

/* old_naming.c: sets what cltap 0.1 named for each caller. */
void choose_old_sites(struct places *places);

#endif
