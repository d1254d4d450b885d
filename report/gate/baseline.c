#include "report/gate/baseline.h"

#include "report/base/text.h"
#include "report/base/units.h"

#include <stdlib.h>
#include <string.h>

bool has_counts(const struct counts *counts)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (counts->of[figure].high)
            return true;
    return false;
}

static struct counts counts_of(const struct job *job, const struct figures *runs)
{
    struct counts counts;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        counts.of[figure] = (struct range_seen){INT64_MAX, job_figure(job, runs, figure)};
        for (size_t run = 0; run < job->run_count; run++)
            counts.of[figure].low = clamp(runs[run].of[figure], 0, counts.of[figure].low);
    }
    return counts;
}

/* Which queries fail depends on the machine's drivers, and how often on timing. */
static void count_functions(struct baseline *baseline, const struct job *job)
{
    struct figures *total = POOL_ARRAY(job->pool, struct figures, job->run_count);
    memcpy(total, job->total, job->run_count * sizeof *total);
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++) {
        const struct figures *runs = job->functions[function];
        if (!is_query(function))
            baseline->functions[function] = counts_of(job, runs);
        for (size_t run = 0; is_query(function) && run < job->run_count; run++)
            total[run].of[FIGURE_FAILED_CALLS] -= runs[run].of[FIGURE_FAILED_CALLS];
    }
    baseline->total = counts_of(job, total);
}

int compare_callers(const struct baseline_site *a, const struct baseline_site *b)
{
    int order = strcmp(a->file, b->file);
    return order ? order : strcmp(a->caller, b->caller);
}

static int in_source_order(const void *left, const void *right)
{
    const struct baseline_site *a = left, *b = right;
    const struct location *x = &a->site->location, *y = &b->site->location;
    int order = compare_callers(a, b);
    order = order ? order : x->line ? COMPARE(x->line, y->line) : COMPARE(x->address, y->address);
    return order ? order : COMPARE(a->function, b->function);
}

/* Clang names a lambda after its path and line, and so a template that takes one. */
static const char *stable_name(struct pool *pool, const char *function)
{
    const char *place = strstr(function, "(lambda at ");
    return place ? pool_printf(pool, "%.*s(lambda)", (int)(place - function), function) : function;
}

static void count_sites(struct baseline *baseline, const struct job *job)
{
    EACH (site, job->sites) {
        const struct location *at = &site->location;
        struct baseline_site counted = {
            .file = at->file ? basename(at->file) : text_or(at->module, ""),
            .caller = stable_name(job->pool, text_or(at->function, "")),
            .function = site->function,
            .counts = counts_of(job, site->runs),
            .host_ns = job_figure(job, site->runs, FIGURE_HOST_NS),
            .quiet_ns = job_figure(job, site->runs, FIGURE_QUIET_NS),
            .site = site,
        };
        if (has_counts(&counted.counts) && !is_query(site->function))
            *APPEND(baseline->sites) = counted;
    }
    SORT(baseline->sites, in_source_order);
}

static void add_timing(struct baseline *baseline, const struct job *job, struct timing timing,
                       const struct figures *runs)
{
    bool is_span = timing.kind == TIMING_SPAN;
    if (is_span || job_figure(job, runs, FIGURE_UNTIMED_COMMANDS) == 0) {
        timing.runs = POOL_ARRAY(job->pool, int64_t, job->run_count);
        for (; timing.count < job->run_count; timing.count++)
            timing.runs[timing.count] =
                runs[timing.count].of[is_span ? FIGURE_SPAN_NS : FIGURE_QUIET_NS];
        sort_values(timing.runs, timing.count);
    }
    *APPEND(baseline->timings) = timing;
}

static int by_kind_and_name(const void *left, const void *right)
{
    const struct timing *a = left, *b = right;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : strcmp(a->kernel, b->kernel);
}

static void add_timings(struct baseline *baseline, const struct job *job)
{
    struct figures *transfers = POOL_ARRAY(job->pool, struct figures, job->run_count);
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        for (size_t run = 0; is_transfer_function(function) && run < job->run_count; run++)
            for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
                transfers[run].of[figure] += job->functions[function][run].of[figure];
    baseline->setup = job->setups[0];
    add_timing(baseline, job, (struct timing){.kind = TIMING_SPAN, .kernel = ""}, job->total);
    add_timing(baseline, job, (struct timing){.kind = TIMING_TRANSFERS, .kernel = ""}, transfers);
    EACH (kernel, job->kernels)
        add_timing(baseline, job, (struct timing){.kind = TIMING_KERNEL, .kernel = kernel->name},
                   kernel->runs);
    SORT(baseline->timings, by_kind_and_name);
}

const char *setup_difference(struct pool *pool, const struct setup *a, const struct setup *b)
{
    if (strcmp(a->device, b->device) != 0)
        return pool_printf(pool, "devices: '%s' and '%s'", a->device, b->device);
    if (strcmp(a->driver, b->driver) != 0)
        return pool_printf(pool, "drivers: '%s' and '%s'", a->driver, b->driver);
    if (strcmp(a->timing, b->timing) != 0)
        return pool_printf(pool, "timing modes: '%s' and '%s'", a->timing, b->timing);
    return NULL;
}

static const char *fault_in_times(const struct job *job)
{
    if (job->run_count < LEAST_TIMED_RUNS || job->run_count > MOST_TIMED_RUNS)
        return pool_printf(job->pool, "--time needs from %d to %d runs, and was given %zu.",
                           LEAST_TIMED_RUNS, MOST_TIMED_RUNS, job->run_count);
    for (size_t run = 1; run < job->run_count; run++) {
        const char *difference = setup_difference(job->pool, job->setups, &job->setups[run]);
        if (difference)
            return pool_printf(job->pool, "--time cannot mix runs with different %s.", difference);
    }
    return NULL;
}

void baseline_of_job(struct baseline *baseline, struct job *job, bool with_times)
{
    *baseline = (struct baseline){0};
    if (job->faults.count)
        return;
    count_functions(baseline, job);
    count_sites(baseline, job);
    const char *fault = with_times ? fault_in_times(job) : NULL;
    if (baseline->sites.count > MAX_BASELINE_SITES)
        fault = pool_printf(job->pool, "A baseline holds at most %s call sites, and this has %s.",
                            show_count(MAX_BASELINE_SITES).text,
                            show_count(baseline->sites.count).text);
    if (fault)
        *APPEND(job->faults) = fault;
    else if (with_times)
        add_timings(baseline, job);
}

void baseline_free(struct baseline *baseline)
{
    free(baseline->sites.items);
    free(baseline->timings.items);
}
