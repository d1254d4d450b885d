/* Shows a sender what a trace or pack would tell its reader. */
#ifndef REPORT_PACK_LISTING_H
#define REPORT_PACK_LISTING_H

#include "report/trace/trace.h"

#include <stdio.h>

/* Every string appears whole, however long. */
void list_contents(struct trace *trace, FILE *out);

#endif
