/* Judges each exact figure in total, by function and by site, and fails it at the broadest. */
#include "report/base/units.h"
#include "report/gate/gates.h"

#include <stdlib.h>

/* A function or a site, then and now. */
struct entry {
    const struct counts *before, *now; /* either may be all zeros */
    bool is_established;               /* it is surely the same one, and still there */
    const struct baseline_site *site;  /* now, or NULL */
    enum cltap_function function;
};

struct level {
    ARRAY(struct entry) entries;
};

struct judge {
    struct verdict *verdict;
    const struct comparison *comparison;
    enum figure figure;
    int64_t allowance;
    int64_t traded; /* the fall in the figures that this one can stand in for */
};

static const struct counts nothing;

/* What cltap itself advises must pass: a copy or map for a trip through the host, one wait for many
 * blocking calls, or the blocking flag for a wait.
 */
static bool stands_in_for(enum figure figure, enum figure other)
{
    if (figure == FIGURE_D2D_BYTES || figure == FIGURE_MAPPED_BYTES)
        return other == FIGURE_H2D_BYTES || other == FIGURE_D2H_BYTES;
    return (figure == FIGURE_WAITS && other == FIGURE_BLOCKING_CALLS) ||
           (figure == FIGURE_BLOCKING_CALLS && other == FIGURE_WAITS);
}

static int64_t fall_of(const struct comparison *comparison, enum figure figure)
{
    return MAX(comparison->before->total.of[figure].low - comparison->now->total.of[figure].high,
               0);
}

/* One more run tops the highest of n once in n + 1 times, so a range is widened by its own width.
 */
static int64_t ceiling_of(const struct counts *counts, enum figure figure)
{
    return 2 * counts->of[figure].high - counts->of[figure].low;
}

static int64_t limit_of(const struct judge *judge, const struct entry *entry)
{
    return ceiling_of(entry->before, judge->figure) + judge->allowance;
}

static int64_t excess_of(const struct judge *judge, const struct entry *entry)
{
    /* Transfers that became small by moving less are an improvement. */
    if (judge->figure == FIGURE_SMALL_TRANSFERS &&
        entry->now->of[FIGURE_COMMANDS].high <= ceiling_of(entry->before, FIGURE_COMMANDS))
        return 0;
    return MAX(entry->now->of[judge->figure].high - limit_of(judge, entry), 0);
}

/* Work may move: from anywhere to a new place, or from a place that is gone to any. But a saving at
 * one established place does not excuse a rise at another. Returns the worst of those, if any.
 */
static const struct entry *unexcused_rise(const struct judge *judge, const struct level *level)
{
    int64_t freed = judge->traded, saved = 0, risen = 0, arrived = 0;
    const struct entry *worst = NULL;
    EACH (entry, level->entries) {
        int64_t excess = excess_of(judge, entry);
        int64_t room =
            ceiling_of(entry->before, judge->figure) - entry->now->of[judge->figure].high;
        *(entry->is_established ? &saved : &freed) += MAX(room, 0);
        *(entry->is_established ? &risen : &arrived) += excess;
        if (entry->is_established && excess > (worst ? excess_of(judge, worst) : 0))
            worst = entry;
    }
    return risen > MAX(freed - MAX(arrived - saved, 0), 0) ? worst : NULL;
}

static struct level list_functions(const struct comparison *comparison)
{
    struct level level = {0};
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++) {
        const struct counts *before = &comparison->before->functions[function],
                            *now = &comparison->now->functions[function];
        *APPEND(level.entries) =
            (struct entry){before, now, has_counts(before) && has_counts(now), NULL, function};
    }
    return level;
}

/* Today's come first, in their order. */
static struct level list_sites(const struct comparison *comparison)
{
    struct level level = {0};
    const struct baseline *before = comparison->before;
    bool *remains = NEW_ARRAY(bool, before->sites.count);
    EACH (site, comparison->now->sites) {
        const struct pairing *pairing = &comparison->pairings[level.entries.count];
        if (pairing->before)
            remains[pairing->before - before->sites.items] = true;
        *APPEND(level.entries) =
            (struct entry){pairing->before ? &pairing->before->counts : &nothing, &site->counts,
                           pairing->is_certain, site, site->function};
    }
    EACH (site, before->sites)
        if (!remains[site - before->sites.items])
            *APPEND(level.entries) =
                (struct entry){&site->counts, &nothing, false, NULL, site->function};
    free(remains);
    return level;
}

static void blame_sites(const struct judge *judge, struct outcome *outcome,
                        const struct level *sites, const struct entry *only_function)
{
    EACH (entry, sites->entries) {
        int64_t actual = entry->now->of[judge->figure].high;
        if (!entry->site || (only_function && entry->function != only_function->function))
            continue;
        struct culprit *culprit = blame(judge->verdict, outcome, entry->site->site,
                                        entry->before->of[judge->figure].high, actual);
        const struct baseline_site *twin =
            judge->comparison->pairings[entry - sites->entries.items].twin;
        if (culprit && twin && twin->site->location.line)
            culprit->detail =
                pool_printf(judge->verdict->job->pool, "new, or its twin at line %u is",
                            twin->site->location.line);
        else if (culprit && entry->before == &nothing)
            culprit->detail = "new";
    }
}

static const char *site_scope(struct pool *pool, const struct baseline_site *site)
{
    return pool_printf(pool, "%s in %s", function_name(site->function),
                       *site->caller ? site->caller : site->file);
}

static void judge_figure(const struct judge *judge, const struct level *functions,
                         const struct level *sites)
{
    const struct comparison *comparison = judge->comparison;
    struct pool *pool = judge->verdict->job->pool;
    const struct entry total = {.before = &comparison->before->total,
                                .now = &comparison->now->total};
    const struct entry *failed = excess_of(judge, &total) > judge->traded ? &total : NULL;
    failed = failed ? failed : unexcused_rise(judge, functions);
    failed = failed ? failed : unexcused_rise(judge, sites);
    const struct entry *shown = failed ? failed : &total;
    bool is_function = shown != &total && !shown->site;
    struct outcome *outcome = add_outcome(
        judge->verdict,
        (struct outcome){
            .gate = GATE_BASELINE,
            .scope = is_function ? pool_printf(pool, "function %s", function_name(shown->function))
                     : shown->site ? site_scope(pool, shown->site)
                                   : "total",
            .key = figure_key(judge->figure),
            .kind = figure_kind(judge->figure),
            .baseline = shown->before->of[judge->figure].high,
            .limit = limit_of(judge, shown) + (shown == &total ? judge->traded : 0),
            .actual = shown->now->of[judge->figure].high,
            .failed = failed,
            .file = comparison->path,
            .advice = shown == &total ? NULL : "The total held only because it fell elsewhere.",
        });
    if (failed)
        blame_sites(judge, outcome, sites, is_function ? shown : NULL);
    else
        outcome->limit = MAX(outcome->limit, outcome->actual);
}

static void note_improvement(struct verdict *verdict, const struct comparison *comparison,
                             enum figure figure)
{
    struct range_seen old = comparison->before->total.of[figure];
    struct pool *pool = verdict->job->pool;
    int64_t fall = fall_of(comparison, figure);
    if (fall > old.high - old.low)
        ADD_TO_VERDICT(verdict, improvements, "%s fell from %s to %s (%s).", figure_key(figure),
                       amount_text(pool, figure_kind(figure), old.low),
                       amount_text(pool, figure_kind(figure), old.low - fall),
                       show_share(fall, old.low).text);
}

void judge_counts(struct verdict *verdict, const struct comparison *comparison)
{
    struct level functions = list_functions(comparison), sites = list_sites(comparison);
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        const struct tolerance *tolerance = &comparison->tolerances[figure];
        double allowance =
            tolerance->amount + tolerance->share * comparison->before->total.of[figure].high;
        struct judge judge = {verdict, comparison, figure, to_whole(MIN(allowance + 1e-6, 0x1p59)),
                              0};
        for (enum figure other = 0; other < EXACT_FIGURES; other++)
            judge.traded += stands_in_for(figure, other) ? fall_of(comparison, other) : 0;
        judge_figure(&judge, &functions, &sites);
        note_improvement(verdict, comparison, figure);
    }
    free(functions.entries.items);
    free(sites.entries.items);
}
