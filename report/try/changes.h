/* The changes that are worth trying on a program, chosen from its report. */
#ifndef REPORT_TRY_CHANGES_H
#define REPORT_TRY_CHANGES_H

#include "cltap/scorecard.h"
#include "report/analysis/report.h"
#include "report/try/timing.h"
#include "report/try/watched.h"

/* Each is timed on its own, so this bounds the number of runs. */
enum { MAX_TRIED_CHANGES = 12 };

/* A bit for each change, by its index. */
typedef uint32_t change_set;

enum fate {
    FATE_KEPT,
    FATE_NOT_TRIED,      /* see `obstacle` */
    FATE_NEVER_MADE,     /* the applier found no call at which it was safe */
    FATE_SLOWER,         /* and so dropped */
    FATE_CHANGES_RESULT, /* likewise */
};

/* One action, at all the return addresses of one line. */
struct tried_change {
    enum cltap_action action;
    const struct site *site;
    ARRAY(struct call_address) addresses;
    uint64_t calls;
    int64_t predicted_ns;   /* for the finding's fix by hand; or UNMEASURED */
    change_set partners;    /* the other lines of that fix, which it is also timed with */
    change_set staged_twin; /* of an unblocked write: the change that stages the same line */
    const char *obstacle;   /* why it cannot be tried, or NULL */

    enum fate fate;
    uint64_t counts[CLTAP_REASON_COUNT]; /* of calls: made, or why not */
    bool is_timed;
    struct comparison effect;     /* of this change alone */
    struct comparison fix_effect; /* with its partners */
};

struct tried_changes {
    ARRAY(struct tried_change) list; /* the most promising first */
    size_t left_out;                 /* beyond MAX_TRIED_CHANGES */
};

/* They point into the report. */
struct tried_changes choose_changes(const struct report *report, const struct watched *watched);
void free_changes(struct tried_changes *changes);

change_set changes_with_fate(const struct tried_changes *changes, enum fate fate);
change_set watched_changes(const struct tried_changes *changes);

static inline change_set change_bit(const struct tried_changes *changes,
                                    const struct tried_change *change)
{
    return 1U << (change - changes->list.items);
}

/* What the report predicts for them together, or UNMEASURED. */
int64_t predicted_together(const struct report *report, const struct tried_changes *changes,
                           change_set set);

/* The change and its partners. */
static inline change_set fix_of(const struct tried_changes *changes,
                                const struct tried_change *change)
{
    return change_bit(changes, change) | change->partners;
}

/* What to compare its `fix_effect` with, or UNMEASURED. */
int64_t predicted_for_fix(const struct report *report, const struct tried_changes *changes,
                          const struct tried_change *change);

#endif
