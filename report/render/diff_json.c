/* A diff for scripts. docs/diff.md describes its keys. */
#include "cltap/version.h"
#include "report/render/diff_formats.h"
#include "report/render/json_tables.h"

enum { SCHEMA = 1 };

static json_t *place_json(const struct location *location)
{
    return location ? location_json(location) : json_null();
}

static json_t *measure_json(const struct measure *measure)
{
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "count",
                     WHOLE(measure->count), "bytes", WHOLE(measure->bytes), "blocking",
                     WHOLE(measure->blocking), "pinned", WHOLE(measure->pinned), "untimed",
                     WHOLE(measure->untimed), "time_ns", WHOLE(measure->time_ns),
                     "median_device_ns", time_json(measure->device_ns), "median_host_ns",
                     time_json(measure->host_ns), "site", place_json(measure->site));
}

static json_t *row_json(const struct row *row)
{
    return json_pack("{s:s, s:o, s:I, s:o, s:o, s:o}", "name", row->name, "up_to_bytes",
                     row->size_limit ? json_integer(row->size_limit) : json_null(), "change_ns",
                     WHOLE(row->change_ns), "device_ratio",
                     row->device_ratio > 0 ? json_real(row->device_ratio) : json_null(), "first",
                     measure_json(&row->sides[BEFORE]), "second", measure_json(&row->sides[AFTER]));
}

static json_t *rows_json(const struct diff *diff, enum row_type type)
{
    json_t *list = json_array();
    EACH (row, diff->rows)
        if (row->type == type)
            json_array_append_new(list, row_json(row));
    return list;
}

static json_t *causes_json(const struct diff *diff)
{
    static const char *const types[ROW_TYPE_COUNT] = {
        [ROW_TRANSFERS] = "transfer",  [ROW_KERNEL] = "kernel",   [ROW_CALLS] = "call",
        [ROW_HOST_CODE] = "host-code", [ROW_UNTIMED] = "untimed", [ROW_PROFILER] = "profiler",
    };
    json_t *list = json_array();
    EACH (cause, diff->causes) {
        json_t *json = json_pack("{s:s, s:s, s:s, s:o, s:I, s:I}", "type", types[cause->row->type],
                                 "reason", reason_name(cause->reason), "message", cause->message,
                                 "site", place_json(cause->site), "from_count_ns",
                                 WHOLE(cause->count_ns), "from_each_ns", WHOLE(cause->each_ns));
        json_object_update_new(json, row_json(cause->row));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *saving_json(const struct finding *finding)
{
    return finding ? json_pack("{s:s, s:o, s:b}", "severity", severity_name(finding->severity),
                               "saving_ns", time_json(finding->saving_ns), "upper_bound",
                               finding->is_upper_bound)
                   : json_null();
}

static json_t *findings_json(const struct diff *diff)
{
    json_t *list = json_array();
    EACH (change, diff->findings)
        json_array_append_new(list, json_pack("{s:s, s:s, s:o, s:o, s:o}", "rule", change->rule,
                                              "function", change->function, "site",
                                              location_json(change->site), "first",
                                              saving_json(change->sides[BEFORE]), "second",
                                              saving_json(change->sides[AFTER])));
    return list;
}

static json_t *environment_json(const struct diff *diff)
{
    json_t *list = json_array();
    EACH (setting, diff->environment)
        json_array_append_new(list, json_pack("{s:s, s:s?, s:s?, s:b}", "name", setting->name,
                                              "first", setting->values[BEFORE], "second",
                                              setting->values[AFTER], "differs", setting->differs));
    return list;
}

static json_t *run_json(const struct diff *diff, enum side side)
{
    const struct report *report = diff->reports[side];
    return json_pack("{s:s, s:b, s:b, s:I, s:I, s:I, s:I}", "title", report->title, "crowded",
                     report->findings.machine.crowding != NOT_CROWDED, "complete", report->complete,
                     "time_ns", WHOLE(diff->time_ns[side]), "start_up_ns",
                     WHOLE(diff->start_up_ns[side]), "span_ns", WHOLE(report->summary.span_ns),
                     "commands", WHOLE(report->model->total.commands));
}

json_t *diff_json(const struct diff *diff)
{
    json_t *json = json_pack("{s:i, s:s, s:b, s:s, s:o, s:o}", "schema", SCHEMA, "cltap",
                             CLTAP_VERSION, "complete", diff->complete, "verdict", diff->verdict,
                             "warnings", strings_json(diff->warnings.items, diff->warnings.count),
                             "notes", strings_json(diff->notes.items, diff->notes.count));
    json_object_update_new(
        json, json_pack("{s:f, s:o, s:o, s:I, s:o, s:I, s:o}", "scale", diff->scale, "first",
                        run_json(diff, BEFORE), "second", run_json(diff, AFTER), "change_ns",
                        WHOLE(diff->change_ns), "causes", causes_json(diff), "rest_ns",
                        WHOLE(diff->rest_ns), "environment", environment_json(diff)));
    json_object_update_new(
        json, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "start_up", rows_json(diff, ROW_START_UP),
                        "kinds", rows_json(diff, ROW_KIND), "sizes", rows_json(diff, ROW_TRANSFERS),
                        "kernels", rows_json(diff, ROW_KERNEL), "sites", rows_json(diff, ROW_SITE),
                        "findings", findings_json(diff)));
    return json;
}
