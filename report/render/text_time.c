/* Where the time went: the split, the lines of each part, and the slow moments. */
#include "report/analysis/moments.h"
#include "report/base/units.h"
#include "report/render/text_tables.h"

enum {
    BAR_WIDTH = 20,
    USUAL_LINES_OF_PART = 3,
    USUAL_MOMENTS = 3,
};

void show_window(const struct view *view)
{
    const char *window = view->report->window;
    if (window)
        page_paragraph(view->page, 0, TONE_STRONG, "Part of the run:", window);
}

void show_long_moment(const struct view *view)
{
    const struct report *report = view->report;
    const struct slow_moment *longest = report->summary.slowest.items;
    if (report->summary.slowest.count && longest->duration_ns >= LONG_MOMENT_NS &&
        !describe_dominant_moment(report))
        page_paragraph(view->page, 0, TONE_WARNING,
                       "Slow moment:", describe_moment(report, longest));
}

/* With sampled timing, how the waits divide between the device's work and latency is estimated. */
static const char *estimate_mark(const struct view *view, enum time_part part)
{
    bool needs_stamps = part == TIME_KERNELS || part == TIME_TRANSFERS || part == TIME_LATENCY;
    return needs_stamps && view->report->summary.sampled_out_commands ? "~" : "";
}

static const char *part_remark(struct page *page, const struct time_split *time,
                               enum time_part part)
{
    if (part == TIME_KERNELS && time->hidden_transfers > time->total / 200)
        return pool_printf(page->pool, ", hiding %s of transfers",
                           show_time(time->hidden_transfers).text);
    if (part == TIME_HOST_CODE && time->asleep > time->total / 200 &&
        time->asleep > time->parts[part] / 20)
        return pool_printf(page->pool, ", %s asleep",
                           show_share(time->asleep, time->parts[part]).text);
    return "";
}

void show_time_split(const struct view *view)
{
    const struct summary *summary = &view->report->summary;
    struct time_split time = summary->time;
    int64_t rest_ns = rest_left_out_ns(summary);
    struct page *page = view->page;
    struct table table = {.page = page};
    time.total -= rest_ns;
    time.parts[TIME_HOST_CODE] -= rest_ns;
    time.asleep -= rest_ns;
    const char *processes = view->model->processes.count > 1 ? " processes" : "";
    page_heading(page, rest_ns
                           ? pool_printf(page->pool, "Time: %s busy, besides %s asleep in %s rests",
                                         show_time(time.total).text, show_time(rest_ns).text,
                                         show_count(time.rests).text)
                           : pool_printf(page->pool,
                                         "Time: %s in all%s, %s from the first command to the last",
                                         show_time(time.total).text, processes,
                                         show_time(summary->span_ns).text));
    for (enum time_part part = 0; part < TIME_PART_COUNT; part++) {
        if (time.parts[part] <= time.total / 200)
            continue;
        int bar =
            clamp(to_whole(0.5 + (double)BAR_WIDTH * time.parts[part] / time.total), 0, BAR_WIDTH);
        table_row(&table);
        text_cell(
            &table, "",
            pool_printf(page->pool, "%s%s", time_part_label(part), part_remark(page, &time, part)));
        number_cell(&table, "",
                    pool_printf(page->pool, "%s%s", estimate_mark(view, part),
                                show_time(time.parts[part]).text));
        number_cell(&table, "", show_share(time.parts[part], time.total).text);
        table_cell(&table, "", COLUMN_LEFT | COLUMN_OPTIONAL,
                   pool_printf(page->pool, "%.*s", page->style == PAGE_TEXT ? bar : 0,
                               "####################"));
    }
    table_finish(&table);
}

static void add_line(const struct view *view, struct table *table, const struct hot_line *line,
                     int64_t total_ns)
{
    enum cltap_function function = view->model->sites.items[line->site].function;
    enum cltap_role role = function_role(function);
    bool is_host = line->part == TIME_HOST_CODE;
    table_row(table);
    text_cell(table, "Part",
              is_host && line->asleep_ns > line->ns / 2 ? "Host asleep"
                                                        : time_part_short_label(line->part));
    text_cell(table, "Call",
              pool_printf(table->page->pool, "%s%s", is_host ? "after " : "",
                          role >= CLTAP_ROLE_FLUSH && role < CLTAP_ROLE_OTHER_COMMAND
                              ? role_name(role)
                              : function_name(function)));
    text_cell(table, "Where", narrow_site_text(view, line->site));
    count_cell(table, "Count", line->count);
    number_cell(table, "Time",
                pool_printf(table->page->pool, "%s%s", estimate_mark(view, line->part),
                            show_time(line->ns).text));
    number_cell(table, "Share", total_ns ? show_share(line->ns, total_ns).text : "");
}

void show_hot_lines(const struct view *view)
{
    const struct summary *summary = &view->report->summary;
    int64_t rest_ns = rest_left_out_ns(summary), total_ns = summary->time.total - rest_ns;
    struct table table = {.page = view->page};
    size_t shown[TIME_PART_COUNT] = {0};
    EACH (line, summary->hot_lines) {
        bool is_usual = is_start_up_part(line->part)
                            ? line->ns > total_ns / 20 && shown[line->part]++ == 0
                            : line->part != TIME_PROFILER && is_worth_showing(view, line->ns, 2) &&
                                  shown[line->part]++ < USUAL_LINES_OF_PART;
        if ((!is_usual && !view->shows_all) || table.rows >= view->most_rows)
            continue;
        if (table.rows == 0)
            page_heading(view->page, "The lines that the time goes to");
        add_line(view, &table, line, rest_ns && line->rest_ns > line->ns / 2 ? 0 : total_ns);
    }
    table_finish(&table);
}

void show_slow_moments(const struct view *view)
{
    const struct report *report = view->report;
    struct page *page = view->page;
    size_t count = 0;
    EACH (moment, report->summary.slowest)
        count += view->shows_all || (count < USUAL_MOMENTS && is_noticeable(report, moment));
    if (count == 0)
        return;
    size_t all = report->summary.slowest.count;
    page_heading(page, count == all
                           ? "Slow moments"
                           : pool_printf(page->pool, "Slow moments (%zu of %zu; --all shows all)",
                                         count, all));
    for (size_t i = 0; i < count; i++) {
        const struct slow_moment *moment = &report->summary.slowest.items[i];
        page_paragraph(page, 2, TONE_PLAIN, page->style == PAGE_TEXT ? "-" : NULL,
                       pool_printf(page->pool, "%s %s", describe_moment(report, moment),
                                   describe_surroundings(report, moment)));
        page_paragraph(page, 4, TONE_FAINT, NULL,
                       pool_printf(page->pool, "To see that part, run 'cltap report' with %s",
                                   moment_options(report, moment)));
    }
}
