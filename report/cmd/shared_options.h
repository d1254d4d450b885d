/* The options that several verbs have. */
#ifndef REPORT_CMD_SHARED_OPTIONS_H
#define REPORT_CMD_SHARED_OPTIONS_H

#include "report/analysis/report.h"
#include "report/cmd/option_values.h"
#include "report/gate/job.h"

#define OUTPUT_OPTION(field)                                                                       \
    {                                                                                              \
        "--output", "FILE", take_text, IN_REQUEST(field),                                          \
            .help = "Write here; its ending sets the default format", .letter = 'o'                \
    }

/* These fill a struct report_options. */
extern const struct verb_option judging_options[], window_options[], narrowing_options[],
    own_code_options[], symbol_options[];

void free_analysis_options(struct report_options *options);

/* These fill a struct process_rules. */
extern const struct verb_option process_options[];

/* These fill a struct driver_choice. */
extern const struct verb_option driver_options[];

struct driver_choice {
    const char *library; /* NULL for the usual loader */
    int64_t timeout_ns;
};

#define DEFAULT_DRIVER_CHOICE                                                                      \
    {                                                                                              \
        .timeout_ns = INT64_C(15000000000)                                                         \
    }

#endif
