#include "interpose/state/pending.h"

#include <stdlib.h>

#include "interpose/base/system.h"

enum { FIRST_CAPACITY = 16, HOLES_NOT_WORTH_CLOSING = 256 };

COLD bool pending_grow(struct pending *pending)
{
    sigset_t signals = hold_signals();
    struct pending grown = *pending;
    grown.capacity = pending->capacity ? 2 * pending->capacity : FIRST_CAPACITY;
    grown.entries = malloc(grown.capacity * sizeof *grown.entries);
    if (grown.entries) {
        for (size_t i = pending->first; i < pending->end; i++)
            *pending_at(&grown, i) = *pending_at(pending, i);
        free(pending->entries);
        *pending = grown;
    }
    restore_signals(&signals);
    return grown.entries;
}

COLD static void close_all_holes(struct pending *pending)
{
    sigset_t signals = hold_signals();
    size_t end = pending->first;
    for (size_t i = pending->first; i < pending->end; i++)
        if (pending_at(pending, i)->subject)
            *pending_at(pending, end++) = *pending_at(pending, i);
    pending->end = end;
    pending->holes = 0;
    restore_signals(&signals);
}

void pending_tidy(struct pending *pending)
{
    while (pending->first < pending->end && !pending_at(pending, pending->first)->subject) {
        pending->holes -= pending->holes > 0; /* a jump may have cut pending_erase short */
        pending->first++;
    }
    if (pending->holes > pending_count(pending) + HOLES_NOT_WORTH_CLOSING)
        close_all_holes(pending);
}

size_t pending_after(const struct pending *pending, uint64_t serial)
{
    size_t low = pending->first, high = pending->end;
    if (low < high && pending_at(pending, high - 1)->serial <= serial)
        return high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pending_at(pending, middle)->serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct entry *pending_find(const struct pending *pending, uint64_t serial)
{
    size_t after = pending_after(pending, serial);
    const struct entry *entry = after > pending->first ? pending_at(pending, after - 1) : NULL;
    return entry && entry->subject && entry->serial == serial && entry->concurrent != ENTRY_IS_LINK
               ? entry
               : NULL;
}
