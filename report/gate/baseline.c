#include "report/gate/baseline.h"

#include "report/base/text.h"
#include "report/base/units.h"

#include <stdlib.h>
#include <string.h>

/* What a baseline holds of one run of a site. */
static int64_t counted(const struct baseline *baseline, const struct job_site *site, size_t run,
                       enum figure figure)
{
    if (!(baseline->figures & FIGURE_BIT(figure)) || !repeats_exactly(site->function, figure))
        return 0;
    return site->runs[run].of[figure] - (site->pinning ? site->pinning[run].of[figure] : 0);
}

static void add_run(struct counts *counts, size_t run, const struct figures *figures)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        struct range_seen *range = &counts->of[figure];
        int64_t value = MAX(figures->of[figure], 0);
        *range = (struct range_seen){run ? MIN(range->low, value) : value, MAX(range->high, value)};
    }
}

static void count_functions(struct baseline *baseline, const struct job *job)
{
    for (size_t run = 0; run < job->run_count; run++) {
        struct figures total = {0}, functions[CLTAP_FUNCTION_COUNT] = {0};
        EACH (site, job->sites)
            for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
                total.of[figure] += counted(baseline, site, run, figure);
                functions[site->function].of[figure] += counted(baseline, site, run, figure);
            }
        add_run(&baseline->whole.total, run, &total);
        for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
            add_run(&baseline->whole.functions[function], run, &functions[function]);
    }
}

/* By name, and then in the order of the source, going by the outermost line that differs. */
static int in_source_order(const void *left, const void *right)
{
    const struct job_site *a = ((const struct baseline_site *)left)->site,
                          *b = ((const struct baseline_site *)right)->site;
    int order = compare_line_names(&a->name, &b->name);
    for (size_t i = a->frame_count, k = b->frame_count; !order && i > 0 && k > 0;)
        order = compare_positions(&a->frames[--i]->location, &b->frames[--k]->location);
    return order ?: COMPARE(a->function, b->function) ?: COMPARE(a, b);
}

static void count_sites(struct baseline *baseline, const struct job *job, struct copies *copies)
{
    EACH (site, job->sites) {
        struct counts counts = {0};
        for (size_t run = 0; run < job->run_count; run++) {
            struct figures figures;
            for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
                figures.of[figure] = counted(baseline, site, run, figure);
            add_run(&counts, run, &figures);
        }
        if (has_counts(&counts))
            *APPEND(baseline->whole.sites) = (struct baseline_site){
                .name = site->name,
                .function = site->function,
                .counts = keep_counts(copies, &counts),
                .host_ns = job_figure(job, site->runs, FIGURE_HOST_NS),
                .quiet_ns = job_figure(job, site->runs, FIGURE_QUIET_NS),
                .site = site,
            };
    }
    SORT(baseline->whole.sites, in_source_order);
}

int compare_tests(const void *left, const void *right)
{
    return strcmp(((const struct baseline_test *)left)->name,
                  ((const struct baseline_test *)right)->name);
}

struct baseline_test *find_test(const struct baseline *baseline, const char *name)
{
    if (baseline->tests.count == 0)
        return NULL;
    return bsearch(&(struct baseline_test){.name = name}, baseline->tests.items,
                   baseline->tests.count, sizeof *baseline->tests.items, compare_tests);
}

void drop_left_out_tests(struct baseline *baseline)
{
    size_t kept = 0;
    EACH (test, baseline->tests) {
        bool is_left_out = false;
        EACH (pattern, baseline->processes.left_out)
            is_left_out |= matches_pattern(*pattern, test->name);
        if (is_left_out)
            free(test->sites.items);
        else
            baseline->tests.items[kept++] = *test;
    }
    baseline->tests.count = kept;
}

static void count_tests(struct baseline *baseline, const struct job *job, struct copies *copies)
{
    EACH (test, job->tests)
        *APPEND(baseline->tests) =
            (struct baseline_test){test->name, {0}, test->borrowed_builds.high, test};
    EACH (part, job->test_sites) {
        const struct job_site *site = &job->sites.items[part->site];
        struct counts counts = {0};
        for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
            if (baseline->figures & FIGURE_BIT(figure))
                counts.of[figure] = part->counts->of[figure];
            /* In a run of the test that lacked the site, its counts were 0. */
            if (part->run_count < job->tests.items[part->test].run_count)
                counts.of[figure].low = 0;
        }
        if (has_counts(&counts))
            *APPEND(baseline->tests.items[part->test].sites) = (struct baseline_site){
                site->name,    site->function,      keep_counts(copies, &counts),
                part->shared,  part->repeats_build, part->lasts,
                part->process, .site = site};
    }
    EACH (test, baseline->tests)
        SORT(test->sites, in_source_order);
    drop_left_out_tests(baseline);
    SORT(baseline->tests, compare_tests);
}

size_t count_baseline_sites(const struct baseline *baseline)
{
    size_t count = baseline->whole.sites.count;
    EACH (test, baseline->tests)
        count += test->sites.count;
    return count;
}

static struct lines lines_of(struct site_list sites)
{
    struct lines lines = {NEW_ARRAY(struct line, sites.count), 0};
    EACH (site, sites)
        lines.items[lines.count++] = (struct line){
            &site->name, site->function, site->site ? &site->site->location : NULL, site->counts};
    return lines;
}

struct line_match *match_sites(struct site_list before, struct site_list now)
{
    struct lines old = lines_of(before), new = lines_of(now);
    struct line_match *matches = match_lines(old, new, counts_are_unchanged);
    free(old.items);
    free(new.items);
    return matches;
}

bool was_nameless(struct site_list before, const struct baseline_site *site)
{
    const struct location *at = &site->site->frames[site->site->own_frame]->location;
    if (!at->line || !at->module)
        return false;
    /* A module's nameless sites sort before its others. */
    size_t low = 0;
    for (size_t high = before.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(before.items[middle].name.file, at->module) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < before.count; low++) {
        const struct baseline_site *old = &before.items[low];
        if (*old->name.function || strcmp(old->name.file, at->module) != 0)
            return false;
        if (old->function == site->function)
            return true;
    }
    return false;
}

bool has_nameless_sites(const struct job *job)
{
    EACH (site, job->sites)
        for (size_t i = 0; i <= site->own_frame; i++) {
            const struct location *at = &site->frames[i]->location;
            /* Below the user's line, a module that is still as it ran is just a stripped library.
             */
            if (at->ownership >= CODE_WITHOUT_LINES && at->module && !at->function && !at->line &&
                (i == site->own_frame || !at->source_limits))
                return true;
        }
    return false;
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
    baseline->conditions = job->conditions[0];
    add_timing(baseline, job, (struct timing){.kind = TIMING_SPAN, .kernel = ""}, job->total);
    add_timing(baseline, job, (struct timing){.kind = TIMING_TRANSFERS, .kernel = ""}, transfers);
    EACH (kernel, job->kernels)
        add_timing(baseline, job, (struct timing){.kind = TIMING_KERNEL, .kernel = kernel->name},
                   kernel->runs);
    SORT(baseline->timings, by_kind_and_name);
}

const char *difference_in_conditions(struct pool *pool, const struct conditions *a,
                                     const struct conditions *b)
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
    if (job->kernels.count > MAX_TIMED_KERNELS)
        return pool_printf(job->pool, "--time takes at most %d kernel names, and this has %zu.",
                           MAX_TIMED_KERNELS, job->kernels.count);
    for (size_t run = 1; run < job->run_count; run++) {
        const char *difference =
            difference_in_conditions(job->pool, job->conditions, &job->conditions[run]);
        if (difference)
            return pool_printf(job->pool, "--time cannot mix runs with different %s.", difference);
    }
    return NULL;
}

void baseline_of_job(struct baseline *baseline, struct job *job, bool with_times)
{
    if (job->faults.count)
        return;
    struct copies copies = {.pool = job->pool};
    if (baseline->by_test) {
        count_tests(baseline, job, &copies);
    } else {
        count_functions(baseline, job);
        count_sites(baseline, job, &copies);
    }
    copies_free(&copies);
    const char *fault = with_times ? fault_in_times(job) : NULL;
    if (baseline->by_test && baseline->tests.count == 0)
        fault = "Every test is left out.";
    if (count_baseline_sites(baseline) > MAX_BASELINE_SITES)
        fault = pool_printf(job->pool, "A baseline holds at most %s call sites, and this has %s.",
                            show_count(MAX_BASELINE_SITES).text,
                            show_count(count_baseline_sites(baseline)).text);
    if (fault)
        *APPEND(job->faults) = fault;
    else if (with_times)
        add_timings(baseline, job);
}

void baseline_free(struct baseline *baseline)
{
    EACH (test, baseline->tests)
        free(test->sites.items);
    free(baseline->tests.items);
    free_process_rules(&baseline->processes);
    free(baseline->whole.sites.items);
    free(baseline->timings.items);
}
