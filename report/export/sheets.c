#include "report/export/sheets.h"

#include "cltap/version.h"
#include "report/export/call_facts.h"
#include "report/export/export.h"

#include <string.h>

static struct cell number_if(bool is_known, int64_t number)
{
    return (struct cell){is_known ? CELL_NUMBER : CELL_NULL, .number = number};
}

static struct cell number(int64_t value)
{
    return number_if(true, value);
}

/* Index 0 of most of the model's arrays, like line 0, means "unknown". */
static struct cell nonzero(int64_t value)
{
    return number_if(value != 0, value);
}

static struct cell call_id(uint32_t index)
{
    return number_if(index != NO_CALL, index);
}

static struct cell text(const char *value)
{
    return (struct cell){value ? CELL_TEXT : CELL_NULL, .text = value};
}

#define ADD_ROW(...)                                                                               \
    do {                                                                                           \
        const struct cell cells[] = {__VA_ARGS__};                                                 \
        output->add_row(output, cells, COUNT_OF(cells));                                           \
    } while (0)

#define CALL_COLUMNS                                                                               \
    "id INTEGER PRIMARY KEY, pid INTEGER, thread INTEGER, queue INTEGER, function TEXT, "          \
    "kind TEXT, kernel TEXT, work_items INTEGER, bytes INTEGER, direction TEXT, buffer INTEGER, "  \
    "source_buffer INTEGER, offset INTEGER, pinned INTEGER, blocking INTEGER, waited INTEGER, "    \
    "start_ns INTEGER, host_ns INTEGER, device_start_ns INTEGER, device_ns INTEGER, site INTEGER"
#define PLACE_COLUMNS "module TEXT, caller TEXT, file TEXT, line INTEGER"
#define PLACE_CELLS(place)                                                                         \
    text((place)->module), text((place)->function), text((place)->file), nonzero((place)->line)

enum { CALL_CELL_COUNT = 21, PLACE_CELL_COUNT = 4 };

static void fill_call(const struct model *model, const struct call *call, struct cell *into)
{
    const struct thread *thread = &model->threads.items[call->thread];
    bool is_timed = is_timed_command(call), moves = is_transfer(call);
    const struct cell cells[] = {
        number(call_index(model, call)),
        number(model->processes.items[thread->process].pid),
        number(thread->tid),
        nonzero(call->queue),
        text(function_name(model->sites.items[call->site].function)),
        text(role_name(call->role)),
        text(kernel_name(model, call)),
        nonzero(work_items(model, call)),
        number_if(is_command(call), moves ? call->bytes : 0),
        text(direction_name(call)),
        nonzero(moves ? call->memory : 0),
        nonzero(call->role == CLTAP_ROLE_COPY ? call->source : 0),
        number_if(moves, call->offset),
        number((call->flags & CALL_PINNED) != 0),
        number((call->flags & CALL_BLOCKING) != 0),
        number((call->flags & CALL_WAITS) != 0),
        number(call->start),
        number(host_ns(call)),
        number_if(is_timed, call->device_start),
        number_if(is_timed, device_ns(call)),
        number(call->site),
    };
    _Static_assert(COUNT_OF(cells) == CALL_CELL_COUNT, "one for each of CALL_COLUMNS");
    memcpy(into, cells, sizeof cells);
}

static void list_commands(const struct report *report, struct sheet_output *output)
{
    EACH (call, report->model->calls) {
        if (!is_command(call))
            continue;
        const struct location *place = &report->model->sites.items[call->site].location;
        struct cell cells[CALL_CELL_COUNT + PLACE_CELL_COUNT] = {[CALL_CELL_COUNT] =
                                                                     PLACE_CELLS(place)};
        fill_call(report->model, call, cells);
        output->add_row(output, cells, COUNT_OF(cells));
    }
}

static void list_calls(const struct report *report, struct sheet_output *output)
{
    EACH (call, report->model->calls) {
        struct cell cells[CALL_CELL_COUNT];
        fill_call(report->model, call, cells);
        output->add_row(output, cells, COUNT_OF(cells));
    }
}

static void list_dependencies(const struct report *report, struct sheet_output *output)
{
    EACH (call, report->model->calls) {
        struct index_list waits = call_waits(report->model, call);
        for (size_t i = 0; i < waits.count; i++)
            ADD_ROW(number(call_index(report->model, call)), call_id(waits.items[i]));
    }
}

static void list_sites(const struct report *report, struct sheet_output *output)
{
    EACH (site, report->model->sites)
        ADD_ROW(number(site - report->model->sites.items), text(function_name(site->function)),
                PLACE_CELLS(&site->location),
                number_if(site->location.module, site->location.address), number(site->tally.calls),
                number(site->tally.failed), number(site->tally.host_ns));
}

static void list_buffers(const struct report *report, struct sheet_output *output)
{
    const struct model *model = report->model;
    for (size_t id = 1; id < model->memories.count; id++) {
        const struct memory *memory = &model->memories.items[id];
        if (memory->process == NO_PROCESS)
            continue;
        ADD_ROW(number(id), number(model->processes.items[memory->process].pid),
                number(memory->bytes), number(memory->flags),
                number_if(memory->root != id, memory->root), call_id(memory->created_by),
                call_id(memory->released_by));
    }
}

static void list_queues(const struct report *report, struct sheet_output *output)
{
    const struct model *model = report->model;
    for (size_t id = 1; id < model->queues.count; id++) {
        const struct queue *queue = &model->queues.items[id];
        if (queue->process == NO_PROCESS)
            continue;
        ADD_ROW(number(id), number(model->processes.items[queue->process].pid),
                nonzero(queue->device), number(queue->out_of_order));
    }
}

static void list_devices(const struct report *report, struct sheet_output *output)
{
    for (size_t id = 1; id < report->model->devices.count; id++) {
        const struct device *device = &report->model->devices.items[id];
        ADD_ROW(number(id), text(device->name), text(device->driver_version),
                text(device->platform), number(device->shares_host_memory));
    }
}

static void list_processes(const struct report *report, struct sheet_output *output)
{
    EACH (process, report->model->processes)
        ADD_ROW(number(process->pid), number_if(process->rank >= 0, process->rank),
                text(process->command_line), text(process->host),
                number(process_is_complete(process)), number(process->start), number(process->end));
}

static void list_unfinished(const struct report *report, struct sheet_output *output)
{
    EACH (process, report->model->processes)
        EACH (call, process->unfinished)
            ADD_ROW(number(process->pid), number(report->model->threads.items[call->thread].tid),
                    number(call->site), number(call->start));
}

static void list_failures(const struct report *report, struct sheet_output *output)
{
    EACH (failure, report->model->failures)
        ADD_ROW(number(failure->site), number(failure->code), text(error_name(failure->code)),
                number(failure->while_running), number(failure->count));
}

static void list_findings(const struct report *report, struct sheet_output *output)
{
    EACH (finding, report->findings.list)
        ADD_ROW(text(finding->rule), text(severity_name(finding->severity)), number(finding->site),
                call_id(finding->example), number(finding->count),
                number_if(finding->saving_ns != UNMEASURED, finding->saving_ns),
                number(finding->is_upper_bound), text(finding->message), text(finding->advice));
}

static void list_run(const struct report *report, struct sheet_output *output)
{
    ADD_ROW(number(EXPORT_SCHEMA), text(CLTAP_VERSION), number(report->complete),
            text(report->title), text(report->verdict));
}

static void list_losses(const struct report *report, struct sheet_output *output)
{
    EACH (loss, report->losses)
        ADD_ROW(text(*loss));
}

const struct sheet commands_sheet = {"commands", CALL_COLUMNS ", " PLACE_COLUMNS, list_commands};

/* Of the calls, just the commands have a number of bytes. */
const char commands_query[] = "SELECT calls.*, module, caller, file, line FROM calls "
                              "JOIN sites ON sites.id = site WHERE bytes IS NOT NULL";

const struct sheet sheets[] = {
    {"run", "schema INTEGER, cltap TEXT, complete INTEGER, title TEXT, verdict TEXT", list_run},
    {"losses", "message TEXT", list_losses},
    {"processes",
     "pid INTEGER, rank INTEGER, command_line TEXT, host TEXT, complete INTEGER, "
     "start_ns INTEGER, end_ns INTEGER",
     list_processes},
    {"devices",
     "id INTEGER PRIMARY KEY, name TEXT, driver_version TEXT, platform TEXT, "
     "shares_host_memory INTEGER",
     list_devices},
    {"queues", "id INTEGER PRIMARY KEY, pid INTEGER, device INTEGER, out_of_order INTEGER",
     list_queues},
    {"buffers",
     "id INTEGER PRIMARY KEY, pid INTEGER, bytes INTEGER, flags INTEGER, parent INTEGER, "
     "created_by INTEGER, released_by INTEGER",
     list_buffers},
    {"sites",
     "id INTEGER PRIMARY KEY, function TEXT, " PLACE_COLUMNS
     ", address INTEGER, calls INTEGER, failed INTEGER, total_host_ns INTEGER",
     list_sites},
    {"calls", CALL_COLUMNS, list_calls},
    {"dependencies", "call INTEGER, waits_for INTEGER", list_dependencies},
    {"unfinished_calls", "pid INTEGER, thread INTEGER, site INTEGER, start_ns INTEGER",
     list_unfinished},
    {"failures", "site INTEGER, code INTEGER, error TEXT, while_running INTEGER, count INTEGER",
     list_failures},
    {"findings",
     "rule TEXT, severity TEXT, site INTEGER, example INTEGER, count INTEGER, saving_ns INTEGER, "
     "upper_bound INTEGER, message TEXT, advice TEXT",
     list_findings},
    {0},
};
