#include "report/render/page_markdown.h"

#include <ctype.h>
#include <string.h>

static bool needs_backslash(const char *text, const char *at)
{
    bool is_first = at == text;
    if (*at == '_')
        return is_first || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    /* These would start a link with no brackets. */
    if (*at == ':')
        return at[1] == '/';
    if (*at == '.' && at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0)
        return true;
    /* "1. " would start a numbered list. */
    if (*at == '.' || *at == ')')
        return !is_first && at[1] == ' ' && strspn(text, "0123456789") == (size_t)(at - text);
    return strchr("\\`*[]#|~$", *at) ||
           (is_first && strchr("-+=", *at) && !isdigit((unsigned char)at[1]));
}

static void write_escaped(FILE *out, const char *text)
{
    text += strspn(text, " ");
    for (const char *at = text; *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
        else if (*at == '@')
            fputs("@&#8203;", out); /* or it would mention somebody */
        else
            fprintf(out, "%s%c", needs_backslash(text, at) ? "\\" : "", *at);
    }
}

void markdown_heading(FILE *out, const char *title)
{
    fputs("### ", out);
    write_escaped(out, title);
    fputs("\n\n", out);
}

/* Markdown has no colours, so what would take a strong tone is bold. */
void markdown_paragraph(FILE *out, enum tone tone, const char *label, const char *text)
{
    const char *bold = label ? label : tone == TONE_PLAIN || tone == TONE_FAINT ? NULL : text;
    if (bold && *bold) {
        fputs("**", out);
        write_escaped(out, bold);
        fputs(bold == text ? "**" : "** ", out);
    }
    if (bold != text)
        write_escaped(out, text);
    fputs("\n\n", out);
}

static void write_row(FILE *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs("| ", out);
        write_escaped(out, cells[i]);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

void markdown_table(const struct table *table)
{
    FILE *out = table->page->out;
    write_row(out, table->titles, table->columns);
    for (size_t i = 0; i < table->columns; i++)
        fputs(table->flags[i] & COLUMN_LEFT ? "|---" : "|--:", out);
    fputs("|\n", out);
    for (size_t row = 0; row < table->rows; row++)
        write_row(out, row_cells(table, row), table->columns);
    fputc('\n', out);
}
