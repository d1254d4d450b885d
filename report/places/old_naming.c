/* Names callers as cltap 0.1 did, so that its baselines, budgets and --silence patterns keep their
 * meaning. The rules here must not change.
 */
#include "report/places/store.h"

#include <stdlib.h>

/* How a function of the program appears in all the stacks. */
struct usage {
    uint32_t lines, command_lines, callers;
};

enum fact { HAS_LINE, HAS_COMMAND_LINE, HAS_CALLER };

static bool is_new_fact(struct index *facts, enum fact fact, const struct frame *subject,
                        const struct frame *frame)
{
    uint32_t known = facts->count, key[] = {fact, subject->function, frame->number};
    return index_add(facts, key, sizeof key) == known;
}

static void survey(struct usage *usages, struct index *facts, struct stack stack, bool enqueues)
{
    for (size_t i = 0; i < stack.count; i++) {
        const struct frame *frame = frame_at(stack, i);
        if (frame->function == NO_FUNCTION || frame->location.is_binding)
            continue;
        struct usage *usage = &usages[frame->function];
        usage->lines += is_new_fact(facts, HAS_LINE, frame, frame);
        usage->command_lines += enqueues && is_new_fact(facts, HAS_COMMAND_LINE, frame, frame);
        usage->callers +=
            i + 1 < stack.count && is_new_fact(facts, HAS_CALLER, frame, frame_at(stack, i + 1));
    }
}

/* A helper does little itself, and either serves several callers or only wraps one command. */
static bool is_helper(const struct usage *usages, const struct frame *frame, bool is_innermost)
{
    if (frame->function == NO_FUNCTION)
        return false;
    const struct usage *usage = &usages[frame->function];
    return (usage->callers >= 2 && usage->command_lines <= 2) ||
           (is_innermost && usage->command_lines <= 1 && usage->lines <= 2);
}

static size_t next_own_frame(struct stack stack, size_t from)
{
    while (from < stack.count && stack.frames[from]->is_binding)
        from++;
    return from;
}

/* With no `usages`, helpers are named like any other function. */
static const struct location *frame_to_name(const struct usage *usages, struct stack stack)
{
    size_t innermost = next_own_frame(stack, 0);
    if (innermost == stack.count)
        return stack.frames[0];
    size_t chosen = innermost;
    while (usages && is_helper(usages, frame_at(stack, chosen), chosen == innermost) &&
           next_own_frame(stack, chosen + 1) < stack.count)
        chosen = next_own_frame(stack, chosen + 1);
    return stack.frames[chosen];
}

void choose_old_sites(struct places *places)
{
    struct usage *usages = NEW_ARRAY(struct usage, places->store->functions.count + 1);
    struct index facts = {0};
    EACH (caller, places->callers) {
        const struct stored_stack *stored = stack_of(places, caller);
        if (stored->has_callers)
            survey(usages, &facts, (struct stack){caller->stack.frames, stored->old_count},
                   caller->enqueues);
    }
    EACH (caller, places->callers) {
        const struct stored_stack *stored = stack_of(places, caller);
        struct stack direct = {caller->stack.frames, stored->direct_count};
        struct stack unwound = {caller->stack.frames, stored->old_count};
        caller->old_site = frame_to_name(NULL, direct);
        caller->old_site_with_stacks =
            stored->has_callers ? frame_to_name(usages, unwound) : caller->old_site;
    }
    index_free(&facts);
    free(usages);
}
