/* What dlsym answers for the name of an OpenCL function. */
#ifndef INTERPOSE_ENTRY_LOOKUP_H
#define INTERPOSE_ENTRY_LOOKUP_H

#include <stdbool.h>

/* False leaves the look-up to the real dlsym. */
bool answer_lookup(void *handle, const char *name, const void *caller, void **answer);

#endif
