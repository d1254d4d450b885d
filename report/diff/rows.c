/* Adds up each run's calls by kind, by site, and by size class, kernel or function.
 *
 * A call goes into one cell: that of its site, its role, and its size class or kernel. The rows are
 * sums of cells. So the cell of the 100 KB writes at main.c:20 is added to three rows: "write",
 * "write, 64 KiB to 256 KiB" and "main.c:20".
 */
#include "report/base/index.h"
#include "report/base/units.h"
#include "report/diff/critical_path.h"
#include "report/diff/parts.h"
#include "report/model/stream.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_CELLS = 1 << 15 };

struct cell {
    struct cell_key {
        uint32_t site, role;
        uint32_t variant; /* a transfer's size class, or a launch's kernel */
    } key;
    struct measure measure;
    struct samples device, host;
};

/* What a row needs of its cells in one run, besides their sums. */
struct gathered {
    ARRAY(const struct samples *) device, host;
    int64_t site_ns;      /* of the measure's site */
    uint64_t quick_calls; /* see count_quick_calls */
    int64_t quick_ns;
};

/* One run's cells, and the state of the pass that fills them. */
struct run_cells {
    const struct model *model;
    struct critical_path path;
    struct index keys;
    ARRAY(struct cell) cells;
    uint32_t *recent; /* a cache of `keys`: a cell's index plus one, by a cheap hash of its key */
    uint64_t waits;
    int64_t host_code_ns, busy_until;
    const struct process *process;
};

/* Adds the cells of one run and then of the other, so that the two share rows. */
struct row_builder {
    struct diff *diff;
    struct index rows, kernels;
    ARRAY(struct gathered[SIDE_COUNT]) gathered; /* by row */

    enum side side;
    const struct model *model;
    const uint32_t *site_numbers;
};

static const char *size_class_label(struct pool *pool, const char *kind, int class)
{
    struct shown limit = show_bytes(size_class_limit(class));
    if (class == 0)
        return pool_printf(pool, "%s, up to %s", kind, limit.text);
    struct shown floor = show_bytes(size_class_limit(class - 1));
    return class == SIZE_CLASS_COUNT - 1
               ? pool_printf(pool, "%s, over %s", kind, floor.text)
               : pool_printf(pool, "%s, %s to %s", kind, floor.text, limit.text);
}

static uint32_t find_row(struct row_builder *builder, enum row_type type, const char *name,
                         uint32_t number, int class)
{
    struct diff *diff = builder->diff;
    uint32_t key[] = {type, number, class}, index = index_add(&builder->rows, key, sizeof key);
    if (index < diff->rows.count)
        return index;
    struct row *row = APPEND(diff->rows);
    (void)APPEND(builder->gathered);
    *row = (struct row){.type = type, .name = name, .label = name};
    EACH_SIDE (side)
        row->sides[side].device_ns = row->sides[side].host_ns = UNMEASURED;
    if (type == ROW_TRANSFERS) {
        row->size_limit = size_class_limit(class);
        row->label = size_class_label(diff->pool, name, class);
    } else if (type == ROW_KERNEL) {
        row->label = diff->names_differ ? name : pool_printf(diff->pool, "kernel %s", name);
    }
    return index;
}

static struct measure *measure_of(const struct row_builder *builder, uint32_t row)
{
    return &builder->diff->rows.items[row].sides[builder->side];
}

static struct gathered *gathered_of(const struct row_builder *builder, uint32_t row)
{
    return &builder->gathered.items[row][builder->side];
}

static struct cell *cell_of(struct run_cells *run, const struct call *call)
{
    struct cell_key key = {call->site, call->role,
                           is_transfer(call)                 ? (uint32_t)size_class(call->bytes)
                           : call->role == CLTAP_ROLE_KERNEL ? call->kernel
                                                             : 0};
    uint32_t *recent = &run->recent[(key.site + 4099 * key.variant) % RECENT_CELLS];
    if (!*recent || memcmp(&run->cells.items[*recent - 1].key, &key, sizeof key) != 0)
        *recent = 1 + index_add(&run->keys, &key, sizeof key);
    if (*recent > run->cells.count) {
        uint32_t limit = samples_limit(2 * MAX(run->model->sites.count, run->cells.count));
        *APPEND(run->cells) = (struct cell){key, .measure.on_device = true, .device.limit = limit,
                                            .host.limit = limit};
    }
    return &run->cells.items[*recent - 1];
}

static void begin_process(void *state, const struct process *process)
{
    struct run_cells *run = state;
    run->process = process;
    run->busy_until = process->start;
}

static void see_call(void *state, const struct call *call)
{
    struct run_cells *run = state;
    struct cell *cell = cell_of(run, call);
    struct measure *measure = &cell->measure;
    measure->count++;
    measure->bytes += is_transfer(call) ? call->bytes : 0;
    measure->blocking += (call->flags & CALL_BLOCKING) != 0;
    measure->pinned += (call->flags & CALL_PINNED) != 0;
    measure->on_device &=
        call->role == CLTAP_ROLE_COPY && call->direction == CLTAP_DIRECTION_ON_DEVICE;
    measure->time_ns += run->path.call_ns[call_index(run->model, call)];
    samples_add(&cell->host, host_ns(call));
    if (is_timed_command(call))
        samples_add(&cell->device, device_ns(call));
    else
        measure->untimed += is_command(call);

    run->waits += (call->flags & CALL_WAITS) != 0;
    int64_t gap_ns = call->start - call->own_ns - run->busy_until;
    if (gap_ns > 0)
        run->host_code_ns += MAX(gap_ns - blank_ns(run->process, run->busy_until, call->start), 0);
    run->busy_until = MAX(run->busy_until, call->end);
}

static void add_time(struct row_builder *builder, uint32_t row, uint32_t site, int64_t ns)
{
    struct measure *measure = measure_of(builder, row);
    measure->time_ns += ns;
    if (site < builder->model->sites.count &&
        (!measure->site || ns > gathered_of(builder, row)->site_ns)) {
        gathered_of(builder, row)->site_ns = ns;
        measure->site = &builder->model->sites.items[site].location;
    }
}

static void add_cell(struct row_builder *builder, uint32_t row, const struct cell *cell)
{
    struct measure *measure = measure_of(builder, row);
    measure->on_device = cell->measure.on_device && (measure->on_device || !measure->count);
    measure->count += cell->measure.count;
    measure->bytes += cell->measure.bytes;
    measure->blocking += cell->measure.blocking;
    measure->pinned += cell->measure.pinned;
    measure->untimed += cell->measure.untimed;
    *APPEND(gathered_of(builder, row)->device) = &cell->device;
    *APPEND(gathered_of(builder, row)->host) = &cell->host;
    add_time(builder, row, cell->key.site, cell->measure.time_ns);
}

/* A real driver's start-up and shut-down vary by tens of milliseconds from run to run, which would
 * drown the rest. A change there is the program's doing only if the number of calls has changed.
 */
static bool is_start_up(const struct diff *diff, enum cltap_function function)
{
    return (function_role(function) == CLTAP_ROLE_SETUP || function == CLTAP_clReleaseContext) &&
           diff->reports[BEFORE]->model->functions[function].calls ==
               diff->reports[AFTER]->model->functions[function].calls;
}

static uint32_t kernel_row(struct row_builder *builder, uint32_t kernel)
{
    const char *name =
        builder->diff->names_differ ? "all kernels" : builder->model->kernels.items[kernel].name;
    return find_row(builder, ROW_KERNEL, name, index_add(&builder->kernels, name, strlen(name) + 1),
                    0);
}

static void count_cell(struct row_builder *builder, const struct cell *cell)
{
    struct cell_key key = cell->key;
    enum cltap_function function = builder->model->sites.items[key.site].function;
    const char *name = function_name(function), *kind = role_name(key.role);
    if (is_start_up(builder->diff, function)) {
        add_cell(builder, find_row(builder, ROW_START_UP, name, function, 0), cell);
        builder->diff->start_up_ns[builder->side] += cell->measure.time_ns;
        return;
    }
    uint32_t row;
    if (TRANSFER_ROLES & ROLE_BIT(key.role))
        row = find_row(builder, ROW_TRANSFERS, kind, key.role, key.variant);
    else if (key.role == CLTAP_ROLE_KERNEL)
        row = kernel_row(builder, key.variant);
    else
        row = find_row(builder, ROW_CALLS, name, function, 0);
    add_cell(builder, row, cell);
    add_cell(builder, find_row(builder, ROW_KIND, kind, key.role, 0), cell);
    add_cell(builder, find_row(builder, ROW_SITE, name, builder->site_numbers[key.site], 0), cell);
}

static void count_remainders(struct row_builder *builder, const struct critical_path *path)
{
    size_t no_site = builder->model->sites.count;
    uint32_t host_code = find_row(builder, ROW_HOST_CODE, "host code", 0, 0);
    for (size_t site = 0; site <= no_site; site++)
        if (path->host_code_ns[site])
            add_time(builder, host_code, site, path->host_code_ns[site]);
    add_time(builder, find_row(builder, ROW_UNTIMED, "untimed commands", 0, 0), no_site,
             path->untimed_ns);
    add_time(builder, find_row(builder, ROW_PROFILER, "cltap", 0, 0), no_site, path->profiler_ns);
}

/* The model keeps no quick query, retain or release as a call: it only counts them, and their time
 * passes for host code. They make no row. But where the other run or a slow call has made one, they
 * are added to it, so that its count is right.
 */
static void count_quick_calls(struct row_builder *builder, const struct run_cells *run)
{
    struct tally *seen = NEW_ARRAY(struct tally, builder->model->sites.count);
    EACH (cell, run->cells) {
        seen[cell->key.site].calls += cell->measure.count;
        seen[cell->key.site].host_ns += cell->host.total;
    }
    for (size_t i = 0; i < builder->model->sites.count; i++) {
        const struct site *site = &builder->model->sites.items[i];
        enum cltap_role role = function_role(site->function);
        int64_t calls = site->tally.calls - site->tally.failed - seen[i].calls;
        /* Commands are all kept, and the number of polls says only how long something took. */
        if (calls <= 0 || role == CLTAP_ROLE_POLL || role >= CLTAP_FIRST_COMMAND_ROLE)
            continue;
        uint32_t row, keys[][3] = {{ROW_CALLS, site->function},
                                   {ROW_START_UP, site->function},
                                   {ROW_SITE, builder->site_numbers[i]},
                                   {ROW_KIND, role}};
        /* The last key is left out for the kind "other", which would drown in queries. */
        size_t key_count = COUNT_OF(keys) - (role == CLTAP_ROLE_OTHER);
        for (size_t k = 0; k < key_count; k++) {
            if (!index_find(&builder->rows, keys[k], sizeof keys[k], &row))
                continue;
            gathered_of(builder, row)->quick_calls += calls;
            gathered_of(builder, row)->quick_ns += site->tally.host_ns - seen[i].host_ns;
            add_time(builder, row, i, 0);
        }
    }
    free(seen);
}

static void finish_row(struct measure *measure, struct gathered *gathered)
{
    measure->device_ns = samples_combine(gathered->device.items, gathered->device.count).median;
    measure->host_ns = gathered->quick_calls > measure->count
                           ? gathered->quick_ns / (int64_t)gathered->quick_calls
                           : samples_combine(gathered->host.items, gathered->host.count).median;
    measure->count += gathered->quick_calls;
    free(gathered->device.items);
    free(gathered->host.items);
}

static struct run_cells fill_cells(const struct model *model)
{
    struct run_cells run = {model, critical_path_find(model),
                            .recent = NEW_ARRAY(uint32_t, RECENT_CELLS)};
    visit_calls(model, &(struct visitor){see_call, &run, .begin_process = begin_process}, 1);
    return run;
}

static void run_cells_free(struct run_cells *run)
{
    EACH (cell, run->cells) {
        samples_finish(&cell->device);
        samples_finish(&cell->host);
    }
    critical_path_free(&run->path);
    index_free(&run->keys);
    free(run->cells.items);
    free(run->recent);
}

static void turn_to(struct row_builder *builder, enum side side, const struct site_pairs *pairs)
{
    builder->side = side;
    builder->model = builder->diff->reports[side]->model;
    builder->site_numbers = pairs->numbers[side];
}

static void fill_rows(struct row_builder *builder, const struct site_pairs *pairs)
{
    struct run_cells runs[SIDE_COUNT];
    EACH_SIDE (side) {
        turn_to(builder, side, pairs);
        runs[side] = fill_cells(builder->model);
        EACH (cell, runs[side].cells)
            count_cell(builder, cell);
        count_remainders(builder, &runs[side].path);
        builder->diff->waits[side] = runs[side].waits;
        builder->diff->host_code_ns[side] = runs[side].host_code_ns;
    }
    EACH_SIDE (side) {
        turn_to(builder, side, pairs);
        count_quick_calls(builder, &runs[side]);
        for (size_t row = 0; row < builder->gathered.count; row++)
            finish_row(measure_of(builder, row), gathered_of(builder, row));
        run_cells_free(&runs[side]);
    }
}

static int largest_change_first(const void *a, const void *b)
{
    const struct row *x = a, *y = b;
    if (llabs(x->change_ns) != llabs(y->change_ns))
        return COMPARE(llabs(y->change_ns), llabs(x->change_ns));
    return COMPARE(y->sides[AFTER].time_ns, x->sides[AFTER].time_ns) ?: strcmp(x->label, y->label);
}

void measure_rows(struct diff *diff, const struct site_pairs *pairs)
{
    struct row_builder builder = {.diff = diff};
    fill_rows(&builder, pairs);
    EACH (row, diff->rows) {
        const struct measure *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
        row->change_ns = after->time_ns - scaled(diff, before->time_ns);
        if (before->device_ns > 0 && after->device_ns > 0)
            row->device_ratio = (double)after->device_ns / before->device_ns;
        if (row->type == ROW_SITE)
            row->label = location_text(diff->pool, after->site ?: before->site);
        if (is_share_of_run(row))
            EACH_SIDE (side)
                diff->time_ns[side] += row->sides[side].time_ns;
    }
    diff->change_ns = diff->time_ns[AFTER] - scaled(diff, diff->time_ns[BEFORE]);
    SORT(diff->rows, largest_change_first);
    index_free(&builder.rows);
    index_free(&builder.kernels);
    free(builder.gathered.items);
}
