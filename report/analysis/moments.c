#include "report/analysis/moments.h"

#include "report/analysis/window.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/model/stream.h"

enum { MILLISECOND = 1000000, SECOND = 1000000000 };

/* To lead a verdict, a moment must cost this share of the run, and be longer than the delays that
 * any busy machine causes now and then.
 */
static const double dominant_share = 0.25;
enum { LEAST_DOMINANT_NS = 50000000 };

static const struct {
    const char *name, *verb, *ending;
} slownesses[SLOWNESS_COUNT] = {
    [SLOW_ON_DEVICE] = {"run", "ran for", ""},
    [SLOW_TO_START] = {"start", "took", " to start"},
    [SLOW_CALL] = {"call", "took", " in the call"},
    [SLOW_TO_RETURN] = {"return", "returned", " after its work was done"},
    [SLOW_WAIT] = {"wait", "waited", ""},
};

const char *slowness_name(enum slowness how)
{
    return slownesses[how].name;
}

static const char *subject_of(const struct model *model, const struct call *call, bool is_command)
{
    const struct site *site = &model->sites.items[call->site];
    const char *place = location_text(model->pool, &site->location);
    if (is_command && call->role == CLTAP_ROLE_KERNEL)
        return pool_printf(model->pool, "kernel %s from %s",
                           model->kernels.items[call->kernel].name, place);
    if (is_command && is_transfer(call))
        return pool_printf(model->pool, "the %s of %s from %s", role_name(call->role),
                           show_bytes(call->bytes).text, place);
    return pool_printf(model->pool, "%s in %s", function_name(site->function), place);
}

const char *describe_moment(const struct report *report, const struct slow_moment *moment)
{
    const struct model *model = report->model;
    const struct call *call = call_at(model, moment->call);
    const char *clock = time_of_day_text(model, moment->start);
    uint32_t pid = model->processes.items[model->threads.items[call->thread].process].pid;
    return pool_printf(
        model->pool, "At %s%s%s into the run, %s%s %s %s%s, where %s is usual.", text_or(clock, ""),
        clock ? ", " : "", show_time(moment->start).text,
        subject_of(model, call, moment->how == SLOW_ON_DEVICE || moment->how == SLOW_TO_START),
        model->processes.count > 1 ? pool_printf(model->pool, " of process %u", pid) : "",
        slownesses[moment->how].verb, show_time(moment->duration_ns).text,
        slownesses[moment->how].ending, show_time(moment->usual_ns).text);
}

static const char *describe_device(const struct model *model, const struct slow_moment *moment)
{
    if (moment->others_ns > moment->duration_ns / 20)
        return pool_printf(model->pool,
                           "For %s of that time the device ran %scommands, above all %s.",
                           show_share(moment->others_ns, moment->duration_ns).text,
                           moment->how == SLOW_ON_DEVICE ? "other " : "",
                           subject_of(model, call_at(model, moment->longest_other), true));
    if (moment->has_untimed_commands)
        return "The commands of that time have no device times.";
    return moment->how == SLOW_ON_DEVICE ? "The device ran little else for this process."
                                         : "The device ran next to nothing for this process.";
}

/* From the samples on either side of the moment. */
static const char *describe_machine(const struct model *model, const struct slow_moment *moment)
{
    const struct thread *thread = &model->threads.items[call_at(model, moment->call)->thread];
    const struct machine_sample *before = NULL, *after = NULL;
    EACH (sample, model->processes.items[thread->process].machines) {
        before = sample->at <= moment->start ? sample : before;
        after = !after && sample->at >= moment->start + moment->duration_ns ? sample : after;
    }
    int64_t reach_ns = 3 * moment->duration_ns + SECOND;
    if (!before || !after || after->at <= before->at || after->at - before->at > reach_ns)
        return "";
    const struct cltap_machine *first = &before->record, *last = &after->record;
    int64_t ns = after->at - before->at,
            throttled_ns = clamp(last->throttled_ns - first->throttled_ns, 0, ns);
    uint64_t switches =
        last->involuntary_switches - MIN(first->involuntary_switches, last->involuntary_switches);
    return pool_printf(
        model->pool,
        " In the %s around it, the machine's load was %.1f on %u core%s; the process used %.1f of "
        "them, and was preempted %s time%s%s.",
        show_time(ns).text, last->load_thousandths / 1e3, last->online_cpus,
        plural(last->online_cpus), (double)clamp(last->cpu_ns - first->cpu_ns, 0, MAX_TIME_NS) / ns,
        show_count(switches).text, plural(switches),
        throttled_ns ? pool_printf(model->pool, " and held back by its cgroup for %s",
                                   show_time(throttled_ns).text)
                     : "");
}

const char *describe_surroundings(const struct report *report, const struct slow_moment *moment)
{
    const struct model *model = report->model;
    return pool_printf(model->pool, "%s%s", describe_device(model, moment),
                       describe_machine(model, moment));
}

const char *moment_options(const struct report *report, const struct slow_moment *moment)
{
    const struct model *model = report->model;
    /* Narrowing keeps calls by their start, and a command's call may be long before it runs. */
    int64_t margin = moment->duration_ns / 4;
    int64_t from = MIN(call_at(model, moment->call)->start, moment->start - margin);
    int64_t to = moment->start + moment->duration_ns + margin;
    return pool_printf(model->pool, "--from %jdms --to %jdms", MAX(from, 0) / MILLISECOND,
                       to / MILLISECOND + 1);
}

/* A ring keeps a part from before a gap only if that part has a slow moment, which is then what the
 * user is looking for.
 */
static bool was_kept_apart(const struct model *model, const struct slow_moment *moment)
{
    const struct thread *thread = &model->threads.items[call_at(model, moment->call)->thread];
    const struct process *process = &model->processes.items[thread->process];
    return process->options & CLTAP_OPTION_RING && !model->narrowed &&
           blank_ns(process, moment->start, process->end) > 0;
}

const char *describe_dominant_moment(const struct report *report)
{
    const struct summary *summary = &report->summary;
    if (summary->slowest.count == 0)
        return NULL;
    const struct slow_moment *moment = summary->slowest.items;
    int64_t lost_ns = moment->duration_ns - moment->usual_ns;
    int64_t span_ns = MAX(busy_span_ns(summary, summary->span_ns), lost_ns);
    bool dominates = lost_ns >= dominant_share * span_ns;
    EACH (finding, report->findings.list)
        dominates &= finding->saving_ns <= lost_ns;
    if (lost_ns < LEAST_DOMINANT_NS || !(dominates || was_kept_apart(report->model, moment)))
        return NULL;
    return pool_printf(report->model->pool, "One slow moment is %s of the run. %s",
                       show_share(lost_ns, span_ns).text, describe_moment(report, moment));
}

const char *describe_long_moment(const struct report *report)
{
    const struct slow_moment *moment = report->summary.slowest.items;
    if (!report->summary.slowest.count ||
        moment->duration_ns - moment->usual_ns < LEAST_DOMINANT_NS)
        return NULL;
    return describe_moment(report, moment);
}
