/* Two runs side by side, and what explains the difference: all that any format of a diff shows. */
#ifndef REPORT_DIFF_DIFF_H
#define REPORT_DIFF_DIFF_H

#include "report/analysis/report.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

/* The totals of one row's calls in one run. */
struct measure {
    uint64_t count, bytes;
    uint64_t blocking, pinned, untimed; /* how many of `count` were so */
    bool on_device;                     /* they move data from device memory to device memory */
    int64_t time_ns;                    /* on the critical path */
    int64_t device_ns, host_ns;         /* medians, or UNMEASURED */
    const struct location *site;        /* the one with most of time_ns, or NULL */
};

enum row_type {
    ROW_KIND,
    ROW_SITE,
    ROW_START_UP, /* calls to one function that are left out of the comparison */
    /* The types from here on can be causes: see `is_share_of_run`. */
    ROW_TRANSFERS, /* of one kind and size class */
    ROW_KERNEL,
    ROW_CALLS, /* to one function */
    ROW_HOST_CODE,
    ROW_UNTIMED,
    ROW_PROFILER,
    ROW_TYPE_COUNT
};

struct row {
    enum row_type type;
    const char *name;    /* of the kind, kernel or OpenCL function */
    uint64_t size_limit; /* of transfers */
    const char *label;   /* "copy, 64 KiB to 256 KiB" */
    struct measure sides[SIDE_COUNT];
    int64_t change_ns;
    double device_ratio; /* after over before, or 0 */
};

/* Such rows never overlap, and their times add up to the run's. */
static inline bool is_share_of_run(const struct row *row)
{
    return row->type >= ROW_TRANSFERS;
}

/* docs/diff.md explains each. */
enum reason {
    REASON_NEW,
    REASON_GONE,
    REASON_MORE,
    REASON_FEWER,
    REASON_SLOWER,
    REASON_FASTER,
    REASON_BLOCKING,
    REASON_NON_BLOCKING,
    REASON_EXPOSED,
    REASON_HIDDEN,
    REASON_LATENCY,
    REASON_CROWDED,
};

const char *reason_name(enum reason reason);

struct cause {
    const struct row *row;
    enum reason reason;
    const char *message;
    const struct location *site; /* or NULL */
    int64_t count_ns, each_ns;   /* the change, split between their number and the cost of each */
};

struct finding_change {
    const char *rule, *function;
    const struct location *site;
    const struct finding *sides[SIDE_COUNT]; /* or NULL */
};

struct setting {
    const char *name, *values[SIDE_COUNT]; /* or NULL */
    bool differs;
};

struct diff {
    struct pool *pool;
    const struct report *reports[SIDE_COUNT];
    int64_t time_ns[SIDE_COUNT], change_ns; /* from the first call to the last, of all processes */
    int64_t start_up_ns[SIDE_COUNT];        /* left out of time_ns */
    uint64_t waits[SIDE_COUNT];             /* calls that waited for the device */
    int64_t host_code_ns[SIDE_COUNT];       /* all of it, on the critical path or not */
    bool is_of_parts;                       /* the sides are two parts of one run */
    /* Two parts hold different amounts of work, so the first's figures are multiplied by this
     * before they are compared: the second's commands over the first's. It is 1 for two runs.
     */
    double scale;
    bool names_differ; /* they were not redacted with one key, so equal names mean nothing */
    const char *verdict;
    bool complete;
    ARRAY(struct row) rows;     /* largest change first */
    ARRAY(struct cause) causes; /* likewise */
    int64_t rest_ns;            /* of the change, in rows too small to be causes */
    ARRAY(struct finding_change) findings;
    ARRAY(struct setting) environment;
    ARRAY(const char *) warnings, notes;
};

/* The reports must outlive it. */
struct diff *diff_build(const struct report *before, const struct report *after, bool is_of_parts);
void diff_free(struct diff *diff);

#endif
