#include "report/export/export.h"
#include "report/export/sheets.h"

#include <inttypes.h>
#include <string.h>

struct csv {
    struct sheet_output output;
    FILE *out;
};

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

/* An apostrophe keeps a spreadsheet from running the text. In many locales, a semicolon starts a
 * new cell. Control characters never get here.
 */
static void write_text(FILE *out, const char *text)
{
    fputc_unlocked('"', out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc_unlocked('\'', out);
        if (*at == '"')
            fputc_unlocked('"', out);
        fputc_unlocked(*at, out);
    }
    fputc_unlocked('"', out);
}

static void add_row(struct sheet_output *output, const struct cell *cells, size_t count)
{
    FILE *out = ((struct csv *)output)->out;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type == CELL_NUMBER)
            fprintf(out, "%" PRId64, cells[i].number);
        else if (cells[i].type == CELL_TEXT)
            write_text(out, cells[i].text);
        fputc_unlocked(i + 1 < count ? ',' : '\n', out);
    }
}

void export_csv(const struct report *report, FILE *out)
{
    for (const char *column = commands_sheet.columns, *comma; column;) {
        comma = strchr(column, ',');
        fprintf(out, "%.*s%c", (int)strcspn(column, " "), column, comma ? ',' : '\n');
        column = comma ? comma + strlen(", ") : NULL;
    }
    struct csv csv = {{add_row}, out};
    commands_sheet.list(report, &csv.output);
}
