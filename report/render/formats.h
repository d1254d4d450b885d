/* The formats of a report. */
#ifndef REPORT_RENDER_FORMATS_H
#define REPORT_RENDER_FORMATS_H

#include "report/analysis/report.h"
#include "report/render/page.h"

#include <jansson.h>

enum detail {
    DETAIL_BRIEF, /* the verdict, losses and the first findings */
    DETAIL_USUAL,
    DETAIL_ALL, /* no table is cut short */
};

/* As text or Markdown. */
void render_page(const struct report *report, struct page *page, enum detail detail);

/* One page that needs no other file, and stays under 10 MB. */
void write_html_report(const struct report *report, FILE *out);

/* Scripts take the first finding for the largest saving. The page keeps a plan's together. */
enum finding_order { FINDINGS_BY_SAVING, FINDINGS_AS_LISTED };

json_t *report_json(const struct report *report, enum finding_order order);
json_t *location_json(const struct location *location);
json_t *strings_json(const char *const *strings, size_t count);
json_t *time_json(int64_t ns); /* null if UNMEASURED */

/* Writes it, indented and with a newline, and drops the reference. */
void write_json(json_t *json, FILE *out);

#endif
