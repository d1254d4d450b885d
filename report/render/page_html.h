/* The HTML style of page.h: a whole document, with no script. */
#ifndef REPORT_RENDER_PAGE_HTML_H
#define REPORT_RENDER_PAGE_HTML_H

#include "report/render/table.h"

void html_begin(FILE *out);
void html_title(FILE *out, const char *title, const char *heading);
void html_end(FILE *out);
void html_text(FILE *out, const char *text); /* escaped, for XML too */
void html_heading(FILE *out, const char *title);
void html_paragraph(FILE *out, int indent, enum tone tone, const char *label, const char *text);
void html_table(const struct table *table);

#endif
