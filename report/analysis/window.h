/* Which part of a run a report covers, and when that was. The texts are in the model's pool. */
#ifndef REPORT_ANALYSIS_WINDOW_H
#define REPORT_ANALYSIS_WINDOW_H

#include "report/analysis/report.h"

struct window {
    bool is_part; /* the report is narrowed, or its trace holds only parts of the run */
    int64_t from_ns, to_ns;
};

struct window report_window(const struct model *model);

/* To follow "Part of the run:"; NULL for the whole. */
const char *describe_window(const struct model *model, const struct narrowing *narrowing);

/* "2026-03-01T14:02:07.123+01:00", in this machine's zone; NULL if the trace has no date. */
const char *wall_clock_text(const struct model *model, int64_t ns);

/* The same for people: "14:02:07.123 CET on 2026-03-01". */
const char *time_of_day_text(const struct model *model, int64_t ns);

/* From a process's first call to its last, without the time that the report leaves out. */
static inline int64_t process_wall_ns(const struct process *process)
{
    return process->end - process->start - blank_ns(process, process->start, process->end);
}

#endif
