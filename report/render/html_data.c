/* The page's data is the JSON report, with what its tables need added: each row gets its place as
 * text, and a call to show on the timeline. Each list is then cut to a number of bytes, and keeps
 * its full count:
 *
 *     "kernels": [{"name": "blur", ...}, ...]
 *     "kernels": {"rows": [{"name": "blur", ..., "example": 17}, ...], "count": 12000}
 */
#include "report/render/html_data.h"

#include "report/analysis/moments.h"

#include <CL/cl.h>

enum { MOST_STRING_BYTES = 2000, MOST_EDITS = 40 };

struct sources {
    const struct report *report;
    const struct overview *overview;
    struct call_list *calls;
    json_t *json; /* the JSON report */
};

/* A row of the JSON report, as it is. */
static json_t *reported(const struct sources *from, const char *key, size_t index)
{
    return json_incref(json_array_get(json_object_get(from->json, key), index));
}

static json_t *extended(json_t *item, json_t *extra)
{
    json_object_update_new(item, extra);
    return item;
}

static json_t *with_place(const struct sources *from, json_t *item, uint32_t site, uint32_t example)
{
    return extended(item, json_pack("{s:s, s:o}", "place", place_text(from->calls, site), "example",
                                    call_number(from->calls, example)));
}

static json_t *at_site(const struct sources *from, json_t *item, uint32_t site)
{
    return extended(
        with_place(from, item, site, from->overview->longest_calls[site]),
        json_pack("{s:I}", "first_ns", WHOLE(from->report->model->sites.items[site].first_ns)));
}

static json_t *saving_json(const struct sources *from, int64_t saving_ns)
{
    return saving_ns > 0 ? json_string(saving_text(from->report, saving_ns)) : json_null();
}

static json_t *stack_json(const struct sources *from, uint32_t site)
{
    const struct call_site *place = from->report->model->sites.items[site].place;
    json_t *frames = json_array();
    for (size_t i = 0; i < place->stack.count; i++)
        json_array_append_new(
            frames, json_string(location_text(from->calls->pool, place->stack.frames[i])));
    return json_pack("{s:o, s:I}", "frames", frames, "named", WHOLE(place->named_frame));
}

static json_t *finding_row(const struct sources *from, const char *key, size_t index)
{
    const struct finding *finding = &from->report->findings.list.items[index];
    json_t *row = reported(from, key, index), *edits = json_array();
    size_t own_edits = 0;
    bool builds_on_others = false;
    for (size_t i = 0; i < finding->edits.count; i++) {
        const struct edit *edit = &finding->edits.items[i];
        builds_on_others |= edit->is_inherited && edit->action != ACTION_KEEP;
        if (edit->is_inherited || own_edits++ >= MOST_EDITS)
            continue;
        json_t *json = json_array_get(json_object_get(row, "edits"), i);
        /* The page shows no edit's stack, and deep ones would fill the room for all findings. */
        json_object_del(json, "stack");
        json_array_append(edits, at_site(from, json, edit->site));
    }
    extended(row, json_pack("{s:{s:o, s:I}, s:b}", "edits", "rows", edits, "count",
                            WHOLE(own_edits), "builds_on_others", builds_on_others));
    extended(row, json_pack("{s:s?, s:b, s:b}", "saving_each",
                            saving_each_text(from->report, finding), "may_be_noise",
                            rests_on_unexplained_time(finding), "minor", finding->is_minor));
    json_object_del(row, "other_sites"); /* which the edits name */
    return extended(with_place(from, row, finding->site, finding->example),
                    json_pack("{s:o, s:o}", "stack", stack_json(from, finding->site), "saving",
                              saving_json(from, finding->saving_ns)));
}

static json_t *plan_row(const struct sources *from, const char *key, size_t index)
{
    const struct plan *plan = &from->report->findings.plans.items[index];
    return extended(at_site(from, reported(from, key, index), plan->site),
                    json_pack("{s:o}", "saving", saving_json(from, plan->saving_ns)));
}

static json_t *site_row(const struct sources *from, const char *key, size_t index)
{
    const struct site_use *use = &from->overview->sites.items[index];
    return at_site(from, reported(from, key, use->site), use->site);
}

static json_t *kernel_row(const struct sources *from, const char *key, size_t index)
{
    const struct kernel_summary *kernel = &from->report->summary.kernels.items[index];
    uint32_t example = kernel->device_ns > 0 ? kernel->slowest_call : kernel->first_call;
    return extended(reported(from, key, index),
                    json_pack("{s:o}", "example", call_number(from->calls, example)));
}

static json_t *wait_row(const struct sources *from, const char *key, size_t index)
{
    uint32_t site = from->report->summary.waits.items[index].site;
    return at_site(from, reported(from, key, index), site);
}

static json_t *implicit_row(const struct sources *from, const char *key, size_t index)
{
    const struct implicit_transfers *implicit = &from->report->summary.implicit.items[index];
    return with_place(from, reported(from, key, index), implicit->site, implicit->first_call);
}

static json_t *hot_line_row(const struct sources *from, const char *key, size_t index)
{
    uint32_t site = from->report->summary.hot_lines.items[index].site;
    return at_site(from, reported(from, key, index), site);
}

static json_t *moment_row(const struct sources *from, const char *key, size_t index)
{
    const struct slow_moment *moment = &from->report->summary.slowest.items[index];
    uint32_t site = from->report->model->calls.items[moment->call].site;
    return extended(with_place(from, reported(from, key, index), site, moment->call),
                    json_pack("{s:b}", "is_noticeable", is_noticeable(from->report, moment)));
}

static json_t *scope_row(const struct sources *from, const char *key, size_t index)
{
    struct interval longest =
        from->overview->longest_visits[from->report->summary.scopes.items[index].scope];
    return extended(reported(from, key, index),
                    json_pack("{s:o}", "longest",
                              longest.end > longest.start ? interval_json(longest) : json_null()));
}

static json_t *transfer_row(const struct sources *from, const char *key, size_t index)
{
    const struct ceiling *best = &from->overview->ceilings[index];
    return extended(reported(from, key, index),
                    json_pack("{s:o, s:s?}", "best_gb_per_s", rate_json(best->bytes_per_ns),
                              "best_basis", best->basis));
}

static const char *memory_flags_text(struct pool *pool, uint64_t flags)
{
    static const struct {
        uint64_t flag;
        const char *name;
    } names[] = {
        {CL_MEM_READ_WRITE, "READ_WRITE"},
        {CL_MEM_WRITE_ONLY, "WRITE_ONLY"},
        {CL_MEM_READ_ONLY, "READ_ONLY"},
        {CL_MEM_USE_HOST_PTR, "USE_HOST_PTR"},
        {CL_MEM_ALLOC_HOST_PTR, "ALLOC_HOST_PTR"},
        {CL_MEM_COPY_HOST_PTR, "COPY_HOST_PTR"},
        {CL_MEM_HOST_WRITE_ONLY, "HOST_WRITE_ONLY"},
        {CL_MEM_HOST_READ_ONLY, "HOST_READ_ONLY"},
        {CL_MEM_HOST_NO_ACCESS, "HOST_NO_ACCESS"},
    };
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (flags & names[i].flag)
            text = pool_printf(pool, "%s%s%s", text, *text ? " " : "", names[i].name);
    return text;
}

static json_t *buffer_row(const struct sources *from, const char *key, size_t index)
{
    (void)key;
    const struct model *model = from->report->model;
    const struct buffer_use *use = &from->overview->buffers.items[index];
    const struct memory *memory = &model->memories.items[use->memory];
    bool is_made_here = memory->created_by != NO_CALL;
    return json_pack(
        "{s:s, s:s?, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o}", "name",
        memory_name(from->calls, use->memory), "place",
        is_made_here ? place_text(from->calls, model->calls.items[memory->created_by].site) : NULL,
        "flags", memory_flags_text(from->calls->pool, memory->flags), "bytes", WHOLE(memory->bytes),
        "transfers", WHOLE(use->transfers), "launches", WHOLE(use->launches), "written_bytes",
        WHOLE(use->written_bytes), "read_bytes", WHOLE(use->read_bytes), "other_bytes",
        WHOLE(use->other_bytes), "transfer_ns", time_json(use->transfer_ns), "example",
        call_number(from->calls,
                    memory->first_used_by != NO_CALL ? memory->first_used_by : memory->created_by));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the report's own structure */
static void abridge_strings(struct pool *pool, json_t *json)
{
    const char *key;
    size_t index;
    json_t *member;
    if (json_string_length(json) > MOST_STRING_BYTES)
        json_string_set(json, abridged(pool, json_string_value(json), MOST_STRING_BYTES));
    json_object_foreach (json, key, member)
        abridge_strings(pool, member);
    json_array_foreach (json, index, member)
        abridge_strings(pool, member);
}

/* With the overview's limits and the room for names, these keep a page under 10 MB. */
static const struct list {
    const char *key;
    size_t most_bytes;
    json_t *(*row)(const struct sources *from, const char *key, size_t index);
} lists[] = {
    {"findings", 300000, finding_row},
    {"plans", 30000, plan_row},
    {"hot_lines", 100000, hot_line_row},
    {"slowest", 100000, moment_row},
    {"scopes", 300000, scope_row},
    {"losses", 50000, reported},
    {"notes", 50000, reported},
    {"processes", 300000, reported},
    {"devices", 100000, reported},
    {"bandwidth", 30000, reported},
    {"commands", 50000, reported},
    {"transfers", 150000, transfer_row},
    {"sites", 400000, site_row},
    {"kernels", 300000, kernel_row},
    {"buffers", 250000, buffer_row},
    {"waits", 100000, wait_row},
    {"implicit_transfers", 100000, implicit_row},
};

static json_t *list_json(const struct sources *from, const struct list *list)
{
    size_t count = list->row == buffer_row
                       ? from->overview->buffers.count
                       : json_array_size(json_object_get(from->json, list->key));
    json_t *rows = json_array();
    for (size_t i = 0, bytes = 0; i < count; i++) {
        json_t *row = list->row(from, list->key, i);
        abridge_strings(from->calls->pool, row);
        if ((bytes += write_embedded_json(row, NULL) + 1) > list->most_bytes) {
            json_decref(row);
            break;
        }
        json_array_append_new(rows, row);
    }
    return json_pack("{s:o, s:I}", "rows", rows, "count",
                     WHOLE(list->row == buffer_row ? from->overview->buffer_count : count));
}

static json_t *time_parts_json(const struct time_split *time)
{
    json_t *parts = json_array();
    for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
        json_array_append_new(parts, json_pack("{s:s, s:s, s:s, s:I}", "key", time_part_key(part),
                                               "label", time_part_label(part), "short_label",
                                               time_part_short_label(part), "ns",
                                               WHOLE(time->parts[part])));
    return parts;
}

json_t *page_json(const struct report *report, const struct overview *overview)
{
    static const char *const kept[] = {"cltap",     "complete", "verdict",
                                       "totals",    "time",     "sleep",
                                       "imbalance", "machine",  "estimated_commands"};
    struct call_list calls = call_list_open(report->model, &overview->lanes);
    struct sources from = {report, overview, &calls, report_json(report, FINDINGS_AS_LISTED)};
    json_t *page = json_pack("{s:s, s:s, s:o, s:o, s:o, s:s?}", "title", report->title, "severity",
                             severity_name(worst_severity(&report->findings)), "combined_saving",
                             saving_json(&from, report->findings.combined_saving_ns), "safe_saving",
                             saving_json(&from, report->findings.safe_saving_ns), "time_parts",
                             time_parts_json(&report->summary.time), "binning", overview->binning);
    json_object_update_new(page, json_pack("{s:s?, s:I}", "part", report->window, "rest_ns",
                                           WHOLE(rest_left_out_ns(&report->summary))));
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(page, kept[i], json_object_get(from.json, kept[i]));
    abridge_strings(calls.pool, page);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_object_set_new(page, lists[i].key, list_json(&from, &lists[i]));
    json_object_set_new(page, "timeline", timeline_json(&calls, overview));
    json_object_set_new(page, "plots", plots_json(&calls, overview));
    call_list_close(&calls, page);
    json_decref(from.json);
    return page;
}
