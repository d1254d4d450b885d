/* The CLTAP_ variables, as they were when the process started. */
#ifndef INTERPOSE_BASE_SETTINGS_H
#define INTERPOSE_BASE_SETTINGS_H

#include "interpose/base/base.h"

struct settings {
    const char *output;       /* absolute, or NULL for a new folder */
    const char *start_folder; /* the current folder before the program could change it */
    uint64_t max_size;
    bool host_timing, stacks, hash, report;
};

extern INTERNAL struct settings settings;

/* Fills `settings`, saying what is wrong with any variable. */
void settings_load(void);

#endif
