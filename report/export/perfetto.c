/* Trace Event JSON. Its pids and tids only number the tracks: real ones may repeat. */
#include "cltap/version.h"
#include "report/base/text.h"
#include "report/export/call_facts.h"
#include "report/export/export.h"
#include "report/export/lanes.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct timeline {
    const struct report *report;
    const struct model *model;
    FILE *out;
    struct pool *pool;
    const char **places, **kernels; /* as JSON, by site and by kernel */
    struct lanes *threads, *queues;
    uint32_t pid, last_tid;
    const char *separator;
};

static const char *quoted(struct timeline *timeline, const char *text)
{
    json_t *string = json_string(text);
    char *json = json_dumps(string, JSON_ENCODE_ANY);
    const char *copy = pool_printf(timeline->pool, "%s", text_or(json, "null"));
    free(json);
    json_decref(string);
    return copy;
}

static void begin_event(struct timeline *timeline, char phase, uint32_t tid)
{
    fprintf(timeline->out, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", timeline->separator, phase,
            timeline->pid, tid);
    timeline->separator = ",\n";
}

/* In microseconds, written so that no nanosecond is rounded away. */
static void add_time(struct timeline *timeline, const char *key, int64_t ns)
{
    fprintf(timeline->out, ",\"%s\":%s%lld.%03lld", key, ns < 0 ? "-" : "", llabs(ns / 1000),
            llabs(ns % 1000));
}

static void name_track(struct timeline *timeline, const char *what, uint32_t tid, const char *name)
{
    begin_event(timeline, 'M', tid);
    fprintf(timeline->out, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", what,
            quoted(timeline, name));
}

static uint32_t new_track(struct timeline *timeline, const char *name, uint32_t lane)
{
    name_track(timeline, "thread", ++timeline->last_tid,
               lane ? pool_printf(timeline->pool, "%s, lane %u", name, lane + 1) : name);
    return timeline->last_tid;
}

static const char *thread_name(struct timeline *timeline, uint32_t thread)
{
    return pool_printf(timeline->pool, "Thread %u", timeline->model->threads.items[thread].tid);
}

static uint32_t host_track(struct timeline *timeline, const struct call *call)
{
    struct lanes *lanes = &timeline->threads[call->thread];
    uint32_t lane = lanes_place(lanes, call->start, call->end), *tid = &lanes->tracks.items[lane];
    if (!*tid)
        *tid = new_track(timeline, thread_name(timeline, call->thread), lane);
    return *tid;
}

static uint32_t device_track(struct timeline *timeline, const struct call *call)
{
    struct lanes *lanes = &timeline->queues[call->queue];
    uint32_t lane = lanes_place(lanes, call->device_start, call->device_end);
    uint32_t *tid = &lanes->tracks.items[lane];
    const char *device = text_or(call_device(timeline->model, call)->name, "an unknown device");
    if (!*tid)
        *tid = new_track(timeline,
                         pool_printf(timeline->pool, "Queue %u on %s", call->queue, device), lane);
    return *tid;
}

static void begin_slice(struct timeline *timeline, uint32_t tid, int64_t start, int64_t end)
{
    begin_event(timeline, 'X', tid);
    add_time(timeline, "ts", start);
    add_time(timeline, "dur", end - start);
}

static void end_with_arguments(struct timeline *timeline, const struct call *call)
{
    const struct model *model = timeline->model;
    FILE *out = timeline->out;
    fprintf(out, ",\"args\":{\"id\":%u,\"site\":%s", call_index(model, call),
            timeline->places[call->site]);
    if (is_transfer(call))
        fprintf(out, ",\"bytes\":%" PRIu64 ",\"buffer\":%u", call->bytes, call->memory);
    if (direction_name(call))
        fprintf(out, ",\"direction\":\"%s\"", direction_name(call));
    if (call->role == CLTAP_ROLE_KERNEL)
        fprintf(out, ",\"kernel\":%s,\"work_items\":%" PRIu64, timeline->kernels[call->kernel],
                work_items(model, call));
    fprintf(out, "%s%s%s}}", call->flags & CALL_BLOCKING ? ",\"blocking\":true" : "",
            call->flags & CALL_PINNED ? ",\"pinned\":true" : "",
            is_command(call) && !(call->flags & CALL_TIMED) ? ",\"untimed\":true" : "");
}

static void add_arrow_end(struct timeline *timeline, const struct call *call, uint32_t tid,
                          bool is_head)
{
    begin_event(timeline, is_head ? 'f' : 's', tid);
    add_time(timeline, "ts", is_head ? call->device_start : call->start);
    fprintf(timeline->out, ",\"cat\":\"enqueue\",\"name\":\"enqueue\",\"id\":%u%s}",
            call_index(timeline->model, call) + 1, is_head ? ",\"bp\":\"e\"" : "");
}

static void add_call(struct timeline *timeline, const struct call *call)
{
    uint32_t tid = host_track(timeline, call);
    begin_slice(timeline, tid, call->start, call->end);
    fprintf(timeline->out, ",\"cat\":\"%s\",\"name\":\"%s\"",
            call->flags & CALL_WAITS ? "wait" : "call",
            function_name(timeline->model->sites.items[call->site].function));
    end_with_arguments(timeline, call);
    if (is_timed_command(call))
        add_arrow_end(timeline, call, tid, false);
}

static void add_command(struct timeline *timeline, const struct call *call)
{
    uint32_t tid = device_track(timeline, call);
    begin_slice(timeline, tid, call->device_start, call->device_end);
    if (call->role == CLTAP_ROLE_KERNEL)
        fprintf(timeline->out, ",\"cat\":\"command\",\"name\":%s", timeline->kernels[call->kernel]);
    else
        fprintf(timeline->out, ",\"cat\":\"command\",\"name\":\"%s\"", role_name(call->role));
    end_with_arguments(timeline, call);
    add_arrow_end(timeline, call, tid, true);
}

/* Its length is unknown, so it is only a mark. */
static void add_unfinished(struct timeline *timeline, const struct unfinished_call *call)
{
    const struct lanes *lanes = &timeline->threads[call->thread];
    begin_event(timeline, 'i',
                lanes->tracks.count ? lanes->tracks.items[0]
                                    : new_track(timeline, thread_name(timeline, call->thread), 0));
    add_time(timeline, "ts", call->start);
    fprintf(timeline->out,
            ",\"s\":\"t\",\"cat\":\"unfinished\",\"name\":\"%s never returned\","
            "\"args\":{\"site\":%s}}",
            function_name(timeline->model->sites.items[call->site].function),
            timeline->places[call->site]);
}

static void add_process(struct timeline *timeline, const struct process *process)
{
    const struct call *calls = timeline->model->calls.items;
    struct heap commands = {0};
    timeline->pid++;
    name_track(timeline, "process", 0,
               pool_printf(timeline->pool, "%s (pid %u)",
                           text_or(process->command_line, "A program"), process->pid));
    for (size_t i = process->first_call; i < process->end_call; i++) {
        add_call(timeline, &calls[i]);
        if (is_timed_command(&calls[i]))
            heap_push(&commands, (struct heap_entry){calls[i].device_start, i});
    }
    EACH (call, process->unfinished)
        add_unfinished(timeline, call);
    while (commands.count)
        add_command(timeline, &calls[heap_pop(&commands).index]);
    free(commands.items);
}

static void write_about(struct timeline *timeline)
{
    const struct report *report = timeline->report;
    fprintf(timeline->out,
            "\"otherData\":{\"schema\":%d,\"cltap\":\"%s\",\"complete\":%s,\"verdict\":%s,"
            "\"losses\":[",
            EXPORT_SCHEMA, CLTAP_VERSION, report->complete ? "true" : "false",
            quoted(timeline, report->verdict));
    EACH (loss, report->losses)
        fprintf(timeline->out, "%s%s", loss == report->losses.items ? "" : ",",
                quoted(timeline, *loss));
    fputs("]}", timeline->out);
}

void export_perfetto(const struct report *report, FILE *out)
{
    const struct model *model = report->model;
    struct pool *pool = pool_create();
    struct timeline timeline = {
        report,
        model,
        out,
        pool,
        .places = POOL_ARRAY(pool, const char *, model->sites.count),
        .kernels = POOL_ARRAY(pool, const char *, model->kernels.count),
        .threads = POOL_ARRAY(pool, struct lanes, model->threads.count),
        .queues = POOL_ARRAY(pool, struct lanes, model->queues.count),
        .last_tid = model->processes.count,
        .separator = "\n",
    };
    for (size_t i = 0; i < model->sites.count; i++)
        timeline.places[i] =
            quoted(&timeline, location_text(pool, &model->sites.items[i].location));
    for (size_t i = 0; i < model->kernels.count; i++)
        timeline.kernels[i] = quoted(&timeline, model->kernels.items[i].name);

    fputs("{\"traceEvents\":[", out);
    EACH (process, model->processes)
        add_process(&timeline, process);
    fputs("\n],\"displayTimeUnit\":\"ns\",", out);
    write_about(&timeline);
    fputs("}\n", out);

    for (size_t i = 0; i < model->threads.count; i++)
        lanes_free(&timeline.threads[i]);
    for (size_t i = 0; i < model->queues.count; i++)
        lanes_free(&timeline.queues[i]);
    pool_destroy(pool);
}
