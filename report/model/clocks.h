/* Judges a driver's stamps, and moves the sound ones to the host's clock. */
#ifndef REPORT_MODEL_CLOCKS_H
#define REPORT_MODEL_CLOCKS_H

#include "report/model/model.h"

/* Gives a command its raw stamps. `far_queued` has a slot for each call of the process; it takes
 * the few QUEUED stamps that do not fit in their calls, so its pages mostly stay untouched.
 */
static inline void set_raw_stamps(struct call *call, uint64_t *far_queued, uint64_t queued,
                                  uint64_t submit, uint64_t start, uint64_t end)
{
    call->flags |= CALL_TIMED;
    call->device_start = start;
    call->device_end = end;
    call->lead_ns = (int64_t)(submit - queued);
    call->queued_before_ns = MIN(start - queued, UINT32_MAX);
    if (call->queued_before_ns == UINT32_MAX)
        *far_queued = queued;
}

void fit_clocks(struct model *model, const struct process *process, const uint64_t *far_queued);

/* Makes a command untimed, and counts why. */
void reject_stamps(struct model *model, struct call *call, enum stamp_fault fault);

#endif
