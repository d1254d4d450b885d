/* The entries of one backlog, oldest first, in a circular array that grows. The caller locks.
 *
 * An entry keeps its index until pending_tidy. One that is erased leaves a hole until then, so the
 * rest stay in the order of their serials and can be found by bisection.
 */
#ifndef INTERPOSE_STATE_PENDING_H
#define INTERPOSE_STATE_PENDING_H

#include "interpose/base/base.h"

/* A command's `concurrent` is usually 0, and on an in-order queue its end then shows that all
 * earlier ones have ended. But if another thread added command 8 while the call for command 9 was
 * under way, the driver may have them in either order. Command 9 then has a `concurrent` of 1, and
 * its end proves only that of 7 and earlier. Two values are special:
 */
#define ENTRY_IS_UNORDERED UINT32_MAX  /* its end says nothing of earlier commands */
#define ENTRY_IS_LINK (UINT32_MAX - 1) /* a link to a command that the next one waits for */

struct entry {
    void *subject;   /* an event, or a link's backlog; NULL in a hole */
    uint64_t serial; /* of a link, that of the command that waits */
    uint32_t id; /* of the event; of a link, the low half of the awaited serial, or 0 for none */
    uint32_t concurrent; /* how many commands were added during its own call */
};

/* Zeroed, it is empty. */
struct pending {
    struct entry *entries;
    size_t capacity, first, end, holes;
};

static inline struct entry *pending_at(const struct pending *pending, size_t index)
{
    return &pending->entries[index & (pending->capacity - 1)];
}

static inline size_t pending_count(const struct pending *pending)
{
    return pending->end - pending->first - pending->holes;
}

bool pending_grow(struct pending *pending);

/* False without memory. */
static inline bool pending_append(struct pending *pending, struct entry entry)
{
    if (UNLIKELY(pending->end - pending->first == pending->capacity) && !pending_grow(pending))
        return false;
    *pending_at(pending, pending->end) = entry;
    atomic_signal_fence(memory_order_release);
    pending->end++;
    return true;
}

static inline void pending_erase(struct pending *pending, size_t index)
{
    if (index == pending->first) {
        pending->first++;
        return;
    }
    pending_at(pending, index)->subject = NULL;
    pending->holes++;
}

/* Closes holes: always those at the start, and the others once they outnumber the entries. */
void pending_tidy(struct pending *pending);

/* The index of the first entry or hole with a later serial, or else `end`. */
size_t pending_after(const struct pending *pending, uint64_t serial);

/* The command with this serial, or NULL. */
const struct entry *pending_find(const struct pending *pending, uint64_t serial);

#endif
