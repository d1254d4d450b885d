#include "interpose/state/areas.h"

#include <search.h>
#include <stdlib.h>

#include "interpose/base/locks.h"
#include "interpose/base/system.h"
#include "interpose/trace/file.h"

static void *tree;
/* Counts changes; 0 while there has never been a area. */
static _Atomic uint64_t version;

/* Ranges that overlap compare equal. */
static int compare(const void *left, const void *right)
{
    const struct area *a = left, *b = right;
    if ((uintptr_t)a->start < (uintptr_t)b->start)
        return (uintptr_t)b->start - (uintptr_t)a->start < a->size ? 0 : -1;
    return (uintptr_t)a->start - (uintptr_t)b->start < b->size ? 0 : 1;
}

static struct area *find_locked(const void *pointer)
{
    struct area **node = tfind(&(struct area){.start = pointer, .size = 1}, &tree, compare);
    return node ? *node : NULL;
}

bool area_add(struct area area)
{
    struct area *copy = malloc(sizeof *copy), **node = NULL;
    sigset_t signals = hold_signals(); /* the tree is not valid while it is rebalanced */
    lock(LOCK_AREAS);
    if (copy) {
        *copy = area;
        copy->size += !area.size;
        node = tsearch(copy, &tree, compare);
    }
    bool added = node && *node == copy;
    version++;
    unlock(LOCK_AREAS);
    restore_signals(&signals);
    if (!node)
        trace_note_no_memory();
    if (!added)
        free(copy);
    return added;
}

void area_remove(const void *start)
{
    sigset_t signals = hold_signals();
    lock(LOCK_AREAS);
    struct area *area = find_locked(start);
    if (area)
        tdelete(area, &tree, compare);
    version++;
    unlock(LOCK_AREAS);
    restore_signals(&signals);
    free(area);
}

const struct area *area_holding(struct area_cache *cache, const void *pointer)
{
    static const struct area plain = {.kind = AREA_NONE};
    uint64_t present = PEEK(version);
    if (!present)
        return &plain;
    __typeof__(&cache->slots[0]) slot = &cache->slots[slot_of((uintptr_t)pointer, AREA_CACHE_BITS)];
    if (slot->pointer != pointer || slot->version != present) {
        lock(LOCK_AREAS);
        const struct area *area = find_locked(pointer);
        slot->area = area ? *area : plain;
        unlock(LOCK_AREAS);
        slot->pointer = pointer;
        slot->version = present;
    }
    return &slot->area;
}

void areas_after_fork(void)
{
    if (lock_was_held_at_fork(LOCK_AREAS))
        tree = NULL;
}
