/* The addresses that the program calls. */
#ifndef INTERPOSE_ENTRY_ENTRIES_H
#define INTERPOSE_ENTRY_ENTRIES_H

#include "interpose/entry/routes.h"

/* With no route, the exported function, which finds its route from its caller. */
void *entry_point(const struct route *route, enum cltap_function function);

#endif
