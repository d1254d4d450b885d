/* A point in a run as people type it, for --from and --to. */
#ifndef REPORT_TRACE_TYPED_TIME_H
#define REPORT_TRACE_TYPED_TIME_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Over a year. Longer times, typed or claimed by a trace, are cut to it so that no sum overflows.
 */
#define LONGEST_RUN_NS (INT64_C(1) << 55)

/* Zeroed, it says that the option was not given. */
struct typed_time {
    enum {
        TYPED_NOTHING,
        TYPED_AFTER_START, /* 2s */
        TYPED_BEFORE_END,  /* -30s */
        TYPED_TIME_OF_DAY, /* 14:03:20.5 */
        TYPED_WITH_DATE,   /* 2031-05-17 14:03 */
    } kind;
    int64_t ns; /* the length of time, or the fraction of the second */
    struct tm clock;
    bool has_zone; /* in `clock`; else it is this machine's */
};

/* Returns NULL, or the fault in words that can follow the text: "needs a unit of time". */
const char *parse_typed_time(const char *text, struct typed_time *typed);

#endif
