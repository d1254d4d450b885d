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

void heap_push(struct heap *heap, struct heap_entry entry);
struct heap_entry heap_pop(struct heap *heap);

#endif
