/* The part of a run that --from and --to choose: finding it, and cutting a trace down to it. */
#ifndef REPORT_TRACE_TIME_WINDOW_H
#define REPORT_TRACE_TIME_WINDOW_H

#include "report/trace/trace.h"
#include "report/trace/typed_time.h"

/* Times into the run, which begins with its first process's first call. */
struct time_window {
    int64_t from_ns, to_ns; /* `to_ns` is 0 if there is no end */
};

/* False, after complaining, if the window is empty. */
bool find_window(struct trace *trace, struct typed_time from, struct typed_time to,
                 struct time_window *window);

/* Replaces each file by its part in the window. False after complaining. */
bool cut_trace(struct trace *trace, struct time_window window);

/* When a file's process began, as a time into the run. */
int64_t start_in_run(const struct trace *trace, const struct trace_file *file);

#endif
