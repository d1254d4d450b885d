/* What the rules found. */
#ifndef REPORT_RULES_FINDINGS_H
#define REPORT_RULES_FINDINGS_H

#include "report/summary/summary.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

enum safety {
    SAFETY_NO_FIX,
    SAFETY_SAFE,     /* by the trace, the edits as written cannot change a result */
    SAFETY_CHECK,    /* they are right if `assumes` holds */
    SAFETY_REDESIGN, /* the program must be restructured, and the saving is an upper bound */
};

enum action {
    ACTION_UNBLOCK,
    ACTION_REMOVE,
    ACTION_REPLACE,
    ACTION_MERGE,
    ACTION_MOVE,
    ACTION_KEEP, /* the line must stay as it is */
};

const char *severity_name(enum severity severity);
const char *safety_name(enum safety safety); /* NULL where there is no fix */
const char *action_name(enum action action);

/* What to do at one line. */
struct edit {
    uint32_t site;
    enum action action;
    const char *text;
    const char *source; /* the line as the program has it, or NULL */
    bool is_watched;    /* --watch saw the host leave the data alone for as long as this needs */
    bool is_inherited;  /* from the safer finding that this one goes beyond */
};

struct finding {
    const char *rule;
    const char *pattern; /* the rule's case, such as "adjacent" or "certain"; or NULL */
    enum severity severity;
    enum safety safety;
    uint32_t site;
    uint32_t example; /* a call, or NO_CALL */
    uint64_t count;
    int64_t saving_ns;      /* or UNMEASURED, where it claims none */
    int64_t unexplained_ns; /* of the delays that it removes: see struct replayed */
    bool is_upper_bound;
    bool is_minor;   /* true, but nothing that a reader would act on */
    bool is_failure; /* of calls that lost work, which matters more than any time */

    const char *remedy;      /* a few words that can begin a sentence: "merge the small writes" */
    const char *message;     /* what was seen */
    const char *for_verdict; /* of a leak: the message's first sentence */
    const char *advice;      /* what to do; the edits in one text, where there are any */
    const char *assumes, *sequence; /* or NULL */
    const char *source;             /* as an edit's */
    const char *settled_by;         /* the option of `run` that would test `assumes`, or NULL */

    ARRAY(struct edit) edits;      /* in the program's order */
    struct index_list other_sites; /* that the edits change, besides `site` */
    uint32_t plan;                 /* see struct plan; 0 if it stands alone */
    bool is_outdone;               /* another finding changes the same lines, to better effect */
    bool is_barred_in_flight;      /* the trace shows that `cltap try` could not make the fix */
};

/* Several findings about one loop. The list has them in a row, the safest first, with at most
 * outdone findings between. */
struct plan {
    uint32_t site; /* of the first */
    size_t finding_count;
    int64_t saving_ns; /* with all of them followed */
};

enum crowding_sign {
    NOT_CROWDED,
    CROWDED_BY_TASKS,     /* more were runnable than there are cores */
    CROWDED_ON_ITS_CORES, /* the program's threads waited for the cores that they may use */
    CROWDED_BY_LIMIT,     /* its cgroup held it back */
    CROWDED_BY_LATENCY,   /* far above the calibration's, with no sign from the machine */
};

/* The machine during the run, over all processes. Most is 0 where there are no samples. */
struct machine {
    enum crowding_sign crowding;
    bool device_is_cpu;
    uint64_t samples, involuntary_switches, late_waits;
    double runnable_tasks, load, cpu_limit; /* the mean; the highest; in CPUs, or 0 for none */
    uint32_t online_cpus, allowed_cpus;
    int64_t cpu_ns, throttled_ns, waited_for_core_ns, late_ns;
};

struct findings {
    struct machine machine;
    ARRAY(struct finding) list; /* the largest plan or finding first */
    const uint32_t *by_saving;  /* indexes in the list: the order that scripts rely on */
    ARRAY(struct plan) plans;   /* a finding's `plan` counts from 1 */
    int64_t safe_saving_ns;     /* with all safe advice followed */
    int64_t combined_saving_ns; /* with all advice followed */
    int64_t replayed_span_ns;   /* with no edit */
    int64_t modelled_span_ns;   /* from the usual lags and costs alone: a check on the model */
    int64_t unprofiled_span_ns; /* with cltap's own cost taken out */
    int64_t unprofiled_run_ns;  /* the same, from the first OpenCL call to the last */
    int64_t busy_span_ns;       /* what shares are of: that span, without the rests between jobs */
    uint64_t silenced;          /* by the settings */
};

static inline bool rests_on_unexplained_time(const struct finding *finding)
{
    return finding->saving_ns > 0 && finding->unexplained_ns > finding->saving_ns / 2;
}

static inline enum severity worst_severity(const struct findings *findings)
{
    enum severity worst = SEVERITY_INFO;
    EACH (finding, findings->list)
        worst = MAX(worst, finding->severity);
    return worst;
}

struct silence {
    const char *rule, *function; /* shell patterns; the function is OpenCL's or the program's */
};

struct rule_settings {
    double warning_share, critical_share; /* of the span */
    int64_t min_saving_ns;                /* for a warning */
    uint64_t small_bytes;                 /* 0: from the device */
    ARRAY(struct silence) silences;
};

#define DEFAULT_RULE_SETTINGS                                                                      \
    {                                                                                              \
        .warning_share = 0.05, .critical_share = 0.25, .min_saving_ns = 1000000                    \
    }

/* NULL after the last. */
const char *rule_name(size_t index);

void findings_build(struct findings *findings, const struct model *model,
                    const struct summary *summary, const struct rule_settings *settings);
void findings_free(struct findings *findings);

#endif
