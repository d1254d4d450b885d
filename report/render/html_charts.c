/* The data of the timeline and the plots. Rows are arrays, to be small; see report/web/data.js. */
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/render/html_data.h"

static json_t *slice_json(struct call_list *list, const struct slice *slice, bool is_queue)
{
    int64_t gap_part_ns = is_queue ? unsent_ns(slice) : slice->blank_ns;
    if (slice->count == 1)
        return json_pack("[I, I, o]", WHOLE(slice->idle_ns), WHOLE(gap_part_ns),
                         call_number(list, slice->longest.call));
    uint32_t site = slice->longest.site;
    json_t *activities = json_array();
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        json_array_append_new(activities, json_integer(slice->activity_ns[activity]));
    return json_pack("[I, I, I, I, I, I, I, I, o, o, o]", WHOLE(slice->idle_ns), WHOLE(gap_part_ns),
                     WHOLE(slice->start), WHOLE(slice->end - slice->start), WHOLE(slice->count),
                     WHOLE(slice->blocking), WHOLE(slice->bytes), WHOLE(slice->lost_ns),
                     name_number(list, site_function(list->model, site)),
                     name_number(list, place_text(list, site)), activities);
}

static const char *lane_name(const struct call_list *list, const struct lane *lane)
{
    if (lane->members > 1)
        return pool_printf(list->pool, "%s %s", show_count(lane->members).text,
                           lane->is_queue ? "queues" : "threads");
    return lane->is_queue ? pool_printf(list->pool, "Queue %u", lane->subject)
                          : pool_printf(list->pool, "Thread %u",
                                        list->model->threads.items[lane->subject].tid);
}

static const char *lane_owner(const struct call_list *list, const struct lane *lane)
{
    const struct model *model = list->model;
    if (lane->members > 1)
        return "the least busy, together";
    uint32_t process = lane->is_queue ? model->queues.items[lane->subject].process
                                      : model->threads.items[lane->subject].process;
    const char *owner = "host";
    if (lane->is_queue)
        owner = text_or(model->devices.items[model->queues.items[lane->subject].device].name,
                        "unknown device");
    return model->processes.count > 1
               ? pool_printf(list->pool, "pid %u, %s", model->processes.items[process].pid, owner)
               : owner;
}

static json_t *scope_rows_json(struct call_list *list, const struct lane *lane)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < MAX_SCOPE_ROWS; row++) {
        if (lane->scope_rows[row].count == 0)
            continue;
        json_t *bars = json_array();
        EACH (bar, lane->scope_rows[row]) {
            const char *name = bar->scope ? list->model->scopes.items[bar->scope].name
                               : row == 0 ? "tests"
                                          : "ranges";
            json_array_append_new(bars, json_pack("[I, I, I, o]", WHOLE(bar->interval.start),
                                                  WHOLE(bar->interval.end - bar->interval.start),
                                                  WHOLE(bar->count), name_number(list, name)));
        }
        json_array_append_new(rows, bars);
    }
    return rows;
}

static json_t *lane_json(struct call_list *list, const struct lane *lane)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < MAX_LANE_ROWS && lane->rows[row].count; row++) {
        json_t *slices = json_array();
        EACH (slice, lane->rows[row])
            json_array_append_new(slices, slice_json(list, slice, lane->is_queue));
        json_array_append_new(rows, slices);
    }
    return json_pack("{s:s, s:o, s:b, s:o, s:o}", "name", lane_name(list, lane), "owner",
                     name_number(list, lane_owner(list, lane)), "is_queue", lane->is_queue, "rows",
                     rows, "scopes", scope_rows_json(list, lane));
}

json_t *interval_json(struct interval interval)
{
    return json_pack("{s:I, s:I}", "start", WHOLE(interval.start), "end", WHOLE(interval.end));
}

json_t *timeline_json(struct call_list *list, const struct overview *overview)
{
    json_t *lanes = json_array(), *detailed = json_array();
    EACH (lane, overview->lanes.list)
        json_array_append_new(lanes, lane_json(list, lane));
    EACH (interval, overview->lanes.detailed)
        json_array_append_new(detailed, interval_json(*interval));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "whole", interval_json(overview->lanes.whole),
                     "commands", interval_json(overview->lanes.commands), "lanes", lanes,
                     "detailed", detailed, "merges",
                     strings_json(overview->merges.items, overview->merges.count));
}

static json_t *plot_json(struct call_list *list, const struct plot *plot)
{
    const struct device *device = &list->model->devices.items[plot->device];
    json_t *points = json_array();
    EACH (point, plot->points)
        json_array_append_new(points,
                              json_pack("[I, I, I, b, o]", WHOLE(to_whole(point->bytes + 0.5)),
                                        WHOLE(to_whole(point->ns + 0.5)), WHOLE(point->count),
                                        point->is_first_use, call_number(list, point->example)));
    return json_pack("{s:o, s:s, s:I, s:o, s:o}", "device", device_index_json(plot->device),
                     "transfer_type", transfer_type_name(plot->transfer_type), "transfers",
                     WHOLE(plot->transfers), "cost", cost_json(&device->costs[plot->transfer_type]),
                     "points", points);
}

json_t *plots_json(struct call_list *list, const struct overview *overview)
{
    json_t *plots = json_array();
    EACH (plot, overview->plots)
        json_array_append_new(plots, plot_json(list, plot));
    return plots;
}
