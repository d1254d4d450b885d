/* A verdict says, in this order and each only where it applies: why the times cannot be trusted,
 * what failed, what can safely be saved, what more can be saved on a condition, and how to find
 * out. With nothing to save, it names the largest cost.
 */
#include "report/analysis/verdict.h"

#include "report/analysis/caveats.h"
#include "report/analysis/largest_cost.h"
#include "report/analysis/moments.h"
#include "report/base/units.h"
#include "report/rules/in_flight.h"

#include <ctype.h>

/* Of the span. Advice that adds less to the safe changes is left to the list of findings. */
static const double least_further_share = 0.05;

struct verdict {
    const struct report *report;
    struct pool *pool;
    const char *text;
};

#define WORDS(verdict, ...) pool_printf((verdict)->pool, __VA_ARGS__)

static void say(struct verdict *verdict, const char *sentence)
{
    if (sentence)
        verdict->text = verdict->text ? WORDS(verdict, "%s %s", verdict->text, sentence) : sentence;
}

/* The first finding with a saving that is safe, or with one that is not; NULL if there is none. */
static const struct finding *first_saving(const struct findings *findings, bool is_safe,
                                          enum severity least)
{
    EACH (finding, findings->list)
        if (finding->saving_ns > 0 && !finding->is_outdone && finding->severity >= least &&
            (finding->safety == SAFETY_SAFE) == is_safe)
            return finding;
    return NULL;
}

/* "merge the small writes in step (main.c:42), with edits to 2 other lines" */
static const char *remedy_text(struct verdict *verdict, const struct finding *finding)
{
    const struct site *site = &verdict->report->model->sites.items[finding->site];
    size_t others = 0;
    EACH (edit, finding->edits)
        others += edit->site != finding->site && edit->action != ACTION_KEEP && !edit->is_inherited;
    return WORDS(
        verdict, "%s in %s%s", finding->remedy, location_text(verdict->pool, &site->location),
        others ? WORDS(verdict, ", with edits to %zu other line%s", others, plural(others)) : "");
}

static void say_fix(struct verdict *verdict, const struct finding *finding)
{
    const struct findings *findings = &verdict->report->findings;
    const char *remedy = remedy_text(verdict, finding);
    bool has_start_up = finding->saving_ns <= findings->unprofiled_span_ns &&
                        findings->unprofiled_span_ns < 0.85 * findings->unprofiled_run_ns;
    say(verdict, WORDS(verdict, "%c%s, and the run ends %s%s sooner%s.", toupper(*remedy),
                       remedy + 1, finding->is_upper_bound ? "up to " : "",
                       saving_text(verdict->report, finding->saving_ns),
                       has_start_up ? ", start-up aside" : ""));
}

static void say_safe_saving(struct verdict *verdict, const struct finding *finding)
{
    int64_t all_ns = verdict->report->findings.safe_saving_ns;
    say_fix(verdict, finding);
    say(verdict, all_ns > finding->saving_ns
                     ? WORDS(verdict, "That is safe; all the safe changes save %s.",
                             saving_text(verdict->report, all_ns))
                     : "That is safe.");
}

static void say_condition(struct verdict *verdict, const struct finding *finding)
{
    const char *assumes = finding->assumes, *end = strstr(assumes, ". ");
    say(verdict,
        WORDS(verdict, "That %s that %c%.*s",
              finding->safety == SAFETY_REDESIGN ? "takes a redesign, and assumes" : "assumes",
              tolower(*assumes), (int)(end ? end - assumes : (long)strlen(assumes)), assumes + 1));
}

/* Savings overlap, so a finding's own is given only if it includes the safe one's. */
static void say_further_saving(struct verdict *verdict, const struct finding *finding)
{
    const struct findings *findings = &verdict->report->findings;
    bool inherits = false, is_upper_bound = false;
    EACH (edit, finding->edits)
        inherits |= edit->is_inherited;
    if (inherits && finding->saving_ns > findings->safe_saving_ns) {
        say(verdict,
            WORDS(verdict, "To save %s%s in all, also %s.", finding->is_upper_bound ? "up to " : "",
                  saving_text(verdict->report, finding->saving_ns), remedy_text(verdict, finding)));
        return;
    }
    EACH (other, findings->list)
        is_upper_bound |= other->is_upper_bound && other->saving_ns > 0;
    say(verdict, WORDS(verdict, "All the advice together saves %s%s: next, %s.",
                       is_upper_bound ? "up to " : "",
                       saving_text(verdict->report, findings->combined_saving_ns),
                       remedy_text(verdict, finding)));
}

static void say_what_to_run(struct verdict *verdict, const struct finding *safe,
                            const struct finding *conditional)
{
    const struct model *model = verdict->report->model;
    const char *command = conditional ? settling_command(verdict->report, conditional) : NULL;
    if (command)
        say(verdict, WORDS(verdict, "To find out: '%s'.", command));
    if (command && !conditional->settled_by)
        return;
    if ((safe && try_applies(model, safe)) || (conditional && try_applies(model, conditional)))
        say(verdict,
            WORDS(verdict, "To measure the saving with no edit: '%s'.", try_command(model)));
}

/* False if no finding is worth the verdict. */
static bool say_savings(struct verdict *verdict)
{
    const struct findings *findings = &verdict->report->findings;
    const struct finding *conditional = first_saving(findings, false, SEVERITY_WARNING);
    const struct finding *safe = first_saving(findings, true, SEVERITY_WARNING);
    if (!safe && conditional)
        safe = first_saving(findings, true, SEVERITY_INFO);
    if (safe && safe->severity >= SEVERITY_WARNING &&
        findings->combined_saving_ns - findings->safe_saving_ns <
            least_further_share * findings->busy_span_ns)
        conditional = NULL;
    if (safe)
        say_safe_saving(verdict, safe);
    if (conditional) {
        (safe ? say_further_saving : say_fix)(verdict, conditional);
        say_condition(verdict, conditional);
    }
    say_what_to_run(verdict, safe, conditional);
    return safe || conditional;
}

static void say_failures(struct verdict *verdict)
{
    uint64_t failed = 0;
    EACH (finding, verdict->report->findings.list)
        failed += finding->is_failure ? finding->count : 0;
    if (failed)
        say(verdict, WORDS(verdict, "%s call%s failed.", show_count(failed).text, plural(failed)));
}

static const char *describe_sign(struct pool *pool, const struct machine *machine)
{
    switch (machine->crowding) {
    case CROWDED_BY_TASKS:
        return pool_printf(pool, "about %.0f tasks shared %u core%s", machine->runnable_tasks,
                           machine->online_cpus, plural(machine->online_cpus));
    case CROWDED_ON_ITS_CORES:
        return pool_printf(pool, "the program's threads waited %s for a core",
                           show_time(machine->waited_for_core_ns).text);
    case CROWDED_BY_LIMIT:
        return pool_printf(pool, "a limit of %.3g CPUs held the program back for %s",
                           machine->cpu_limit, show_time(machine->throttled_ns).text);
    default:
        return pool_printf(pool, "%s waits took far longer than the calibration says",
                           show_count(machine->late_waits).text);
    }
}

const char *describe_crowding(const struct report *report)
{
    const struct machine *machine = &report->findings.machine;
    struct pool *pool = report->model->pool;
    if (!machine->crowding)
        return NULL;
    return pool_printf(pool,
                       "The machine %s crowded: %s. Times are too long, and savings leave those "
                       "delays out; record again when it is idle.",
                       machine->crowding == CROWDED_BY_LATENCY ? "seems to have been" : "was",
                       describe_sign(pool, machine));
}

const char *compose_verdict(const struct report *report)
{
    const struct model *model = report->model;
    struct verdict verdict = {report, model->pool, NULL};
    say(&verdict, describe_crowding(report));
    say_failures(&verdict);
    if (model->total.commands == 0) {
        say(&verdict, describe_leak(report));
        say(&verdict, WORDS(&verdict,
                            "No command was enqueued in %s OpenCL call%s, so there is nothing to "
                            "judge.",
                            show_count(model->total.calls).text, plural(model->total.calls)));
        if (model->functions[CLTAP_clGetPlatformIDs].failed)
            say(&verdict, "The program found no OpenCL driver; 'cltap doctor' says why.");
        return verdict.text;
    }
    const char *moment = describe_dominant_moment(report);
    say(&verdict, moment);
    /* A saving's share leaves out the time before the first command. Compilation there may be
     * nearly the whole run, so it is named first.
     */
    if (!moment &&
        report->summary.time.parts[TIME_COMPILATION] >= 2 * report->findings.combined_saving_ns)
        say(&verdict, describe_compilation(report));
    bool saves = !moment && say_savings(&verdict);
    say(&verdict, describe_leak(report));
    if (!moment && !saves) {
        say(&verdict, describe_largest_cost(report));
        say(&verdict, describe_long_moment(report));
    }
    if (watching_failed(report))
        say(&verdict, "--watch could not work here; the notes say why.");
    say(&verdict, describe_rests(report));
    if (report->findings.machine.device_is_cpu)
        say(&verdict, "The device is a CPU, not a GPU.");
    return verdict.text;
}
