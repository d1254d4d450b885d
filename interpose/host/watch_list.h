/* The watches that are under way: which transfers get one, and the record that ends each. Call all
 * but the first function under LOCK_WATCH.
 */
#ifndef INTERPOSE_HOST_WATCH_LIST_H
#define INTERPOSE_HOST_WATCH_LIST_H

#include "interpose/host/sensor.h"
#include "interpose/host/watch.h"

enum { MAX_WATCHES = 128 };

/* What a later transfer does to the watched bytes. */
enum overlap { OVERLAP_NONE, OVERLAP_REPLACES, OVERLAP_SENDS_ON, OVERLAP_OTHER };

struct watch {
    struct host_transfer transfer; /* the slot is free if its event is 0 */
    struct sensor sensor;
    struct cltap_host_use use; /* it has begun if `from_ns` is set */
    uint32_t tid;
    uint32_t waits_seen; /* looked at or not */
    unsigned looks, calls;
    uint64_t spent_ns;
    uint64_t others; /* others_activity, when it began or was last looked at */
    bool may_be_late, is_on_stack;
    /* Of its thread's present call. */
    bool is_looked_at, is_completed;
    enum overlap overlap;
};

extern INTERNAL struct watch watches[MAX_WATCHES];

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define EACH_WATCH(name)                                                                           \
    for (struct watch *name = watches; name < watches + MAX_WATCHES; name++)                       \
        if (name->transfer.event)
/* NOLINTEND(bugprone-macro-parentheses) */

bool any_watches(void);

/* NULL if the transfer is not among its site's sample. */
struct watch *watch_add(struct writer *writer, const struct host_transfer *transfer);

/* Whether a watch should give its watchpoints to a newcomer: it is of the same site, or of one that
 * has had clearly more samples.
 */
bool watch_gives_way(const struct watch *watch, const struct watch *newcomer);

/* Ends it with no record, and does not count it among its site's samples. */
void watch_cancel(struct watch *watch);

/* Writes its record. `flags` are those that only the caller knows. */
void watch_end(struct writer *writer, struct watch *watch, enum sensed sensed, unsigned flags);

/* Counts against the share of the run that watching may take. */
void watch_spend(struct watch *watch, uint64_t ns);

void watches_forget(void);

#endif
