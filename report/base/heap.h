/* A queue that gives back the earliest of its entries first. */
#ifndef REPORT_BASE_HEAP_H
#define REPORT_BASE_HEAP_H

#include "report/base/memory.h"

#include <stdint.h>

struct heap_entry {
    int64_t time;
    uint32_t index;
};

/* Starts out zeroed; the earliest entry is items[0]. Free its `items`. */
struct heap {
    struct heap_entry *items;
    size_t count, most;
};

static inline void heap_push(struct heap *heap, struct heap_entry entry)
{
    if (heap->count == heap->most)
        heap->items = make_room(heap->items, heap->most++, sizeof entry);
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].time > entry.time; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

static inline struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry *items = heap->items;
    struct heap_entry earliest = items[0];
    struct heap_entry last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && items[child + 1].time < items[child].time;
        if (items[child].time >= last.time)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return earliest;
}

#endif
