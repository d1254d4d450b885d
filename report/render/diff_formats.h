/* The formats of a diff. */
#ifndef REPORT_RENDER_DIFF_FORMATS_H
#define REPORT_RENDER_DIFF_FORMATS_H

#include "report/diff/diff.h"
#include "report/render/formats.h"

/* As text, Markdown or HTML. */
void render_diff(const struct diff *diff, struct page *page, enum detail detail);

json_t *diff_json(const struct diff *diff);

#endif
