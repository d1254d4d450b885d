#include "report/base/index.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/diff/parts.h"

#include <stdlib.h>
#include <string.h>

static const char *const side_names[][SIDE_COUNT] = {{"First run", "Second run"},
                                                     {"First part", "Second part"}};

#define ADD_SENTENCE(list, ...) (*APPEND(diff->list) = pool_printf(diff->pool, __VA_ARGS__))

/* Pairs findings by rule and site, and keeps those that are at least a warning in either run. */
static void pair_findings(struct diff *diff, const struct site_pairs *pairs)
{
    struct index seen = {0};
    EACH_SIDE (side) {
        const struct report *report = diff->reports[side];
        EACH (finding, report->findings.list) {
            const struct site *site = &report->model->sites.items[finding->site];
            uintptr_t key[] = {(uintptr_t)finding->rule, pairs->numbers[side][finding->site]};
            uint32_t number = index_add(&seen, key, sizeof key);
            if (number == diff->findings.count)
                APPEND(diff->findings)->rule = finding->rule;
            struct finding_change *change = &diff->findings.items[number];
            change->function = function_name(site->function);
            change->site = &site->location;
            change->sides[side] = change->sides[side] ?: finding;
        }
    }
    index_free(&seen);
    size_t kept = 0;
    EACH (change, diff->findings)
        if ((change->sides[BEFORE] && change->sides[BEFORE]->severity > SEVERITY_INFO) ||
            (change->sides[AFTER] && change->sides[AFTER]->severity > SEVERITY_INFO))
            diff->findings.items[kept++] = *change;
    diff->findings.count = kept;
}

static void list_caveats(struct diff *diff, enum side side)
{
    const struct report *report = diff->reports[side];
    const struct model *model = report->model;
    const char *name = side_names[diff->is_of_parts][side];
    if (is_crowded(diff, side))
        ADD_SENTENCE(warnings, "%s: %s", name, describe_crowding(report));
    EACH (loss, report->losses)
        ADD_SENTENCE(warnings, "%s, incomplete: %s", name, *loss);
    EACH (finding, report->findings.list)
        if (strcmp(finding->rule, "bad-timestamps") == 0)
            ADD_SENTENCE(warnings, "%s: %s", name, finding->message);
    if (model->total.commands == 0)
        ADD_SENTENCE(warnings, "%s: it enqueued no command.", name);
    else if (model->total.timed_commands == 0)
        ADD_SENTENCE(warnings,
                     "%s: it has no device times, so a wait for several commands cannot be shared "
                     "out among them.",
                     name);
    if (model->processes.count > 1)
        ADD_SENTENCE(notes,
                     "%s: its times are summed over %zu processes, even where they ran at once.",
                     name, model->processes.count);
    const char *note;
    for (size_t i = 0; (note = symbols_note(model->symbols, i)); i++)
        ADD_SENTENCE(notes, "%s: %s", name, note);
}

static bool is_redacted(const struct report *report)
{
    return report->model->processes.items[0].options & CLTAP_OPTION_REDACTED;
}

/* Redaction numbers the names in order of first sight, so two keys give one name to different
 * things.
 */
static void compare_keys(struct diff *diff)
{
    const struct report *first = diff->reports[BEFORE], *second = diff->reports[AFTER];
    const char *key = first->model->trace->key_id, *other = second->model->trace->key_id;
    if (diff->is_of_parts || (!is_redacted(first) && !is_redacted(second)))
        return;
    diff->names_differ = is_redacted(first) != is_redacted(second) ||
                         strcmp(text_or(key, ""), text_or(other, "")) != 0;
    if (diff->names_differ)
        ADD_SENTENCE(warnings,
                     "The runs were not redacted with one key, so their names cannot be compared. "
                     "Kernels are taken together, and sites are paired only by their counts. Pack "
                     "both with the same --key.");
    else if (!key)
        ADD_SENTENCE(notes, "The packs do not say which key redacted them. Unless it was the same, "
                            "like names are of different things.");
}

static void choose_scale(struct diff *diff)
{
    uint64_t first = diff->reports[BEFORE]->model->total.commands,
             second = diff->reports[AFTER]->model->total.commands;
    diff->scale = diff->is_of_parts && first && second ? (double)second / first : 1;
    if (diff->scale != 1)
        ADD_SENTENCE(notes,
                     "The parts hold %s and %s commands. Each change is from what the first would "
                     "take for as many as the second.",
                     show_count(first).text, show_count(second).text);
}

struct diff *diff_build(const struct report *before, const struct report *after, bool is_of_parts)
{
    struct diff *diff = NEW_ARRAY(struct diff, 1);
    *diff = (struct diff){pool_create(),
                          {before, after},
                          .is_of_parts = is_of_parts,
                          .complete = before->complete && after->complete};
    compare_keys(diff);
    choose_scale(diff);
    struct site_pairs pairs = pair_sites(diff);
    measure_rows(diff, &pairs);
    explain_change(diff);
    pair_findings(diff, &pairs);
    compare_environments(diff);
    EACH_SIDE (side)
        list_caveats(diff, side);
    if (!is_of_parts && (before->model->narrowed || after->model->narrowed))
        ADD_SENTENCE(notes, "Only the chosen part of each run is compared.");
    ADD_SENTENCE(notes, "A time is what held the run up: work hidden behind other work counts as "
                        "none. 'Each' is the median on the device.");
    ADD_SENTENCE(notes, "One run of each cannot tell a small change from noise.");
    return diff;
}

void diff_free(struct diff *diff)
{
    free(diff->rows.items);
    free(diff->causes.items);
    free(diff->findings.items);
    free(diff->environment.items);
    free(diff->warnings.items);
    free(diff->notes.items);
    pool_destroy(diff->pool);
    free(diff);
}
