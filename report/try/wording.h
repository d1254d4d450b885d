/* Puts an experiment's outcome into sentences, which every format shows. */
#ifndef REPORT_TRY_WORDING_H
#define REPORT_TRY_WORDING_H

#include "report/try/experiment.h"

struct try_words {
    const char *failure; /* of the unchanged program, to be said first; or NULL */
    const char *verdict;
    const char *comparison;                 /* what the results were compared by; or NULL */
    const char *remarks[MAX_TRIED_CHANGES]; /* why a change was dropped or not made; or NULL */
    const char *plan;                       /* what was saved, or how to save it; or NULL */
    const char *saved_path;                 /* or NULL */
    ARRAY(const char *) notes;
};

/* `plan_path` is where the user asked for a plan, or NULL. The caller frees the notes' items. */
struct try_words word_experiment(struct pool *pool, const struct experiment *experiment,
                                 const char *plan_path);

const char *reason_text(enum cltap_reason reason);

#endif
