/* Time against size, with a plot for each device and type of transfer.
 *
 * A run may have millions of transfers, so those in one cell of a grid share a point, at their
 * mean. Both axes are logarithmic, and at first a cell is 2% wide. Whenever there are too many
 * points, the cells double in width and height, and the points are merged again.
 */
#include "report/base/index.h"
#include "report/base/units.h"
#include "report/overview/parts.h"

#include <math.h>
#include <stdlib.h>

enum { FINEST_CELLS_PER_DOUBLING = 32, PLOTTED_TYPES = TRANSFER_COPY + 1 };

static bool is_plotted(const struct call *call)
{
    return moves_data(call) && has_measured_service(call) && call->bytes > 0 &&
           service_ns(call) > 0;
}

/* Where a point lies. Halving both of its coordinates gives its cell in a grid half as fine. */
struct cell {
    uint16_t plot, is_first_use, size, time;
};

struct plotting {
    const struct model *model;
    size_t most_plots, most_points;
    ARRAY(struct plot) plots;
    uint32_t *numbers; /* by device and kind: 1 more than the plot's index, or 0 */
    uint64_t left_out;
    int halvings; /* of the grid, so far */
    struct index cells;
    ARRAY(struct binned {
        struct cell cell;
        struct point point;
    })
    points;
};

/* Joins the point that is in that cell, if any is. */
static void add_point(struct plotting *plotting, struct cell cell, struct point point)
{
    uint32_t number = index_add(&plotting->cells, &cell, sizeof cell);
    if (number == plotting->points.count) {
        *APPEND(plotting->points) = (struct binned){cell, point};
        return;
    }
    struct point *sum = &plotting->points.items[number].point;
    sum->count += point.count;
    sum->bytes += (point.bytes - sum->bytes) * point.count / sum->count;
    sum->ns += (point.ns - sum->ns) * point.count / sum->count;
}

static void halve_grid(struct plotting *plotting)
{
    __auto_type finer = plotting->points;
    plotting->points = (typeof(finer)){0};
    index_free(&plotting->cells);
    plotting->halvings++;
    EACH (binned, finer) {
        binned->cell.size /= 2;
        binned->cell.time /= 2;
        add_point(plotting, binned->cell, binned->point);
    }
    free(finer.items);
}

static uint16_t coordinate(const struct plotting *plotting, double value)
{
    return (unsigned)(log2(value) * FINEST_CELLS_PER_DOUBLING) >> plotting->halvings;
}

static void plot_call(void *state, const struct call *call)
{
    struct plotting *plotting = state;
    if (!is_plotted(call))
        return;
    uint32_t device = call->device;
    uint32_t *number =
        &plotting->numbers[(size_t)device * PLOTTED_TYPES + call_transfer_type(call)];
    if (!*number && plotting->plots.count < plotting->most_plots) {
        *APPEND(plotting->plots) =
            (struct plot){.device = device, .transfer_type = call_transfer_type(call)};
        *number = plotting->plots.count;
    }
    if (!*number) {
        plotting->left_out++;
        return;
    }
    struct point point = {call->bytes, service_ns(call), 1, call_index(plotting->model, call),
                          is_first_use(call)};
    add_point(plotting,
              (struct cell){*number - 1, point.is_first_use, coordinate(plotting, point.bytes),
                            coordinate(plotting, point.ns)},
              point);
    while (plotting->points.count > plotting->most_points)
        halve_grid(plotting);
}

struct visitor begin_plots(const struct model *model, const struct overview_limits *limits)
{
    struct plotting *plotting = NEW_ARRAY(struct plotting, 1);
    plotting->model = model;
    plotting->most_plots = limits->plots;
    /* At the coarsest, a plot has a point for first uses and one for the rest. */
    plotting->most_points = MAX(limits->points, 2 * limits->plots);
    plotting->numbers = NEW_ARRAY(uint32_t, model->devices.count * PLOTTED_TYPES);
    return (struct visitor){.see = plot_call, .state = plotting, .roles = TRANSFER_ROLES};
}

static int by_device_and_kind(const void *a, const void *b)
{
    const struct plot *x = a, *y = b;
    return x->device != y->device ? COMPARE(x->device, y->device)
                                  : COMPARE(x->transfer_type, y->transfer_type);
}

void finish_plots(struct overview *overview, void *state)
{
    struct plotting *plotting = state;
    const struct model *model = plotting->model;
    uint64_t left_out = plotting->left_out, transfers = 0, points = 0;
    double cells_per_doubling = ldexp(FINEST_CELLS_PER_DOUBLING, -plotting->halvings);
    EACH (plot, plotting->plots)
        *APPEND(overview->plots) = *plot;
    EACH (binned, plotting->points) {
        struct plot *plot = &overview->plots.items[binned->cell.plot];
        *APPEND(plot->points) = binned->point;
        plot->transfers += binned->point.count;
    }
    SORT(overview->plots, by_device_and_kind);
    index_free(&plotting->cells);
    FREE_ALL(plotting->points.items, plotting->plots.items, plotting->numbers, plotting);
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
