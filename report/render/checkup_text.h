/* What `cltap doctor` found, as text. */
#ifndef REPORT_RENDER_CHECKUP_TEXT_H
#define REPORT_RENDER_CHECKUP_TEXT_H

#include "report/probe/checkup.h"

#include <stdio.h>

void print_checkup(const struct checkup *checkup, FILE *out);

#endif
