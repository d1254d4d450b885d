/* The summary's tables in the JSON report. */
#include "report/render/json_tables.h"

#include "report/analysis/moments.h"
#include "report/analysis/window.h"
#include "report/model/stream.h"

void add_json_time(json_t *into, const struct time_split *split)
{
    json_t *time = json_pack("{s:I, s:I}", "total_ns", WHOLE(split->total), "hidden_transfers_ns",
                             WHOLE(split->hidden_transfers));
    for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
        json_object_set_new(time, time_part_key(part), json_integer(split->parts[part]));
    json_object_set_new(into, "time", time);
    /* Sleep lies within the host's code. It stays out of `time`, whose keys scripts add up. */
    json_object_set_new(into, "sleep",
                        json_pack("{s:I, s:I, s:I}", "total_ns", WHOLE(split->asleep), "rest_ns",
                                  WHOLE(split->rest), "rests", WHOLE(split->rests)));
}

static json_t *spread_json(const struct spread *spread)
{
    return json_pack("{s:I, s:o, s:o, s:o, s:o}", "count", WHOLE(spread->count), "total_ns",
                     time_json(spread->total), "median_ns", time_json(spread->median), "p95_ns",
                     time_json(spread->p95), "max_ns", time_json(spread->max));
}

static json_t *kernel_json(const struct model *model, const struct kernel_summary *kernel)
{
    json_t *groups = json_array();
    EACH (group, kernel->groups)
        json_array_append_new(groups, json_pack("{s:s, s:o, s:o}", "label", group->label, "device",
                                                spread_json(&group->device_time), "gb_per_s",
                                                rate_json(group->bytes_per_ns)));
    return json_pack("{s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:I}", "name",
                     model->kernels.items[kernel->kernel].name, "launches", WHOLE(kernel->launches),
                     "device_ns", time_json(kernel->device_ns), "first_ns",
                     time_json(kernel->first_ns), "warm_up_ns", time_json(kernel->warm_up_ns),
                     "enqueue", spread_json(&kernel->enqueue), "steady",
                     spread_json(&kernel->steady), "gb_per_s", rate_json(kernel->bytes_per_ns),
                     "rate_is_estimate", kernel->rate_is_estimate, "groups", groups, "estimated_ns",
                     WHOLE(kernel->device_ns > 0 ? kernel->estimated_ns : 0));
}

static json_t *transfer_json(const struct transfer_group *group)
{
    return json_pack("{s:o, s:s, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:o}", "device",
                     device_index_json(group->device), "kind", group->kind, "up_to_bytes",
                     WHOLE(size_class_limit(group->size_class)), "count", WHOLE(group->count),
                     "bytes", WHOLE(group->bytes), "blocking", WHOLE(group->blocking), "service",
                     spread_json(&group->service), "in_call", spread_json(&group->host), "running",
                     spread_json(&group->device_time), "gb_per_s", rate_json(group->bytes_per_ns));
}

static json_t *command_json(const struct command_group *group)
{
    return json_pack("{s:o, s:s, s:I, s:o, s:o, s:o, s:o, s:o}", "device",
                     device_index_json(group->device), "kind", role_name(group->role), "count",
                     WHOLE(group->count), "first_ns", time_json(group->first_ns), "steady",
                     spread_json(&group->steady), "queued", spread_json(&group->queued),
                     "submitted", spread_json(&group->submitted), "running",
                     spread_json(&group->running));
}

static json_t *wait_json(const struct model *model, const struct wait_split *wait)
{
    bool is_split = wait->untimed_ns < wait->total_ns;
    return json_pack(
        "{s:s, s:o, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:I}", "function",
        site_function(model, wait->site), "site", site_json(model, wait->site), "count",
        WHOLE(wait->count), "total_ns", WHOLE(wait->total_ns), "max_ns", WHOLE(wait->max_ns),
        "earlier_kernels_ns", time_json(is_split ? wait->earlier_kernels_ns : UNMEASURED),
        "earlier_transfers_ns", time_json(is_split ? wait->earlier_transfers_ns : UNMEASURED),
        "command_ns", time_json(is_split ? wait->command_ns : UNMEASURED), "latency_ns",
        time_json(is_split ? wait->latency_ns : UNMEASURED), "untimed_ns", WHOLE(wait->untimed_ns));
}

static json_t *implicit_json(const struct model *model, const struct implicit_transfers *implicit)
{
    return json_pack("{s:s, s:o, s:s, s:I, s:I, s:o, s:o}", "function",
                     site_function(model, implicit->site), "site", site_json(model, implicit->site),
                     "kind", implicit->kind_name, "count", WHOLE(implicit->count), "bytes",
                     WHOLE(implicit->bytes), "call_ns", time_json(implicit->call_ns),
                     "first_use_ns", time_json(implicit->first_use_ns));
}

static json_t *bandwidth_json(const struct bandwidth_gap *gap)
{
    json_t *json = json_pack(
        "{s:o, s:s, s:I, s:I, s:o, s:o, s:s, s:o}", "device", device_index_json(gap->device),
        "kind", role_name(gap->role), "count", WHOLE(gap->count), "bytes", WHOLE(gap->bytes),
        "achieved_gb_per_s", rate_json(gap->achieved_bytes_per_ns), "best_gb_per_s",
        rate_json(gap->is_compared ? gap->best_bytes_per_ns : 0), "best_source",
        cost_source_name(gap->best_source), "link_gb_per_s", rate_json(gap->link_bytes_per_ns));
    json_object_update_new(
        json,
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "total_ns", time_json(gap->total_ns),
                  "at_best_ns", time_json(gap->at_best_ns), "first_use_ns",
                  time_json(gap->first_use_ns), "pageable_ns", time_json(gap->pageable_ns),
                  "latency_ns", time_json(gap->latency_ns), "stalls_ns", time_json(gap->stalls_ns),
                  "unexplained_ns", time_json(gap->unexplained_ns)));
    return json;
}

static json_t *queue_json(const struct model *model, const struct queue_use *use)
{
    const struct queue *queue = &model->queues.items[use->queue];
    return json_pack("{s:I, s:I, s:o, s:b, s:I, s:o}", "number", WHOLE(use->queue), "pid",
                     WHOLE(model->processes.items[queue->process].pid), "device",
                     device_index_json(queue->device), "out_of_order", queue->out_of_order,
                     "commands", WHOLE(use->commands), "device_ns", time_json(use->device_ns));
}

static json_t *hot_line_json(const struct model *model, const struct hot_line *line)
{
    return json_pack("{s:s, s:s, s:o, s:I, s:I, s:I}", "part", time_part_key(line->part),
                     "function", site_function(model, line->site), "site",
                     site_json(model, line->site), "count", WHOLE(line->count), "ns",
                     WHOLE(line->ns), "asleep_ns", WHOLE(line->asleep_ns));
}

static json_t *moment_json(const struct report *report, const struct slow_moment *moment)
{
    const struct model *model = report->model;
    const struct call *call = call_at(model, moment->call);
    const struct thread *thread = &model->threads.items[call->thread];
    json_t *json = json_pack(
        "{s:s, s:o, s:s?, s:I, s:s?, s:I, s:I}", "function", site_function(model, call->site),
        "site", site_json(model, call->site), "kernel",
        call->role == CLTAP_ROLE_KERNEL ? model->kernels.items[call->kernel].name : NULL,
        "start_ns", WHOLE(moment->start), "wall_clock", wall_clock_text(model, moment->start),
        "duration_ns", WHOLE(moment->duration_ns), "usual_ns", WHOLE(moment->usual_ns));
    /* TRACE stands for the path, so that a folder and its pack give the same report. */
    const char *command =
        pool_printf(model->pool, "cltap report TRACE %s", moment_options(report, moment));
    json_object_update_new(
        json, json_pack("{s:s, s:I, s:s, s:s, s:s}", "slow_in", slowness_name(moment->how), "pid",
                        WHOLE(model->processes.items[thread->process].pid), "message",
                        describe_moment(report, moment), "meanwhile",
                        describe_surroundings(report, moment), "command", command));
    return json;
}

static json_t *scope_json(const struct model *model, const struct scope_summary *summary)
{
    const struct scope *scope = &model->scopes.items[summary->scope];
    return json_pack("{s:s, s:s, s:s?, s:I, s:o, s:o}", "name", scope->name, "kind",
                     scope_kind_name(scope->kind), "parent",
                     scope->parent ? model->scopes.items[scope->parent].name : NULL, "count",
                     WHOLE(summary->time.count), "time", spread_json(&summary->time), "totals",
                     totals_json(&summary->tally, MAX(summary->time.total, 0), 0));
}

/* Sets a key to a list that has `json` for each `item` of the array. */
#define ADD_LIST(into, key, array, json)                                                           \
    do {                                                                                           \
        json_t *list = json_array();                                                               \
        EACH (item, array)                                                                         \
            json_array_append_new(list, json);                                                     \
        json_object_set_new(into, key, list);                                                      \
    } while (0)

void add_json_tables(json_t *into, const struct report *report)
{
    const struct model *model = report->model;
    const struct summary *summary = &report->summary;
    add_json_time(into, &summary->time);
    ADD_LIST(into, "hot_lines", summary->hot_lines, hot_line_json(model, item));
    ADD_LIST(into, "slowest", summary->slowest, moment_json(report, item));
    ADD_LIST(into, "scopes", summary->scopes, scope_json(model, item));
    json_object_set_new(into, "estimated_commands", json_integer(summary->sampled_out_commands));
    ADD_LIST(into, "kernels", summary->kernels, kernel_json(model, item));
    ADD_LIST(into, "transfers", summary->transfers, transfer_json(item));
    ADD_LIST(into, "commands", summary->commands, command_json(item));
    ADD_LIST(into, "waits", summary->waits, wait_json(model, item));
    ADD_LIST(into, "implicit_transfers", summary->implicit, implicit_json(model, item));
    ADD_LIST(into, "bandwidth", summary->bandwidth, bandwidth_json(item));
    ADD_LIST(into, "queues", summary->queues, queue_json(model, item));
    json_object_set_new(into, "imbalance",
                        summary->rank_imbalance > 0
                            ? json_pack("{s:I, s:f}", "busiest_rank", WHOLE(summary->busiest_rank),
                                        "times_the_mean", summary->rank_imbalance)
                            : json_null());
}
