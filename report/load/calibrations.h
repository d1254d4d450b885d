/* Which calibration a trace is judged by. */
#ifndef REPORT_LOAD_CALIBRATIONS_H
#define REPORT_LOAD_CALIBRATIONS_H

#include "report/model/calibration.h"
#include "report/trace/trace.h"

/* The file at `path`, if that is not NULL. Else the trace's own, and for devices that it lacks the
 * user's saved one. A pack takes none from this machine, so that it reads the same everywhere.
 * False, after complaining, if the file at `path` cannot be used.
 */
bool choose_calibration(struct calibration *calibration, struct pool *pool,
                        const struct trace *trace, const char *path);

#endif
