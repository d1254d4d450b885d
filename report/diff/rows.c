/* Adds up each run's calls by kind, by site, and by size class, kernel or function. */
#include "report/base/index.h"
#include "report/base/units.h"
#include "report/diff/critical_path.h"
#include "report/diff/parts.h"

#include <stdlib.h>
#include <string.h>

struct gathered {
    struct samples device, host;
    int64_t site_ns; /* of the measure's site */
};

/* Goes through one run, then the other, so that they share rows. */
struct census {
    struct diff *diff;
    struct index rows, kernels;
    ARRAY(struct gathered) gathered; /* by row */

    enum side side;
    const struct model *model;
    const uint32_t *site_numbers;
    uint32_t *kernel_numbers;
    struct index shares; /* a row and a site */
    ARRAY(int64_t) share_ns;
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

static uint32_t find_row(struct census *census, enum row_type type, const char *name,
                         uint32_t number, int class)
{
    struct diff *diff = census->diff;
    uint32_t key[] = {type, number, class}, index = index_add(&census->rows, key, sizeof key);
    if (index < diff->rows.count)
        return index;
    struct row *row = APPEND(diff->rows);
    (void)APPEND(census->gathered);
    *row = (struct row){.type = type, .name = name, .label = name};
    EACH_SIDE (side)
        row->sides[side].device_ns = row->sides[side].host_ns = UNMEASURED;
    if (type == ROW_TRANSFERS) {
        row->size_limit = size_class_limit(class);
        row->label = size_class_label(diff->pool, name, class);
    } else if (type == ROW_KERNEL) {
        row->label = pool_printf(diff->pool, "kernel %s", name);
    }
    return index;
}

static struct measure *measure_of(const struct census *census, uint32_t row)
{
    return &census->diff->rows.items[row].sides[census->side];
}

static void add_time(struct census *census, uint32_t row, uint32_t site, int64_t ns)
{
    struct measure *measure = measure_of(census, row);
    measure->time_ns += ns;
    if (site >= census->model->sites.count || (ns == 0 && measure->site))
        return;
    uint32_t key[] = {row, site}, share = index_add(&census->shares, key, sizeof key);
    if (share == census->share_ns.count)
        (void)APPEND(census->share_ns);
    int64_t sum = census->share_ns.items[share] += ns;
    if (sum >= census->gathered.items[row].site_ns) {
        census->gathered.items[row].site_ns = sum;
        measure->site = &census->model->sites.items[site].location;
    }
}

static void add_call(struct census *census, uint32_t row, const struct call *call, int64_t ns)
{
    struct measure *measure = measure_of(census, row);
    measure->count++;
    measure->bytes += is_transfer(call) ? call->bytes : 0;
    measure->blocking += (call->flags & CALL_BLOCKING) != 0;
    measure->pinned += (call->flags & CALL_PINNED) != 0;
    measure->on_device = call->role == CLTAP_ROLE_COPY &&
                         call->direction == CLTAP_DIRECTION_ON_DEVICE &&
                         (measure->on_device || measure->count == 1);
    samples_add(&census->gathered.items[row].host, host_ns(call));
    if (is_timed_command(call))
        samples_add(&census->gathered.items[row].device, device_ns(call));
    else
        measure->untimed += is_command(call);
    add_time(census, row, call->site, ns);
}

/* On a real driver these vary by tens of milliseconds from run to run, which would drown the rest.
 * They are the program's doing only if their number has changed.
 */
static bool is_start_up(const struct diff *diff, enum cltap_function function)
{
    return (function_role(function) == CLTAP_ROLE_SETUP || function == CLTAP_clReleaseContext) &&
           diff->reports[BEFORE]->model->functions[function].calls ==
               diff->reports[AFTER]->model->functions[function].calls;
}

static void count_call(struct census *census, const struct call *call, int64_t ns)
{
    enum cltap_function function = census->model->sites.items[call->site].function;
    const char *name = function_name(function), *kind = role_name(call->role);
    if (is_start_up(census->diff, function)) {
        add_call(census, find_row(census, ROW_START_UP, name, function, 0), call, ns);
        census->diff->start_up_ns[census->side] += ns;
        return;
    }
    uint32_t row;
    if (is_transfer(call))
        row = find_row(census, ROW_TRANSFERS, kind, call->role, size_class(call->bytes));
    else if (call->role == CLTAP_ROLE_KERNEL)
        row = find_row(census, ROW_KERNEL, census->model->kernels.items[call->kernel].name,
                       census->kernel_numbers[call->kernel], 0);
    else
        row = find_row(census, ROW_CALLS, name, function, 0);
    add_call(census, row, call, ns);
    add_call(census, find_row(census, ROW_KIND, kind, call->role, 0), call, ns);
    add_call(census, find_row(census, ROW_SITE, name, census->site_numbers[call->site], 0), call,
             ns);
}

static void count_remainders(struct census *census, const struct critical_path *path)
{
    size_t no_site = census->model->sites.count;
    uint32_t host_code = find_row(census, ROW_HOST_CODE, "host code", 0, 0);
    for (size_t site = 0; site <= no_site; site++)
        if (path->host_code_ns[site])
            add_time(census, host_code, site, path->host_code_ns[site]);
    add_time(census, find_row(census, ROW_UNTIMED, "untimed commands", 0, 0), no_site,
             path->untimed_ns);
    add_time(census, find_row(census, ROW_PROFILER, "cltap", 0, 0), no_site, path->profiler_ns);
}

static void count_host_side(struct census *census, const struct process *process)
{
    int64_t busy_until = process->start;
    for (size_t i = process->first_call; i < process->end_call; i++) {
        const struct call *call = &census->model->calls.items[i];
        census->diff->waits[census->side] += (call->flags & CALL_WAITS) != 0;
        census->diff->host_code_ns[census->side] += MAX(call->start - call->own_ns - busy_until, 0);
        busy_until = MAX(busy_until, call->end);
    }
}

static void count_run(struct census *census)
{
    const struct model *model = census->model;
    census->kernel_numbers = POOL_ARRAY(census->diff->pool, uint32_t, model->kernels.count);
    for (size_t i = 0; i < model->kernels.count; i++) {
        const char *name = model->kernels.items[i].name;
        census->kernel_numbers[i] = index_add(&census->kernels, name, strlen(name) + 1);
    }
    struct critical_path path = critical_path_find(model);
    EACH (call, model->calls)
        count_call(census, call, path.call_ns[call_index(model, call)]);
    count_remainders(census, &path);
    EACH (process, model->processes)
        count_host_side(census, process);
    critical_path_free(&path);
    for (size_t row = 0; row < census->gathered.count; row++) {
        struct gathered *gathered = &census->gathered.items[row];
        measure_of(census, row)->device_ns = samples_finish(&gathered->device).median;
        measure_of(census, row)->host_ns = samples_finish(&gathered->host).median;
        gathered->site_ns = 0;
    }
    index_free(&census->shares);
    free(census->share_ns.items);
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
    struct census census = {.diff = diff};
    EACH_SIDE (side) {
        census = (struct census){diff,
                                 census.rows,
                                 census.kernels,
                                 census.gathered,
                                 side,
                                 .model = diff->reports[side]->model,
                                 .site_numbers = pairs->numbers[side]};
        count_run(&census);
    }
    EACH (row, diff->rows) {
        const struct measure *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
        row->change_ns = after->time_ns - before->time_ns;
        if (before->device_ns > 0 && after->device_ns > 0)
            row->device_ratio = (double)after->device_ns / before->device_ns;
        if (row->type == ROW_SITE)
            row->label = location_text(diff->pool, after->site ?: before->site);
        if (row->type >= ROW_TRANSFERS)
            EACH_SIDE (side)
                diff->time_ns[side] += row->sides[side].time_ns;
    }
    diff->change_ns = diff->time_ns[AFTER] - diff->time_ns[BEFORE];
    SORT(diff->rows, largest_change_first);
    index_free(&census.rows);
    index_free(&census.kernels);
    free(census.gathered.items);
}
