/* Trace Event JSON, which Perfetto and chrome://tracing open. Each call is a slice on its thread's
 * track, each timed command one on its queue's, and an arrow joins the two.
 *
 * Slices on one track must not overlap, so a thread or queue takes as many tracks as it needs: its
 * *lanes*. The format's pids and tids only number the tracks here, since real ones may repeat.
 */
#include "cltap/version.h"
#include "report/base/text.h"
#include "report/export/buffered.h"
#include "report/export/call_facts.h"
#include "report/export/export.h"
#include "report/export/lanes.h"
#include "report/model/stream.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct timeline {
    const struct report *report;
    const struct model *model;
    struct buffered *out;
    struct pool *pool;
    const char **places, **kernels; /* as JSON, by site and by kernel */
    const char **scopes, **stacks;  /* and by scope and by caller; a stack is NULL until needed */
    struct lanes *threads, *queues;
    struct lanes *ranges; /* by thread */
    size_t visits_done;
    uint32_t pid, last_tid;
    bool has_events;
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

/* A key is given with the punctuation around it, which spares the hot path two writes. */
#define KEY(name) ",\"" name "\":"

static inline void add_number(struct timeline *timeline, const char *key, int64_t number)
{
    put_text(timeline->out, key);
    put_number(timeline->out, number);
}

static inline void add_json(struct timeline *timeline, const char *key, const char *json)
{
    put_text(timeline->out, key);
    put_text(timeline->out, json);
}

/* For cltap's own words, which need no escaping. */
static inline void add_word(struct timeline *timeline, const char *key, const char *word)
{
    put_text(timeline->out, key);
    put_char(timeline->out, '"');
    put_text(timeline->out, word);
    put_char(timeline->out, '"');
}

/* In microseconds, written so that no nanosecond is rounded away. */
static inline void add_time(struct timeline *timeline, const char *key, int64_t ns)
{
    put_text(timeline->out, key);
    put_thousandths(timeline->out, ns);
}

static void begin_event(struct timeline *timeline, char phase, uint32_t tid)
{
    if (timeline->has_events)
        put_char(timeline->out, ',');
    timeline->has_events = true;
    put_text(timeline->out, "\n{\"ph\":\"");
    put_char(timeline->out, phase);
    add_number(timeline, "\"" KEY("pid"), timeline->pid);
    add_number(timeline, KEY("tid"), tid);
}

static void name_track(struct timeline *timeline, const char *what, uint32_t tid, const char *name)
{
    begin_event(timeline, 'M', tid);
    add_word(timeline, KEY("name"), what);
    add_json(timeline, KEY("args") "{\"name\":", quoted(timeline, name));
    put_text(timeline->out, "}}");
}

static uint32_t new_track(struct timeline *timeline, const char *name, uint32_t lane)
{
    name_track(timeline, "thread_name", ++timeline->last_tid,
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
    add_time(timeline, KEY("ts"), start);
    add_time(timeline, KEY("dur"), end - start);
}

/* Innermost first: "upload (io.c:7) < step (main.c:42) < main (main.c:90)". */
static const char *stack_json(struct timeline *timeline, uint32_t caller)
{
    enum { MAX_FRAMES = 8 };
    if (timeline->stacks[caller])
        return timeline->stacks[caller];
    struct stack stack = timeline->model->places->callers.items[caller].stack;
    struct pool *scratch = pool_create(); /* a run may have very many stacks */
    const char *text = "";
    for (size_t i = 0; i < MIN(stack.count, MAX_FRAMES); i++)
        text = pool_printf(scratch, "%s%s%s", text, i ? " < " : "",
                           location_text(scratch, stack.frames[i]));
    timeline->stacks[caller] = quoted(timeline, text);
    pool_destroy(scratch);
    return timeline->stacks[caller];
}

static void end_with_arguments(struct timeline *timeline, const struct call *call)
{
    const struct model *model = timeline->model;
    add_number(timeline, KEY("args") "{\"id\":", call_index(model, call));
    add_json(timeline, KEY("site"), timeline->places[call->site]);
    add_json(timeline, KEY("stack"), stack_json(timeline, call->caller));
    if (call->scope)
        add_json(timeline, KEY("scope"), timeline->scopes[call->scope]);
    if (is_transfer(call)) {
        add_number(timeline, KEY("bytes"), call->bytes);
        add_number(timeline, KEY("buffer"), call->memory);
    }
    if (direction_name(call))
        add_word(timeline, KEY("direction"), direction_name(call));
    if (call->role == CLTAP_ROLE_KERNEL) {
        add_json(timeline, KEY("kernel"), timeline->kernels[call->kernel]);
        add_number(timeline, KEY("work_items"), work_items(model, call));
    }
    if (call->flags & CALL_BLOCKING)
        put_text(timeline->out, KEY("blocking") "true");
    if (call->flags & CALL_PINNED)
        put_text(timeline->out, KEY("pinned") "true");
    if (is_command(call) && !(call->flags & CALL_TIMED))
        put_text(timeline->out, KEY("untimed") "true");
    put_text(timeline->out, "}}");
}

static void add_arrow_end(struct timeline *timeline, const struct call *call, uint32_t tid,
                          bool is_head)
{
    begin_event(timeline, is_head ? 'f' : 's', tid);
    add_time(timeline, KEY("ts"), is_head ? call->device_start : call->start);
    add_word(timeline, KEY("cat"), "enqueue");
    add_word(timeline, KEY("name"), "enqueue");
    add_number(timeline, KEY("id"), call_index(timeline->model, call) + INT64_C(1));
    if (is_head)
        add_word(timeline, KEY("bp"), "e");
    put_char(timeline->out, '}');
}

static void add_call(struct timeline *timeline, const struct call *call)
{
    uint32_t tid = host_track(timeline, call);
    begin_slice(timeline, tid, call->start, call->end);
    add_word(timeline, KEY("cat"), call->flags & CALL_WAITS ? "wait" : "call");
    add_word(timeline, KEY("name"),
             function_name(timeline->model->sites.items[call->site].function));
    end_with_arguments(timeline, call);
    if (is_timed_command(call))
        add_arrow_end(timeline, call, tid, false);
}

static void add_command(struct timeline *timeline, const struct call *call)
{
    uint32_t tid = device_track(timeline, call);
    begin_slice(timeline, tid, call->device_start, call->device_end);
    add_word(timeline, KEY("cat"), "command");
    if (call->role == CLTAP_ROLE_KERNEL)
        add_json(timeline, KEY("name"), timeline->kernels[call->kernel]);
    else
        add_word(timeline, KEY("name"), role_name(call->role));
    end_with_arguments(timeline, call);
    add_arrow_end(timeline, call, tid, true);
}

/* A call that never returned has no length, so it is only a mark. */
static void add_unfinished(struct timeline *timeline, const struct unfinished_call *call)
{
    const struct lanes *lanes = &timeline->threads[call->thread];
    begin_event(timeline, 'i',
                lanes->tracks.count ? lanes->tracks.items[0]
                                    : new_track(timeline, thread_name(timeline, call->thread), 0));
    add_time(timeline, KEY("ts"), call->start);
    add_word(timeline, KEY("s"), "t");
    add_word(timeline, KEY("cat"), "unfinished");
    add_word(timeline, KEY("name"),
             pool_printf(timeline->pool, "%s never returned",
                         function_name(timeline->model->sites.items[call->site].function)));
    add_json(timeline, KEY("args") "{\"site\":", timeline->places[call->site]);
    put_text(timeline->out, "}}");
}

static void add_visit(struct timeline *timeline, const struct scope_visit *visit)
{
    struct lanes *lanes = &timeline->ranges[visit->thread];
    uint32_t lane = lanes_place(lanes, visit->start, visit->end), *tid = &lanes->tracks.items[lane];
    if (!*tid)
        *tid = new_track(timeline,
                         pool_printf(timeline->pool, "%s: ranges and tests",
                                     thread_name(timeline, visit->thread)),
                         lane);
    begin_slice(timeline, *tid, visit->start, visit->end);
    add_word(timeline, KEY("cat"),
             scope_kind_name(timeline->model->scopes.items[visit->scope].kind));
    add_json(timeline, KEY("name"), timeline->scopes[visit->scope]);
    put_char(timeline->out, '}');
}

static void add_visits(struct timeline *timeline, const struct process *process)
{
    const struct model *model = timeline->model;
    for (; timeline->visits_done < model->scope_visits.count; timeline->visits_done++) {
        const struct scope_visit *visit = &model->scope_visits.items[timeline->visits_done];
        uint32_t owner = model->threads.items[visit->thread].process;
        if (owner != NO_PROCESS && owner != process - model->processes.items)
            return;
        if (reported_ns(model, visit) > 0)
            add_visit(timeline, visit);
    }
}

/* Lanes need commands in order of their start, and none starts before its call. */
static void add_commands_up_to(struct timeline *timeline, struct heap *commands, int64_t time)
{
    while (commands->count && commands->items[0].time < time)
        add_command(timeline, call_at(timeline->model, heap_pop(commands).index));
}

static void add_process(struct timeline *timeline, const struct process *process)
{
    const struct model *model = timeline->model;
    struct heap commands = {0};
    timeline->pid++;
    name_track(timeline, "process_name", 0,
               pool_printf(timeline->pool, "%s (pid %u)",
                           text_or(process->command_line, "A program"), process->pid));
    add_visits(timeline, process);
    EACH_CALL_OF (call, model, process) {
        add_commands_up_to(timeline, &commands, call->start);
        add_call(timeline, call);
        if (is_timed_command(call))
            heap_push(&commands, (struct heap_entry){call->device_start, call_index(model, call)});
    }
    EACH (call, process->unfinished)
        add_unfinished(timeline, call);
    add_commands_up_to(timeline, &commands, INT64_MAX);
    free(commands.items);
}

static void write_about(struct timeline *timeline, FILE *out)
{
    const struct report *report = timeline->report;
    fprintf(out,
            "\"otherData\":{\"schema\":%d,\"cltap\":\"%s\",\"complete\":%s,\"verdict\":%s,"
            "\"losses\":[",
            EXPORT_SCHEMA, CLTAP_VERSION, report->complete ? "true" : "false",
            quoted(timeline, report->verdict));
    EACH (loss, report->losses)
        fprintf(out, "%s%s", loss == report->losses.items ? "" : ",", quoted(timeline, *loss));
    fprintf(out, "],\"window\":%s}", report->window ? quoted(timeline, report->window) : "null");
}

void export_perfetto(const struct report *report, FILE *out)
{
    const struct model *model = report->model;
    struct pool *pool = pool_create();
    struct timeline timeline = {
        report,
        model,
        &(struct buffered){.stream = out},
        pool,
        .places = POOL_ARRAY(pool, const char *, model->sites.count),
        .kernels = POOL_ARRAY(pool, const char *, model->kernels.count),
        .scopes = POOL_ARRAY(pool, const char *, model->scopes.count),
        .stacks = POOL_ARRAY(pool, const char *, model->places->callers.count),
        .ranges = POOL_ARRAY(pool, struct lanes, model->threads.count),
        .threads = POOL_ARRAY(pool, struct lanes, model->threads.count),
        .queues = POOL_ARRAY(pool, struct lanes, model->queues.count),
        .last_tid = model->processes.count,
    };
    for (size_t i = 0; i < model->sites.count; i++)
        timeline.places[i] =
            quoted(&timeline, location_text(pool, &model->sites.items[i].location));
    for (size_t i = 0; i < model->kernels.count; i++)
        timeline.kernels[i] = quoted(&timeline, model->kernels.items[i].name);
    for (size_t i = 0; i < model->scopes.count; i++)
        timeline.scopes[i] = quoted(&timeline, model->scopes.items[i].name);

    fputs("{\"traceEvents\":[", out);
    EACH (process, model->processes)
        add_process(&timeline, process);
    buffered_flush(timeline.out);
    fputs("\n],\"displayTimeUnit\":\"ns\",", out);
    write_about(&timeline, out);
    fputs("}\n", out);

    for (size_t i = 0; i < model->threads.count; i++) {
        lanes_free(&timeline.threads[i]);
        lanes_free(&timeline.ranges[i]);
    }
    for (size_t i = 0; i < model->queues.count; i++)
        lanes_free(&timeline.queues[i]);
    pool_destroy(pool);
}
