/* A run as flat tables, for CSV and SQLite. */
#ifndef REPORT_EXPORT_SHEETS_H
#define REPORT_EXPORT_SHEETS_H

#include "report/analysis/report.h"

struct cell {
    enum { CELL_NULL, CELL_NUMBER, CELL_TEXT } type;
    union {
        int64_t number;
        const char *text;
    };
};

struct sheet_output {
    void (*add_row)(struct sheet_output *output, const struct cell *cells, size_t count);
};

struct sheet {
    const char *name;
    const char *columns; /* as in CREATE TABLE, without commas inside a column */
    void (*list)(const struct report *report, struct sheet_output *output);
};

/* Up to one with no name. */
extern const struct sheet sheets[];

/* The calls that are commands, each with the place of its site. */
extern const struct sheet commands_sheet;

/* The same as a query of the other sheets, which takes less room. */
extern const char commands_query[];

#endif
