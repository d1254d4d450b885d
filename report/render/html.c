/* The HTML report: fills the slots of the page that the build made from report/web. */
#include "report/base/errors.h"
#include "report/render/html_data.h"
#include "report/render/page_html.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_BYTES = 120, MOST_TEXT_BYTES = 50000, TEXT_WIDTH = 100 };

extern const char html_template[];

const char *abridged(struct pool *pool, const char *text, size_t most_bytes)
{
    size_t length = strlen(text);
    if (length <= most_bytes)
        return text;
    /* The end is kept, since a place's file and line come last. */
    size_t head = most_bytes / 2, tail = length - most_bytes / 2;
    while (head > 0 && (text[head] & 0xc0) == 0x80)
        head--;
    while ((text[tail] & 0xc0) == 0x80)
        tail++;
    return pool_printf(pool, "%.*s…%s", (int)head, text, text + tail);
}

struct sink {
    FILE *out;
    size_t size;
};

static void put(struct sink *sink, const char *text, size_t size)
{
    sink->size += size;
    if (sink->out)
        fwrite_unlocked(text, 1, size, sink->out);
}

static int put_json(const char *text, size_t size, void *sink)
{
    for (const char *bracket; (bracket = memchr(text, '<', size));) {
        put(sink, text, bracket - text);
        put(sink, "\\u003c", 6);
        size -= bracket + 1 - text;
        text = bracket + 1;
    }
    put(sink, text, size);
    return 0;
}

size_t write_embedded_json(const json_t *json, FILE *out)
{
    struct sink sink = {out, 0};
    json_dump_callback(json, put_json, &sink,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    return sink.size;
}

static void write_title(const struct report *report, FILE *out)
{
    html_text(out, abridged(report->model->pool, report->title, MOST_TITLE_BYTES));
}

/* For viewers that run no script, as ticket systems often do. */
static void write_text(const struct report *report, FILE *out)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        fail("out of memory");
    struct page page = page_open(stream, PAGE_TEXT);
    page.width = TEXT_WIDTH;
    render_page(report, &page, DETAIL_USUAL);
    page_close(&page);
    fclose(stream);
    html_text(out, abridged(report->model->pool, text, MOST_TEXT_BYTES));
    free(text);
}

static void write_data(const struct report *report, FILE *out)
{
    struct overview overview;
    overview_build(&overview, report, &(struct overview_limits)PAGE_LIMITS);
    json_t *json = page_json(report, &overview);
    write_embedded_json(json, out);
    json_decref(json);
    overview_free(&overview);
}

void write_html_report(const struct report *report, FILE *out)
{
    static const struct {
        const char *mark;
        void (*write)(const struct report *report, FILE *out);
    } slots[] = {{"@@title@@", write_title}, {"@@text@@", write_text}, {"@@data@@", write_data}};
    const char *rest = html_template;
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        const char *slot = strstr(rest, slots[i].mark);
        fwrite(rest, 1, slot - rest, out);
        slots[i].write(report, out);
        rest = slot + strlen(slots[i].mark);
    }
    fputs(rest, out);
}
