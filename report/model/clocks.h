/* Judges a driver's stamps, and moves the sound ones to the host's clock. */
#ifndef REPORT_MODEL_CLOCKS_H
#define REPORT_MODEL_CLOCKS_H

#include "report/model/model.h"

/* On entry, a CALL_TIMED command holds its raw START and END as its device times, and SUBMIT less
 * QUEUED as its lead_ns. `queued` has the raw QUEUED of each call of the process.
 */
void fit_clocks(struct model *model, const struct process *process, const uint64_t *queued);

/* Makes a command untimed, and counts why. */
void reject_stamps(struct model *model, struct call *call, enum stamp_fault fault);

#endif
