/* Sentences for a verdict on where the time went, as against what a fix would save. Each is NULL
 * where it does not apply.
 */
#ifndef REPORT_ANALYSIS_LARGEST_COST_H
#define REPORT_ANALYSIS_LARGEST_COST_H

#include "report/analysis/report.h"

/* A program that mostly sleeps between jobs: where, and what its shares are of instead. */
const char *describe_rests(const struct report *report);

/* Objects that are never released. That finding has no saving, so nothing else would mention it. */
const char *describe_leak(const struct report *report);

/* A run that is mostly compilation. */
const char *describe_compilation(const struct report *report);

/* For when no rule fires: the line or kernel that costs most, start-up aside. Never NULL. */
const char *describe_largest_cost(const struct report *report);

#endif
