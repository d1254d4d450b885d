#include "report/analysis/caveats.h"
#include "report/analysis/verdict.h"
#include "report/analysis/window.h"
#include "report/base/text.h"
#include "report/base/units.h"

#include <stdlib.h>
#include <string.h>

/* The rest of a longer one would push the findings off the first screen. */
enum { LONGEST_COMMAND_LINE = 100 };

static const char *compose_title(const struct model *model)
{
    const char *title = text_or(model->processes.items[0].command_line, "A program");
    if (strlen(title) > LONGEST_COMMAND_LINE) {
        const char *space = memrchr(title, ' ', LONGEST_COMMAND_LINE);
        title = space ? pool_printf(model->pool, "%.*s ...", (int)(space - title), title) : title;
    }
    if (model->processes.count > 1)
        title = pool_printf(model->pool, "%s and %s more process%s", title,
                            show_count(model->processes.count - 1).text,
                            model->processes.count > 2 ? "es" : "");
    size_t used = 0;
    EACH (device, model->devices)
        if (device->commands && used++ == 0)
            title = pool_printf(model->pool, "%s, on %s", title,
                                text_or(device->name, "an unknown device"));
    return used > 1 ? pool_printf(model->pool, "%s and %zu more device%s", title, used - 1,
                                  plural(used - 1))
                    : title;
}

struct report *report_open(const char *trace_path, const struct model_options *options)
{
    struct model *model = model_load(trace_path, options);
    if (!model)
        return NULL;
    struct report *report = NEW_ARRAY(struct report, 1);
    report->model = model;
    report->title = compose_title(model);
    report->window = describe_window(model, &options->narrowing);
    list_losses(report);
    return report;
}

struct report *report_build(const char *trace_path, const struct report_options *options)
{
    struct report *report = report_open(trace_path, &options->model);
    if (!report)
        return NULL;
    summary_build(&report->summary, report->model, &options->summary);
    findings_build(&report->findings, report->model, &report->summary, &options->rules);
    list_notes(report, options);
    report->verdict = compose_verdict(report);
    return report;
}

void report_free(struct report *report)
{
    free(report->losses.items);
    free(report->notes.items);
    findings_free(&report->findings);
    summary_free(&report->summary);
    model_free(report->model);
    free(report);
}
