/* What `cltap try` found, as JSON. docs/try.md describes its keys, which scripts depend on. */
#include "cltap/version.h"
#include "report/render/json_tables.h"
#include "report/render/try_formats.h"

enum { SCHEMA = 1 };

static const char *const differences[] = {
    [NO_DIFFERENCE] = "no-difference", [FASTER] = "faster", [SLOWER] = "slower"};

/* A saving may be negative, so UNMEASURED cannot stand for none. */
static json_t *measured_json(bool is_measured, int64_t ns)
{
    return is_measured ? json_integer(ns) : json_null();
}

static json_t *timing_json(bool is_measured, const struct timing *timing, const struct timing *wall)
{
    return !is_measured ? json_null()
                        : json_pack("{s:I, s:I, s:I, s:I}", "median_ns", WHOLE(timing->median_ns),
                                    "least_ns", WHOLE(timing->least_ns), "most_ns",
                                    WHOLE(timing->most_ns), "process_ns", WHOLE(wall->median_ns));
}

static json_t *together_json(const struct experiment *experiment, const struct tried_change *change)
{
    if (!change->is_timed || !change->partners)
        return json_null();
    return json_pack("{s:o, s:I, s:s}", "predicted_ns",
                     time_json(predicted_for_fix(experiment->report, &experiment->changes, change)),
                     "measured_ns", WHOLE(saving_of(&change->fix_effect)), "effect",
                     differences[change->fix_effect.difference]);
}

static json_t *compared_json(const struct experiment *experiment)
{
    static const char *const names[ASPECT_COUNT] = {"status", "data", "check"};
    json_t *list = json_array();
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (was_compared(experiment, aspect))
            json_array_append_new(list, json_string(names[aspect]));
    return list;
}

static json_t *failure_json(const struct experiment *experiment, const char *failure)
{
    return !failure ? json_null()
                    : json_pack("{s:s, s:o}", "text", failure, "stderr",
                                strings_json(experiment->errors.lines, experiment->errors.count));
}

static json_t *change_json(const struct experiment *experiment, size_t index, const char *remark)
{
    static const char *const fates[] = {[FATE_KEPT] = "kept",
                                        [FATE_NOT_TRIED] = "not-tried",
                                        [FATE_NEVER_MADE] = "not-made",
                                        [FATE_SLOWER] = "slower",
                                        [FATE_CHANGES_RESULT] = "results-differ"};
    const struct tried_change *change = &experiment->changes.list.items[index];
    json_t *reasons = json_array(), *partners = json_array();
    for (int reason = CLTAP_MADE + 1; reason < CLTAP_REASON_COUNT; reason++)
        if (change->counts[reason])
            json_array_append_new(reasons, json_pack("{s:s, s:I}", "text", reason_text(reason),
                                                     "count", WHOLE(change->counts[reason])));
    for (int i = 0; i < MAX_TRIED_CHANGES; i++)
        if (change->is_timed && change->partners & 1U << i)
            json_array_append_new(partners, json_integer(i));
    return json_pack(
        "{s:s, s:s, s:o, s:I, s:I, s:o, s:o, s:s?, s:o, s:o, s:s, s:b, s:s?, s:o}", "action",
        cltap_action_name(change->action), "function", function_name(change->site->function),
        "site", location_json(&change->site->location), "count", WHOLE(change->calls), "made",
        WHOLE(change->counts[CLTAP_MADE]), "predicted_ns", time_json(change->predicted_ns),
        "measured_ns", measured_json(change->is_timed, saving_of(&change->effect)), "effect",
        change->is_timed ? differences[change->effect.difference] : NULL, "timed_with", partners,
        "together", together_json(experiment, change), "fate", fates[change->fate], "in_plan",
        !!(experiment->saved_set & 1U << index), "remark", remark, "reasons", reasons);
}

json_t *try_json(const struct experiment *experiment, const struct try_words *words)
{
    static const char *const results[] = {[TRY_FASTER] = "faster",
                                          [TRY_SLOWER] = "slower",
                                          [TRY_NO_DIFFERENCE] = "no-difference",
                                          [TRY_NOTHING_TO_TRY] = "nothing-to-try",
                                          [TRY_RESULTS_DIFFER] = "results-differ"};
    const struct comparison *span = &experiment->span, *wall = &experiment->wall;
    bool is_timed = experiment->is_timed;
    json_t *changes = json_array();
    for (size_t i = 0; i < experiment->changes.list.count; i++)
        json_array_append_new(changes, change_json(experiment, i, words->remarks[i]));
    json_t *same = experiment->result == TRY_RESULTS_DIFFER ? json_false()
                   : any_aspect(experiment->is_unsteady)    ? json_null()
                                                            : json_true();
    int64_t predicted =
        predicted_together(experiment->report, &experiment->changes, experiment->timed_set);
    return json_pack(
        "{s:i, s:s, s:s, s:o, s:o, s:s, s:o, s:o, s:s?, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:s?, "
        "s:o}",
        "schema", SCHEMA, "cltap", CLTAP_VERSION, "result", results[experiment->result], "failure",
        failure_json(experiment, words->failure), "summary",
        words->failure ? json_sprintf("%s %s", words->failure, words->verdict)
                       : json_string(words->verdict),
        "title", experiment->report->title, "same_results", same, "compared",
        compared_json(experiment), "comparison", words->comparison, "before_ns",
        measured_json(is_timed, span->before.median_ns), "after_ns",
        measured_json(is_timed, span->after.median_ns), "predicted_ns", time_json(predicted),
        "repeats", WHOLE(experiment->repeats), "before",
        timing_json(is_timed, &span->before, &wall->before), "after",
        timing_json(is_timed, &span->after, &wall->after), "changes", changes, "plan",
        words->saved_path, "notes", strings_json(words->notes.items, words->notes.count));
}
