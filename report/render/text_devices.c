/* The tables of one device. */
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/render/text_tables.h"

static bool is_row_shown(const struct view *view, const struct transfer_group *group)
{
    return view->report->summary.transfers.count <= view->most_rows / 2 ||
           is_worth_showing(view, MAX(group->service.total, group->host.total), 1);
}

static void show_transfers(const struct view *view, uint32_t device)
{
    struct table table = {.page = view->page};
    size_t left_out = 0;
    EACH (group, view->report->summary.transfers) {
        if (group->device != device)
            continue;
        if (!is_row_shown(view, group)) {
            left_out++;
            continue;
        }
        table_row(&table);
        text_cell(&table, "Transfer", group->kind);
        bytes_cell(&table, "Up to", size_class_limit(group->size_class));
        count_cell(&table, "Count", group->count);
        bytes_cell(&table, "Bytes", group->bytes);
        time_cell(&table, "Median", group->service.median);
        table_cell(&table, "p95", COLUMN_OPTIONAL, show_time(group->service.p95).text);
        time_cell(&table, "Max", group->service.max);
        number_cell(&table, "GB/s", show_gigabytes_a_second(group->bytes_per_ns).text);
        time_cell(&table, "Host", group->host.median);
        time_cell(&table, "Device", group->device_time.median);
        table_cell(&table, "Blocking", COLUMN_OPTIONAL, show_count(group->blocking).text);
    }
    if (table.rows == 0)
        return;
    table_finish(&table);
    page_paragraph(
        view->page, 2, TONE_FAINT, NULL,
        pool_printf(view->page->pool,
                    "Median to GB/s are from ready to done. Host is the median time in the "
                    "call, and Device from START to END.%s",
                    left_out ? pool_printf(view->page->pool, " --all shows %zu lesser row%s.",
                                           left_out, plural(left_out))
                             : ""));
}

static const char *gap_part(struct page *page, const char *text, const char *name, int64_t ns,
                            int64_t total_ns)
{
    return pool_printf(page->pool, "%s%s %s %s", text, *text ? "," : "", name,
                       ns == UNMEASURED ? "unknown until calibrated"
                       : ns == 0        ? "none"
                                        : pool_printf(page->pool, "%s (%s)", show_time(ns).text,
                                                      show_share(ns, total_ns).text));
}

/* For transfers that are too few to show the device's best rate: only the known parts of their
 * time.
 */
static const char *lone_transfers_text(struct page *page, const struct bandwidth_gap *gap)
{
    const char *parts = gap_part(page, "", "latency", gap->latency_ns, gap->total_ns);
    if (gap->first_use_ns)
        parts = gap_part(page, parts, "first use (inferred)", gap->first_use_ns, gap->total_ns);
    if (gap->stalls_ns)
        parts = gap_part(page, parts, "stalls behind earlier work", gap->stalls_ns, gap->total_ns);
    return pool_printf(page->pool,
                       "%s achieved%s. They are too few to show what the device can do; 'cltap "
                       "calibrate' measures it. Their %s includes%s.",
                       show_rate(gap->achieved_bytes_per_ns).text,
                       gap->link_bytes_per_ns > 0
                           ? pool_printf(page->pool, ", on a PCIe link of %s",
                                         show_rate(gap->link_bytes_per_ns).text)
                           : "",
                       show_time(gap->total_ns).text, parts);
}

static const char *gap_text(const struct view *view, const struct bandwidth_gap *gap)
{
    struct page *page = view->page;
    const char *link = gap->link_bytes_per_ns > 0
                           ? pool_printf(page->pool, ", and its PCIe link %s",
                                         show_rate(gap->link_bytes_per_ns).text)
                           : "";
    const char *parts =
        gap_part(page, "", "first use (inferred)", gap->first_use_ns, gap->total_ns);
    if (!view->model->devices.items[gap->device].shares_host_memory)
        parts = gap_part(page, parts, "pageable memory", gap->pageable_ns, gap->total_ns);
    parts = gap_part(page, parts, "latency", gap->latency_ns, gap->total_ns);
    parts = gap_part(page, parts, "stalls behind earlier work", gap->stalls_ns, gap->total_ns);
    parts = gap_part(page, parts, "unexplained", gap->unexplained_ns, gap->total_ns);
    return pool_printf(page->pool,
                       "%s achieved; the device can do %s (%s)%s. Of %s, the data would need %s at "
                       "that rate; the rest is%s.",
                       show_rate(gap->achieved_bytes_per_ns).text,
                       show_rate(gap->best_bytes_per_ns).text,
                       gap->best_source == COST_CALIBRATED ? "calibrated" : "the best seen", link,
                       show_time(gap->total_ns).text, show_time(gap->at_best_ns).text, parts);
}

static void show_bandwidth(const struct view *view, const struct bandwidth_gap *gap)
{
    struct page *page = view->page;
    page_gap(page);
    page_paragraph(page, 2, TONE_STRONG,
                   pool_printf(page->pool, "Large %ss:", role_name(gap->role)),
                   gap->is_compared ? gap_text(view, gap) : lone_transfers_text(page, gap));
}

static void show_costs(const struct view *view, const struct device *device)
{
    struct table table = {.page = view->page};
    for (enum transfer_type transfer_type = 0; transfer_type <= TRANSFER_COPY; transfer_type++) {
        static const char *const labels[] = {"write", "write, pinned", "read", "read, pinned",
                                             "copy"};
        const struct cost_line *line = &device->costs[transfer_type];
        if (!line->samples)
            continue;
        table_row(&table);
        text_cell(&table, "Cost of a", labels[transfer_type]);
        time_cell(&table, "Latency", line->latency_ns);
        text_cell(&table, "", cost_source_name(line->latency_source));
        number_cell(&table, "Bandwidth", show_rate(line->bytes_per_ns).text);
        text_cell(&table, "", cost_source_name(line->bandwidth_source));
        bytes_cell(&table, "Break-even", break_even_bytes(line));
    }
    page_gap(view->page);
    table_finish(&table);
}

static void show_commands(const struct view *view, uint32_t device)
{
    struct table table = {.page = view->page};
    EACH (group, view->report->summary.commands) {
        if (group->device != device)
            continue;
        table_row(&table);
        text_cell(&table, "Command", role_name(group->role));
        count_cell(&table, "Count", group->count);
        time_cell(&table, "First", group->first_ns);
        time_cell(&table, "Later", group->steady.median);
        time_cell(&table, "p95", group->steady.p95);
        time_cell(&table, "Queued", group->queued.median);
        time_cell(&table, "Submitted", group->submitted.median);
        time_cell(&table, "Running", group->running.median);
    }
    page_gap(view->page);
    table_finish(&table);
}

/* Whoever sends only a few commands is measuring them, and wants every figure. */
static bool wants_details(const struct view *view, int64_t ns, int percent)
{
    enum { FEW_COMMANDS = 20 };
    return view->model->total.commands <= FEW_COMMANDS || is_worth_showing(view, ns, percent);
}

void show_device_tables(const struct view *view, uint32_t index)
{
    const struct device *device = &view->model->devices.items[index];
    const int64_t *parts = view->report->summary.time.parts;
    bool has_details = wants_details(view, parts[TIME_LATENCY] + parts[TIME_UNTIMED], 25);
    bool has_rows = false;
    EACH (group, view->report->summary.transfers)
        has_rows |= group->device == index && is_row_shown(view, group);
    if (!has_rows && !has_details)
        return;
    page_heading(view->page, pool_printf(view->page->pool, "%s, driver %s",
                                         text_or(device->name, "Unknown device"),
                                         text_or(device->driver_version, "unknown")));
    show_transfers(view, index);
    EACH (gap, view->report->summary.bandwidth)
        if (gap->device == index && wants_details(view, gap->total_ns - gap->stalls_ns, 10))
            show_bandwidth(view, gap);
    if (has_details) {
        show_costs(view, device);
        show_commands(view, index);
    }
}
