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
    /* Numbers that all the lines of a function share, or NO_FUNCTION. Static functions of one name
     * in two files have the same `function`, but each its own `body`.
     */
    uint32_t function, body;
};

static inline const struct frame *frame_at(struct stack stack, size_t index)
{
    return (const struct frame *)stack.frames[index];
}

#define NO_CALLER UINT32_MAX

/* A process may have 262,144 of these, so they are kept small. */
struct stored_stack {
    struct stack stack;
    const struct call_address *addresses;
    uint32_t newest_caller;   /* or NO_CALLER; see struct caller_link for the others */
    enum ownership ownership; /* the highest of its frames */
    uint16_t direct_count;    /* the frames of the first recorded address: the call itself */
    uint16_t old_count;       /* the frames that cltap 0.1 would have recorded with --stacks */
    bool has_callers;         /* more than one address was recorded */
};

/* Nearly every stack calls just one function, so a list finds its callers with no hash table. */
struct caller_link {
    uint32_t stack;
    uint32_t older_caller; /* with the same stack, or NO_CALLER */
};

struct resolved_address {
    struct stack frames;              /* more than one where the call was inlined */
    const struct call_address *alone; /* a list of just this address, for stacks to share */
};

struct stack_store {
    struct pool *pool;
    struct symbols *symbols;
    enum ownership ownership; /* the highest of all frames */
    struct index address_numbers, frame_numbers, stack_numbers, files, functions, bodies;
    ARRAY(struct resolved_address) addresses;
    ARRAY(struct frame *) frames;
    ARRAY(struct stored_stack) stacks;
    ARRAY(struct caller_link) links; /* by caller */
};

static inline const struct stored_stack *stack_of(const struct places *places,
                                                  const struct caller *caller)
{
    const struct stack_store *store = places->store;
    return &store->stacks.items[store->links.items[caller - places->callers.items].stack];
}

/* naming.c: sets each caller's `named_frame`. */
void choose_named_frames(struct places *places);

/* old_naming.c: sets what cltap 0.1 named for each caller. */
void choose_old_sites(struct places *places);

#endif
