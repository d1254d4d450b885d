/* What the driver plays, read once from the environment. */
#ifndef TESTS_DRIVER_SETTINGS_H
#define TESTS_DRIVER_SETTINGS_H

#include <stdbool.h>

enum stamps {
    STAMPS_GOOD,
    STAMPS_ZERO,
    STAMPS_CONSTANT,
    STAMPS_REVERSED,
    STAMPS_UNAVAILABLE,
    STAMPS_WRAPPING,
    STAMPS_DRIFTING,
    STAMPS_LATE,
    STAMPS_FAST,
};

enum fault { FAULT_NONE, FAULT_LOAD, FAULT_CRASH, FAULT_HANG, FAULT_REFUSE, FAULT_UNLOAD };

struct settings {
    bool null_mode;
    bool copies_at_first_use;
    enum stamps stamps;
    enum fault fault;
    const char *icd_suffix, *device_name;
    const char *driver_version;
#define SETTING(field, variable, value) double field;
#include "tests/driver/settings.def"
#undef SETTING
};

extern struct settings sim;

/* Ends the process on a bad value: a test must not go on with a setting that it did not mean. */
void read_settings(void);

#endif
