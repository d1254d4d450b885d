#include "report/render/page.h"

#include "report/base/numbers.h"
#include "report/render/page_html.h"
#include "report/render/page_markdown.h"

#include <bsd/stdlib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 40, MOST_WIDTH = 160, MOST_PARAGRAPH_WIDTH = 120 };

struct page page_open(FILE *out, enum page_style style)
{
    const char *no_colour = getenv("NO_COLOR"), *columns = getenv("COLUMNS"),
               *term = getenv("TERM");
    struct winsize window = {0};
    bool is_terminal = ioctl(fileno(out), TIOCGWINSZ, &window) == 0;
    int width = columns ? strtonum(columns, 1, 10000, NULL) : 0;
    width = width ? width : window.ws_col ? window.ws_col : USUAL_WIDTH;
    if (style == PAGE_HTML)
        html_begin(out);
    return (struct page){
        .out = out,
        .style = style,
        .width = clamp(width, LEAST_WIDTH, MOST_WIDTH),
        .colour = is_terminal && style == PAGE_TEXT && !(no_colour && *no_colour) &&
                  !(term && strcmp(term, "dumb") == 0),
        .is_blank = true,
        .pool = pool_create(),
    };
}

void page_close(struct page *page)
{
    if (page->style == PAGE_HTML)
        html_end(page->out);
    pool_destroy(page->pool);
}

void page_title(struct page *page, const char *title, const char *heading)
{
    if (page->style == PAGE_HTML)
        html_title(page->out, title, heading);
}

size_t fit_text(const char *text, size_t length, int *columns)
{
    size_t at = 0;
    int used = 0;
    while (at < length && text[at]) {
        wchar_t character = '?';
        size_t size = mbrtowc(&character, text + at, length - at, &(mbstate_t){0});
        int width = MAX(wcwidth(character), 0);
        if (used + width > *columns)
            break;
        used += width;
        at += size <= length - at ? size : 1;
    }
    *columns = used;
    return at;
}

int text_width(const char *text, size_t length)
{
    int columns = INT_MAX / 2;
    fit_text(text, length, &columns);
    return columns;
}

void page_set_tone(const struct page *page, enum tone tone)
{
    static const char *const codes[] = {"0", "1", "2", "1;32", "1;33", "1;31"};
    if (page->colour)
        fprintf(page->out, "\033[%sm", codes[tone]);
}

void page_gap(struct page *page)
{
    if (!page->is_blank)
        fputc('\n', page->out);
    page->is_blank = true;
}

void page_heading(struct page *page, const char *title)
{
    page_gap(page);
    if (page->style == PAGE_TEXT)
        page_paragraph(page, 0, TONE_STRONG, NULL, title);
    else if (page->style == PAGE_HTML)
        html_heading(page->out, title);
    else
        markdown_heading(page->out, title);
}

struct line {
    struct page *page;
    int indent, column, width;
};

static void break_line(struct line *line)
{
    fprintf(line->page->out, "\n%*s", line->indent, "");
    line->column = line->indent;
}

/* A word that is longer than a line is cut. */
static void write_word(struct line *line, const char *word, size_t length)
{
    if (line->column > line->indent && line->column + 1 + text_width(word, length) > line->width)
        break_line(line);
    else if (line->column > line->indent)
        line->column += fprintf(line->page->out, " ");
    for (;;) {
        int columns = line->width - line->column;
        size_t size = fit_text(word, length, &columns);
        fwrite(word, 1, size, line->page->out);
        line->column += columns;
        if (size == length)
            return;
        word += size;
        length -= size;
        break_line(line);
    }
}

static void write_words(struct line *line, enum tone tone, const char *text)
{
    if (tone != TONE_PLAIN)
        page_set_tone(line->page, tone);
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        write_word(line, text, length);
        text += length;
    }
    if (tone != TONE_PLAIN)
        page_set_tone(line->page, TONE_PLAIN);
}

void page_paragraph(struct page *page, int indent, enum tone tone, const char *label,
                    const char *text)
{
    if (page->style == PAGE_MARKDOWN) {
        page_gap(page);
        markdown_paragraph(page->out, tone, label, text);
        return;
    }
    if (page->style == PAGE_HTML) {
        html_paragraph(page->out, indent, tone, label, text);
        return;
    }
    struct line line = {page, indent, indent, MIN(page->width, MOST_PARAGRAPH_WIDTH)};
    fprintf(page->out, "%*s", indent, "");
    if (label)
        write_words(&line, tone, label);
    write_words(&line, label ? TONE_PLAIN : tone, text);
    fputc('\n', page->out);
    page->is_blank = false;
}
