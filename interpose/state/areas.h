/* Tells what kind of memory a pointer leads to. An area is a run of addresses that is not plain
 * host memory: a mapped buffer, or an SVM or USM allocation.
 */
#ifndef INTERPOSE_STATE_AREAS_H
#define INTERPOSE_STATE_AREAS_H

#include "interpose/base/base.h"

enum area_kind {
    AREA_NONE,
    AREA_PINNED_MAP,   /* a mapped CL_MEM_ALLOC_HOST_PTR buffer */
    AREA_HOST_PTR_MAP, /* a mapped CL_MEM_USE_HOST_PTR buffer */
    AREA_OTHER_MAP,
    /* SVM or USM: `start` is the handle of an object. */
    AREA_HOST_ALLOCATION,
    AREA_DEVICE_ALLOCATION,
};

struct area {
    const char *start;
    size_t size;
    enum area_kind kind;
};

enum { AREA_CACHE_BITS = 4 };

/* One thread's recent answers. */
struct area_cache {
    struct cached_area {
        const void *pointer;
        uint64_t version;
        struct area area;
    } slots[1 << AREA_CACHE_BITS];
};

/* False if it overlaps another, or without memory. */
bool area_add(struct area area);
void area_remove(const void *start);

/* Valid until this thread's next look-up. */
const struct area *area_holding(struct area_cache *cache, const void *pointer);

void areas_after_fork(void);

#endif
