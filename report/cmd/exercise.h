/* `cltap doctor` exercises each device with a few transfers, first alone and then recorded. */
#ifndef REPORT_CMD_EXERCISE_H
#define REPORT_CMD_EXERCISE_H

#include "report/probe/checkup.h"

/* `library` is NULL if there is none to record with. */
void check_devices(struct checkup *checkup, const struct discovery *discovery, const char *library);

/* The recorded run is `cltap doctor --exercise LOADER DEVICE`, which calls this. */
#define EXERCISE_OPTION "--exercise"
void exercise_device(const char *opencl, size_t device);

#endif
