/* Judges times, which vary from run to run.
 *
 * Each of the baseline's runs is first made as much slower as is allowed: by the minimum effect, or
 * by as much as the runs differ among themselves. A time fails if today's runs still rank above
 * those. With 10% allowed, runs of 100 to 104 ms become 110 to 114 ms. Five runs of 120 ms beat
 * them all, which chance does one time in 252, so they fail.
 */
#include "report/base/units.h"
#include "report/gate/gates.h"
#include "report/gate/shell.h"

#include <stdlib.h>
#include <string.h>

static const double significance = 0.01;

/* A rise of less than this share of the span is no effect, however brief the kernel. */
static const double least_share_of_span = 0.01;

/* A site is named if it explains this much of the change. */
static const double notable_share = 0.1;

double chance_of_ranks(const int64_t *before, size_t before_count, const int64_t *now,
                       size_t now_count)
{
    size_t upsets = 0;
    for (size_t i = 0; i < before_count; i++)
        for (size_t j = 0; j < now_count; j++)
            upsets += now[j] <= before[i];
    /* An upset is a pair in which the new run is not the slower. After round i, row j holds the
     * chance of each number of upsets among i old and j new runs. The slowest of them is either an
     * old run, which makes j upsets, or a new one, which makes none.
     */
    size_t width = upsets + 1;
    double *chances = NEW_ARRAY(double, (now_count + 1) * width), sum = 0;
    for (size_t j = 0; j <= now_count; j++)
        chances[j * width] = 1;
    for (size_t i = 1; i <= before_count; i++)
        for (size_t j = 1; j <= now_count; j++)
            for (size_t at = j * width + upsets, u = width; u-- > 0; at--)
                chances[at] =
                    (i * (u >= j ? chances[at - j] : 0) + j * chances[at - width]) / (i + j);
    for (size_t u = 0; u <= upsets; u++)
        sum += chances[now_count * width + u];
    free(chances);
    return sum;
}

/* The width of the middle half of the runs. */
static int64_t noise_of(const struct timing *timing)
{
    return timing->runs[timing->count - 1 - timing->count / 4] - timing->runs[timing->count / 4];
}

/* A runner whose runs differ much also differs much from job to job, which ranks cannot show. */
static int64_t allowed(const struct comparison *comparison, int64_t ns, int64_t noise_ns)
{
    const struct timing *span = comparison->before->timings.items;
    double rise =
        MAX(comparison->min_effect * ns, least_share_of_span * median_of(span->runs, span->count));
    return ns + MAX(to_whole(MIN(rise, 0x1p59)), noise_ns);
}

static bool launches(const struct job *job, const struct job_site *site, const char *kernel)
{
    EACH (some, job->launches)
        if (&job->sites.items[some->site] == site &&
            strcmp(job->kernels.items[some->kernel].name, kernel) == 0)
            return true;
    return false;
}

static void blame_sites(struct verdict *verdict, const struct comparison *comparison,
                        const struct line_match *matches, const struct timing *timing,
                        struct outcome *outcome)
{
    bool is_span = timing->kind == TIMING_SPAN;
    EACH (site, comparison->now->whole.sites) {
        uint32_t match = matches[site - comparison->now->whole.sites.items].before;
        const struct baseline_site *old =
            match == NO_LINE ? NULL : &comparison->before->whole.sites.items[match];
        int64_t before = !old ? 0 : is_span ? old->host_ns : old->quiet_ns;
        int64_t actual = is_span ? site->host_ns : site->quiet_ns;
        if (was_nameless(comparison->before->whole.sites, site))
            note_nameless_site(verdict, site);
        else if (is_span || (timing->kind == TIMING_TRANSFERS
                                 ? is_transfer_function(site->function)
                                 : launches(verdict->job, site->site, timing->kernel)))
            blame(outcome, site->site, before, actual);
    }
    merge_culprits(outcome, to_whole(notable_share * outcome->change));
    if (is_span && outcome->culprits.count == 0 && !verdict->nameless_module)
        outcome->advice = "No OpenCL call explains it: look at the host's own code.";
}

static void judge_timing(struct verdict *verdict, const struct comparison *comparison,
                         const struct line_match *matches, const struct timing *before,
                         const struct timing *now, const char *scope)
{
    struct pool *pool = verdict->job->pool;
    int64_t limits[MOST_TIMED_RUNS], now_limits[MOST_TIMED_RUNS];
    int64_t noise_ns = MAX(noise_of(before), noise_of(now));
    for (size_t i = 0; i < before->count; i++)
        limits[i] = allowed(comparison, before->runs[i], noise_ns);
    for (size_t i = 0; i < now->count; i++)
        now_limits[i] = allowed(comparison, now->runs[i], noise_ns);
    struct outcome outcome = {
        .gate = GATE_TIME,
        .scope = scope,
        .key = figure_key(now->kind == TIMING_SPAN ? FIGURE_SPAN_NS : FIGURE_QUIET_NS),
        .kind = QUANTITY_TIME,
        .baseline = median_of(before->runs, before->count),
        .limit = median_of(limits, before->count),
        .actual = median_of(now->runs, now->count),
        .file = comparison->path,
    };
    outcome.failed = outcome.actual > outcome.limit &&
                     chance_of_ranks(limits, before->count, now->runs, now->count) <= significance;
    struct outcome *added = add_outcome(verdict, outcome);
    const char *subject =
        now->kind == TIMING_SPAN ? "The span" : pool_printf(pool, "The time of %s", scope);
    if (outcome.failed)
        blame_sites(verdict, comparison, matches, now, added);
    else if (outcome.actual > allowed(comparison, outcome.baseline, 0))
        ADD_TO_VERDICT(verdict, notes,
                       "%s went from %s to %s, but the runs vary too much to be sure; a quieter "
                       "runner would tell.",
                       subject, show_time(outcome.baseline).text, show_time(outcome.actual).text);
    else if (outcome.actual < outcome.baseline &&
             chance_of_ranks(now_limits, now->count, before->runs, before->count) <= significance)
        ADD_TO_VERDICT(verdict, improvements, "%s fell from %s to %s.", subject,
                       show_time(outcome.baseline).text, show_time(outcome.actual).text);
}

static const struct timing *find_timing(const struct baseline *baseline, const struct timing *like)
{
    EACH (timing, baseline->timings)
        if (timing->kind == like->kind && strcmp(timing->kernel, like->kernel) == 0)
            return timing;
    return NULL;
}

void judge_times(struct verdict *verdict, const struct comparison *comparison,
                 const struct line_match *matches)
{
    struct pool *pool = verdict->job->pool;
    const char *difference = difference_in_conditions(pool, &comparison->before->conditions,
                                                      &comparison->now->conditions);
    if (difference) {
        ADD_TO_VERDICT(verdict, faults,
                       "Times cannot be compared: the baseline and these runs have different %s. "
                       "Make the baseline as you make the runs, or leave out --time.",
                       difference);
        return;
    }
    EACH (before, comparison->before->timings) {
        const struct timing *now = find_timing(comparison->now, before);
        const char *scope = before->kind == TIMING_KERNEL
                                ? pool_printf(pool, "kernel %s", before->kernel)
                            : before->kind == TIMING_SPAN ? "total"
                                                          : "transfers";
        if (!now)
            ADD_TO_VERDICT(verdict, notes, "The baseline's %s no longer runs.", scope);
        else if (!now->runs)
            ADD_TO_VERDICT(verdict, faults,
                           "The time of %s was not measured: the driver gave bad timestamps or "
                           "none. For more, run: cltap report %s",
                           scope, shell_path(pool, verdict->job->paths[0], "TRACE"));
        else
            judge_timing(verdict, comparison, matches, before, now, scope);
    }
}
