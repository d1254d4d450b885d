/* The lines that wait, and how far each could stop doing so: safely, on a condition, by a redesign,
 * or not at all. blocking_stall.c words that as findings.
 */
#ifndef REPORT_RULES_WAIT_SITES_H
#define REPORT_RULES_WAIT_SITES_H

#include "report/rules/host_use.h"
#include "report/rules/pinning.h"
#include "report/rules/purposes.h"

/* A line's waits fall in two groups, which are judged apart. */
enum wait_group {
    /* A finish or an event wait that is for nothing; a blocking read that another follows. */
    SPARE_WAITS,
    OTHER_WAITS,
    WAIT_GROUP_COUNT
};

/* What to do about a group, or why to leave it. */
enum cure {
    CURE_NONE, /* it is too rare, or the group is empty */
    KEEP_FOR_PURPOSE,
    KEEP_FOR_OWN_DATA,
    KEEP_AS_SEEN, /* by --watch */
    KEEP_FOR_FEEDBACK,
    CURE_REMOVE,
    CURE_STOP_POLLING,
    CURE_WAIT_WHEN_NEEDED,
    CURE_USE_EVENT,
    CURE_QUERY_LATER,
    CURE_REMOVE_IF_UNTOUCHED,
    CURE_REMOVE_IF_UNSHARED,
    CURE_KEEP_EVENT,
    CURE_UNBLOCK_EARLY_READS,
    CURE_UNBLOCK_READ,
    CURE_UNBLOCK_WRITE,
    CURE_UNHOLD,
    CURE_WAIT_A_STEP_LATER,
    CURE_READ_A_STEP_LATER,
    CURE_ALTERNATE_SOURCES,
    CURE_COUNT
};

/* SAFETY_NO_FIX for a wait that stays. */
enum safety cure_safety(enum cure cure);

struct wait_site {
    struct matches matches; /* of its waits */
    uint64_t held, early_reads;
    uint64_t busy_gaps;             /* waits after which the host has work of its own */
    uint64_t reuses;                /* writes from a source that could not have been left alone */
    int64_t overlap_ns, latency_ns; /* host work that follows the waits, and their round trips */
    struct host_extent extent;
    ARRAY(const struct call *) watched; /* transfers that its waits complete */
    uint64_t seen_untouched;            /* of those, up to the wait that stays */
    enum cure cures[WAIT_GROUP_COUNT];
    enum purpose purpose;     /* the first that most of its waits have, or else that any has */
    bool pins;                /* unblocking pays only with pinned memory */
    bool is_beside_host_work; /* some wait of its loop keeps the host from work */
    bool goes_with_transfer;  /* it needs no edit but that of the transfer that it waits for */
    /* During the pass. */
    uint64_t last_source, results_then;
};

struct wait_sites {
    const struct model *model;
    const struct purposes *purposes;
    int64_t notable_ns;
    struct wait_site *sites;
    uint8_t *marks; /* by call */
    struct waiting_thread *threads;
    int64_t *first_use_ends; /* by queue */
};

struct wait_sites *follow_wait_sites(struct search *search);

/* After the pass: sets each site's cures. */
void choose_cures(struct search *search, struct wait_sites *waits);

/* The cure that applies to this one wait. */
enum cure cure_of(const struct wait_sites *waits, const struct call *call);

static inline bool could_overlap(const struct wait_site *site)
{
    return site->overlap_ns > LEAST_OVERLAP_LATENCIES * site->latency_ns;
}

#endif
