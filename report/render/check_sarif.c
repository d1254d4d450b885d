/* The gate's verdict as SARIF 2.1.0: a result for each failure, at the line that did most. */
#include "cltap/version.h"
#include "report/render/check_formats.h"

#include <ctype.h>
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

/* In a message, brackets would make a link and braces a placeholder. */
static json_t *message_json(struct pool *pool, const char *text)
{
    char *escaped = POOL_ARRAY(pool, char, 2 * strlen(text) + 1);
    for (char *end = escaped; *text; *end++ = *text++)
        if (strchr("[]{}", *text))
            *end++ = strchr("[]", *text) ? '\\' : *text;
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
static json_t *result_json(struct pool *pool, const struct outcome *outcome, const char *rule)
{
    const char *text = pool_printf(pool, "%s: %s", outcome->title, outcome->message);
    json_t *place = NULL, *related = json_array();
    EACH (culprit, outcome->culprits) {
        const struct location *at = &culprit->location;
        text = pool_printf(pool, "%s\n%s", text, culprit->text);
        if (!at->file || !at->line)
            continue;
        json_t *json = place_json(pool, at->file, at->line);
        json_object_set_new(json, "message", message_json(pool, culprit->text));
        if (!place && *at->file != '/')
            place = json;
        else
            json_array_append_new(related, json);
    }
    if (outcome->advice)
        text = pool_printf(pool, "%s\n%s", text, outcome->advice);
    return json_pack("{s:s, s:s, s:o, s:[o], s:o}", "ruleId", rule, "level", "error", "message",
                     message_json(pool, text), "locations",
                     place ? place : place_json(pool, outcome->file, outcome->line),
                     "relatedLocations", related);
}

static json_t *rule_json(struct pool *pool, const struct outcome *outcome, const char *rule)
{
    static const char *const faults[] = {"is above the baseline", "is slower than the baseline",
                                         "is over budget", "was found"};
    return json_pack("{s:s, s:o}", "id", rule, "shortDescription",
                     message_json(pool, pool_printf(pool, "OpenCL: %s %s.", outcome->key,
                                                    faults[outcome->gate])));
}

static json_t *invocation_json(struct pool *pool, const struct verdict *verdict)
{
    json_t *notifications = json_array();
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
    EACH (outcome, verdict->outcomes) {
        if (!outcome->failed)
            continue;
        const char *rule = pool_printf(pool, "%s/%s", gate_name(outcome->gate), outcome->key);
        if (!json_object_get(described, rule))
            json_array_append_new(rules, rule_json(pool, outcome, rule));
        json_object_set_new(described, rule, json_true());
        json_array_append_new(results, result_json(pool, outcome, rule));
    }
    json_t *run = json_pack("{s:{s:{s:s, s:s, s:o}}, s:[o], s:o}", "tool", "driver", "name",
                            "cltap", "version", CLTAP_VERSION, "rules", rules, "invocations",
                            invocation_json(pool, verdict), "results", results);
    json_decref(described);
    pool_destroy(pool);
    return json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA_URI, "version", "2.1.0", "runs", run);
}
