#include "report/render/page_html.h"

#include <string.h>

extern const char page_style_sheet[];

void html_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
}

static void write_element(FILE *out, const char *tag, const char *class, const char *text)
{
    fprintf(out, "<%s", tag);
    if (class)
        fprintf(out, " class=\"%s\"", class);
    fputc('>', out);
    html_text(out, text);
    fprintf(out, "</%s>", tag);
}

void html_begin(FILE *out)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<style>\n%s</style>\n",
            page_style_sheet);
}

void html_title(FILE *out, const char *title, const char *heading)
{
    write_element(out, "title", NULL, title);
    fputs("\n</head>\n<body>\n<header><span class=\"brand\">cltap</span><label class=\"theme\">"
          "<input type=\"checkbox\" aria-label=\"Switch between light and dark\">&#9680;</label>"
          "</header>\n",
          out);
    write_element(out, "h1", NULL, heading);
    fputc('\n', out);
}

void html_end(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}

void html_heading(FILE *out, const char *title)
{
    write_element(out, "h2", NULL, title);
    fputc('\n', out);
}

void html_paragraph(FILE *out, int indent, enum tone tone, const char *label, const char *text)
{
    static const char *const classes[] = {NULL, "strong", "faint", "good", "warning", "bad"};
    fputs(indent ? "<p class=\"indented\">" : "<p>", out);
    write_element(out, "span", classes[tone], label ? label : text);
    if (label) {
        fputc(' ', out);
        html_text(out, text);
    }
    fputs("</p>\n", out);
}

/* An OpenCL function's name should not be broken over two lines. */
static bool is_function_name(const char *text)
{
    enum { LONGEST_UNBROKEN = 40 };
    return strncmp(text, "cl", 2) == 0 && !strchr(text, ' ') && strlen(text) <= LONGEST_UNBROKEN;
}

static void write_row(const struct table *table, const char *tag, const char *const *cells)
{
    FILE *out = table->page->out;
    fputs("<tr>", out);
    for (size_t i = 0; i < table->columns; i++) {
        fprintf(out, "<%s", tag);
        if (!(table->flags[i] & COLUMN_LEFT)) {
            /* A narrow screen shows the title beside each number. */
            fputs(" class=\"right\" data-title=\"", out);
            html_text(out, table->titles[i]);
            fputc('"', out);
        } else if (is_function_name(cells[i])) {
            fputs(" class=\"whole\"", out);
        }
        fputc('>', out);
        html_text(out, cells[i]);
        fprintf(out, "</%s>", tag);
    }
    fputs("</tr>\n", out);
}

void html_table(const struct table *table)
{
    fputs("<table>\n", table->page->out);
    write_row(table, "th", table->titles);
    for (size_t row = 0; row < table->rows; row++)
        write_row(table, "td", row_cells(table, row));
    fputs("</table>\n", table->page->out);
}
