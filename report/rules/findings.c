/* Runs the rules, prices their fixes, and keeps the findings that matter. */
#include "report/base/progress.h"
#include "report/rules/crowding.h"
#include "report/rules/edits.h"
#include "report/rules/in_flight.h"
#include "report/rules/loops.h"
#include "report/rules/plans.h"
#include "report/rules/pricing.h"

#include <assert.h>
#include <stdlib.h>

static const struct rule *const rules[] = {
#define RULE(name) &name##_rule,
#include "report/rules/rules.def"
#undef RULE
};

enum { RULE_COUNT = COUNT_OF(rules) };

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"info", "warning", "critical"};
    return names[severity];
}

const char *safety_name(enum safety safety)
{
    static const char *const names[] = {NULL, "safe", "check", "redesign"};
    return names[safety];
}

const char *action_name(enum action action)
{
    static const char *const names[] = {"unblock", "remove", "replace", "merge", "move", "keep"};
    return names[action];
}

const char *rule_name(size_t index)
{
    return index < RULE_COUNT ? rules[index]->name : NULL;
}

static void drop_if_silenced(struct search *search, struct candidate *candidate)
{
    candidate->is_dropped = is_silenced(search, candidate->finding.site);
    search->findings->silenced +=
        candidate->is_dropped && (!candidate->changes.count || candidate->always_shown ||
                                  candidate->at_most_ns >= search->notable_ns);
}

static void run_rules(struct search *search)
{
    void *states[RULE_COUNT];
    begin_loops(search);
    begin_crowding(search);
    for (size_t i = 0; i < RULE_COUNT; i++)
        states[i] = rules[i]->begin ? rules[i]->begin(search) : NULL;
    visit_calls(search->model, search->visitors.items, search->visitors.count);
    find_loops(search);
    judge_crowding(search);
    for (size_t i = 0; i < RULE_COUNT; i++) {
        size_t first = search->candidates.count;
        search->rule = rules[i];
        rules[i]->conclude(search, states[i]);
        for (size_t at = first; at < search->candidates.count; at++)
            drop_if_silenced(search, &search->candidates.items[at]);
    }
}

static enum severity severity_of(const struct search *search, int64_t saving_ns)
{
    const struct rule_settings *settings = search->settings;
    double share = (double)saving_ns / MAX(search->findings->busy_span_ns, 1);
    if (saving_ns < MAX(settings->min_saving_ns, 1))
        return SEVERITY_INFO;
    if (share >= settings->critical_share)
        return SEVERITY_CRITICAL;
    return share >= settings->warning_share ? SEVERITY_WARNING : SEVERITY_INFO;
}

/* The saving of the nearest finding that it builds on and that is shown, or 0. */
static int64_t shown_base_ns(const struct search *search, const struct candidate *candidate)
{
    while (candidate->builds_on != NO_CANDIDATE) {
        candidate = &search->candidates.items[candidate->builds_on];
        if (!candidate->is_dropped)
            return candidate->finding.saving_ns;
    }
    return 0;
}

/* What lies outside the trace may depend on anything in it. */
static bool shows_whole_run(const struct model *model)
{
    EACH (process, model->processes)
        if (process->damaged || process->dropped_records || process->losses ||
            process->file->is_partial)
            return false;
    return !model->narrowed;
}

static void judge(const struct search *search, struct candidate *candidate)
{
    struct finding *finding = &candidate->finding;
    if (!candidate->changes.count)
        return;
    assert(finding->safety != SAFETY_NO_FIX && finding->remedy);
    assert(finding->safety == SAFETY_SAFE || finding->assumes);
    if (finding->safety == SAFETY_SAFE && !shows_whole_run(search->model)) {
        finding->safety = SAFETY_CHECK;
        finding->assumes = "The calls that are not in this report do not depend on it either.";
    }
    int64_t added_ns = finding->saving_ns - shown_base_ns(search, candidate);
    candidate->is_dropped |= !candidate->always_shown && added_ns < search->notable_ns;
    finding->severity = severity_of(search, added_ns);
}

static int largest_saving_first(const void *a, const void *b, void *list)
{
    const struct finding *x = (const struct finding *)list + *(const uint32_t *)a;
    const struct finding *y = (const struct finding *)list + *(const uint32_t *)b;
    if (x->saving_ns != y->saving_ns)
        return COMPARE(y->saving_ns, x->saving_ns);
    return x->severity != y->severity ? COMPARE(y->severity, x->severity) : COMPARE(x, y);
}

static void order_by_saving(struct findings *findings, struct pool *pool)
{
    uint32_t *indexes = POOL_ARRAY(pool, uint32_t, findings->list.count);
    for (size_t i = 0; i < findings->list.count; i++)
        indexes[i] = i;
    qsort_r(indexes, findings->list.count, sizeof *indexes, largest_saving_first,
            findings->list.items);
    findings->by_saving = indexes;
}

static void end_search(struct search *search)
{
    EACH (candidate, search->candidates) {
        free(candidate->changes.items);
        if (candidate->is_dropped)
            free(candidate->finding.edits.items);
    }
    for (size_t i = search->cleanups.count; i-- > 0;)
        search->cleanups.items[i].run(search->cleanups.items[i].state);
    free(search->cleanups.items);
    free(search->visitors.items);
    free(search->candidates.items);
}

void findings_build(struct findings *findings, const struct model *model,
                    const struct summary *summary, const struct rule_settings *settings)
{
    *findings = (struct findings){0};
    struct search search = {
        .model = model, .summary = summary, .settings = settings, .findings = findings};
    progress_show("Analysing", 0.4);
    price_unchanged(&search);
    findings->busy_span_ns = busy_span_ns(summary, findings->unprofiled_span_ns);
    double notable_share = NOTABLE_PART * MIN(settings->warning_share, settings->critical_share);
    search.notable_ns = MAX(to_whole(notable_share * findings->busy_span_ns), 1);
    run_rules(&search);
    price_candidates(&search);
    EACH (candidate, search.candidates) {
        judge(&search, candidate);
        complete_edits(&search, candidate);
        candidate->finding.is_barred_in_flight = is_barred_in_flight(&search, &candidate->finding);
    }
    make_plans(&search);
    order_by_saving(findings, model->pool);
    progress_clear();
    end_search(&search);
}

void findings_free(struct findings *findings)
{
    EACH (finding, findings->list)
        free(finding->edits.items);
    free(findings->list.items);
    free(findings->plans.items);
}
