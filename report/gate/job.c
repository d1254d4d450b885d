#include "report/gate/job.h"

#include "report/base/index.h"
#include "report/base/text.h"

#include <stdlib.h>
#include <string.h>

#define ADD_FAULT(job, ...) (*APPEND((job)->faults) = pool_printf((job)->pool, __VA_ARGS__))

const char *figure_key(enum figure figure)
{
    static const char *const keys[FIGURE_COUNT] = {
        "h2d_bytes",       "d2h_bytes",      "d2d_bytes",  "mapped_bytes",
        "commands",        "blocking_calls", "waits",      "small_transfers",
        "failed_calls",    "calls",          "bytes",      "untimed_commands",
        "dropped_records", "host_ns",        "blocked_ns", "device_ns",
        "quiet_ns",        "wall_ns",        "span_ns"};
    return keys[figure];
}

enum quantity_kind figure_kind(enum figure figure)
{
    if (figure >= FIGURE_HOST_NS)
        return QUANTITY_TIME;
    return figure <= FIGURE_MAPPED_BYTES || figure == FIGURE_BYTES ? QUANTITY_BYTES
                                                                   : QUANTITY_COUNT;
}

static void add_tally(struct figures *sum, const struct tally *tally)
{
    const uint64_t values[FIGURE_COUNT] = {
        [FIGURE_H2D_BYTES] = tally->h2d_bytes,
        [FIGURE_D2H_BYTES] = tally->d2h_bytes,
        [FIGURE_D2D_BYTES] = tally->d2d_bytes,
        [FIGURE_MAPPED_BYTES] = tally->mapped_bytes,
        [FIGURE_COMMANDS] = tally->commands,
        [FIGURE_BLOCKING_CALLS] = tally->blocking,
        [FIGURE_WAITS] = tally->waits,
        [FIGURE_SMALL_TRANSFERS] = tally->small_transfers,
        [FIGURE_FAILED_CALLS] = tally->failed,
        [FIGURE_CALLS] = tally->calls,
        [FIGURE_BYTES] = tally->bytes,
        [FIGURE_UNTIMED_COMMANDS] = tally->commands - tally->timed_commands,
        [FIGURE_HOST_NS] = tally->host_ns,
        [FIGURE_BLOCKED_NS] = tally->blocked_ns,
        [FIGURE_DEVICE_NS] = tally->device_ns,
    };
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        sum->of[figure] += values[figure];
}

struct gathering {
    struct job *job;
    struct index sites, kernels, launches, notes, traces;
    size_t run;
    const struct report *report;
    uint32_t *site_numbers; /* by the model's site */
};

static const char *keep(struct job *job, const char *text)
{
    return text ? pool_printf(job->pool, "%s", text) : NULL;
}

static struct figures *new_runs(struct job *job)
{
    return POOL_ARRAY(job->pool, struct figures, job->run_count);
}

static uint32_t number_text(struct index *index, const char *text)
{
    return index_add(index, text, strlen(text) + 1);
}

static uint32_t add_site(struct gathering *gathering, const struct site *site)
{
    struct job *job = gathering->job;
    struct location at = site->location;
    const char *place = at.line ? basename(text_or(at.file, "")) : text_or(at.module, "");
    uint32_t number =
        number_text(&gathering->sites,
                    pool_printf(gathering->report->model->pool, "%d\n%s\n%s\n%ju", site->function,
                                text_or(at.function, ""), place, at.line ? at.line : at.address));
    if (number == job->sites.count) {
        if (!job->binding_note)
            job->binding_note = keep(job, binding_note(gathering->report->model, &at));
        at.module = keep(job, at.module);
        at.function = keep(job, at.function);
        at.file = keep(job, at.file);
        *APPEND(job->sites) = (struct job_site){at, site->function, new_runs(job)};
    }
    add_tally(&job->sites.items[number].runs[gathering->run], &site->tally);
    return number;
}

/* Commands of one site that do the same work. */
struct alike {
    const struct call *example;
    uint64_t count;
    struct samples times;
};

static void add_launches(struct gathering *gathering, const struct call *example,
                         const struct tally *tally, int64_t quiet_ns)
{
    struct job *job = gathering->job;
    const char *name = text_or(gathering->report->model->kernels.items[example->kernel].name, "");
    uint32_t key[] = {number_text(&gathering->kernels, name),
                      gathering->site_numbers[example->site]};
    if (key[0] == job->kernels.count)
        *APPEND(job->kernels) = (struct job_kernel){keep(job, name), new_runs(job)};
    uint32_t number = index_add(&gathering->launches, key, sizeof key);
    if (number == job->launches.count)
        *APPEND(job->launches) = (struct job_launches){key[0], key[1], new_runs(job)};
    add_tally(&job->launches.items[number].runs[gathering->run], tally);
    add_tally(&job->kernels.items[key[0]].runs[gathering->run], tally);
    job->kernels.items[key[0]].runs[gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
}

/* Other work on a runner only ever adds time, so the quickest commands repeat best. */
static void add_alike(struct gathering *gathering, struct alike *alike)
{
    struct spread times = samples_finish(&alike->times);
    int64_t quiet_ns = (int64_t)times.count * MAX(times.p10, 0);
    struct job_site *site =
        &gathering->job->sites.items[gathering->site_numbers[alike->example->site]];
    site->runs[gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
    gathering->job->functions[site->function][gathering->run].of[FIGURE_QUIET_NS] += quiet_ns;
    struct tally tally = {
        .commands = alike->count, .timed_commands = times.count, .device_ns = MAX(times.total, 0)};
    if (alike->example->role == CLTAP_ROLE_KERNEL)
        add_launches(gathering, alike->example, &tally, quiet_ns);
}

static void add_commands(struct gathering *gathering)
{
    const struct model *model = gathering->report->model;
    struct index index = {0};
    ARRAY(struct alike) groups = {0};
    EACH (call, model->calls) {
        if (!is_command(call))
            continue;
        bool is_launch = call->role == CLTAP_ROLE_KERNEL;
        uint64_t key[] = {call->site, model->queues.items[call->queue].device, call->role,
                          is_launch ? call->kernel : call->flags & CALL_PINNED,
                          is_launch ? call->shape : call->bytes};
        uint32_t number = index_add(&index, key, sizeof key);
        struct alike *alike = number < groups.count ? &groups.items[number] : APPEND(groups);
        alike->example = call;
        alike->count++;
        if (call->flags & CALL_TIMED)
            samples_add(&alike->times, device_ns(call));
    }
    EACH (alike, groups)
        add_alike(gathering, alike);
    free(groups.items);
    index_free(&index);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In order, because threads and processes meet their devices in any. */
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

static void add_setup(struct gathering *gathering)
{
    struct job *job = gathering->job;
    const struct model *model = gathering->report->model;
    uint32_t options = 0;
    EACH (process, model->processes) {
        options |= process->tally.commands ? process->options : 0;
        job->lacks_hashes |= process->tally.commands && !(process->options & CLTAP_OPTION_HASH);
    }
    job->has_host_timing |= options & CLTAP_OPTION_HOST_TIMING;
    job->setups[gathering->run] = (struct setup){
        list_devices(job, model, false),
        list_devices(job, model, true),
        pool_printf(job->pool, "%s%s%s", options & CLTAP_OPTION_HOST_TIMING ? "host" : "device",
                    options & CLTAP_OPTION_STACKS ? " --stacks" : "",
                    options & CLTAP_OPTION_HASH ? " --hash" : ""),
    };
}

/* A site's part in the span is the time in it from the first command to the last. */
static void share_span(struct gathering *gathering)
{
    const struct model *model = gathering->report->model;
    int64_t from = INT64_MAX, span_ns = gathering->report->summary.span_ns;
    EACH (call, model->calls)
        if (is_command(call))
            from = MIN(from, call->start);
    EACH (call, model->calls) {
        if (call->end <= from)
            continue;
        struct job_site *site = &gathering->job->sites.items[gathering->site_numbers[call->site]];
        site->runs[gathering->run].of[FIGURE_SPAN_NS] +=
            MAX(MIN(call->end - from, span_ns) - MAX(call->start - from, 0), 0);
    }
}

static void add_figures(struct gathering *gathering)
{
    struct job *job = gathering->job;
    const struct report *report = gathering->report;
    const struct model *model = report->model;
    struct figures *total = &job->total[gathering->run];
    add_tally(total, &model->total);
    total->of[FIGURE_WALL_NS] = report->summary.wall_ns;
    total->of[FIGURE_SPAN_NS] = report->summary.span_ns;
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        add_tally(&job->functions[function][gathering->run], &model->functions[function]);
    gathering->site_numbers = POOL_ARRAY(model->pool, uint32_t, model->sites.count);
    for (size_t i = 0; i < model->sites.count; i++)
        gathering->site_numbers[i] = add_site(gathering, &model->sites.items[i]);
    add_commands(gathering);
    share_span(gathering);
    EACH (finding, report->findings.list)
        *APPEND(job->findings) = (struct job_finding){gathering->run,
                                                      gathering->site_numbers[finding->site],
                                                      finding->severity,
                                                      finding->saving_ns,
                                                      finding->rule,
                                                      keep(job, finding->message),
                                                      keep(job, finding->advice)};
    for (size_t i = 0; symbols_note(model->symbols, i); i++)
        if (number_text(&gathering->notes, symbols_note(model->symbols, i)) == job->notes.count)
            *APPEND(job->notes) = keep(job, symbols_note(model->symbols, i));
}

static void add_faults(struct gathering *gathering, const char *name)
{
    struct job *job = gathering->job;
    const struct report *report = gathering->report;
    const char *losses = "";
    EACH (loss, report->losses)
        losses = pool_printf(job->pool, "%s %s", losses, *loss);
    if (!report->complete)
        ADD_FAULT(job, "%s is incomplete.%s", name, losses);
    else if (report->model->total.commands == 0)
        ADD_FAULT(job,
                  "%s holds no OpenCL commands. Did the program find a device? 'cltap report' "
                  "lists its failed calls.",
                  name);
}

static void add_run(struct gathering *gathering, const char *path,
                    const struct report_options *options)
{
    struct job *job = gathering->job;
    const char *name = printable_text(job->pool, path);
    char real[PATH_MAX];
    uint32_t known = gathering->traces.count;
    if (realpath(path, real) && number_text(&gathering->traces, real) < known) {
        ADD_FAULT(job, "%s is named twice; each trace must be a run of its own.", name);
        return;
    }
    struct report *report = report_build(path, options);
    if (!report) {
        ADD_FAULT(job, "%s holds no trace that can be read.", name);
        return;
    }
    gathering->report = report;
    add_faults(gathering, name);
    add_figures(gathering);
    add_setup(gathering);
    report_free(report);
}

void job_load(struct job *job, char *const *paths, size_t count,
              const struct report_options *options)
{
    *job = (struct job){.pool = pool_create(), .run_count = count};
    if (count > MAX_RUNS) {
        ADD_FAULT(job, "%zu traces are more than the limit of %d.", count, MAX_RUNS);
        return;
    }
    job->total = new_runs(job);
    job->setups = POOL_ARRAY(job->pool, struct setup, count);
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        job->functions[function] = new_runs(job);
    struct gathering gathering = {.job = job};
    for (; gathering.run < count; gathering.run++)
        add_run(&gathering, paths[gathering.run], options);
    index_free(&gathering.sites);
    index_free(&gathering.kernels);
    index_free(&gathering.launches);
    index_free(&gathering.notes);
    index_free(&gathering.traces);
}

void job_free(struct job *job)
{
    free(job->sites.items);
    free(job->kernels.items);
    free(job->launches.items);
    free(job->findings.items);
    free(job->faults.items);
    free(job->notes.items);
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
