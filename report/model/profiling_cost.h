#ifndef REPORT_MODEL_PROFILING_COST_H
#define REPORT_MODEL_PROFILING_COST_H

#include "report/model/model.h"

/* Sets the part of a device's lags that the driver spends on profiling, where that is known. */
void apportion_profiling_cost(struct device *device);

#endif
