/* Runs the rules, replays their fixes, and keeps the findings that matter. */
#include "report/base/progress.h"
#include "report/base/text.h"
#include "report/rules/rule.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Fixes are applied together in this order: first those that remove or shorten commands. */
static const struct rule *const rules[] = {
    &redundant_transfer_rule, &round_trip_rule,        &small_transfers_rule, &pageable_memory_rule,
    &low_bandwidth_rule,      &implicit_transfer_rule, &buffer_churn_rule,    &first_use_rule,
    &blocking_stall_rule,     &kernel_variance_rule,   &failed_call_rule,     &bad_timestamps_rule,
};

enum {
    RULE_COUNT = COUNT_OF(rules),
    /* A rule's sites are replayed one by one for this many calls in all, within these bounds. */
    REPLAYED_CALLS = 2000000,
    LEAST_REPLAYS = 2,
    MOST_REPLAYS = 100,
};

/* Below this much of the share that makes a warning, a saving is not shown. */
static const double notable_part = 0.4;

/* Sites are advised together when that saves this many times what they save one by one. */
static const double joint_gain = 1.5;

struct judge {
    struct search search;
    struct findings *findings;
    struct edit followed[RULE_COUNT]; /* all the advice that is shown */
    size_t followed_count, advice_count;
    int64_t price_ns;
};

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"info", "warning", "critical"};
    return names[severity];
}

const char *rule_name(size_t index)
{
    return index < RULE_COUNT ? rules[index]->name : NULL;
}

static bool is_silenced(const struct search *search, const struct rule *rule, uint32_t site_index)
{
    const struct site *site = &search->model->sites.items[site_index];
    const char *function = text_or(site->location.function, "");
    /* A demangled name carries its parameters, which nobody wants to type. */
    const char *bare = PHRASE(search, "%.*s", (int)strcspn(function, "("), function);
    EACH (silence, search->settings->silences) {
        const char *wanted = text_or(silence->function, "*");
        if (fnmatch(silence->rule, rule->name, FNM_CASEFOLD) == 0 &&
            (fnmatch(wanted, function_name(site->function), FNM_CASEFOLD) == 0 ||
             fnmatch(wanted, function, 0) == 0 || fnmatch(wanted, bare, 0) == 0))
            return true;
    }
    return false;
}

static int64_t saving_of(const struct judge *judge, const struct edit *edits, size_t count)
{
    int64_t run_ns = replay(judge->search.model, REPLAY_UNPROFILED, edits, count).run_ns;
    return MAX(judge->findings->unprofiled_run_ns - run_ns, 0);
}

/* Returns what the candidates save together, before their price. */
static int64_t replay_fixes(const struct judge *judge, struct edit edit,
                            const struct candidate *candidates, size_t count)
{
    bool *sites = NEW_ARRAY(bool, edit.model->sites.count);
    for (size_t i = 0; i < count; i++)
        sites[candidates[i].finding.site] = true;
    edit.sites = sites;
    int64_t saving = saving_of(judge, &edit, 1);
    free(sites);
    return saving;
}

static void advise_together(struct judge *judge, struct candidate *candidates, size_t count,
                            int64_t saving_ns)
{
    struct candidate *lead = candidates;
    for (size_t i = 1; i < count; i++)
        if (candidates[i].finding.saving_ns > lead->finding.saving_ns + judge->search.notable_ns)
            lead = &candidates[i];
    uint32_t *others = POOL_ARRAY(judge->search.model->pool, uint32_t, count);
    struct finding *finding = &lead->finding;
    finding->other_sites.items = others;
    for (struct candidate *other = candidates; other < candidates + count; other++) {
        if (other == lead)
            continue;
        others[finding->other_sites.count++] = other->finding.site;
        finding->is_upper_bound |= other->finding.is_upper_bound;
        lead->price_ns += other->price_ns;
        other->price_ns = 0;
    }
    finding->message = PHRASE(
        &judge->search, "%s The saving needs %s other line%s changed too; this one alone saves %s.",
        finding->message, show_count(count - 1).text, plural(count - 1),
        show_time(finding->saving_ns).text);
    finding->saving_ns = saving_ns;
}

/* The candidates all claim a saving, and the most promising come first. */
static void replay_candidates(struct judge *judge, struct edit edit, struct candidate *candidates,
                              size_t count)
{
    int64_t notable_ns = judge->search.notable_ns, bound_ns = 0, apart_ns = 0;
    bool must_replay = false;
    for (size_t i = 0; i < count; i++) {
        bound_ns += candidates[i].at_most_ns;
        must_replay |= candidates[i].always_shown;
    }
    if (bound_ns < notable_ns && !must_replay)
        return;
    int64_t joint_ns = replay_fixes(judge, edit, candidates, count);
    int64_t replays =
        clamp(REPLAYED_CALLS / (edit.model->calls.count + 1), LEAST_REPLAYS, MOST_REPLAYS);
    uint64_t unjudged = 0;
    for (size_t i = 0; i < count; i++) {
        bool may_matter = MIN(candidates[i].at_most_ns, joint_ns) >= notable_ns;
        if (count == 1)
            candidates[i].finding.saving_ns = joint_ns;
        else if ((may_matter || candidates[i].always_shown || (i == 0 && joint_ns >= notable_ns)) &&
                 replays-- > 0)
            candidates[i].finding.saving_ns = replay_fixes(judge, edit, &candidates[i], 1);
        else
            unjudged += may_matter;
        apart_ns += MAX(candidates[i].finding.saving_ns, 0);
    }
    if (joint_ns >= joint_gain * apart_ns && joint_ns - apart_ns >= notable_ns)
        advise_together(judge, candidates, count, joint_ns);
    else
        judge->findings->unjudged += unjudged;
}

static enum severity severity_of(const struct judge *judge, int64_t saving_ns)
{
    const struct rule_settings *settings = judge->search.settings;
    double share = (double)saving_ns / MAX(judge->findings->unprofiled_span_ns, 1);
    if (saving_ns < MAX(settings->min_saving_ns, 1))
        return SEVERITY_INFO;
    if (share >= settings->critical_share)
        return SEVERITY_CRITICAL;
    return share >= settings->warning_share ? SEVERITY_WARNING : SEVERITY_INFO;
}

static void keep_if_notable(struct judge *judge, const struct candidate *candidate, bool *followed)
{
    struct finding finding = candidate->finding;
    if (candidate->at_most_ns && !candidate->always_shown &&
        finding.saving_ns < judge->search.notable_ns)
        return;
    if (finding.saving_ns > 0) {
        finding.saving_ns = MAX(finding.saving_ns - candidate->price_ns, 0);
        finding.severity = severity_of(judge, finding.saving_ns);
    }
    if (finding.saving_ns > 0) {
        judge->advice_count++;
        judge->price_ns += candidate->price_ns;
        followed[finding.site] = true;
        for (size_t i = 0; i < finding.other_sites.count; i++)
            followed[finding.other_sites.items[i]] = true;
    }
    *APPEND(judge->findings->list) = finding;
}

static int most_promising_first(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    return x->at_most_ns != y->at_most_ns ? COMPARE(y->at_most_ns, x->at_most_ns)
                                          : COMPARE(x->finding.example, y->finding.example);
}

static void run_rule(struct judge *judge, const struct rule *rule)
{
    struct search *search = &judge->search;
    struct edit edit = {rule->apply, search->model, rule->find(search), NULL};
    size_t kept = 0, with_saving = 0;
    EACH (candidate, search->candidates) {
        candidate->finding.rule = rule->name;
        if (search->settings->silences.count &&
            is_silenced(search, rule, candidate->finding.site)) {
            judge->findings->silenced += !candidate->at_most_ns || candidate->always_shown ||
                                         candidate->at_most_ns >= search->notable_ns;
            continue;
        }
        with_saving += candidate->at_most_ns > 0;
        search->candidates.items[kept++] = *candidate;
    }
    search->candidates.count = kept;
    SORT(search->candidates, most_promising_first);
    if (with_saving)
        replay_candidates(judge, edit, search->candidates.items, with_saving);

    size_t advice_before = judge->advice_count;
    bool *followed = SEARCH_ARRAY(search, bool, search->model->sites.count);
    EACH (candidate, search->candidates)
        keep_if_notable(judge, candidate, followed);
    edit.sites = followed;
    if (judge->advice_count > advice_before)
        judge->followed[judge->followed_count++] = edit;
    search->candidates.count = 0;
}

static int largest_saving_first(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;
    if (x->saving_ns != y->saving_ns)
        return COMPARE(y->saving_ns, x->saving_ns);
    if (x->severity != y->severity)
        return COMPARE(y->severity, x->severity);
    int order = strcmp(x->rule, y->rule);
    return order                  ? order
           : x->count != y->count ? COMPARE(y->count, x->count)
                                  : COMPARE(x->site, y->site);
}

void findings_build(struct findings *findings, const struct model *model,
                    const struct summary *summary, const struct rule_settings *settings)
{
    struct replayed unprofiled = replay(model, REPLAY_UNPROFILED, NULL, 0);
    *findings = (struct findings){
        .replayed_span_ns = replay(model, REPLAY_AS_RECORDED, NULL, 0).span_ns,
        .unprofiled_span_ns = MAX(unprofiled.span_ns, 0),
        .unprofiled_run_ns = MAX(unprofiled.run_ns, 0),
    };
    double notable_share = notable_part * MIN(settings->warning_share, settings->critical_share);
    struct judge judge = {
        .search = {model, summary, settings,
                   .notable_ns = MAX(to_whole(notable_share * unprofiled.span_ns), 1)},
        .findings = findings,
    };
    for (size_t i = 0; i < RULE_COUNT; i++) {
        progress_show("Analysing", 0.4 + 0.6 * i / RULE_COUNT);
        run_rule(&judge, rules[i]);
    }
    SORT(findings->list, largest_saving_first);
    if (judge.advice_count > 1)
        findings->combined_saving_ns =
            saving_of(&judge, judge.followed, judge.followed_count) - judge.price_ns;
    if (judge.advice_count)
        findings->combined_saving_ns =
            MAX(findings->combined_saving_ns, findings->list.items[0].saving_ns);
    progress_clear();
    EACH (allocation, judge.search.allocations)
        free(*allocation);
    free(judge.search.allocations.items);
    free(judge.search.candidates.items);
}
