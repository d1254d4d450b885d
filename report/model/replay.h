/* Runs the recorded calls again, with edits, under the order that threads, queues, wait lists,
 * waits and shared buffers imposed. With no edit it gives back the recorded times.
 */
#ifndef REPORT_MODEL_REPLAY_H
#define REPORT_MODEL_REPLAY_H

#include "report/model/step.h"

struct edit {
    /* Sees every call in order, after earlier edits have. */
    void (*apply)(const struct edit *edit, const struct call *call, struct step *step);
    const struct model *model;
    void *state;
    const bool *sites; /* those whose advice is followed */
};

struct replayed {
    int64_t run_ns;  /* from the first OpenCL call to the last */
    int64_t span_ns; /* from the first command to the last */
};

enum replay_mode { REPLAY_AS_RECORDED, REPLAY_UNPROFILED, REPLAY_MODE_COUNT };

/* Processes that overlapped end with the slowest of them; gaps between processes are left out. */
struct replayed replay(const struct model *model, enum replay_mode mode, const struct edit *edits,
                       size_t edit_count);

/* The same two figures, from the recording. */
struct replayed recorded_times(const struct model *model);

#endif
