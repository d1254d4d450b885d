/* What the gate decided: all that any format of `cltap check` shows. */
#ifndef REPORT_GATE_VERDICT_H
#define REPORT_GATE_VERDICT_H

#include "report/gate/job.h"

/* A call site's part in a failure. */
struct culprit {
    struct location location; /* its file is relative, if it lies in the repository */
    enum cltap_function function;
    int64_t before, actual;      /* either may be UNMEASURED */
    const struct job_site *site; /* NULL for a finding */
    const struct job_site *twin; /* as in struct line_match, or NULL */
    bool is_new, has_more_calls;
    bool is_own;                   /* its line is one that the user can edit */
    const struct location *helper; /* the user's line that makes the call, if that is another */
    ARRAY(const struct location *) callers; /* of its line; those that added most first */
    int64_t weight;                         /* what it added; against a budget, all that it has */
    const char *amount;                     /* "+4 MiB" */
    const char *place;                      /* "src/main.c:42 in upload" */
    const char *detail;  /* "new", "was 1 MiB", or a finding's message; may be "" */
    const char *text;    /* all of that in a line */
    const char *context; /* "Called from ...", or NULL */
};

enum gate { GATE_BASELINE, GATE_TIME, GATE_BUDGET, GATE_RULE };

const char *gate_name(enum gate gate);

/* One thing that was judged. */
struct outcome {
    enum gate gate;
    const char *test;  /* or NULL */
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

enum test_result { TEST_PASSED, TEST_FAILED, TEST_NEW, TEST_ABSENT, TEST_RESULT_COUNT };

struct test_verdict {
    const char *name;
    enum test_result result;
    size_t first_outcome, end_outcome; /* its failures */
    bool has_improved;
};

/* A line that is the leading culprit of failed tests. */
struct edited_line {
    const struct culprit *culprit; /* in the first of them */
    size_t test_count;
    const char *text; /* a sentence that names some */
};

/* In how many tests a site was blamed, and in how many it was not. A whole run counts as one. */
struct evidence {
    uint32_t risen, steady;
    /* The factor by which its calls rose: INFINITY if it is new, and NAN if the tests differ. */
    double growth;
};

struct hint {
    const char *text, *command; /* a sentence that ends in a colon, and what to paste */
};

struct verdict {
    struct job *job;
    const char *root; /* of the repository: absolute, and ending in a slash */
    enum result { RESULT_PASSED, RESULT_FAILED, RESULT_UNJUDGED } result;
    const char *headline;
    const char *warning; /* that the run failed, which the headline says too; or NULL */
    ARRAY(struct outcome) outcomes;
    size_t failure_count;
    ARRAY(struct test_verdict) tests; /* by name; none unless the baseline is by test */
    size_t test_counts[TEST_RESULT_COUNT];
    ARRAY(struct edited_line) lines; /* those of most tests first */
    struct evidence *evidence;       /* by the job's site; NULL until there is some */
    ARRAY(const char *) faults;      /* sentences: what could not be judged, and why */
    ARRAY(const char *) improvements;
    ARRAY(const char *) notes;
    ARRAY(struct hint) hints;
    /* Its lines went unblamed, as the baseline has no names for it. */
    const char *nameless_module;
    struct index paths;
    ARRAY(const char *) relative_paths; /* by the number in `paths` */
};

#define ADD_TO_VERDICT(verdict, list, ...)                                                         \
    (*APPEND((verdict)->list) = pool_printf((verdict)->job->pool, __VA_ARGS__))

/* The result holds until the next is added. It is worded by verdict_finish, unless it has a
 * message.
 */
struct outcome *add_outcome(struct verdict *verdict, struct outcome outcome);

/* Only a site that has more than `before` is added. The result, or NULL, holds until the next. */
struct culprit *blame(struct outcome *outcome, const struct job_site *site, int64_t before,
                      int64_t actual);

/* Makes one of the culprits that have the same line and function, and drops those that weigh less
 * than `least`.
 */
void merge_culprits(struct outcome *outcome, int64_t least);

/* `growth` is as in struct evidence. */
void count_evidence(struct verdict *verdict, const struct job_site *site, bool has_risen,
                    double growth);

bool is_own_code(const struct verdict *verdict, const struct location *at);

/* Moves each culprit against a baseline's counts to the line that was most likely edited. */
void name_edited_lines(struct verdict *verdict);

enum { MOST_LISTED = 3 };

/* "a, b, c and 4 more". It reads only the first MOST_LISTED of the texts. */
const char *list_some(struct pool *pool, const char *const *texts, size_t count);

const char *amount_text(struct pool *pool, enum quantity_kind kind, int64_t amount);

/* The first in the user's own code, or else the first. NULL if the test has none. */
const struct culprit *leading_culprit(const struct verdict *verdict,
                                      const struct test_verdict *test);

/* Decides the result, and words all that was added. */
void verdict_finish(struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
