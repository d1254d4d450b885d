/* Writes changes as a plan, which include/cltap/plan.h reads. */
#ifndef REPORT_TRY_PLAN_FILE_H
#define REPORT_TRY_PLAN_FILE_H

#include "report/try/changes.h"

/* A change has a line for each of its addresses. `owners`, if not NULL, gets each line's change. */
void write_plan(FILE *out, const struct tried_changes *changes, change_set set,
                uint8_t owners[CLTAP_MAX_PLAN_CHANGES]);

#endif
