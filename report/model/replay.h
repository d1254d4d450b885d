/* Runs the recorded calls again, with changes, in the order that the graph imposes. */
#ifndef REPORT_MODEL_REPLAY_H
#define REPORT_MODEL_REPLAY_H

#include "report/model/step.h"
#include "report/model/stream.h"

struct changing;

/* What following some advice does to the calls of one site. It has no padding, so that lists of
 * changes can be compared as bytes.
 */
struct change {
    uint32_t site;
    uint32_t subject; /* the rule's own, such as the site whose advice this is a part of */
    /* Sees each of the site's calls in order, after the trial's earlier changes have. */
    void (*apply)(struct changing *changing, const struct call *call, struct step *step);
    const void *details; /* the rule's too; several trials may read them at once */
};

/* A change as one trial applies it. */
struct changing {
    const struct model *model;
    const void *details;
    uint32_t subject;
    int64_t carried[2]; /* from one of its calls to the next; 0 at first */
};

struct replayed {
    int64_t run_ns;  /* from the first OpenCL call to the last */
    int64_t span_ns; /* from the first command to the last */
    /* The delays that the changes took away, and that no lag, size or first use accounts for. A
     * saving that is mostly this may be only noise, such as a thread that had lost its core.
     */
    int64_t unexplained_ns;
};

enum replay_mode {
    REPLAY_AS_RECORDED,
    REPLAY_UNPROFILED, /* without cltap's own cost */
    /* With the usual lags and costs in place of each call's own. How near this comes to the
     * recording shows how well the model explains the run.
     */
    REPLAY_MODELLED,
    REPLAY_MODE_COUNT
};

/* The run as it would go with some changes. */
struct trial {
    enum replay_mode mode;
    const struct change *changes;
    size_t change_count;
    struct replayed result;
};

/* Sets every trial's result, in one pass. Processes that overlapped end with the slowest of them;
 * gaps between processes are left out.
 */
void replay_trials(const struct model *model, struct trial *trials, size_t count);

/* The same for a few trials, as a part of some other pass. Closing takes the visitor's state. */
enum { TRIALS_AT_ONCE = 8 };
struct visitor replay_open(const struct model *model, struct trial *trials, size_t count);
void replay_close(void *state);

/* The same two figures, from the recording. */
struct replayed recorded_times(const struct model *model);

#endif
