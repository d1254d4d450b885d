/* libc's balanced trees hold what is keyed by input: unlike hash tables, no input slows them. */
#ifndef REPORT_TRACE_TREES_H
#define REPORT_TRACE_TREES_H

#include <search.h>

/* For tdestroy, where the items are in a pool. */
static inline void leave_to_pool(void *item)
{
    (void)item;
}

#endif
