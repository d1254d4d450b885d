/* From a trace to a finished model. */
#ifndef REPORT_LOAD_LOAD_H
#define REPORT_LOAD_LOAD_H

#include "report/model/model.h"

/* Which part of a run to analyse. All zero: the whole. */
struct narrowing {
    int64_t from_ns, to_ns;
    ARRAY(uint32_t) pids;
    ARRAY(uint32_t) queues; /* indexes, as reports show them */
};

struct model_options {
    struct symbol_options symbols;
    struct narrowing narrowing;
    const char *calibration_path;
};

/* NULL after complaining. */
struct model *model_load(const char *trace_path, const struct model_options *options);
void model_free(struct model *model);

#endif
