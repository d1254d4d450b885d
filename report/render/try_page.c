/* What `cltap try` found, for people: the verdict, the times, then each change. */
#include "report/base/text.h"
#include "report/render/table.h"
#include "report/render/try_formats.h"

#include <stdlib.h>

enum { INDENT = 3 };

static void add_timing(struct table *table, const char *name, const struct timing *span,
                       const struct timing *wall)
{
    table_row(table);
    text_cell(table, "", name);
    time_cell(table, "Median", span->median_ns);
    time_cell(table, "Least", span->least_ns);
    time_cell(table, "Most", span->most_ns);
    table_cell(table, "Whole process", COLUMN_OPTIONAL, show_time(wall->median_ns).text);
}

static void show_times(const struct experiment *experiment, struct page *page)
{
    page_heading(page, pool_printf(page->pool,
                                   "From the first command to the last, over %zu run%s of each",
                                   experiment->repeats, plural(experiment->repeats)));
    struct table table = {.page = page};
    add_timing(&table, "Unchanged", &experiment->span.before, &experiment->wall.before);
    add_timing(&table, "Changed", &experiment->span.after, &experiment->wall.after);
    table_finish(&table);
}

static const char *saving_words(struct pool *pool, const struct comparison *effect)
{
    return effect->difference == NO_DIFFERENCE
               ? "no difference"
               : pool_printf(pool, "%s %s", effect->difference == FASTER ? "saves" : "costs",
                             show_time(llabs(saving_of(effect))).text);
}

static const char *prediction_words(struct pool *pool, int64_t predicted_ns)
{
    return predicted_ns == UNMEASURED
               ? "no prediction"
               : pool_printf(pool, "predicted %s", show_time(predicted_ns).text);
}

/* "1, 3 and 4" */
static const char *list_numbers(struct pool *pool, change_set set)
{
    const char *numbers[MAX_TRIED_CHANGES];
    size_t count = 0;
    for (int i = 0; i < MAX_TRIED_CHANGES; i++)
        if (set & 1U << i)
            numbers[count++] = pool_printf(pool, "%d", i + 1);
    return join_list(pool, numbers, count);
}

static const char *title_of(struct pool *pool, const struct tried_changes *changes,
                            const struct tried_change *change)
{
    const char *title = pool_printf(pool, "%td. %s", change - changes->list.items + 1,
                                    cltap_action_name(change->action));
    if (!change->is_timed)
        return title;
    const char *prediction = change->partners ? pool_printf(pool, "predicted only with %s",
                                                            list_numbers(pool, change->partners))
                                              : prediction_words(pool, change->predicted_ns);
    return pool_printf(pool, "%s: %s (%s)", title, saving_words(pool, &change->effect), prediction);
}

static const char *place_of(struct pool *pool, const struct tried_changes *changes,
                            const struct tried_change *change)
{
    const char *place = pool_printf(pool, "%s in %s", function_name(change->site->function),
                                    location_text(pool, &change->site->location));
    uint64_t made = change->counts[CLTAP_MADE];
    if (made)
        place = pool_printf(pool, "%s, at %s call%s", place, show_count(made).text, plural(made));
    change_set rivals = 0;
    EACH (other, changes->list)
        if (other < change && other->site == change->site && other->is_timed)
            rivals |= change_bit(changes, other);
    return rivals && change->is_timed ? pool_printf(pool,
                                                    "%s: the same as in %s. A call gets only one "
                                                    "change, so their savings do not add up.",
                                                    place, list_numbers(pool, rivals))
                                      : place;
}

static void show_together(const struct experiment *experiment, change_set set,
                          const struct comparison *effect, struct page *page)
{
    struct pool *pool = page->pool;
    int64_t predicted = predicted_together(experiment->report, &experiment->changes, set);
    page_paragraph(page, 0, TONE_STRONG, pool_printf(pool, "%s together:", list_numbers(pool, set)),
                   pool_printf(pool, "%s (%s)", saving_words(pool, effect),
                               prediction_words(pool, predicted)));
}

/* Whether its partners make a set that neither the headline nor an earlier change has. */
static bool has_own_fix(const struct experiment *experiment, const struct tried_change *change)
{
    const struct tried_changes *changes = &experiment->changes;
    change_set fix = fix_of(changes, change);
    for (const struct tried_change *other = changes->list.items; other < change; other++)
        if (other->is_timed && fix_of(changes, other) == fix)
            return false;
    return change->is_timed && change->partners && fix != experiment->timed_set;
}

static void show_changes(const struct experiment *experiment, const struct try_words *words,
                         struct page *page)
{
    static const enum tone tones[] = {
        [NO_DIFFERENCE] = TONE_STRONG, [FASTER] = TONE_GOOD, [SLOWER] = TONE_WARNING};
    const struct tried_changes *changes = &experiment->changes;
    page_heading(page, experiment->is_timed ? "Changes, each timed alone" : "Changes");
    EACH (change, changes->list) {
        const char *remark = words->remarks[change - changes->list.items];
        page_paragraph(page, 0, tones[change->effect.difference], NULL,
                       title_of(page->pool, changes, change));
        page_paragraph(page, INDENT, TONE_PLAIN, NULL, place_of(page->pool, changes, change));
        if (remark)
            page_paragraph(page, INDENT, TONE_PLAIN, NULL, remark);
    }
    EACH (change, changes->list)
        if (has_own_fix(experiment, change))
            show_together(experiment, fix_of(changes, change), &change->fix_effect, page);
    if (experiment->timed_set & (experiment->timed_set - 1))
        show_together(experiment, experiment->timed_set, &experiment->span, page);
}

static void show_failure(const struct last_words *errors, const char *failure, struct page *page)
{
    page_paragraph(page, 0, TONE_BAD, NULL, failure);
    if (errors->count)
        page_paragraph(page, 0, TONE_PLAIN, NULL, "The end of its stderr:");
    for (size_t i = 0; i < errors->count; i++)
        page_paragraph(page, INDENT, TONE_PLAIN, NULL, errors->lines[i]);
    page_gap(page);
}

void render_try(const struct experiment *experiment, const struct try_words *words,
                struct page *page)
{
    static const enum tone tones[] = {[TRY_FASTER] = TONE_GOOD,
                                      [TRY_SLOWER] = TONE_WARNING,
                                      [TRY_NO_DIFFERENCE] = TONE_STRONG,
                                      [TRY_NOTHING_TO_TRY] = TONE_STRONG,
                                      [TRY_RESULTS_DIFFER] = TONE_BAD};
    if (words->failure)
        show_failure(&experiment->errors, words->failure, page);
    page_paragraph(page, 0, words->failure ? TONE_STRONG : tones[experiment->result], NULL,
                   words->verdict);
    page_paragraph(page, 0, TONE_FAINT, NULL, experiment->report->title);
    if (experiment->is_timed)
        show_times(experiment, page);
    if (experiment->changes.list.count)
        show_changes(experiment, words, page);
    if (words->comparison || words->plan || words->notes.count)
        page_gap(page);
    if (words->comparison)
        page_paragraph(page, 0, TONE_PLAIN, NULL, words->comparison);
    EACH (note, words->notes)
        page_paragraph(page, 0, TONE_PLAIN, NULL, *note);
    if (words->plan)
        page_paragraph(page, 0, TONE_PLAIN, NULL, words->plan);
}
