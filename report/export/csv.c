#include "report/export/buffered.h"
#include "report/export/export.h"
#include "report/export/sheets.h"

struct csv {
    struct sheet_output output;
    struct buffered out;
};

static bool starts_formula(const char *text)
{
    while (*text == ' ' || *text == '"')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

/* A spreadsheet would run a cell such as =1+1, and an apostrophe before it keeps it text. In many
 * locales a semicolon starts a new cell, so what follows one is checked too. The model's texts have
 * no control characters.
 */
static void write_text(struct buffered *out, const char *text)
{
    put_char(out, '"');
    for (bool starts_cell = true; *text; text++) {
        if (starts_cell && starts_formula(text))
            put_char(out, '\'');
        size_t plain = strcspn(text, "\";");
        put_bytes(out, text, plain);
        text += plain;
        if (!*text)
            break;
        starts_cell = *text == ';';
        put_text(out, starts_cell ? ";" : "\"\"");
    }
    put_char(out, '"');
}

static void add_row(struct sheet_output *output, const struct cell *cells, size_t count)
{
    struct buffered *out = &((struct csv *)output)->out;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type == CELL_NUMBER)
            put_number(out, cells[i].number);
        else if (cells[i].type == CELL_TEXT)
            write_text(out, cells[i].text);
        put_char(out, i + 1 < count ? ',' : '\n');
    }
}

void export_csv(const struct report *report, FILE *out)
{
    for (const struct sheet_column *column = commands_sheet.columns; column->name; column++)
        fprintf(out, "%s%c", column->name, column[1].name ? ',' : '\n');
    struct csv csv = {{add_row}, {.stream = out}};
    commands_sheet.list(report, &csv.output);
    buffered_flush(&csv.out);
}
