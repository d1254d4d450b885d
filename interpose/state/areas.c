#include "interpose/state/areas.h"

#include <bsd/sys/tree.h>
#include <stdlib.h>

#include "interpose/base/locks.h"
#include "interpose/base/system.h"
#include "interpose/trace/file.h"

struct area_node {
    struct area area;
    RB_ENTRY(area_node) links;
};

/* Under LOCK_AREAS. That is a quick lock, and the tree is not valid while it is rebalanced, so
 * signals are held during each change.
 */
static RB_HEAD(area_tree, area_node) tree;

/* Counts changes; 0 while there has never been an area. */
static _Atomic uint64_t version;

/* Areas that overlap compare equal. */
static int compare(const struct area_node *left, const struct area_node *right)
{
    const struct area *a = &left->area, *b = &right->area;
    if ((uintptr_t)a->start < (uintptr_t)b->start)
        return (uintptr_t)b->start - (uintptr_t)a->start < a->size ? 0 : -1;
    return (uintptr_t)a->start - (uintptr_t)b->start < b->size ? 0 : 1;
}

RB_GENERATE(area_tree, area_node, links, compare)

static struct area_node *find_locked(const void *pointer)
{
    struct area_node key = {.area = {.start = pointer, .size = 1}};
    return RB_FIND(area_tree, &tree, &key);
}

bool area_add(struct area area)
{
    struct area_node *node = malloc(sizeof *node);
    if (!node) {
        trace_note_no_memory();
        return false;
    }
    node->area = area;
    node->area.size += !area.size;
    sigset_t signals = hold_signals();
    lock(LOCK_AREAS);
    bool overlaps = RB_INSERT(area_tree, &tree, node);
    version++;
    unlock(LOCK_AREAS);
    restore_signals(&signals);
    if (overlaps)
        free(node);
    return !overlaps;
}

void area_remove(const void *start)
{
    sigset_t signals = hold_signals();
    lock(LOCK_AREAS);
    struct area_node *node = find_locked(start);
    if (node)
        RB_REMOVE(area_tree, &tree, node);
    version++;
    unlock(LOCK_AREAS);
    restore_signals(&signals);
    free(node);
}

const struct area *area_holding(struct area_cache *cache, const void *pointer)
{
    static const struct area plain = {.kind = AREA_NONE};
    uint64_t present = PEEK(version);
    if (!present)
        return &plain;
    struct cached_area *slot = &cache->slots[slot_of((uintptr_t)pointer, AREA_CACHE_BITS)];
    if (slot->pointer != pointer || slot->version != present) {
        lock(LOCK_AREAS);
        const struct area_node *node = find_locked(pointer);
        slot->area = node ? node->area : plain;
        unlock(LOCK_AREAS);
        slot->pointer = pointer;
        slot->version = present;
    }
    return &slot->area;
}

void areas_after_fork(void)
{
    if (lock_was_held_at_fork(LOCK_AREAS))
        RB_INIT(&tree);
}
