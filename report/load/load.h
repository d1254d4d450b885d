/* From a trace to a finished model. */
#ifndef REPORT_LOAD_LOAD_H
#define REPORT_LOAD_LOAD_H

#include "report/model/model.h"
#include "report/trace/time_window.h"

/* Which part of a run to analyse. All zero: the whole. */
struct narrowing {
    struct typed_time from, to; /* as typed; if either is set, they decide the next two */
    int64_t from_ns, to_ns;
    ARRAY(uint32_t) pids;
    ARRAY(uint32_t) queues;     /* indexes, as reports show them */
    ARRAY(const char *) scopes; /* shell patterns for the names of ranges and tests */
};

struct model_options {
    struct symbol_options symbols;
    struct narrowing narrowing;
    /* Numbers among the trace's files. A pid would not do, as it outlasts an exec. */
    ARRAY(uint32_t) left_out_files;
    const char *calibration_path;
    const char *key_path; /* of a redacted pack */
    bool counts_by_test;  /* fills model->test_tallies; an outermost range is then a test too */
};

/* NULL after complaining. */
struct model *model_load(const char *trace_path, const struct model_options *options);
void model_free(struct model *model);

#endif
