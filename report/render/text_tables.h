/* The tables that follow the findings in a text or Markdown report. */
#ifndef REPORT_RENDER_TEXT_TABLES_H
#define REPORT_RENDER_TEXT_TABLES_H

#include "report/render/formats.h"

struct view {
    const struct report *report;
    const struct model *model;
    struct page *page;
    size_t most_rows;
};

/* Transfers, their bandwidth and costs, and the phases of commands. */
void show_device_tables(const struct view *view, uint32_t device);

/* Kernels, waits, implicit transfers, processes and queues. */
void show_run_tables(const struct view *view);

static inline const char *site_text(const struct view *view, uint32_t site)
{
    return location_text(view->page->pool, &view->model->sites.items[site].location);
}

#endif
