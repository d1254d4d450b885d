/* The gate's verdict as JSON. docs/ci.md describes its keys, which scripts depend on. */
#include "cltap/version.h"
#include "report/render/check_formats.h"
#include "report/render/json_tables.h"

enum { SCHEMA = 1 };

static json_t *culprit_json(const struct culprit *culprit)
{
    json_t *callers = json_array();
    EACH (caller, culprit->callers)
        json_array_append_new(callers, location_json(*caller));
    return json_pack("{s:s, s:o, s:o, s:o, s:s, s:o}", "function", function_name(culprit->function),
                     "site", location_json(&culprit->location), "baseline",
                     time_json(culprit->before), "actual", time_json(culprit->actual), "text",
                     culprit->text, "callers", callers);
}

static json_t *tests_json(const struct verdict *verdict)
{
    static const char *const results[TEST_RESULT_COUNT] = {"passed", "failed", "new", "absent"};
    json_t *tests = json_array();
    EACH (test, verdict->tests)
        json_array_append_new(
            tests, json_pack("{s:s, s:s}", "name", test->name, "result", results[test->result]));
    return tests;
}

static json_t *outcome_json(const struct outcome *outcome)
{
    json_t *sites = json_array();
    EACH (culprit, outcome->culprits)
        json_array_append_new(sites, culprit_json(culprit));
    return json_pack("{s:s, s:s?, s:s, s:s, s:b, s:o, s:I, s:I, s:I, s:s, s:s?, s:o, s:I}", "gate",
                     gate_name(outcome->gate), "test", outcome->test, "scope", outcome->scope,
                     "key", outcome->key, "failed", outcome->failed, "baseline",
                     time_json(outcome->baseline), "limit", WHOLE(outcome->limit), "actual",
                     WHOLE(outcome->actual), "change", WHOLE(outcome->change), "message",
                     outcome->message, "advice", outcome->advice, "sites", sites, "more_sites",
                     WHOLE(outcome->more_culprits));
}

json_t *check_json(const struct verdict *verdict)
{
    static const char *const results[] = {"passed", "failed", "unjudged"};
    json_t *checks = json_array();
    EACH (outcome, verdict->outcomes)
        json_array_append_new(checks, outcome_json(outcome));
    json_t *notes = strings_json(verdict->notes.items, verdict->notes.count);
    EACH (hint, verdict->hints)
        json_array_append_new(notes, json_sprintf("%s %s", hint->text, hint->command));
    return json_pack(
        "{s:i, s:s, s:s, s:s, s:s?, s:I, s:o, s:o, s:o, s:o, s:o}", "schema", SCHEMA, "cltap",
        CLTAP_VERSION, "result", results[verdict->result], "summary", verdict->headline, "warning",
        verdict->warning, "runs", WHOLE(verdict->job->run_count), "errors",
        strings_json(verdict->faults.items, verdict->faults.count), "checks", checks, "tests",
        tests_json(verdict), "improvements",
        strings_json(verdict->improvements.items, verdict->improvements.count), "notes", notes);
}
