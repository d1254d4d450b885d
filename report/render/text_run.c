/* The tables of a whole run. */
#include "report/analysis/window.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/render/text_tables.h"

/* Writes the heading if any of the rows are wanted, and returns how many of them to show. */
static size_t begin_part_of_table(const struct view *view, const char *heading, size_t wanted,
                                  size_t count)
{
    size_t rows = MIN(wanted, view->most_rows);
    if (rows < count)
        heading = pool_printf(view->page->pool, "%s (%zu of %s; --all shows all)", heading, rows,
                              show_count(count).text);
    if (rows)
        page_heading(view->page, heading);
    return rows;
}

static size_t begin_table(const struct view *view, const char *heading, size_t count)
{
    return begin_part_of_table(view, heading, count, count);
}

const char *narrow_site_text(const struct view *view, uint32_t site)
{
    enum { ROOMY_WIDTH = 100 };
    struct location place = view->model->sites.items[site].location;
    if (place.line && view->page->style == PAGE_TEXT && view->page->width < ROOMY_WIDTH)
        place.function = NULL;
    return location_text(view->page->pool, &place);
}

static const char *marked(struct pool *pool, bool is_estimate, struct shown number)
{
    return pool_printf(pool, "%s%s", is_estimate ? "~" : "", number.text);
}

/* Of a whole kernel, or of one `group` of its launches if that is not NULL. */
static void add_kernel_row(struct table *table, const char *name,
                           const struct kernel_summary *kernel, const struct launch_group *group)
{
    struct pool *pool = table->page->pool;
    const struct spread *times = group ? &group->device_time : &kernel->steady;
    double rate = group ? group->bytes_per_ns : kernel->bytes_per_ns;
    bool is_estimate = !group && kernel->estimated_ns && kernel->device_ns > 0;
    table_row(table);
    text_cell(table, "Kernel", name);
    count_cell(table, "Count", group ? times->count : kernel->launches);
    number_cell(table, "Total",
                marked(pool, is_estimate, show_time(group ? times->total : kernel->device_ns)));
    number_cell(table, "Enqueue", group ? "" : show_time(kernel->enqueue.median).text);
    number_cell(table, "First", group ? "" : show_time(kernel->first_ns).text);
    time_cell(table, "Median", times->median);
    table_cell(table, "p95", COLUMN_OPTIONAL, show_time(times->p95).text);
    time_cell(table, "Max", times->max);
    number_cell(table, "GB/s",
                marked(pool, kernel->rate_is_estimate && rate > 0, show_gigabytes_a_second(rate)));
    table_cell(table, "Warm-up", COLUMN_OPTIONAL, group ? "" : show_time(kernel->warm_up_ns).text);
}

static void add_kernel(const struct view *view, struct table *table,
                       const struct kernel_summary *kernel)
{
    add_kernel_row(table, view->model->kernels.items[kernel->kernel].name, kernel, NULL);
    if (!is_worth_showing(view, kernel->device_ns, kernel->factor == FACTOR_WORK_SIZE ? 25 : 5))
        return;
    /* Of many groups, the slowest and the fastest tell the most. */
    size_t count = kernel->groups.count, ends = view->most_rows / 3;
    for (size_t i = 0; i < count; i++) {
        const struct launch_group *group = &kernel->groups.items[i];
        if (i < ends || count - i <= ends)
            add_kernel_row(table, pool_printf(view->page->pool, "- %s", group->label), kernel,
                           group);
    }
}

static void show_kernels(const struct view *view)
{
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t rows = begin_table(view, "Kernels", summary->kernels.count);
    for (size_t i = 0; i < rows; i++)
        add_kernel(view, &table, &summary->kernels.items[i]);
    table_finish(&table);
    if (rows && view->model->total.timed_commands)
        page_paragraph(
            view->page, 2, TONE_FAINT, NULL,
            pool_printf(view->page->pool,
                        "Enqueue is the median time in the call; the rest is on the device, and "
                        "Median leaves out the warm-up. "
                        "~ is an estimate%s from the sizes of the buffers; see --bytes-per-item.",
                        summary->sampled_out_commands
                            ? ": a total from the launches that were timed, and a rate"
                            : ""));
}

static void share_cell(struct table *table, const char *title, const struct wait_split *wait,
                       int64_t ns)
{
    bool is_split = wait->untimed_ns != wait->total_ns;
    number_cell(table, title, is_split ? show_share(ns, wait->total_ns).text : "-");
}

static void show_waits(const struct view *view)
{
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t wanted = 0;
    EACH (wait, summary->waits)
        wanted += is_worth_showing(view, wait->total_ns, 2);
    size_t rows =
        begin_part_of_table(view, "Waits, by what they were for", wanted, summary->waits.count);
    for (size_t i = 0; i < rows; i++) {
        const struct wait_split *wait = &summary->waits.items[i];
        table_row(&table);
        text_cell(&table, "Where", narrow_site_text(view, wait->site));
        text_cell(&table, "In",
                  role_name(function_role(view->model->sites.items[wait->site].function)));
        count_cell(&table, "Count", wait->count);
        time_cell(&table, "Total", wait->total_ns);
        time_cell(&table, "Max", wait->max_ns);
        share_cell(&table, "Kernels", wait, wait->earlier_kernels_ns);
        share_cell(&table, "Copies", wait, wait->earlier_transfers_ns);
        share_cell(&table, "Itself", wait, wait->command_ns);
        share_cell(&table, "Latency", wait, wait->latency_ns);
    }
    table_finish(&table);
}

static void show_implicit(const struct view *view)
{
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t rows = begin_table(view, "Implicit transfers", summary->implicit.count);
    for (size_t i = 0; i < rows; i++) {
        const struct implicit_transfers *implicit = &summary->implicit.items[i];
        table_row(&table);
        text_cell(&table, "Where", narrow_site_text(view, implicit->site));
        text_cell(&table, "By", implicit->kind_name);
        count_cell(&table, "Count", implicit->count);
        bytes_cell(&table, "Bytes", implicit->bytes);
        time_cell(&table, "In call", implicit->call_ns);
        time_cell(&table, "First use", implicit->first_use_ns);
    }
    table_finish(&table);
    if (rows)
        page_paragraph(view->page, 2, TONE_FAINT, NULL,
                       "First use is inferred: the delay over later uses. Traffic inside a kernel "
                       "cannot be seen.");
}

static void show_processes(const struct view *view)
{
    const struct model *model = view->model;
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t rows =
        begin_table(view, "Processes", model->processes.count > 1 ? model->processes.count : 0);
    for (size_t i = 0; i < rows; i++) {
        const struct process *process = &model->processes.items[i];
        const struct tally *tally = &process->tally;
        table_row(&table);
        number_cell(&table, "Process", pool_printf(view->page->pool, "%u", process->pid));
        number_cell(&table, "Rank", process->rank < 0 ? "-" : show_count(process->rank).text);
        table_cell(&table, "Host", COLUMN_LEFT | COLUMN_OPTIONAL, text_or(process->host, "-"));
        count_cell(&table, "Commands", tally->commands);
        time_cell(&table, "Time", process_wall_ns(process));
        time_cell(&table, "Device", tally->timed_commands ? tally->device_ns : UNMEASURED);
        time_cell(&table, "Blocked", tally->blocked_ns);
        table_cell(&table, "Moved", COLUMN_OPTIONAL, show_bytes(tally->bytes).text);
        text_cell(&table, "Command line", text_or(process->command_line, "-"));
    }
    table_finish(&table);
    if (summary->rank_imbalance > 0)
        page_paragraph(view->page, 2, TONE_STRONG, "Imbalance:",
                       pool_printf(view->page->pool,
                                   "rank %u spends %.2f times the mean on commands and waits.",
                                   summary->busiest_rank, summary->rank_imbalance));
}

static void show_queues(const struct view *view)
{
    const struct model *model = view->model;
    const struct summary *summary = &view->report->summary;
    struct table table = {.page = view->page};
    size_t busy = 0;
    EACH (use, summary->queues)
        busy += is_worth_showing(view, use->device_ns, 10);
    size_t rows =
        begin_table(view, "Queues", busy > model->processes.count ? summary->queues.count : 0);
    for (size_t i = 0; i < rows; i++) {
        const struct queue_use *use = &summary->queues.items[i];
        const struct queue *queue = &model->queues.items[use->queue];
        table_row(&table);
        number_cell(&table, "Queue", pool_printf(view->page->pool, "%u", use->queue));
        number_cell(
            &table, "Process",
            pool_printf(view->page->pool, "%u", model->processes.items[queue->process].pid));
        count_cell(&table, "Commands", use->commands);
        time_cell(&table, "Busy", use->device_ns);
        text_cell(&table, "Order", queue->out_of_order ? "out of order" : "in order");
        text_cell(&table, "Device", text_or(model->devices.items[queue->device].name, "-"));
    }
    table_finish(&table);
}

void show_run_tables(const struct view *view)
{
    show_kernels(view);
    show_waits(view);
    show_implicit(view);
    show_processes(view);
    show_queues(view);
}
