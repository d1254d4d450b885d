/* Medians and percentiles in bounded memory: exact up to MAX_SAMPLES values, and beyond that from
 * an even, repeatable sample.
 */
#ifndef REPORT_BASE_SAMPLES_H
#define REPORT_BASE_SAMPLES_H

#include "report/base/memory.h"

#include <stdint.h>

enum { MAX_SAMPLES = 8192, UNMEASURED = -1 };

/* Starts out zeroed. */
struct samples {
    ARRAY(int64_t) kept;
    uint64_t count, next; /* `next`: the count at which a value is next kept */
    int64_t total;
};

/* All but `count` are UNMEASURED where that is 0. */
struct spread {
    uint64_t count;
    int64_t total, p10, median, p95;
};

void samples_keep(struct samples *samples, int64_t value);

static inline void samples_add(struct samples *samples, int64_t value)
{
    samples->total = (int64_t)((uint64_t)samples->total + (uint64_t)value);
    if (++samples->count >= samples->next)
        samples_keep(samples, value);
}

/* Frees the samples, and leaves them empty. */
struct spread samples_finish(struct samples *samples);

void sort_values(int64_t *values, size_t count);
int64_t median_of(const int64_t *values, size_t count);

#endif
