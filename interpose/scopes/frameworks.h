/* The C++ test frameworks whose running test can be read. */
#ifndef INTERPOSE_SCOPES_FRAMEWORKS_H
#define INTERPOSE_SCOPES_FRAMEWORKS_H

#include "interpose/scopes/names.h"

/* Any thread may use these at any time: they take none of the framework's locks. */
struct framework {
    /* A word that changes when the test does. It is read at every call, so it must be cheap. */
    uintptr_t (*sign)(void);
    /* NULL outside any test. */
    struct scope_name *(*name)(uintptr_t sign);
};

/* NULL if the program has none, or has been stripped of its symbols. */
const struct framework *find_framework(void);

#endif
