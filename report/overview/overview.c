#include "report/overview/parts.h"

#include <stdlib.h>

enum activity call_activity(const struct call *call)
{
    if (call->role == CLTAP_ROLE_WRITE)
        return ACTIVITY_WRITE;
    if (call->role == CLTAP_ROLE_READ)
        return ACTIVITY_READ;
    if (is_transfer(call))
        return ACTIVITY_OTHER_TRANSFER;
    if (call->role == CLTAP_ROLE_KERNEL)
        return ACTIVITY_KERNEL;
    if (call->role == CLTAP_ROLE_BUILD)
        return ACTIVITY_BUILD;
    return !is_command(call) && call->flags & CALL_WAITS ? ACTIVITY_WAIT : ACTIVITY_OTHER;
}

void overview_build(struct overview *overview, const struct report *report,
                    const struct overview_limits *limits)
{
    *overview = (struct overview){0};
    const struct model *model = report->model;
    struct visitor weights = begin_weighing(model), plots = begin_plots(model, limits),
                   buffers = begin_buffer_uses(model), sites = begin_longest_calls(model);
    visit_calls(model, (struct visitor[]){weights, plots, buffers, sites}, 4);
    choose_lanes(overview, report, weights.state, limits->lanes);
    finish_plots(overview, plots.state);
    rank_buffers(overview, buffers.state);
    rank_sites(overview, sites.state);
    fill_lanes(overview, report, limits);
    add_scope_bars(&overview->lanes, model, limits->scope_bars);
    overview->longest_visits = find_longest_visits(&overview->lanes, model);
    find_ceilings(overview, report);
}

void overview_free(struct overview *overview)
{
    EACH (lane, overview->lanes.list) {
        for (size_t row = 0; row < MAX_LANE_ROWS; row++)
            free(lane->rows[row].items);
        for (size_t row = 0; row < MAX_SCOPE_ROWS; row++)
            free(lane->scope_rows[row].items);
    }
    EACH (plot, overview->plots)
        free(plot->points.items);
    FREE_ALL(overview->lanes.list.items, overview->lanes.of_thread, overview->lanes.of_queue,
             overview->lanes.detailed.items, overview->plots.items, overview->ceilings,
             overview->buffers.items, overview->sites.items, overview->longest_calls,
             overview->longest_visits, overview->merges.items);
}
