/* What `cltap try` found, for people: the verdict, the times, then each change. */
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

static const char *saving_words(struct pool *pool, int64_t predicted_ns,
                                const struct comparison *effect)
{
    struct shown amount = show_time(llabs(saving_of(effect)));
    const char *measured =
        effect->difference == NO_DIFFERENCE
            ? "no difference"
            : pool_printf(pool, "%s %s", effect->difference == FASTER ? "saves" : "costs",
                          amount.text);
    return predicted_ns == UNMEASURED
               ? pool_printf(pool, "%s (no prediction)", measured)
               : pool_printf(pool, "%s (predicted %s)", measured, show_time(predicted_ns).text);
}

static const char *partner_words(struct pool *pool, change_set partners)
{
    const char *list = "";
    for (int i = 0; i < MAX_TRIED_CHANGES; i++)
        if (partners & 1U << i)
            list = pool_printf(pool, "%s%s%d", list, *list ? ", " : ", together with ", i + 1);
    return list;
}

static void show_change(const struct tried_change *change, size_t index, const char *remark,
                        struct page *page)
{
    static const enum tone tones[] = {
        [NO_DIFFERENCE] = TONE_STRONG, [FASTER] = TONE_GOOD, [SLOWER] = TONE_WARNING};
    struct pool *pool = page->pool;
    const char *title = pool_printf(pool, "%zu. %s", index + 1, cltap_action_name(change->action));
    if (change->is_timed)
        title = pool_printf(pool, "%s%s: %s", title, partner_words(pool, change->partners),
                            saving_words(pool, change->predicted_ns, &change->effect));
    page_paragraph(page, 0, tones[change->effect.difference], NULL, title);
    const char *place = pool_printf(pool, "%s in %s", function_name(change->site->function),
                                    location_text(pool, &change->site->location));
    uint64_t made = change->counts[CLTAP_MADE];
    if (made)
        place = pool_printf(pool, "%s, at %s call%s", place, show_count(made).text, plural(made));
    page_paragraph(page, INDENT, TONE_PLAIN, NULL, place);
    if (remark)
        page_paragraph(page, INDENT, TONE_PLAIN, NULL, remark);
}

static void show_changes(const struct experiment *experiment, const struct try_words *words,
                         struct page *page)
{
    const struct tried_changes *changes = &experiment->changes;
    page_heading(page, experiment->is_timed ? "Changes, each timed apart" : "Changes");
    for (size_t i = 0; i < changes->list.count; i++)
        show_change(&changes->list.items[i], i, words->remarks[i], page);
    change_set set = experiment->timed_set;
    if (set & (set - 1))
        page_paragraph(page, 0, TONE_STRONG, "Together:",
                       saving_words(page->pool,
                                    predicted_together(experiment->report, changes, set),
                                    &experiment->span));
}

void render_try(const struct experiment *experiment, const struct try_words *words,
                struct page *page)
{
    static const enum tone tones[] = {[TRY_FASTER] = TONE_GOOD,
                                      [TRY_SLOWER] = TONE_WARNING,
                                      [TRY_NO_DIFFERENCE] = TONE_STRONG,
                                      [TRY_NOTHING_TO_TRY] = TONE_STRONG,
                                      [TRY_RESULTS_DIFFER] = TONE_BAD};
    page_paragraph(page, 0, tones[experiment->result], NULL, words->verdict);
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
