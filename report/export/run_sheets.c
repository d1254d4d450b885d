/* The tables of a run's objects, places and findings. */
#include "cltap/version.h"
#include "report/analysis/window.h"
#include "report/export/call_facts.h"
#include "report/export/export.h"
#include "report/export/sheets.h"

#define RUN_COLUMNS(X)                                                                             \
    X(schema, INTEGER, number(EXPORT_SCHEMA))                                                      \
    X(cltap, TEXT, text(CLTAP_VERSION))                                                            \
    X(complete, INTEGER, number(report->complete))                                                 \
    X(title, TEXT, text(report->title))                                                            \
    X(verdict, TEXT, text(report->verdict))                                                        \
    X(from_ns, INTEGER, number_if(window.is_part, window.from_ns))                                 \
    X(to_ns, INTEGER, number_if(window.is_part, window.to_ns))                                     \
    X(wall_clock, TEXT, text(wall_clock_text(report->model, 0)))

static void list_run(const struct report *report, struct sheet_output *output)
{
    struct window window = report_window(report->model);
    ADD_ROW(output, RUN_COLUMNS);
}

#define LOSS_COLUMNS(X) X(message, TEXT, text(*loss))

static void list_losses(const struct report *report, struct sheet_output *output)
{
    EACH (loss, report->losses)
        ADD_ROW(output, LOSS_COLUMNS);
}

#define PROCESS_COLUMNS(X)                                                                         \
    X(pid, INTEGER, number(process->pid))                                                          \
    X(rank, INTEGER, number_if(process->rank >= 0, process->rank))                                 \
    X(command_line, TEXT, text(process->command_line))                                             \
    X(host, TEXT, text(process->host))                                                             \
    X(complete, INTEGER, number(process_is_complete(process)))                                     \
    X(start_ns, INTEGER, number(process->start))                                                   \
    X(end_ns, INTEGER, number(process->end))

static void list_processes(const struct report *report, struct sheet_output *output)
{
    EACH (process, report->model->processes)
        ADD_ROW(output, PROCESS_COLUMNS);
}

#define DEVICE_COLUMNS(X)                                                                          \
    X(id, INTEGER PRIMARY KEY, number(id))                                                         \
    X(name, TEXT, text(device->name))                                                              \
    X(driver_version, TEXT, text(device->driver_version))                                          \
    X(platform, TEXT, text(device->platform))                                                      \
    X(shares_host_memory, INTEGER, number(device->shares_host_memory))

static void list_devices(const struct report *report, struct sheet_output *output)
{
    for (size_t id = 1; id < report->model->devices.count; id++) {
        const struct device *device = &report->model->devices.items[id];
        ADD_ROW(output, DEVICE_COLUMNS);
    }
}

#define QUEUE_COLUMNS(X)                                                                           \
    X(id, INTEGER PRIMARY KEY, number(id))                                                         \
    X(pid, INTEGER, number(report->model->processes.items[queue->process].pid))                    \
    X(device, INTEGER, nonzero(queue->device))                                                     \
    X(out_of_order, INTEGER, number(queue->out_of_order))

static void list_queues(const struct report *report, struct sheet_output *output)
{
    for (size_t id = 1; id < report->model->queues.count; id++) {
        const struct queue *queue = &report->model->queues.items[id];
        if (queue->process != NO_PROCESS)
            ADD_ROW(output, QUEUE_COLUMNS);
    }
}

#define BUFFER_COLUMNS(X)                                                                          \
    X(id, INTEGER PRIMARY KEY, number(id))                                                         \
    X(pid, INTEGER, number(report->model->processes.items[memory->process].pid))                   \
    X(bytes, INTEGER, number(memory->bytes))                                                       \
    X(flags, INTEGER, number(memory->flags))                                                       \
    X(parent, INTEGER, number_if(memory->root != id, memory->root))                                \
    X(created_by, INTEGER, call_id(memory->created_by))                                            \
    X(released_by, INTEGER, call_id(memory->released_by))

static void list_buffers(const struct report *report, struct sheet_output *output)
{
    for (size_t id = 1; id < report->model->memories.count; id = index_after(id)) {
        const struct memory *memory = &report->model->memories.items[id];
        if (memory->process != NO_PROCESS)
            ADD_ROW(output, BUFFER_COLUMNS);
    }
}

#define SITE_COLUMNS(X)                                                                            \
    X(id, INTEGER PRIMARY KEY, number(site - report->model->sites.items))                          \
    X(function, TEXT, text(function_name(site->function)))                                         \
    PLACE_COLUMNS(X)                                                                               \
    X(address, INTEGER, number_if(place->module, place->address))                                  \
    X(calls, INTEGER, number(site->tally.calls))                                                   \
    X(failed, INTEGER, number(site->tally.failed))                                                 \
    X(total_host_ns, INTEGER, number(site->tally.host_ns))

static void list_sites(const struct report *report, struct sheet_output *output)
{
    EACH (site, report->model->sites) {
        const struct location *place = &site->location;
        ADD_ROW(output, SITE_COLUMNS);
    }
}

#define FRAME_COLUMNS(X)                                                                           \
    X(stack, INTEGER, number(caller - places->callers.items))                                      \
    X(depth, INTEGER, number(depth))                                                               \
    PLACE_COLUMNS(X)                                                                               \
    X(address, INTEGER, number_if(place->module, place->address))

static void list_frames(const struct report *report, struct sheet_output *output)
{
    const struct places *places = report->model->places;
    EACH (caller, places->callers) {
        for (size_t depth = 0; depth < caller->stack.count; depth++) {
            const struct location *place = caller->stack.frames[depth];
            ADD_ROW(output, FRAME_COLUMNS);
        }
    }
}

#define SCOPE_COLUMNS(X)                                                                           \
    X(name, TEXT, text(scope->name))                                                               \
    X(kind, TEXT, text(scope_kind_name(scope->kind)))                                              \
    X(parent, TEXT, text(scope_name(model, scope->parent)))                                        \
    X(pid, INTEGER, number(model->processes.items[thread->process].pid))                           \
    X(thread, INTEGER, number(thread->tid))                                                        \
    X(start_ns, INTEGER, number(visit->start))                                                     \
    X(end_ns, INTEGER, number(visit->end))

static void list_scopes(const struct report *report, struct sheet_output *output)
{
    const struct model *model = report->model;
    EACH (visit, model->scope_visits) {
        const struct scope *scope = &model->scopes.items[visit->scope];
        const struct thread *thread = &model->threads.items[visit->thread];
        if (reported_ns(model, visit) > 0)
            ADD_ROW(output, SCOPE_COLUMNS);
    }
}

#define UNFINISHED_COLUMNS(X)                                                                      \
    X(pid, INTEGER, number(process->pid))                                                          \
    X(thread, INTEGER, number(report->model->threads.items[call->thread].tid))                     \
    X(site, INTEGER, number(call->site))                                                           \
    X(start_ns, INTEGER, number(call->start))

static void list_unfinished(const struct report *report, struct sheet_output *output)
{
    EACH (process, report->model->processes)
        EACH (call, process->unfinished)
            ADD_ROW(output, UNFINISHED_COLUMNS);
}

#define FAILURE_COLUMNS(X)                                                                         \
    X(site, INTEGER, number(failure->site))                                                        \
    X(code, INTEGER, number(failure->code))                                                        \
    X(error, TEXT, text(error_name(failure->code)))                                                \
    X(while_running, INTEGER, number(failure->while_running))                                      \
    X(count, INTEGER, number(failure->count))

static void list_failures(const struct report *report, struct sheet_output *output)
{
    EACH (failure, report->model->failures)
        ADD_ROW(output, FAILURE_COLUMNS);
}

#define FINDING_COLUMNS(X)                                                                         \
    X(rule, TEXT, text(finding->rule))                                                             \
    X(severity, TEXT, text(severity_name(finding->severity)))                                      \
    X(site, INTEGER, number(finding->site))                                                        \
    X(example, INTEGER, call_id(finding->example))                                                 \
    X(count, INTEGER, number(finding->count))                                                      \
    X(saving_ns, INTEGER, number_if(finding->saving_ns != UNMEASURED, finding->saving_ns))         \
    X(upper_bound, INTEGER, number(finding->is_upper_bound))                                       \
    X(message, TEXT, text(finding->message))                                                       \
    X(advice, TEXT, text(finding->advice))                                                         \
    X(safety, TEXT, text(safety_name(finding->safety)))                                            \
    X(assumes, TEXT, text(finding->assumes))

static void list_findings(const struct report *report, struct sheet_output *output)
{
    const struct findings *findings = &report->findings;
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[findings->by_saving[i]];
        ADD_ROW(output, FINDING_COLUMNS);
    }
}

const struct sheet run_sheets[] = {
    SHEET("run", RUN_COLUMNS, list_run),
    SHEET("losses", LOSS_COLUMNS, list_losses),
    SHEET("processes", PROCESS_COLUMNS, list_processes),
    SHEET("devices", DEVICE_COLUMNS, list_devices),
    SHEET("queues", QUEUE_COLUMNS, list_queues),
    SHEET("buffers", BUFFER_COLUMNS, list_buffers),
    SHEET("sites", SITE_COLUMNS, list_sites),
    SHEET("frames", FRAME_COLUMNS, list_frames),
    SHEET("scopes", SCOPE_COLUMNS, list_scopes),
    SHEET("unfinished_calls", UNFINISHED_COLUMNS, list_unfinished),
    SHEET("failures", FAILURE_COLUMNS, list_failures),
    SHEET("findings", FINDING_COLUMNS, list_findings),
    {0},
};
