#ifndef REPORT_BASE_NUMBERS_H
#define REPORT_BASE_NUMBERS_H

#include <stdint.h>
#include <sys/param.h>

/* For a hot function whose callers pass constants that take out much of its work. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define COUNT_OF(array) (sizeof(array) / sizeof(typeof(*(array))))

static inline int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value > high ? MAX(high, low) : MAX(value, low);
}

/* A cast that is defined for whatever a damaged trace leads to, NaN included. */
static inline int64_t to_whole(double value)
{
    return value > -0x1p60 && value < 0x1p60 ? (int64_t)value : 0;
}

#endif
