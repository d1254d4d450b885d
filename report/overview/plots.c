/* Time against size for each device and route, and the rates to hold transfers against. */
#include "report/base/index.h"
#include "report/base/units.h"
#include "report/overview/parts.h"

#include <math.h>
#include <stdlib.h>

enum { FINEST_CELLS_PER_DOUBLING = 32, PLOTTED_ROUTES = ROUTE_COPY + 1 };

static bool is_plotted(const struct call *call)
{
    return moves_data(call) && has_measured_service(call) && call->bytes > 0 &&
           service_ns(call) > 0;
}

static size_t plot_key(const struct model *model, const struct call *call)
{
    return (size_t)model->queues.items[call->queue].device * PLOTTED_ROUTES + call_route(call);
}

/* Returns, by plot_key, 1 more than the plot's index, or 0. */
static uint32_t *list_plots(struct overview *overview, const struct model *model, size_t most,
                            uint64_t *left_out)
{
    size_t keys = model->devices.count * PLOTTED_ROUTES;
    uint32_t *numbers = NEW_ARRAY(uint32_t, keys);
    EACH (call, model->calls)
        if (is_plotted(call))
            numbers[plot_key(model, call)]++;
    for (size_t key = 0; key < keys; key++) {
        uint32_t transfers = numbers[key];
        bool is_shown = transfers && overview->plots.count < most;
        if (is_shown)
            *APPEND(overview->plots) =
                (struct plot){key / PLOTTED_ROUTES, key % PLOTTED_ROUTES, transfers, {0}};
        else
            *left_out += transfers;
        numbers[key] = is_shown ? overview->plots.count : 0;
    }
    return numbers;
}

static void add_to_point(struct point *point, const struct call *call)
{
    point->count++;
    point->bytes += (call->bytes - point->bytes) / point->count;
    point->ns += (service_ns(call) - point->ns) / point->count;
}

/* Returns false if that makes more than `most` points. */
static bool bin(struct overview *overview, const struct model *model, const uint32_t *numbers,
                double cells_per_doubling, size_t most)
{
    struct index cells = {0};
    ARRAY(uint32_t) point_of_cell = {0};
    EACH (plot, overview->plots) {
        free(plot->points.items);
        plot->points.items = NULL;
        plot->points.count = 0;
    }
    EACH (call, model->calls) {
        uint32_t number = is_plotted(call) ? numbers[plot_key(model, call)] : 0;
        if (number == 0)
            continue;
        struct plot *plot = &overview->plots.items[number - 1];
        uint16_t key[] = {number, is_first_use(call), log2(call->bytes) * cells_per_doubling,
                          log2(service_ns(call)) * cells_per_doubling};
        uint32_t cell = index_add(&cells, key, sizeof key);
        if (cells.count > most)
            break;
        if (cell >= point_of_cell.count) {
            *APPEND(point_of_cell) = plot->points.count;
            *APPEND(plot->points) = (struct point){.example = call_index(model, call),
                                                   .is_first_use = is_first_use(call)};
        }
        add_to_point(&plot->points.items[point_of_cell.items[cell]], call);
    }
    bool fits = cells.count <= most;
    free(point_of_cell.items);
    index_free(&cells);
    return fits;
}

void plot_transfers(struct overview *overview, const struct model *model,
                    const struct overview_limits *limits)
{
    uint64_t left_out = 0, transfers = 0, points = 0;
    uint32_t *numbers = list_plots(overview, model, limits->plots, &left_out);
    double cells_per_doubling = FINEST_CELLS_PER_DOUBLING;
    /* At the coarsest, a plot has a point for first uses and one for the rest. */
    while (
        !bin(overview, model, numbers, cells_per_doubling, MAX(limits->points, 2 * limits->plots)))
        cells_per_doubling /= 2;
    free(numbers);
    EACH (plot, overview->plots) {
        transfers += plot->transfers;
        points += plot->points.count;
    }
    if (points < transfers || left_out)
        overview->binning = pool_printf(
            model->pool,
            "%s transfers make %s dot%s: those within %.0f%% in size and time share one.%s",
            show_count(transfers).text, show_count(points).text, plural(points),
            100 * (exp2(1 / cells_per_doubling) - 1),
            left_out ? pool_printf(model->pool, " %s more, on further devices, are left out.",
                                   show_count(left_out).text)
                     : "");
}

static struct ceiling measured_ceiling(double bytes_per_ns, enum cost_source source)
{
    return (struct ceiling){bytes_per_ns, source == COST_CALIBRATED ? "calibrated" : "best seen"};
}

static struct ceiling ceiling_of(const struct report *report, const struct transfer_group *group)
{
    EACH (gap, report->summary.bandwidth)
        if (gap->device == group->device && gap->role == group->role)
            return measured_ceiling(gap->best_bytes_per_ns, gap->best_source);
    struct ceiling best = {0};
    if (group->route > ROUTE_COPY)
        return best;
    const struct device *device = &report->model->devices.items[group->device];
    const enum route routes[] = {group->route, pinned_route(group->route)};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        const struct cost_line *line = &device->costs[routes[i]];
        if (line->bandwidth_source != COST_ASSUMED && line->bytes_per_ns > best.bytes_per_ns)
            best = measured_ceiling(line->bytes_per_ns, line->bandwidth_source);
    }
    if (!best.basis && group->route != ROUTE_COPY && !device->shares_host_memory)
        best = (struct ceiling){link_bytes_per_ns(device), "PCIe link"};
    return best;
}

void find_ceilings(struct overview *overview, const struct report *report)
{
    overview->ceilings = NEW_ARRAY(struct ceiling, report->summary.transfers.count);
    for (size_t i = 0; i < report->summary.transfers.count; i++)
        overview->ceilings[i] = ceiling_of(report, &report->summary.transfers.items[i]);
}
