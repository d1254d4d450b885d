/* Judges each exact figure at four breadths, and fails it at the first that has risen: in total, by
 * OpenCL function, by site, and by kind of work (hiding.c).
 *
 * The total alone would let one saving hide another line's rise. Say that the bytes sent go so:
 *
 *                  before   now
 *     load:10        100     40      saves 60
 *     step:20        100    150      fails, though the total fell
 *
 * Had load:10 gone altogether, step:20 would pass, since its work may have moved there.
 */
#include "report/gate/counts.h"
#include "report/base/text.h"
#include "report/base/units.h"

#include <math.h>
#include <stdlib.h>

enum breadth { IN_TOTAL, IN_FUNCTION, AT_SITE, OF_KIND };

/* What cltap itself advises must pass: a copy or map for a trip through the host, one wait for many
 * blocking calls or for polling, or the blocking flag for a wait.
 */
bool stands_in_for(enum figure figure, enum figure other)
{
    if (figure == FIGURE_D2D_BYTES || figure == FIGURE_MAPPED_BYTES)
        return other == FIGURE_H2D_BYTES || other == FIGURE_D2H_BYTES;
    return (figure == FIGURE_WAITS || figure == FIGURE_BLOCKING_CALLS) && other != figure &&
           (other == FIGURE_WAITS || other == FIGURE_BLOCKING_CALLS ||
            other == FIGURE_POLLING_LOOPS);
}

static int64_t fall_of(const struct versions *versions, enum figure figure)
{
    return MAX(versions->before->total.of[figure].low - versions->now->total.of[figure].high, 0);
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

/* Work may move from anywhere to a new place, and from a place that is gone to anywhere. But a
 * saving at one established place does not excuse a rise at another. So new places are paid for
 * from savings first, then from what was freed; and only the rest of that may pay for established
 * ones. Returns the established place that rose most, if it cannot.
 */
static const struct entry *unexcused_rise(const struct judge *judge, const struct entry_list *list)
{
    int64_t freed = judge->traded, saved = 0, risen = 0, arrived = 0;
    const struct entry *worst = NULL;
    EACH (entry, list->entries) {
        int64_t excess = excess_of(judge, entry);
        int64_t room =
            ceiling_of(entry->before, judge->figure) - entry->now->of[judge->figure].high;
        if (!entry->is_established) {
            freed += MAX(room, 0);
            arrived += excess;
            continue;
        }
        saved += MAX(room, 0);
        risen += excess;
        if (excess > (worst ? excess_of(judge, worst) : 0))
            worst = entry;
    }
    return risen > MAX(freed - MAX(arrived - saved, 0), 0) ? worst : NULL;
}

static struct entry_list list_functions(const struct versions *versions)
{
    struct entry_list list = {0};
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++) {
        const struct counts *before = &versions->before->functions[function],
                            *now = &versions->now->functions[function];
        if (has_counts(before) || has_counts(now))
            *APPEND(list.entries) = (struct entry){
                before, now, has_counts(before) && has_counts(now), .function = function};
    }
    return list;
}

/* Today's sites come first, in their order, so that they line up with `matches`. */
static struct entry_list list_sites(const struct versions *versions)
{
    struct entry_list list = {0};
    struct site_list before = versions->before->sites;
    bool *remains = NEW_ARRAY(bool, before.count);
    EACH (site, versions->now->sites) {
        const struct line_match *match = &versions->matches[list.entries.count];
        const struct baseline_site *old = NULL;
        if (match->before != NO_LINE) {
            remains[match->before] = true;
            old = &before.items[match->before];
        }
        *APPEND(list.entries) = (struct entry){old ? old->counts : &no_counts,
                                               site->counts,
                                               match->is_certain,
                                               site->function,
                                               site,
                                               old,
                                               .was_nameless = was_nameless(before, site)};
    }
    EACH (site, before)
        if (!remains[site - before.items])
            *APPEND(list.entries) =
                (struct entry){site->counts, &no_counts, false, site->function, .old = site};
    free(remains);
    return list;
}

/* A site calls one function, so its largest count (of commands, say) is its number of calls. */
static int64_t calls_of(const struct counts *counts)
{
    int64_t calls = 0;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (figure_kind(figure) == QUANTITY_COUNT && figure != FIGURE_BLOCKING_CALLS &&
            figure != FIGURE_SMALL_TRANSFERS)
            calls = MAX(calls, counts->of[figure].high);
    return calls;
}

static double growth_of(const struct entry *entry)
{
    int64_t before = calls_of(entry->before);
    return before ? (double)calls_of(entry->now) / (double)before : INFINITY;
}

static void blame_site(const struct judge *judge, struct outcome *outcome, struct entry *entry,
                       const struct line_match *match)
{
    if (entry->was_nameless) {
        if (excess_of(judge, entry))
            note_nameless_site(judge->verdict, entry->site);
        return;
    }
    struct culprit *culprit =
        blame(outcome, entry->site->site, entry->before->of[judge->figure].high,
              entry->now->of[judge->figure].high);
    if (!culprit)
        return;
    entry->is_blamed = true;
    culprit->is_new = !entry->old;
    culprit->has_more_calls = calls_of(entry->now) > calls_of(entry->before);
    if (match->twin != NO_LINE)
        culprit->twin = judge->versions->now->sites.items[match->twin].site;
}

static const char *site_scope(struct pool *pool, const struct baseline_site *site)
{
    return pool_printf(pool, "%s in %s", function_name(site->function),
                       *site->name.function ? site->name.function : site->name.file);
}

static void add_count_outcome(const struct judge *judge, const struct entry_list *sites,
                              const struct entry *shown, enum breadth breadth, bool failed)
{
    static const char *const advice[] = {
        [IN_FUNCTION] = "The total held only because it fell elsewhere.",
        [AT_SITE] = "The total held only because it fell elsewhere.",
        [OF_KIND] = "The total held only because work of another kind went elsewhere.",
    };
    struct pool *pool = judge->verdict->job->pool;
    struct outcome *outcome = add_outcome(
        judge->verdict,
        (struct outcome){
            .gate = GATE_BASELINE,
            .test = judge->versions->test,
            .scope = breadth == IN_TOTAL ? "total"
                     : breadth == IN_FUNCTION
                         ? pool_printf(pool, "function %s", function_name(shown->function))
                         : site_scope(pool, shown->site),
            .key = figure_key(judge->figure),
            .kind = figure_kind(judge->figure),
            .baseline = shown->before->of[judge->figure].high,
            .limit = limit_of(judge, shown) + (breadth == IN_TOTAL ? judge->traded : 0),
            .actual = shown->now->of[judge->figure].high,
            .failed = failed,
            .file = judge->comparison->path,
            .advice = advice[breadth],
        });
    if (!failed)
        outcome->limit = MAX(outcome->limit, outcome->actual);
    EACH (entry, sites->entries)
        if (failed && entry->site &&
            (breadth != IN_FUNCTION || entry->function == shown->function) &&
            (breadth != OF_KIND || kind_of(entry->function) == kind_of(shown->function)))
            blame_site(judge, outcome, entry,
                       &judge->versions->matches[entry - sites->entries.items]);
}

static void judge_figure(const struct judge *judge, const struct entry_list *functions,
                         const struct entry_list *sites)
{
    const struct entry total = {.before = &judge->versions->before->total,
                                .now = &judge->versions->now->total};
    const struct entry *failed;
    if (excess_of(judge, &total) > judge->traded)
        add_count_outcome(judge, sites, &total, IN_TOTAL, true);
    else if ((failed = unexcused_rise(judge, functions)))
        add_count_outcome(judge, sites, failed, IN_FUNCTION, true);
    else if ((failed = unexcused_rise(judge, sites)))
        add_count_outcome(judge, sites, failed, AT_SITE, true);
    else if (judge->comparison->before->version > 1 && (failed = hidden_rise(judge, sites)))
        add_count_outcome(judge, sites, failed, OF_KIND, true);
    else if (!judge->versions->test)
        add_count_outcome(judge, sites, &total, IN_TOTAL, false);
}

static void note_improvement(struct verdict *verdict, const struct versions *versions,
                             enum figure figure)
{
    struct range_seen old = versions->before->total.of[figure];
    struct pool *pool = verdict->job->pool;
    int64_t fall = fall_of(versions, figure);
    /* A fall within the baseline's range is no news, nor are builds that another test now does. */
    if (fall <= old.high - old.low || (figure == FIGURE_BUILDS && fall <= -versions->extra_builds))
        return;
    ADD_TO_VERDICT(verdict, improvements, "%s%s%s fell from %s to %s (%s).", figure_key(figure),
                   versions->test ? " of " : "", text_or(versions->test, ""),
                   amount_text(pool, figure_kind(figure), old.low),
                   amount_text(pool, figure_kind(figure), old.low - fall),
                   show_share(fall, old.low).text);
}

void judge_counts(struct verdict *verdict, const struct comparison *comparison,
                  const struct versions *versions)
{
    struct entry_list functions = list_functions(versions), sites = list_sites(versions);
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        if (!(comparison->before->figures & FIGURE_BIT(figure)))
            continue;
        const struct tolerance *tolerance = &comparison->tolerances[figure];
        double allowance = tolerance->amount +
                           tolerance->share * versions->before->total.of[figure].high +
                           (figure == FIGURE_BUILDS ? MAX(versions->extra_builds, 0) : 0);
        /* The 1e-6 keeps 29% of 100, which comes to 28.999..., from being cut to 28. */
        struct judge judge = {
            verdict, comparison, versions, figure, to_whole(MIN(allowance + 1e-6, 0x1p59)), 0};
        for (enum figure other = 0; other < EXACT_FIGURES; other++)
            judge.traded += stands_in_for(figure, other) ? fall_of(versions, other) : 0;
        judge_figure(&judge, &functions, &sites);
        note_improvement(verdict, versions, figure);
    }
    EACH (entry, sites.entries)
        if (entry->site && (entry->is_blamed || entry->old || entry->was_nameless))
            count_evidence(verdict, entry->site->site, entry->is_blamed, growth_of(entry));
    free(functions.entries.items);
    free(sites.entries.items);
}
