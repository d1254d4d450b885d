/* A table on a page. Each cell names its column, so a column is listed in one place:
 *
 *     struct table table = {.page = page};
 *     EACH (kernel, kernels) {
 *         table_row(&table);
 *         text_cell(&table, "Kernel", kernel->name);
 *         time_cell(&table, "Total", kernel->ns);
 *     }
 *     table_finish(&table);
 *
 * The first row decides the columns. Every other must have the same.
 */
#ifndef REPORT_RENDER_TABLE_H
#define REPORT_RENDER_TABLE_H

#include "report/base/units.h"
#include "report/render/page.h"

enum column_flag {
    COLUMN_RIGHT = 0,
    COLUMN_LEFT = 1 << 0,       /* its texts are shortened to fit */
    COLUMN_OPTIONAL = 1 << 1,   /* left out, the last first, where room is short */
    COLUMN_NEEDS_NEXT = 1 << 2, /* left out when the next one is */
};

enum { MAX_COLUMNS = 16 };

/* Set `page`, and zero the rest. */
struct table {
    struct page *page;
    size_t rows, columns;
    const char *titles[MAX_COLUMNS];
    unsigned flags[MAX_COLUMNS]; /* enum column_flag */
    ARRAY(const char *) cells;   /* row by row */
};

/* Begins a row. */
void table_row(struct table *table);

/* The text is copied, and the title is not. */
void table_cell(struct table *table, const char *title, unsigned flags, const char *text);

/* Writes the table, unless it has no row, and frees its cells. */
void table_finish(struct table *table);

static inline void text_cell(struct table *table, const char *title, const char *text)
{
    table_cell(table, title, COLUMN_LEFT, text);
}

static inline void number_cell(struct table *table, const char *title, const char *text)
{
    table_cell(table, title, COLUMN_RIGHT, text);
}

static inline void count_cell(struct table *table, const char *title, uint64_t count)
{
    number_cell(table, title, show_count(count).text);
}

static inline void bytes_cell(struct table *table, const char *title, uint64_t bytes)
{
    number_cell(table, title, show_bytes(bytes).text);
}

static inline void time_cell(struct table *table, const char *title, int64_t ns)
{
    number_cell(table, title, show_time(ns).text);
}

static inline const char *const *row_cells(const struct table *table, size_t row)
{
    return table->cells.items + row * table->columns;
}

#endif
