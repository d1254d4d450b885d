/* What `cltap calibrate` prints of each device. */
#ifndef REPORT_CMD_CALIBRATION_TABLES_H
#define REPORT_CMD_CALIBRATION_TABLES_H

#include "report/model/calibration.h"

void print_calibration(const struct device_calibration *device);

#endif
