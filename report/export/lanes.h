/* Spreads the slices of a thread or queue over as few lanes as keep them from overlapping. */
#ifndef REPORT_EXPORT_LANES_H
#define REPORT_EXPORT_LANES_H

#include "report/base/heap.h"

/* Starts out zeroed. */
struct lanes {
    struct heap busy;       /* by the end of the last slice */
    struct heap idle;       /* by number */
    ARRAY(uint32_t) tracks; /* for the caller: one for each lane, 0 at first */
};

/* The lowest lane that is free. Slices must come in order of their start. */
uint32_t lanes_place(struct lanes *lanes, int64_t start, int64_t end);
void lanes_free(struct lanes *lanes);

#endif
