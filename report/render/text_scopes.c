/* The table of ranges and tests. */
#include "report/base/units.h"
#include "report/render/text_tables.h"

enum { MAX_SHOWN_DEPTH = 8 };

static void add_scope(const struct view *view, struct table *table,
                      const struct scope_summary *summary)
{
    const struct scope *scope = &view->model->scopes.items[summary->scope];
    const struct tally *tally = &summary->tally;
    table_row(table);
    text_cell(table, scope->kind == CLTAP_SCOPE_TEST ? "Test" : "Range",
              pool_printf(table->page->pool, "%.*s%s",
                          2 * (int)MIN(scope->depth - 1, MAX_SHOWN_DEPTH), "- - - - - - - - ",
                          scope->name));
    count_cell(table, "Count", summary->time.count);
    time_cell(table, "Total", summary->time.total);
    time_cell(table, "Median", summary->time.median);
    time_cell(table, "Max", summary->time.max);
    count_cell(table, "Commands", tally->commands);
    time_cell(table, "Blocked", tally->blocked_ns);
    table_cell(
        table, "Device", COLUMN_OPTIONAL,
        show_time(tally->timed_commands == tally->commands ? tally->device_ns : UNMEASURED).text);
    table_cell(table, "Moved", COLUMN_OPTIONAL, show_bytes(tally->bytes).text);
}

static void show_kind(const struct view *view, enum cltap_scope_kind kind)
{
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t count = 0;
    EACH (scope, summary->scopes)
        if (view->model->scopes.items[scope->scope].kind == kind && count++ < view->most_rows)
            add_scope(view, &table, scope);
    if (count == 0)
        return;
    page_heading(view->page, pool_printf(view->page->pool, "%s%s; --scope NAME reports on one",
                                         kind == CLTAP_SCOPE_TEST ? "Tests" : "Ranges",
                                         count > view->most_rows
                                             ? pool_printf(view->page->pool, " (%zu of %s)",
                                                           view->most_rows, show_count(count).text)
                                             : ""));
    table_finish(&table);
}

void show_scopes(const struct view *view)
{
    show_kind(view, CLTAP_SCOPE_RANGE);
    show_kind(view, CLTAP_SCOPE_TEST);
}
