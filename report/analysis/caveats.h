/* What a report admits: its *losses*, which are calls that the trace lacks, and its *notes* on what
 * the figures rest on.
 */
#ifndef REPORT_ANALYSIS_CAVEATS_H
#define REPORT_ANALYSIS_CAVEATS_H

#include "report/analysis/report.h"

/* Also sets `complete` and `dropped_records`. */
void list_losses(struct report *report);
void note_timing(struct report *report);
void list_notes(struct report *report, const struct report_options *options);

#define ADD_SENTENCE(report, list, ...)                                                            \
    (*APPEND((report)->list) = pool_printf((report)->model->pool, __VA_ARGS__))

/* What --watch could not see, and why. */
void note_watching(struct report *report);

/* Whether --watch learnt nothing about half or more of the transfers that it sampled. */
bool watching_failed(const struct report *report);

#endif
