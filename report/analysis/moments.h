/* Slow moments in words. A slow moment is a call or command that took far longer than others like
 * it. The texts are in the model's pool.
 */
#ifndef REPORT_ANALYSIS_MOMENTS_H
#define REPORT_ANALYSIS_MOMENTS_H

#include "report/analysis/report.h"

enum { LONG_MOMENT_NS = 100000000 };

/* Whether a report shows it without --all. */
static inline bool is_noticeable(const struct report *report, const struct slow_moment *moment)
{
    return moment->duration_ns >= MIN(LONG_MOMENT_NS, report->summary.span_ns / 20);
}

/* "run", "start", "call", "return" or "wait". */
const char *slowness_name(enum slowness how);

/* When, what and how long: "At 14:02:07.123 CET on 2026-03-01, 4.20 s into the run, kernel blur
 * from main (a.c:9) ran for 1.20 s, where 28.0 us is usual."
 */
const char *describe_moment(const struct report *report, const struct slow_moment *moment);

/* What the device and the machine were doing meanwhile. */
const char *describe_surroundings(const struct report *report, const struct slow_moment *moment);

/* The options that narrow a report to the moment and a little around it. */
const char *moment_options(const struct report *report, const struct slow_moment *moment);

/* For the verdict: the slowest moment, if it takes much of the run and more than any finding would
 * save, or if a ring kept an earlier part for its sake. Otherwise NULL.
 */
const char *describe_dominant_moment(const struct report *report);

/* The slowest, if it is long enough for a user to notice, whatever its share; or NULL. */
const char *describe_long_moment(const struct report *report);

#endif
