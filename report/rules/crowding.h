/* Whether other work held the run back.
 *
 * On a crowded machine a thread that wakes must wait its turn for a core, so each wait looks like
 * milliseconds of latency that an edit would save. It would not: the turn is waited for elsewhere.
 * Crowding takes two signs, since neither a high load nor a slow wake-up proves it alone: the
 * machine was short of cores, and the run shows it. Against a calibration, the second is enough.
 */
#ifndef REPORT_RULES_CROWDING_H
#define REPORT_RULES_CROWDING_H

#include "report/rules/rule.h"

/* Before and after the shared pass. The second fills in the findings' `machine`. */
void begin_crowding(struct search *search);
void judge_crowding(struct search *search);

/* Changes that take the scheduler's delays out of a replay; none unless it was crowded. */
struct changes calming_changes(const struct search *search);

#endif
