/* Tables, fitted to the page's width. */
#include "report/base/numbers.h"
#include "report/render/page_html.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 16, GUTTER = 2, COMFORTABLE_WIDTH = 24, LEAST_WIDTH = 8 };

struct layout {
    size_t count;
    int gutter;
    int widths[MAX_COLUMNS]; /* 0: left out */
};

void table_cell(struct table *table, const char *format, ...)
{
    struct obstack *text = &table->page->pool->stack;
    va_list values;
    va_start(values, format);
    obstack_vprintf(text, format, values);
    va_end(values);
    obstack_1grow(text, '\0');
    *APPEND(table->cells) = obstack_finish(text);
}

/* With no left column wider than `cap`. */
static int total_width(const struct table *table, const struct layout *layout, int cap)
{
    int total = GUTTER - layout->gutter;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->widths[i])
            total += layout->gutter + (table->columns[i].align == COLUMN_LEFT
                                           ? MIN(layout->widths[i], cap)
                                           : layout->widths[i]);
    return total;
}

static void fit_to_page(const struct table *table, struct layout *layout)
{
    int room = table->page->width, cap = room;
    for (size_t i = 0; i < layout->count; i++)
        layout->widths[i] = MAX((int)strlen(table->columns[i].title), 1);
    for (size_t i = 0; i < table->cells.count; i++) {
        int *width = &layout->widths[i % layout->count];
        *width = MAX(*width, text_width(table->cells.items[i], strlen(table->cells.items[i])));
    }
    for (size_t i = layout->count; i-- > 0;)
        if ((table->columns[i].optional && total_width(table, layout, COMFORTABLE_WIDTH) > room) ||
            (table->columns[i].needs_next && !layout->widths[i + 1]))
            layout->widths[i] = 0;
    if (total_width(table, layout, 2 * LEAST_WIDTH) > room)
        layout->gutter = 1;
    while (cap > LEAST_WIDTH && total_width(table, layout, cap) > room)
        cap--;
    for (size_t i = 0; i < layout->count; i++)
        if (table->columns[i].align == COLUMN_LEFT)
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
    int owed = GUTTER - layout->gutter;
    for (size_t i = 0; i < layout->count; i++) {
        if (!layout->widths[i])
            continue;
        const char *text = shortened(table->page->pool, cells[i], layout->widths[i]);
        int padding = MAX(layout->widths[i] - text_width(text, strlen(text)), 0);
        bool is_left = table->columns[i].align == COLUMN_LEFT;
        owed += layout->gutter + (is_left ? 0 : padding);
        if (*text) {
            fprintf(table->page->out, "%*s%s", owed, "", text);
            owed = 0;
        }
        owed += is_left ? padding : 0;
    }
}

static void write_text(const struct table *table, struct layout *layout, const char *const *titles)
{
    bool has_titles = false;
    for (size_t i = 0; i < layout->count; i++)
        has_titles |= *titles[i] != '\0';
    fit_to_page(table, layout);
    if (has_titles) {
        page_set_tone(table->page, TONE_FAINT);
        write_text_row(table, layout, titles);
        page_set_tone(table->page, TONE_PLAIN);
        fputc('\n', table->page->out);
    }
    for (size_t at = 0; at + layout->count <= table->cells.count; at += layout->count) {
        write_text_row(table, layout, table->cells.items + at);
        fputc('\n', table->page->out);
    }
    table->page->is_blank = false;
}

static void write_markdown_row(FILE *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs("| ", out);
        write_markdown(out, cells[i]);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void write_markdown_table(const struct table *table, size_t count, const char *const *titles)
{
    FILE *out = table->page->out;
    page_gap(table->page);
    write_markdown_row(out, titles, count);
    for (size_t i = 0; i < count; i++)
        fputs(table->columns[i].align == COLUMN_LEFT ? "|---" : "|--:", out);
    fputs("|\n", out);
    for (size_t at = 0; at + count <= table->cells.count; at += count)
        write_markdown_row(out, table->cells.items + at, count);
    fputc('\n', out);
}

void table_finish(struct table *table)
{
    struct layout layout = {.gutter = GUTTER};
    const char *titles[MAX_COLUMNS];
    for (; layout.count < MAX_COLUMNS && table->columns[layout.count].title; layout.count++)
        titles[layout.count] = table->columns[layout.count].title;
    if (table->cells.count && layout.count) {
        if (table->page->style == PAGE_MARKDOWN)
            write_markdown_table(table, layout.count, titles);
        else if (table->page->style == PAGE_HTML)
            html_table(table, layout.count, titles);
        else
            write_text(table, &layout, titles);
    }
    free(table->cells.items);
    table->cells.items = NULL;
    table->cells.count = 0;
}
