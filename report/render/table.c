/* In a terminal, a table that is too wide gives way in this order: its optional columns go, the
 * space between columns shrinks to one, and the longest texts lose their middles. Numbers stay
 * whole.
 */
#include "report/render/table.h"

#include "report/base/numbers.h"
#include "report/render/page_html.h"
#include "report/render/page_markdown.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { GUTTER = 2, COMFORTABLE_WIDTH = 24, LEAST_WIDTH = 8 };

struct layout {
    int gutter;
    int widths[MAX_COLUMNS]; /* 0: left out */
};

void table_row(struct table *table)
{
    assert(table->cells.count == table->rows * table->columns);
    table->rows++;
}

void table_cell(struct table *table, const char *title, unsigned flags, const char *text)
{
    assert(table->rows > 0 && table->columns < MAX_COLUMNS);
    if (table->rows == 1) {
        table->titles[table->columns] = title;
        table->flags[table->columns++] = flags;
    }
    *APPEND(table->cells) = pool_printf(table->page->pool, "%s", text);
}

/* With no left column wider than `cap`. */
static int total_width(const struct table *table, const struct layout *layout, int cap)
{
    int total = GUTTER - layout->gutter;
    for (size_t i = 0; i < table->columns; i++)
        if (layout->widths[i])
            total += layout->gutter + (table->flags[i] & COLUMN_LEFT ? MIN(layout->widths[i], cap)
                                                                     : layout->widths[i]);
    return total;
}

static void fit_to_page(const struct table *table, struct layout *layout)
{
    int room = table->page->width, cap = room;
    for (size_t i = 0; i < table->columns; i++)
        layout->widths[i] = MAX((int)strlen(table->titles[i]), 1);
    for (size_t row = 0; row < table->rows; row++) {
        const char *const *cells = row_cells(table, row);
        for (size_t i = 0; i < table->columns; i++)
            layout->widths[i] = MAX(layout->widths[i], text_width(cells[i], strlen(cells[i])));
    }
    for (size_t i = table->columns; i-- > 0;)
        if ((table->flags[i] & COLUMN_OPTIONAL &&
             total_width(table, layout, COMFORTABLE_WIDTH) > room) ||
            (table->flags[i] & COLUMN_NEEDS_NEXT && !layout->widths[i + 1]))
            layout->widths[i] = 0;
    if (total_width(table, layout, 2 * LEAST_WIDTH) > room)
        layout->gutter = 1;
    while (cap > LEAST_WIDTH && total_width(table, layout, cap) > room)
        cap--;
    for (size_t i = 0; i < table->columns; i++)
        if (table->flags[i] & COLUMN_LEFT)
            layout->widths[i] = MIN(layout->widths[i], cap);
}

/* Loses the middle: a place's file and line come last. */
static const char *shortened(struct pool *pool, const char *text, int width)
{
    size_t length = strlen(text);
    int whole = text_width(text, length), head = (width - 2) / 3;
    if (whole <= width)
        return text;
    size_t head_size = fit_text(text, length, &head);
    int skipped = whole - (width - 2 - head);
    return pool_printf(pool, "%.*s..%s", (int)head_size, text,
                       text + fit_text(text, length, &skipped));
}

static void write_text_row(const struct table *table, const struct layout *layout,
                           const char *const *cells)
{
    /* Spaces are written only when text follows them, so that no line ends in any. */
    int owed = GUTTER - layout->gutter;
    for (size_t i = 0; i < table->columns; i++) {
        if (!layout->widths[i])
            continue;
        const char *text = shortened(table->page->pool, cells[i], layout->widths[i]);
        int padding = MAX(layout->widths[i] - text_width(text, strlen(text)), 0);
        bool is_left = table->flags[i] & COLUMN_LEFT;
        owed += layout->gutter + (is_left ? 0 : padding);
        if (*text) {
            fprintf(table->page->out, "%*s%s", owed, "", text);
            owed = 0;
        }
        owed += is_left ? padding : 0;
    }
}

static void write_text(const struct table *table)
{
    struct layout layout = {.gutter = GUTTER};
    bool has_titles = false;
    for (size_t i = 0; i < table->columns; i++)
        has_titles |= *table->titles[i] != '\0';
    fit_to_page(table, &layout);
    if (has_titles) {
        page_set_tone(table->page, TONE_FAINT);
        write_text_row(table, &layout, table->titles);
        page_set_tone(table->page, TONE_PLAIN);
        fputc('\n', table->page->out);
    }
    for (size_t row = 0; row < table->rows; row++) {
        write_text_row(table, &layout, row_cells(table, row));
        fputc('\n', table->page->out);
    }
    table->page->is_blank = false;
}

void table_finish(struct table *table)
{
    assert(table->cells.count == table->rows * table->columns);
    if (table->rows == 0)
        return;
    if (table->page->style == PAGE_MARKDOWN) {
        page_gap(table->page);
        markdown_table(table);
    } else if (table->page->style == PAGE_HTML) {
        html_table(table);
    } else {
        write_text(table);
    }
    free(table->cells.items);
}
