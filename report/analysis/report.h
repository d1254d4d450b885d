/* A whole analysis: all that any format shows. */
#ifndef REPORT_ANALYSIS_REPORT_H
#define REPORT_ANALYSIS_REPORT_H

#include "report/load/load.h"
#include "report/places/location_text.h"
#include "report/rules/findings.h"

struct report {
    struct model *model;
    struct summary summary;
    struct findings findings;
    const char *title;  /* the program and its devices */
    const char *window; /* which part of the run it covers; NULL for the whole */
    const char *verdict;
    bool complete;
    uint64_t dropped_records;
    ARRAY(const char *) losses; /* sentences: what the trace lacks, and why */
    ARRAY(const char *) notes;  /* sentences: what the figures rest on */
};

struct report_options {
    struct model_options model;
    struct summary_options summary;
    struct rule_settings rules;
};

#define DEFAULT_REPORT_OPTIONS                                                                     \
    {                                                                                              \
        .rules = DEFAULT_RULE_SETTINGS                                                             \
    }

/* The run with its title, window and losses, and no analysis. NULL after complaining. */
struct report *report_open(const char *trace_path, const struct model_options *options);

/* With the summary, the findings, the notes and the verdict too. */
struct report *report_build(const char *trace_path, const struct report_options *options);
void report_free(struct report *report);

/* Sentences on how other work held the run back; NULL if the machine was not crowded. */
const char *describe_crowding(const struct report *report);

/* The command that would test what a finding assumes, such as "cltap run --watch -- ./app"; NULL if
 * none would.
 */
const char *settling_command(const struct report *report, const struct finding *finding);

/* "cltap try -- ./app" */
const char *try_command(const struct model *model);

/* "80.1 ms (52%)": of the unprofiled time from the first command to the last, or, for a saving that
 * is larger than that, of the whole run.
 */
const char *saving_text(const struct report *report, int64_t saving_ns);

/* "120 us for each request, on average over 200."; NULL unless the finding's line runs in a range
 * or job that repeats.
 */
const char *saving_each_text(const struct report *report, const struct finding *finding);

/* A sentence on how to find the program's own line, if `location` is in a binding; else NULL. */
const char *binding_note(const struct model *model, const struct location *location);

#endif
