/* What a page draws of a run, in a size that does not grow with the run. */
#ifndef REPORT_OVERVIEW_OVERVIEW_H
#define REPORT_OVERVIEW_OVERVIEW_H

#include "report/analysis/report.h"

enum activity {
    ACTIVITY_WRITE,
    ACTIVITY_READ,
    ACTIVITY_OTHER_TRANSFER,
    ACTIVITY_KERNEL,
    ACTIVITY_BUILD,
    ACTIVITY_WAIT,
    ACTIVITY_OTHER,
    ACTIVITY_COUNT
};

enum activity call_activity(const struct call *call);

struct interval {
    int64_t start, end;
};

/* One call on a thread, one command on a queue, or several neighbours merged. */
struct slice {
    int64_t start, end;
    int64_t called; /* the start of its first call, on the host */
    struct {
        uint32_t call, site;
        int64_t ns;
    } longest;
    uint64_t count, blocking, bytes;
    int64_t activity_ns[ACTIVITY_COUNT];
    int64_t lost_ns;  /* within it: a thread stalled, or a queue idle */
    int64_t idle_ns;  /* on a queue, the idle time before it; 0 if that is not known */
    int64_t blank_ns; /* the part of the gap before it that the report leaves out */
    uint8_t row;
    bool is_detailed;     /* it is one call, not to be merged */
    bool follows_untimed; /* a command with no device times may have run in the gap before it */
};

/* The part of idle_ns before the host enqueued the command. */
static inline int64_t unsent_ns(const struct slice *slice)
{
    return clamp(slice->called - (slice->start - slice->idle_ns), 0, slice->idle_ns);
}

/* One visit to a range or test, or several neighbours merged. */
struct scope_bar {
    struct interval interval;
    uint32_t scope; /* 0 if they were of several */
    uint64_t count;
};

enum { MAX_LANE_ROWS = 4, MAX_SCOPE_ROWS = 5 };

/* A host thread or a device queue. What overlaps goes on further rows, so no row has an overlap. */
struct lane {
    bool is_queue;
    uint32_t subject; /* the thread or queue, or the first of them */
    uint32_t members; /* above 1 where the least busy share a lane */
    uint64_t calls;   /* of a queue, its timed commands */
    ARRAY(struct slice) rows[MAX_LANE_ROWS];
    ARRAY(struct scope_bar) scope_rows[MAX_SCOPE_ROWS]; /* tests, and then ranges by depth */
};

struct lanes {
    ARRAY(struct lane) list;
    uint32_t *of_thread, *of_queue;  /* indexes in the list, for those with calls */
    struct interval whole, commands; /* the second from the first enqueue to the last end */
    int64_t grain_ns; /* neighbours that together last less are merged; 0 if none need be */
    ARRAY(struct interval) detailed; /* where the grain does not apply */
};

/* Transfers of nearly the same size and time, at their mean. */
struct point {
    double bytes, ns;
    uint64_t count;
    uint32_t example; /* call */
    bool is_first_use;
};

struct plot {
    uint32_t device;
    enum transfer_type transfer_type;
    uint64_t transfers;
    ARRAY(struct point) points;
};

/* The best rate known for a kind of transfer; 0 if none is. */
struct ceiling {
    double bytes_per_ns;
    const char *basis; /* "calibrated", "best seen" or "PCIe link" */
};

/* Uses of a sub-buffer count as uses of its parent. */
struct buffer_use {
    uint32_t memory;
    uint64_t transfers, launches;
    uint64_t written_bytes, read_bytes, other_bytes;
    int64_t transfer_ns; /* on the device, or UNMEASURED */
};

struct site_use {
    uint32_t site;
    int64_t total_ns; /* on the host and the device */
};

struct overview {
    struct lanes lanes;
    ARRAY(struct plot) plots;
    struct ceiling *ceilings;         /* by the summary's transfer group */
    ARRAY(struct buffer_use) buffers; /* those with the most bytes moved, in order */
    size_t buffer_count;              /* of all */
    ARRAY(struct site_use) sites;     /* longest first */
    uint32_t *longest_calls;          /* by site, or NO_CALL */
    struct interval *longest_visits;  /* by scope */
    ARRAY(const char *) merges;       /* sentences: what the timeline merged or lacks */
    const char *binning;              /* a sentence: what the plots merged, or NULL */
};

struct overview_limits {
    size_t lanes;          /* of threads, and again of queues */
    size_t slices;         /* must be over twice `detailed_calls`: each may make two */
    size_t detailed_calls; /* kept one by one where the rest is merged */
    size_t plots, points, scope_bars;
};

#define PAGE_LIMITS                                                                                \
    {                                                                                              \
        .lanes = 24, .slices = 64000, .detailed_calls = 16000, .plots = 40, .points = 6000,        \
        .scope_bars = 8000                                                                         \
    }

void overview_build(struct overview *overview, const struct report *report,
                    const struct overview_limits *limits);
void overview_free(struct overview *overview);

#endif
