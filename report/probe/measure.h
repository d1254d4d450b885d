/* Times one device's transfers and tiny commands. */
#ifndef REPORT_PROBE_MEASURE_H
#define REPORT_PROBE_MEASURE_H

#include "report/model/calibration.h"

struct measurement {
    const char *library; /* the discovery's */
    size_t device;       /* its index in the discovery */
    int64_t budget_ns;
    struct device_calibration result; /* only the times are filled in */
};

/* The work of a child_job, whose data is a struct measurement. */
void measure_device(void *measurement);

#endif
