#include "report/base/text.h"
#include "report/gate/gathering.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, because the order in which threads and processes meet their devices varies. */
static const char *list_devices(struct job *job, const struct model *model, bool wants_drivers)
{
    ARRAY(const char *) names = {0};
    EACH (device, model->devices)
        if (device->commands)
            *APPEND(names) = text_or(wants_drivers ? device->driver_version : device->name, "?");
    SORT(names, compare_texts);
    const char *list = "";
    EACH (name, names)
        list = pool_printf(job->pool, "%s%s%s", list, *list ? " + " : "", *name);
    free(names.items);
    return list;
}

static void add_conditions(struct gathering *gathering)
{
    struct job *job = gathering->job;
    const struct model *model = gathering->model;
    uint32_t options = 0;
    EACH (process, model->processes) {
        options |= process->tally.commands ? process->options : 0;
        job->lacks_hashes |= process->tally.commands && !(process->options & CLTAP_OPTION_HASH);
    }
    job->has_host_timing |= options & CLTAP_OPTION_HOST_TIMING;
    const char *timing = options & CLTAP_OPTION_HOST_TIMING      ? "host"
                         : options & CLTAP_OPTION_SAMPLED_TIMING ? "sampled"
                                                                 : "device";
    job->conditions[gathering->run] = (struct conditions){
        list_devices(job, model, false),
        list_devices(job, model, true),
        pool_printf(job->pool, "%s%s%s%s", timing, options & CLTAP_OPTION_STACKS ? " --stacks" : "",
                    options & CLTAP_OPTION_HASH ? " --hash" : "",
                    options & CLTAP_OPTION_WATCH ? " --watch" : ""),
    };
}

static void add_totals(struct gathering *gathering)
{
    struct job *job = gathering->job;
    const struct model *model = gathering->model;
    add_tally(&job->total[gathering->run], &model->total);
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        add_tally(&job->functions[function][gathering->run], &model->functions[function]);
}

static void add_findings(struct gathering *gathering, const struct summary *summary)
{
    const struct model *model = gathering->model;
    struct findings findings = {0};
    findings_build(&findings, model, summary, &gathering->options->analysis->rules);
    EACH (finding, findings.list)
        *APPEND(gathering->job->findings) = (struct job_finding){
            gathering->run,
            gathering->site_of_caller[model->sites.items[finding->site].place->callers[0]],
            finding->severity,
            finding->saving_ns,
            finding->rule,
            keep_text(&gathering->copies, finding->message),
            keep_text(&gathering->copies, finding->advice)};
    findings_free(&findings);
}

static void add_analysis(struct gathering *gathering)
{
    struct summary summary = {0};
    summary_build(&summary, gathering->model, &gathering->options->analysis->summary);
    struct figures *total = &gathering->job->total[gathering->run];
    total->of[FIGURE_WALL_NS] = summary.wall_ns;
    total->of[FIGURE_SPAN_NS] = summary.span_ns;
    if (gathering->options->with_spans)
        share_span(gathering, summary.span_ns);
    if (gathering->options->with_findings)
        add_findings(gathering, &summary);
    summary_free(&summary);
}

static void add_pinning_and_tests(struct gathering *gathering)
{
    struct pinning pinning = find_pinning(gathering->model);
    EACH (call, pinning.calls) {
        struct job_site *site = job_site_of(gathering, call->caller);
        site->pinning = site->pinning ? site->pinning : new_runs(gathering->job);
        add_tally(&site->pinning[gathering->run], &call->tally);
    }
    if (gathering->options->by_test)
        gather_tests(gathering, &pinning);
    free(pinning.calls.items);
}

static void add_symbol_notes(struct gathering *gathering)
{
    const char *note;
    for (size_t i = 0; (note = symbols_note(gathering->model->symbols, i)); i++)
        if (number_text(&gathering->notes, note) == gathering->job->notes.count)
            *APPEND(gathering->job->notes) = keep_text(&gathering->copies, note);
}

static void add_run(struct gathering *gathering, const char *path)
{
    struct job *job = gathering->job;
    const struct job_options *options = gathering->options;
    const char *name = printable_text(job->pool, path);
    char real[PATH_MAX];
    uint32_t known = gathering->traces.count;
    if (realpath(path, real) && number_text(&gathering->traces, real) < known) {
        ADD_FAULT(job, "%s is named twice; each trace must be a run of its own.", name);
        return;
    }
    gathering->model = load_run(gathering, path, name);
    if (!gathering->model)
        return;
    add_totals(gathering);
    gather_sites(gathering);
    if (!options->is_version_1)
        add_pinning_and_tests(gathering);
    if (options->with_commands)
        gather_commands(gathering);
    if (options->with_spans || options->with_findings)
        add_analysis(gathering);
    add_symbol_notes(gathering);
    add_conditions(gathering);
    gathering->process_count += gathering->model->processes.count;
    model_free(gathering->model);
}

void job_load(struct job *job, char *const *paths, size_t count, const struct job_options *options)
{
    *job = (struct job){.pool = pool_create(), .run_count = count, .paths = paths};
    if (count > MAX_RUNS) {
        ADD_FAULT(job, "%zu traces are more than the limit of %d.", count, MAX_RUNS);
        return;
    }
    job->total = new_runs(job);
    job->conditions = POOL_ARRAY(job->pool, struct conditions, count);
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        job->functions[function] = new_runs(job);
    struct gathering gathering = {.job = job, .options = options, .copies.pool = job->pool};
    for (; gathering.run < count; gathering.run++)
        add_run(&gathering, paths[gathering.run]);
    struct index *indexes[] = {&gathering.frames,     &gathering.function_ids, &gathering.sites,
                               &gathering.kernels,    &gathering.launches,     &gathering.tests,
                               &gathering.test_sites, &gathering.notes,        &gathering.traces};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        index_free(indexes[i]);
    copies_free(&gathering.copies);
}

void job_free(struct job *job)
{
    FREE_ALL(job->frames.items, job->sites.items, job->tests.items, job->test_sites.items,
             job->kernels.items, job->launches.items, job->findings.items, job->faults.items,
             job->notes.items);
    pool_destroy(job->pool);
}

int64_t job_figure(const struct job *job, const struct figures *runs, enum figure figure)
{
    int64_t values[MAX_RUNS], highest = 0;
    for (size_t run = 0; run < job->run_count; run++) {
        values[run] = runs[run].of[figure];
        highest = MAX(highest, values[run]);
    }
    return figure_kind(figure) == QUANTITY_TIME ? median_of(values, job->run_count) : highest;
}
