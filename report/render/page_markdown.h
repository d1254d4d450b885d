/* The Markdown style of page.h, as GitHub reads it. Every text shows as it is written. */
#ifndef REPORT_RENDER_PAGE_MARKDOWN_H
#define REPORT_RENDER_PAGE_MARKDOWN_H

#include "report/render/table.h"

void markdown_heading(FILE *out, const char *title);
void markdown_paragraph(FILE *out, enum tone tone, const char *label, const char *text);
void markdown_table(const struct table *table);

#endif
