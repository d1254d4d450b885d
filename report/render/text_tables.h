/* The parts of a text or Markdown report. */
#ifndef REPORT_RENDER_TEXT_TABLES_H
#define REPORT_RENDER_TEXT_TABLES_H

#include "report/render/formats.h"
#include "report/render/table.h"

struct view {
    const struct report *report;
    const struct model *model;
    struct page *page;
    size_t most_rows;
    bool shows_all;
};

/* Whether a time is worth a row: so many percent of the run, start-up aside. */
static inline bool is_worth_showing(const struct view *view, int64_t ns, int percent)
{
    return view->shows_all || ns >= working_ns(&view->report->summary) / 100 * percent;
}

/* Of a narrowed report: which part of the run it covers. */
void show_window(const struct view *view);

/* A line for the top of the report, if there was a long slow moment that the verdict does not name.
 */
void show_long_moment(const struct view *view);

void show_findings(const struct view *view, enum detail detail);

void show_time_split(const struct view *view);
void show_hot_lines(const struct view *view);
void show_scopes(const struct view *view);
void show_slow_moments(const struct view *view);

/* Transfers, their bandwidth and costs, and the phases of commands. */
void show_device_tables(const struct view *view, uint32_t device);

/* Kernels, waits, implicit transfers, processes and queues. */
void show_run_tables(const struct view *view);

/* In a crowded table, the file and line tell more than the function. */
const char *narrow_site_text(const struct view *view, uint32_t site);

static inline const char *site_text(const struct view *view, uint32_t site)
{
    return location_text(view->page->pool, &view->model->sites.items[site].location);
}

#endif
