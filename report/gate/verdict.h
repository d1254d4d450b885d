/* What the gate decided: all that any format of `cltap check` shows. */
#ifndef REPORT_GATE_VERDICT_H
#define REPORT_GATE_VERDICT_H

#include "report/gate/job.h"

/* A call site's part in a failure. */
struct culprit {
    struct location location; /* its file is relative, if it lies in the repository */
    enum cltap_function function;
    int64_t before, actual; /* either may be UNMEASURED */
    int64_t weight;         /* what it added; against a budget, all that it has */
    const char *amount;     /* "+4 MiB" */
    const char *place;      /* "src/main.c:42 in upload" */
    const char *detail;     /* "new", "was 1 MiB", or a finding's message; may be "" */
    const char *text;       /* all of that in a line */
};

enum gate { GATE_BASELINE, GATE_TIME, GATE_BUDGET, GATE_RULE };

const char *gate_name(enum gate gate);

/* One thing that was judged. */
struct outcome {
    enum gate gate;
    const char *scope; /* "total", "function clFinish", "kernel blur", "sites", "rules"... */
    const char *key;   /* a name from the JSON report, or a rule */
    enum quantity_kind kind;
    int64_t baseline, limit, actual; /* `baseline` is UNMEASURED for a budget */
    int64_t change;                  /* from the baseline, or else from the limit */
    bool failed;
    const char *file; /* the baseline or budget, relative like a culprit's */
    int line;         /* in it, or 0 */
    const char *title, *message;
    const char *advice;             /* or NULL */
    ARRAY(struct culprit) culprits; /* largest first */
    size_t more_culprits;
};

struct verdict {
    struct job *job;
    const char *root; /* of the repository: absolute, and ending in a slash */
    enum result { RESULT_PASSED, RESULT_FAILED, RESULT_UNJUDGED } result;
    const char *headline;
    ARRAY(struct outcome) outcomes;
    size_t failure_count;
    ARRAY(const char *) faults; /* sentences: what could not be judged, and why */
    ARRAY(const char *) improvements;
    ARRAY(const char *) notes;
};

#define ADD_TO_VERDICT(verdict, list, ...)                                                         \
    (*APPEND((verdict)->list) = pool_printf((verdict)->job->pool, __VA_ARGS__))

/* The result holds until the next is added. It is worded by verdict_finish, unless it has a
 * message.
 */
struct outcome *add_outcome(struct verdict *verdict, struct outcome outcome);

/* Only a site that has more than `before` is added. The result, or NULL, holds until the next. */
struct culprit *blame(struct verdict *verdict, struct outcome *outcome, const struct job_site *site,
                      int64_t before, int64_t actual);

const char *amount_text(struct pool *pool, enum quantity_kind kind, int64_t amount);

void verdict_finish(struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
