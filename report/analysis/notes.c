/* What the figures rest on. */
#include "report/analysis/caveats.h"
#include "report/base/text.h"
#include "report/base/units.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TO_CONCLUDE = 5,
    /* A run with more commands is no experiment: a lone write or read there is just its input or
     * result.
     */
    MOST_IN_EXPERIMENT = 100,
};

static void note_exit_statuses(struct report *report)
{
    const struct process *first = NULL;
    size_t count = 0;
    EACH (process, report->model->processes)
        if (process->exit_status > 0 && count++ == 0)
            first = process;
    if (count == 1)
        ADD_SENTENCE(
            report, notes,
            "Process %u exited with status %d, so it may have done only a part of its work.",
            first->pid, first->exit_status);
    else if (first)
        ADD_SENTENCE(report, notes,
                     "%s processes exited with a status other than 0, such as process %u with %d, "
                     "so they may have done only a part of their work.",
                     show_count(count).text, first->pid, first->exit_status);
}

static void note_costs(struct report *report, const struct report_options *options)
{
    EACH (device, report->model->devices) {
        if (!device->commands || device->calibration)
            continue;
        ADD_SENTENCE(
            report, notes,
            "%s %s and its driver, so its costs are fitted from this trace%s. Run 'cltap "
            "calibrate' on that machine to measure them.",
            options->model.calibration_path ? "The calibration given is not of"
                                            : "There is no calibration of",
            text_or(device->name, "this device"),
            !report->model->total.timed_commands   ? ""
            : device->own_cost == OWN_COST_SAMPLED ? ", as is what profiling adds to each command"
            : device->own_cost == OWN_COST_UNKNOWN
                ? ", and savings still include what profiling adds to each command"
                : ", and what profiling adds to each command is taken to be typical of its make");
    }
}

static bool is_main_command(enum cltap_role role)
{
    return role == CLTAP_ROLE_KERNEL || (role >= CLTAP_ROLE_WRITE && role <= CLTAP_ROLE_COPY);
}

static void note_few_samples(struct report *report)
{
    const char *list = "";
    EACH (group, report->summary.commands)
        if (group->count < LEAST_TO_CONCLUDE && is_main_command(group->role) &&
            !strstr(list, role_name(group->role)))
            list = pool_printf(report->model->pool, "%s%s%s (%ju)", list, *list ? ", " : "",
                               role_name(group->role), group->count);
    if (*list && report->model->total.commands <= MOST_IN_EXPERIMENT)
        ADD_SENTENCE(report, notes,
                     "Too few samples to conclude from: %s. A first call pays one-off costs; "
                     "repeat it to see the steady state.",
                     list);
}

static void note_judging(struct report *report)
{
    const struct findings *findings = &report->findings;
    int64_t span_ns = report->summary.span_ns;
    if (findings->combined_saving_ns > 0)
        ADD_SENTENCE(report, notes,
                     "A saving's share is of %s: from the first command to the last, less cltap's "
                     "own cost%s.",
                     show_time(findings->busy_span_ns).text,
                     rest_left_out_ns(&report->summary) ? " and the program's rests" : "");
    /* On an idle NVIDIA GPU, nine runs in ten come within 2%. */
    if (llabs(findings->modelled_span_ns - span_ns) > span_ns / 10)
        ADD_SENTENCE(report, notes,
                     "From the device's usual delays alone, this run would take %s, not %s. The "
                     "rest is not explained, so savings may be off by as much.",
                     show_time(findings->modelled_span_ns).text, show_time(span_ns).text);
    if (findings->silenced)
        ADD_SENTENCE(report, notes, "--silence left %s possible finding%s out.",
                     show_count(findings->silenced).text, plural(findings->silenced));
    if (report->model->narrowed)
        ADD_SENTENCE(report, notes, "This report is narrowed to a part of the run.");
}

const char *binding_note(const struct model *model, const struct location *location)
{
    if (!location->is_binding || model->places->has_callers)
        return NULL;
    return pool_printf(model->pool,
                       "Some calls are made inside a binding (%s), and this trace has no callers. "
                       "Record it again, without --no-callers, to name the line that calls it.",
                       location->file ? basename(location->file)
                                      : text_or(location->module, "unknown"));
}

static void note_sites(struct report *report, const struct report_options *options)
{
    const struct model *model = report->model;
    for (size_t i = 0; symbols_note(model->symbols, i); i++)
        *APPEND(report->notes) = symbols_note(model->symbols, i);
    EACH (finding, report->findings.list) {
        const char *note = binding_note(model, &model->sites.items[finding->site].location);
        if (note) {
            *APPEND(report->notes) = note;
            break;
        }
    }
    if (options->rules.silences.count && !report->findings.silenced)
        ADD_SENTENCE(report, notes, "--silence matched no finding.");
    EACH (stated, options->summary.bytes_per_item) {
        bool ran = false;
        EACH (kernel, model->kernels)
            ran |= strcmp(kernel->name, stated->kernel) == 0;
        if (!ran)
            ADD_SENTENCE(report, notes, "--bytes-per-item names %s, but no such kernel ran.",
                         printable_text(model->pool, stated->kernel));
    }
}

void list_notes(struct report *report, const struct report_options *options)
{
    EACH (note, report->model->trace->notes)
        *APPEND(report->notes) = *note;
    note_exit_statuses(report);
    note_timing(report);
    note_costs(report, options);
    note_few_samples(report);
    note_judging(report);
    note_watching(report);
    note_sites(report, options);
}
