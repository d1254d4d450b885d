#include "report/gate/budget.h"

#include "report/base/text.h"
#include "report/base/units.h"
#include "report/gate/input.h"

#include <string.h>

struct judge {
    struct verdict *verdict;
    const struct job *job;
    const struct limit *limit;
    const char *path;
};

#define CANNOT_JUDGE(judge, line, format, ...)                                                     \
    ADD_TO_VERDICT((judge)->verdict, faults, "%s:%d: " format,                                     \
                   printable_text((judge)->job->pool, (judge)->path), line, __VA_ARGS__)

static const char *why_untimed(const struct job *job, const struct figures *runs)
{
    if (job->has_host_timing)
        return "the run was recorded with --timing host";
    return pool_printf(job->pool, "%s of %s commands have no usable timestamps",
                       show_count(job_figure(job, runs, FIGURE_UNTIMED_COMMANDS)).text,
                       show_count(job_figure(job, runs, FIGURE_COMMANDS)).text);
}

/* Gives the outcome if it is a failure. */
static struct outcome *judge_figure(const struct judge *judge, const char *scope,
                                    const struct figures *runs)
{
    const struct limit *limit = judge->limit;
    if (limit->figure == FIGURE_DEVICE_NS &&
        job_figure(judge->job, runs, FIGURE_UNTIMED_COMMANDS)) {
        CANNOT_JUDGE(judge, limit->line, "device_ns of %s was not measured: %s.", scope,
                     why_untimed(judge->job, runs));
        return NULL;
    }
    int64_t actual = job_figure(judge->job, runs, limit->figure);
    struct outcome *outcome = add_outcome(judge->verdict, (struct outcome){
                                                              .gate = GATE_BUDGET,
                                                              .scope = scope,
                                                              .key = limit->key,
                                                              .kind = figure_kind(limit->figure),
                                                              .baseline = UNMEASURED,
                                                              .limit = limit->value,
                                                              .actual = actual,
                                                              .failed = actual > limit->value,
                                                              .file = judge->path,
                                                              .line = limit->line,
                                                          });
    return outcome->failed ? outcome : NULL;
}

static void judge_calls(const struct judge *judge)
{
    const struct job *job = judge->job;
    const struct section *section = &judge->limit->section;
    bool is_total = section->kind == SECTION_TOTAL;
    struct outcome *failure =
        is_total ? judge_figure(judge, "total", job->total)
                 : judge_figure(judge, pool_printf(job->pool, "function %s", section->name),
                                job->functions[section->function]);
    /* A site's part in the length of a run is the time spent in it. */
    enum figure figure =
        judge->limit->figure == FIGURE_WALL_NS ? FIGURE_HOST_NS : judge->limit->figure;
    EACH (site, job->sites)
        if (failure && (is_total || site->function == section->function))
            blame(failure, site, UNMEASURED, job_figure(job, site->runs, figure));
}

static void judge_kernel(const struct judge *judge)
{
    const struct job *job = judge->job;
    const struct section *section = &judge->limit->section;
    struct name_search search = {.wanted = section->name};
    EACH (kernel, job->kernels)
        offer_name(&search, kernel->name, kernel - job->kernels.items);
    if (!found_name(&search)) {
        CANNOT_JUDGE(judge, section->line, "kernel '%s' never ran; %s", section->name,
                     search.nearest ? pool_printf(job->pool, "did you mean '%s'?", search.nearest)
                                    : "no kernel did.");
        /* Each limit of the section would say the same. */
        const char **last = &judge->verdict->faults.items[judge->verdict->faults.count - 1];
        if (judge->verdict->faults.count > 1 && strcmp(last[0], last[-1]) == 0)
            judge->verdict->faults.count--;
        return;
    }
    struct outcome *failure =
        judge_figure(judge, pool_printf(job->pool, "kernel %s", search.nearest),
                     job->kernels.items[search.number].runs);
    EACH (some, job->launches)
        if (failure && some->kernel == search.number)
            blame(failure, &job->sites.items[some->site], UNMEASURED,
                  job_figure(job, some->runs, judge->limit->figure));
}

static bool is_either(const char *rule, const char *one, const char *other)
{
    return strcmp(rule, one) == 0 || strcmp(rule, other) == 0;
}

/* NULL if the runs hold what the rule needs. */
static const char *why_blind(const struct job *job, const char *rule)
{
    if (job->lacks_hashes && is_either(rule, "redundant-transfer", "round-trip"))
        return "it needs a run recorded with --hash";
    if (job->has_host_timing && is_either(rule, "kernel-variance", "bad-timestamps"))
        return why_untimed(job, job->total);
    EACH (kernel, job->kernels)
        if (strcmp(rule, "kernel-variance") == 0 &&
            job_figure(job, kernel->runs, FIGURE_UNTIMED_COMMANDS))
            return why_untimed(job, kernel->runs);
    return NULL;
}

/* The two that are named claim no saving, so they never reach a warning, and any finding counts. */
static bool breaks_rule(const struct job_finding *finding, const char *rule)
{
    return strcmp(finding->rule, rule) == 0 &&
           (finding->severity >= SEVERITY_WARNING ||
            is_either(rule, "kernel-variance", "bad-timestamps"));
}

static void blame_findings(const struct judge *judge, struct outcome *outcome, size_t run)
{
    const struct job *job = judge->job;
    EACH (finding, job->findings) {
        if (finding->run != run || !breaks_rule(finding, outcome->key))
            continue;
        const struct job_site *site = &job->sites.items[finding->site];
        outcome->advice = text_or(outcome->advice, finding->advice);
        *APPEND(outcome->culprits) = (struct culprit){
            .location = site->location,
            .function = site->function,
            .before = UNMEASURED,
            .actual = finding->saving_ns,
            .weight = finding->saving_ns,
            .amount = finding->saving_ns > 0
                          ? amount_text(job->pool, QUANTITY_TIME, finding->saving_ns)
                          : "",
            .detail = finding->message,
        };
    }
}

/* A finding depends on timing, so one run in several does not fail the build. */
static void judge_rule(const struct judge *judge)
{
    const struct job *job = judge->job;
    const char *rule = judge->limit->key, *reason = why_blind(job, rule);
    if (reason) {
        CANNOT_JUDGE(judge, judge->limit->line, "%s cannot be judged: %s.", rule, reason);
        return;
    }
    size_t runs = 0, last_run = SIZE_MAX, in_last_run = 0;
    EACH (finding, job->findings) {
        if (!breaks_rule(finding, rule))
            continue;
        runs += finding->run != last_run;
        in_last_run = finding->run == last_run ? in_last_run + 1 : 1;
        last_run = finding->run;
    }
    bool failed = 2 * runs >= job->run_count;
    const char *how_often =
        job->run_count > 1 ? pool_printf(job->pool, ", in %zu of %zu runs", runs, job->run_count)
                           : "";
    struct outcome *outcome =
        add_outcome(judge->verdict,
                    (struct outcome){
                        .gate = GATE_RULE,
                        .scope = "rules",
                        .key = rule,
                        .baseline = UNMEASURED,
                        .actual = failed ? in_last_run : 0,
                        .failed = failed,
                        .file = judge->path,
                        .line = judge->limit->line,
                        .message = runs ? pool_printf(job->pool, "%zu finding%s%s.", in_last_run,
                                                      plural(in_last_run), how_often)
                                        : "no finding.",
                    });
    if (failed)
        blame_findings(judge, outcome, last_run);
}

void add_budget_needs(const struct budget *budget, struct job_options *options)
{
    EACH (limit, budget->limits) {
        bool is_rule = limit->section.kind == SECTION_RULES;
        options->with_findings |= is_rule && limit->value;
        options->with_commands |= limit->section.kind == SECTION_KERNEL ||
                                  (is_rule && strcmp(limit->key, "kernel-variance") == 0);
        options->with_spans |= limit->figure == FIGURE_WALL_NS || limit->figure == FIGURE_SPAN_NS;
    }
}

void judge_budget(struct verdict *verdict, const struct budget *budget)
{
    EACH (limit, budget->limits) {
        struct judge judge = {verdict, verdict->job, limit, budget->path};
        if (limit->section.kind == SECTION_KERNEL)
            judge_kernel(&judge);
        else if (limit->section.kind != SECTION_RULES)
            judge_calls(&judge);
        else if (limit->value)
            judge_rule(&judge);
    }
}
