/* The JSON report. docs/report.md describes its keys, which scripts depend on. */
#include "cltap/version.h"
#include "report/analysis/window.h"
#include "report/base/index.h"
#include "report/render/json_tables.h"

#include <math.h>

enum { SCHEMA = 1 };

json_t *time_json(int64_t ns)
{
    return ns < 0 ? json_null() : json_integer(ns);
}

json_t *rate_json(double bytes_per_ns)
{
    return bytes_per_ns > 0 && isfinite(bytes_per_ns) ? json_real(bytes_per_ns) : json_null();
}

/* A report names each line many times, and jansson takes a kilobyte for each mention. So while one
 * is being built, the mentions of a line share an object.
 */
static struct {
    struct index numbers;
    json_t *objects; /* by number; NULL at other times */
} shared_locations;

static json_t *new_location_json(const struct location *location)
{
    return json_pack("{s:s?, s:s?, s:s?, s:o, s:o}", "module", location->module, "function",
                     location->function, "file", location->file, "line",
                     location->line ? json_integer(location->line) : json_null(), "address",
                     location->module ? json_integer(location->address) : json_null());
}

json_t *location_json(const struct location *location)
{
    if (!shared_locations.objects)
        return new_location_json(location);
    uint64_t key[] = {(uintptr_t)location->module, (uintptr_t)location->function,
                      (uintptr_t)location->file, location->line, location->address};
    uint32_t number = index_add(&shared_locations.numbers, key, sizeof key);
    if (number == json_array_size(shared_locations.objects))
        json_array_append_new(shared_locations.objects, new_location_json(location));
    return json_incref(json_array_get(shared_locations.objects, number));
}

void write_json(json_t *json, FILE *out)
{
    json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(json);
}

json_t *strings_json(const char *const *strings, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(strings[i]));
    return list;
}

static json_t *device_time_json(const struct tally *tally)
{
    return time_json(tally->timed_commands ? tally->device_ns : UNMEASURED);
}

json_t *totals_json(const struct tally *tally, int64_t wall_ns, uint64_t dropped_records)
{
    json_t *json = json_pack("{s:I}", "wall_ns", WHOLE(wall_ns));
#define COUNTER(name, type) json_object_set_new(json, #name, json_integer(tally->name));
#include "report/model/counters.def"
#undef COUNTER
    json_object_update_new(
        json, json_pack("{s:I, s:I, s:I, s:I, s:o}", "failed_calls", WHOLE(tally->failed),
                        "blocking_calls", WHOLE(tally->blocking), "untimed_commands",
                        WHOLE(tally->commands - tally->timed_commands), "dropped_records",
                        WHOLE(dropped_records), "device_ns", device_time_json(tally)));
    /* Those two have longer names here. */
    json_object_del(json, "failed");
    json_object_del(json, "blocking");
    return json;
}

static json_t *tally_json(const struct tally *tally)
{
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:o}", "calls", WHOLE(tally->calls), "failed",
                     WHOLE(tally->failed), "blocking", WHOLE(tally->blocking), "bytes",
                     WHOLE(tally->bytes), "host_ns", WHOLE(tally->host_ns), "device_ns",
                     device_time_json(tally));
}

static json_t *process_json(const struct report *report, const struct process *process)
{
    static const char *const endings[] = {"killed", "exit", "_exit", "exec"};
    const struct model *model = report->model;
    json_t *unfinished = json_array();
    EACH (call, process->unfinished)
        json_array_append_new(unfinished, json_pack("{s:s, s:o, s:I, s:I}", "function",
                                                    site_function(model, call->site), "site",
                                                    site_json(model, call->site), "thread",
                                                    WHOLE(model->threads.items[call->thread].tid),
                                                    "start_ns", WHOLE(call->start)));
    json_t *json = json_pack(
        "{s:I, s:I, s:o, s:b, s:s, s:o, s:o}", "pid", WHOLE(process->pid), "parent_pid",
        WHOLE(process->parent_pid), "rank",
        process->rank < 0 ? json_null() : json_integer(process->rank), "complete",
        process_is_complete(process), "ending",
        process->running ? "running" : endings[process->ending], "exit_status",
        process->exit_status == CLTAP_NO_STATUS ? json_null() : json_integer(process->exit_status),
        "unfinished_calls", unfinished);
    json_object_update_new(
        json, json_pack("{s:s?, s:s?, s:s?, s:s?, s:s?, s:s?, s:o}", "command_line",
                        process->command_line, "executable", process->executable, "host",
                        process->host, "system", process->system, "loader", process->loader,
                        "library_version", process->library_version, "variables",
                        strings_json(process->variables.items, process->variables.count)));
    json_object_update_new(json,
                           json_pack("{s:s, s:b, s:b, s:o}", "timing",
                                     process->options & CLTAP_OPTION_HOST_TIMING      ? "host"
                                     : process->options & CLTAP_OPTION_SAMPLED_TIMING ? "sampled"
                                                                                      : "device",
                                     "stacks", process->options & CLTAP_OPTION_STACKS, "hash",
                                     process->options & CLTAP_OPTION_HASH, "totals",
                                     totals_json(&process->tally, process_wall_ns(process),
                                                 process->dropped_records)));
    add_json_time(json, &report->summary.process_times[process - model->processes.items]);
    return json;
}

json_t *cost_json(const struct cost_line *line)
{
    return json_pack("{s:I, s:s, s:o, s:s, s:I, s:I}", "latency_ns", WHOLE(line->latency_ns),
                     "latency_source", cost_source_name(line->latency_source), "gb_per_s",
                     rate_json(line->bytes_per_ns), "bandwidth_source",
                     cost_source_name(line->bandwidth_source), "break_even_bytes",
                     WHOLE(break_even_bytes(line)), "samples", WHOLE(line->samples));
}

static json_t *device_json(const struct device *device)
{
    json_t *costs = json_object();
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT;
         transfer_type++) {
        const struct cost_line *line = &device->costs[transfer_type];
        if (line->samples || line->bandwidth_source == COST_CALIBRATED)
            json_object_set_new(costs, transfer_type_name(transfer_type), cost_json(line));
    }
    return json_pack("{s:s?, s:s?, s:s?, s:s?, s:s?, s:b, s:o, s:b, s:I, s:o}", "name",
                     device->name, "driver_version", device->driver_version, "vendor",
                     device->vendor, "version", device->version, "platform", device->platform,
                     "shares_host_memory", device->shares_host_memory, "link_gb_per_s",
                     rate_json(link_bytes_per_ns(device)), "calibrated",
                     device->calibration != NULL, "commands", WHOLE(device->commands), "costs",
                     costs);
}

static void add_environment(json_t *into, const struct report *report)
{
    json_t *processes = json_array(), *devices = json_array();
    EACH (process, report->model->processes)
        json_array_append_new(processes, process_json(report, process));
    for (size_t i = 1; i < report->model->devices.count; i++)
        json_array_append_new(devices, device_json(&report->model->devices.items[i]));
    json_object_update_new(into,
                           json_pack("{s:o, s:o}", "processes", processes, "devices", devices));
}

static void add_counts(json_t *into, const struct report *report)
{
    const struct model *model = report->model;
    json_t *totals = totals_json(&model->total, report->summary.wall_ns, report->dropped_records);
    json_t *functions = json_object(), *sites = json_array();
    json_object_set_new(totals, "span_ns", json_integer(report->summary.span_ns));
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        if (model->functions[function].calls)
            json_object_set_new(functions, function_name(function),
                                tally_json(&model->functions[function]));
    EACH (site, model->sites) {
        json_t *json = json_pack("{s:s, s:o}", "function", function_name(site->function), "site",
                                 location_json(&site->location));
        json_object_update_new(json, tally_json(&site->tally));
        json_array_append_new(sites, json);
    }
    json_object_update_new(into, json_pack("{s:o, s:o, s:o}", "totals", totals, "functions",
                                           functions, "sites", sites));
}

static json_t *window_json(const struct report *report)
{
    struct window window = report_window(report->model);
    if (!window.is_part)
        return json_null();
    return json_pack("{s:I, s:I, s:s?, s:s}", "from_ns", WHOLE(window.from_ns), "to_ns",
                     WHOLE(window.to_ns), "wall_clock",
                     wall_clock_text(report->model, window.from_ns), "message", report->window);
}

json_t *report_json(const struct report *report, enum finding_order order)
{
    json_t *json = json_pack("{s:i, s:s, s:o, s:b, s:s, s:o, s:o}", "schema", SCHEMA, "cltap",
                             CLTAP_VERSION, "window", window_json(report), "complete",
                             report->complete, "verdict", report->verdict, "losses",
                             strings_json(report->losses.items, report->losses.count), "notes",
                             strings_json(report->notes.items, report->notes.count));
    shared_locations.objects = json_array();
    add_json_findings(json, report, order);
    add_environment(json, report);
    add_counts(json, report);
    add_json_tables(json, report);
    index_free(&shared_locations.numbers);
    json_decref(shared_locations.objects);
    shared_locations.objects = NULL;
    return json;
}
