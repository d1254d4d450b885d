#include "report/load/calibrations.h"

#include <unistd.h>

bool choose_calibration(struct calibration *calibration, struct pool *pool,
                        const struct trace *trace, const char *path)
{
    if (path)
        return calibration_load(calibration, pool, path);
    /* One that was not asked for may be faulty without stopping the work. */
    path = trace->packed_symbols ? NULL : calibration_default_path(pool);
    if (path && access(path, F_OK) == 0)
        calibration_load(calibration, pool, path);
    if (trace->calibration)
        calibration_parse(calibration, pool, trace->calibration, "in the trace");
    return true;
}
