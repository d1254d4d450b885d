/* Headings and paragraphs, written as terminal text, Markdown or HTML. Every text is escaped. */
#ifndef REPORT_RENDER_PAGE_H
#define REPORT_RENDER_PAGE_H

#include "report/base/memory.h"

#include <stdbool.h>
#include <stdio.h>

enum page_style { PAGE_TEXT, PAGE_MARKDOWN, PAGE_HTML };
enum tone { TONE_PLAIN, TONE_STRONG, TONE_FAINT, TONE_GOOD, TONE_WARNING, TONE_BAD };

struct page {
    FILE *out;
    enum page_style style;
    int width;
    bool colour;
    bool is_blank;     /* the last line written is, so a gap needs no other */
    struct pool *pool; /* for the caller's strings too */
};

/* Width follows COLUMNS or the terminal, else 80. Colour needs a terminal and no NO_COLOR. */
struct page page_open(FILE *out, enum page_style style);
void page_close(struct page *page);

/* Must come first on an HTML page, and shows only there. */
void page_title(struct page *page, const char *title, const char *heading);

void page_heading(struct page *page, const char *title);
void page_gap(struct page *page);

/* A wrapped paragraph. `label`, if any, leads it and takes the tone; else the text takes it. */
void page_paragraph(struct page *page, int indent, enum tone tone, const char *label,
                    const char *text);

void page_set_tone(const struct page *page, enum tone tone);

/* Returns how many bytes of `text` fit in `*columns` columns of a terminal, and sets `*columns` to
 * how many those use.
 */
size_t fit_text(const char *text, size_t length, int *columns);
int text_width(const char *text, size_t length);

#endif
