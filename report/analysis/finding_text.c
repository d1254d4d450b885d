/* What every format says of a finding: its saving, and the command that would test it. */
#include "report/analysis/report.h"
#include "report/base/units.h"
#include "report/rules/in_flight.h"

#include <ctype.h>
#include <fnmatch.h>

enum { LONGEST_COMMAND_SHOWN = 48 };

const char *saving_text(const struct report *report, int64_t saving_ns)
{
    const struct findings *findings = &report->findings;
    bool fits = saving_ns <= findings->unprofiled_span_ns;
    int64_t of_ns = fits ? findings->busy_span_ns : findings->unprofiled_run_ns;
    return pool_printf(report->model->pool, "%s (%s%s)", show_time(saving_ns).text,
                       show_share(saving_ns, MAX(of_ns, saving_ns)).text,
                       fits ? "" : " of the whole run");
}

const char *saving_each_text(const struct report *report, const struct finding *finding)
{
    struct occurrences each = occurrences_of(&report->summary, finding->site);
    if (!each.name || finding->saving_ns <= 0)
        return NULL;
    return pool_printf(report->model->pool, "%s%s for each %s, on average over %s.",
                       finding->is_upper_bound ? "Up to " : "",
                       show_time(finding->saving_ns / (int64_t)each.count).text, each.name,
                       show_count(each.count).text);
}

/* The recorded command line, if it is short and has nothing that a shell would interpret. A reader
 * may paste it into one, and the trace may be a stranger's.
 */
static const char *program_text(const struct model *model)
{
    const char *line = model->processes.items[0].command_line;
    if (!line || model->processes.count > 1 || strlen(line) > LONGEST_COMMAND_SHOWN)
        return "PROGRAM";
    if (fnmatch("command-+([0-9])", line, FNM_EXTMATCH) == 0) /* as a pack redacts it */
        return "PROGRAM";
    for (const char *at = line; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" ./_-+=:,", *at))
            return "PROGRAM";
    return line;
}

const char *try_command(const struct model *model)
{
    return pool_printf(model->pool, "cltap try -- %s", program_text(model));
}

const char *settling_command(const struct report *report, const struct finding *finding)
{
    const struct model *model = report->model;
    if (finding->settled_by)
        return pool_printf(model->pool, "cltap run %s -- %s", finding->settled_by,
                           program_text(model));
    bool is_watched = false;
    EACH (edit, finding->edits)
        is_watched |= edit->is_watched && !finding->is_barred_in_flight;
    return finding->safety == SAFETY_CHECK && (is_watched || try_applies(model, finding))
               ? try_command(model)
               : NULL;
}
