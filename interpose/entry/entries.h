/* The addresses that the program calls. */
#ifndef INTERPOSE_ENTRY_ENTRIES_H
#define INTERPOSE_ENTRY_ENTRIES_H

#include "interpose/linker/targets.h"

/* With no target, the exported function, which finds its target from its caller. */
void *entry_point(const struct target *target, enum cltap_function function);

/* Whether a loader may be opening its drivers now, which it does within an OpenCL call. */
bool is_loader_starting(void);

#endif
