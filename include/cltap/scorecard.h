/* What libcltap-apply.so tells `cltap try` about one process. The library keeps it up to date in a
 * mapped file, so it is whole however the process ends. Both come from one build: it has no
 * version.
 */
#ifndef CLTAP_SCORECARD_H
#define CLTAP_SCORECARD_H

#include "cltap/plan.h"

/* The folder for scorecards; and, if set, a request for `digest`. */
#define CLTAP_SCORECARD_VARIABLE "CLTAP_SCORECARDS"
#define CLTAP_DIGEST_VARIABLE "CLTAP_SCORECARD_DIGEST"

/* Why a change was not made at a call, or, from CLTAP_FIRST_PAID_REASON, why one that was made won
 * less than it might.
 */
#define CLTAP_REASONS(X)                                                                           \
    X(UNORDERED, "the queue runs commands out of order")                                           \
    X(THREADS, "another thread was in a call at the same time")                                    \
    X(CALLBACKS, "a user event or a callback was open")                                            \
    X(ENTANGLED, "a pending command used SVM, a user event, another API or host code")             \
    X(EXPOSED, "a pending command used the host's memory, or may print")                           \
    X(SHARED, "the buffer is shared with the host, or with a sub-buffer or an image")              \
    X(UNUSUAL, "the driver had to judge the call's arguments")                                     \
    X(LIMIT, "a limit on memory, or on waits in a row, was reached")                               \
    X(NEW_BYTES, "the bytes were not those of the buffer's last write")                            \
    X(OVERWRITTEN, "a command may have changed the buffer since its last write")                   \
    X(NO_SPARE, "no buffer of that size and kind had been released")                               \
    X(NO_WAIT, "there was nothing to wait for")                                                    \
    X(LAST_CALL, "it was the line's last call")                                                    \
    X(ERROR, "an error was waiting to be reported")                                                \
    X(UNSEEN, "the program can call an extension that cltap does not know")                        \
    X(PAID_FOR_QUERY, "the wait came back, as the program asked about an event")                   \
    X(PAID_FOR_QUEUE, "the wait came back, as the program used another queue")                     \
    X(PAID_FOR_OTHER, "the wait came back, as the program released or shared something")           \
    X(ONLY_STAGED, "the write was only staged: one with an event, a wait list or a sub-buffer "    \
                   "cannot be merged")

enum cltap_reason {
    CLTAP_MADE,
#define CLTAP_REASON(name, text) CLTAP_WHY_##name,
    CLTAP_REASONS(CLTAP_REASON)
#undef CLTAP_REASON
        CLTAP_REASON_COUNT,
    CLTAP_FIRST_PAID_REASON = CLTAP_WHY_PAID_FOR_QUERY,
};

struct cltap_scorecard {
    uint64_t first_ns, last_ns; /* the first command's call, and the last command's or wait's end */
    uint64_t digest; /* the sum of a hash of each read, so that threads may finish in any order */
    uint64_t reads, read_bytes;
    uint64_t counts[CLTAP_MAX_PLAN_CHANGES][CLTAP_REASON_COUNT]; /* by the plan's change */
};

#endif
