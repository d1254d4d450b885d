/* A diff for people: the verdict and its causes, the two environments, then the tables. */
#include "report/base/text.h"
#include "report/render/diff_formats.h"
#include "report/render/table.h"

#include <stdlib.h>

enum { USUAL_CAUSES = 6, USUAL_ROWS = 8, INDENT = 3 };

struct diff_view {
    const struct diff *diff;
    struct page *page;
    size_t most_causes, most_rows;
};

static const char *change_text(struct page *page, int64_t ns)
{
    return ns ? pool_printf(page->pool, "%c%s", ns > 0 ? '+' : '-', show_time(llabs(ns)).text)
              : "0";
}

static void show_left_out(const struct diff_view *view, size_t count, size_t most)
{
    if (count > most)
        page_paragraph(view->page, 2, TONE_FAINT, NULL,
                       pool_printf(view->page->pool, "and %s more, which --all shows",
                                   show_count(count - most).text));
}

static void show_causes(const struct diff_view *view)
{
    const struct diff *diff = view->diff;
    struct page *page = view->page;
    if (diff->causes.count == 0)
        return;
    page_heading(page, pool_printf(page->pool, "What explains the change of %s",
                                   change_text(page, diff->change_ns)));
    for (size_t i = 0; i < MIN(diff->causes.count, view->most_causes); i++) {
        const struct cause *cause = &diff->causes.items[i];
        const struct row *row = cause->row;
        page_paragraph(page, 0, row->change_ns > 0 ? TONE_BAD : TONE_GOOD,
                       pool_printf(page->pool, "%zu. %s", i + 1, change_text(page, row->change_ns)),
                       row->label);
        const char *place = "";
        if (cause->site)
            place = pool_printf(page->pool, " Mostly %s %s.",
                                row->type == ROW_HOST_CODE ? "before the call in" : "in",
                                location_text(page->pool, cause->site));
        page_paragraph(page, INDENT, TONE_PLAIN, NULL,
                       pool_printf(page->pool, "%s%s", cause->message, place));
    }
    show_left_out(view, diff->causes.count, view->most_causes);
    page_paragraph(
        page, 0, TONE_FAINT, NULL,
        pool_printf(page->pool, "Smaller changes add up to %s.", change_text(page, diff->rest_ns)));
}

static void show_environment(const struct diff_view *view)
{
    struct table table = {.page = view->page};
    page_heading(view->page, "Environment");
    EACH (setting, view->diff->environment) {
        table_row(&table);
        text_cell(&table, "", setting->name);
        text_cell(&table, "First", text_or(setting->values[BEFORE], "-"));
        text_cell(&table, "Second",
                  setting->differs ? text_or(setting->values[AFTER], "-") : "same");
    }
    table_finish(&table);
}

static struct shown time_of_each(const struct measure *measure)
{
    if (measure->untimed && measure->device_ns == UNMEASURED)
        return (struct shown){"untimed"};
    return show_time(measure->device_ns);
}

static void add_row(struct table *table, const struct row *row)
{
    const struct measure *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
    bool is_site = row->type == ROW_SITE;
    table_row(table);
    text_cell(table, "", row->type == ROW_KERNEL ? row->name : row->label);
    if (is_site)
        text_cell(table, "Call", row->name);
    number_cell(table, "Change", change_text(table->page, row->change_ns));
    count_cell(table, "Count 1", before->count);
    count_cell(table, "Count 2", after->count);
    table_cell(table, "Each 1", COLUMN_NEEDS_NEXT, time_of_each(before).text);
    table_cell(table, "Each 2", is_site ? COLUMN_OPTIONAL : COLUMN_RIGHT, time_of_each(after).text);
    table_cell(table, "Time 1", COLUMN_NEEDS_NEXT, show_time(before->time_ns).text);
    table_cell(table, "Time 2", COLUMN_OPTIONAL, show_time(after->time_ns).text);
}

static void show_rows(const struct diff_view *view, const char *heading, enum row_type type)
{
    struct table table = {.page = view->page};
    size_t count = 0;
    EACH (row, view->diff->rows)
        if (row->type == type && count++ < view->most_rows)
            add_row(&table, row);
    if (count)
        page_heading(view->page, heading);
    table_finish(&table);
    show_left_out(view, count, view->most_rows);
}

static const char *finding_text(struct pool *pool, const struct finding *finding)
{
    if (!finding || finding->saving_ns == UNMEASURED)
        return finding ? severity_name(finding->severity) : "none";
    return pool_printf(pool, "%s%s", finding->is_upper_bound ? "up to " : "",
                       show_time(finding->saving_ns).text);
}

static void show_findings(const struct diff_view *view)
{
    struct table table = {.page = view->page};
    size_t count = view->diff->findings.count;
    if (count)
        page_heading(view->page, "Findings");
    for (size_t i = 0; i < MIN(count, view->most_rows); i++) {
        const struct finding_change *change = &view->diff->findings.items[i];
        table_row(&table);
        text_cell(&table, "Rule", change->rule);
        text_cell(&table, "Place", location_text(view->page->pool, change->site));
        number_cell(&table, "Saving 1", finding_text(view->page->pool, change->sides[BEFORE]));
        number_cell(&table, "Saving 2", finding_text(view->page->pool, change->sides[AFTER]));
    }
    table_finish(&table);
    show_left_out(view, count, view->most_rows);
}

void render_diff(const struct diff *diff, struct page *page, enum detail detail)
{
    struct diff_view view = {diff, page, detail == DETAIL_ALL ? SIZE_MAX : USUAL_CAUSES,
                             detail == DETAIL_ALL ? SIZE_MAX : USUAL_ROWS};
    page_title(page,
               pool_printf(page->pool, "cltap diff: %s against %s", diff->reports[BEFORE]->title,
                           diff->reports[AFTER]->title),
               "What changed between two runs");
    page_paragraph(page, 0, TONE_STRONG, "First:", diff->reports[BEFORE]->title);
    page_paragraph(page, 0, TONE_STRONG, "Second:", diff->reports[AFTER]->title);
    page_gap(page);
    page_paragraph(page, 0, TONE_STRONG, NULL, diff->verdict);
    if (diff->start_up_ns[BEFORE] || diff->start_up_ns[AFTER])
        page_paragraph(
            page, 0, TONE_FAINT, NULL,
            pool_printf(page->pool,
                        "That leaves out the driver's start-up and shut-down: %s and %s.",
                        show_time(diff->start_up_ns[BEFORE]).text,
                        show_time(diff->start_up_ns[AFTER]).text));
    page_gap(page);
    EACH (warning, diff->warnings)
        page_paragraph(page, 0, TONE_WARNING, "Warning:", *warning);
    show_causes(&view);
    show_environment(&view);
    show_rows(&view, "By kind", ROW_KIND);
    show_rows(&view, "By size", ROW_TRANSFERS);
    show_rows(&view, "By kernel", ROW_KERNEL);
    show_rows(&view, "By site", ROW_SITE);
    show_findings(&view);
    page_heading(page, "Notes");
    EACH (note, diff->notes)
        page_paragraph(page, 2, TONE_FAINT, NULL, *note);
}
