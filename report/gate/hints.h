/* What to do after a verdict, with the commands that do it. */
#ifndef REPORT_GATE_HINTS_H
#define REPORT_GATE_HINTS_H

#include "report/gate/baseline.h"
#include "report/gate/verdict.h"

/* Call after verdict_finish. `baseline` is the one that judged, as read from `path`. */
void add_hints(struct verdict *verdict, const struct baseline *baseline, const char *path,
               const struct symbol_options *symbols);

#endif
