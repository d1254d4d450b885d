/* The gate's verdict as SARIF 2.1.0: a result for each failure, at the line that did most. */
#include "cltap/version.h"
#include "report/base/units.h"
#include "report/render/check_formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_ID "%SRCROOT%"
#define SCHEMA_URI                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

static json_t *artifact_json(struct pool *pool, const char *path)
{
    char *encoded = POOL_ARRAY(pool, char, 3 * strlen(path) + 1), *end = encoded;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        end += sprintf(end, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return *path == '/' ? json_pack("{s:s+}", "uri", "file://", encoded)
                        : json_pack("{s:s, s:s}", "uri", encoded, "uriBaseId", ROOT_ID);
}

/* In a message, brackets would make a link and braces a placeholder. A backslash before a bracket
 * is doubled, or it would undo the bracket's own.
 */
static json_t *message_json(struct pool *pool, const char *text)
{
    char *escaped = POOL_ARRAY(pool, char, 2 * strlen(text) + 1);
    for (char *end = escaped; *text; *end++ = *text++) {
        char after_backslashes = text[strspn(text, "\\")];
        if (after_backslashes == '[' || after_backslashes == ']')
            *end++ = '\\';
        else if (*text == '{' || *text == '}')
            *end++ = *text;
    }
    return json_pack("{s:s}", "text", escaped);
}

static json_t *place_json(struct pool *pool, const char *file, int line)
{
    return json_pack("{s:{s:o, s:{s:i}}}", "physicalLocation", "artifactLocation",
                     artifact_json(pool, file), "region", "startLine", MAX(line, 1));
}

/* Code hosts drop a result that is in none of their files, so the last resort is the baseline or
 * the budget.
 */
static json_t *result_json(struct pool *pool, const struct outcome *outcome, const char *rule,
                           size_t other_tests)
{
    const char *text = pool_printf(pool, "%s: %s", outcome->title, outcome->message);
    json_t *place = NULL, *related = json_array();
    bool has_own = false;
    EACH (culprit, outcome->culprits)
        has_own |= culprit->is_own;
    EACH (culprit, outcome->culprits) {
        const struct location *at = &culprit->location;
        text = pool_printf(pool, "%s\n%s", text, culprit->text);
        if (culprit->context)
            text = pool_printf(pool, "%s\n%s", text, culprit->context);
        if (!at->file || !at->line)
            continue;
        json_t *json = place_json(pool, at->file, at->line);
        json_object_set_new(json, "message", message_json(pool, culprit->text));
        if (!place && *at->file != '/' && (culprit->is_own || !has_own))
            place = json;
        else
            json_array_append_new(related, json);
    }
    if (other_tests)
        text = pool_printf(pool, "%s\nThe same line fails %zu more test%s.", text, other_tests,
                           plural(other_tests));
    if (outcome->advice)
        text = pool_printf(pool, "%s\n%s", text, outcome->advice);
    return json_pack("{s:s, s:s, s:o, s:[o], s:o}", "ruleId", rule, "level", "error", "message",
                     message_json(pool, text), "locations",
                     place ? place : place_json(pool, outcome->file, outcome->line),
                     "relatedLocations", related);
}

static json_t *rule_json(struct pool *pool, const struct verdict *verdict,
                         const struct outcome *outcome, const char *rule)
{
    static const struct {
        const char *fault, *meaning, *help;
    } gates[] = {
        [GATE_BASELINE] =
            {"is above the baseline",
             "The program's OpenCL calls come to more than the committed baseline allows.",
             "Undo the rise at the marked line. If it is meant, write the baseline again with the "
             "command in the check's log, and commit it."},
        [GATE_TIME] =
            {"is slower than the baseline",
             "Repeated runs are slower than the baseline's, by more than their noise.",
             "'cltap diff OLD_TRACE NEW_TRACE' shows where the time went. If it is meant, "
             "write the baseline again with the command in the check's log."},
        [GATE_BUDGET] = {"is over budget",
                         "The program's OpenCL calls come to more than a limit in the budget file.",
                         "Cut the work at the marked line, or raise the limit in the budget."},
        [GATE_RULE] = {"was found", "A rule that the budget file forbids found wasted time.",
                       "'cltap report TRACE' gives the edit for each line. To allow it, set "
                       "the rule to ignore in the budget."},
    };
    const char *help =
        verdict->warning && outcome->gate <= GATE_TIME ? FAILURE_REMEDY : gates[outcome->gate].help;
    const char *brief =
        pool_printf(pool, "OpenCL: %s %s.", outcome->key, gates[outcome->gate].fault);
    return json_pack(
        "{s:s, s:o, s:o, s:o}", "id", rule, "shortDescription", message_json(pool, brief),
        "fullDescription",
        message_json(pool, pool_printf(pool, "%s %s", brief, gates[outcome->gate].meaning)), "help",
        message_json(pool, help));
}

/* Tests that fail the same figure at the same line make one result. Returns, for each outcome, how
 * many its result stands for: 0 if it passed, or if an earlier one stands for it.
 */
static size_t *count_like_failures(struct pool *pool, const struct verdict *verdict)
{
    size_t *counts = POOL_ARRAY(pool, size_t, verdict->outcomes.count);
    struct index kinds = {0};
    size_t *first_of_kind = POOL_ARRAY(pool, size_t, verdict->outcomes.count);
    for (size_t i = 0; i < verdict->outcomes.count; i++) {
        const struct outcome *outcome = &verdict->outcomes.items[i];
        if (!outcome->test || outcome->culprits.count == 0) {
            counts[i] = outcome->failed;
            continue;
        }
        obstack_printf(&pool->stack, "%s\n%s", outcome->key, outcome->culprits.items->place);
        uint32_t known = kinds.count, kind = index_add_grown(&kinds, pool);
        if (kind == known)
            first_of_kind[kind] = i;
        counts[first_of_kind[kind]]++;
    }
    index_free(&kinds);
    return counts;
}

static json_t *invocation_json(struct pool *pool, const struct verdict *verdict)
{
    json_t *notifications = json_array();
    if (verdict->warning)
        json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "warning", "message",
                                                       message_json(pool, verdict->warning)));
    EACH (fault, verdict->faults)
        json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "error", "message",
                                                       message_json(pool, *fault)));
    return json_pack("{s:b, s:o}", "executionSuccessful", verdict->result != RESULT_UNJUDGED,
                     "toolExecutionNotifications", notifications);
}

json_t *check_sarif(const struct verdict *verdict)
{
    struct pool *pool = pool_create();
    json_t *results = json_array(), *rules = json_array(), *described = json_object();
    const size_t *counts = count_like_failures(pool, verdict);
    EACH (outcome, verdict->outcomes) {
        size_t count = counts[outcome - verdict->outcomes.items];
        if (count == 0)
            continue;
        const char *rule = pool_printf(pool, "%s/%s", gate_name(outcome->gate), outcome->key);
        if (!json_object_get(described, rule))
            json_array_append_new(rules, rule_json(pool, verdict, outcome, rule));
        json_object_set_new(described, rule, json_true());
        json_array_append_new(results, result_json(pool, outcome, rule, count - 1));
    }
    json_t *run = json_pack("{s:[o], s:{s:{s:s, s:s, s:o}}, s:o}", "invocations",
                            invocation_json(pool, verdict), "tool", "driver", "name", "cltap",
                            "version", CLTAP_VERSION, "rules", rules, "results", results);
    json_decref(described);
    pool_destroy(pool);
    return json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA_URI, "version", "2.1.0", "runs", run);
}
