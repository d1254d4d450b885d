/* The tables that grow with the number of calls. */
#include "report/export/call_facts.h"
#include "report/export/sheets.h"
#include "report/model/graph.h"
#include "report/model/stream.h"

#define OWN_COLUMNS(X)                                                                             \
    X(id, INTEGER PRIMARY KEY, number(call_index(model, call)))                                    \
    X(pid, INTEGER, number(model->processes.items[thread->process].pid))                           \
    X(thread, INTEGER, number(thread->tid))                                                        \
    X(queue, INTEGER, nonzero(call->queue))                                                        \
    X(function, TEXT, text(function_name(model->sites.items[call->site].function)))                \
    X(kind, TEXT, text(role_name(call->role)))                                                     \
    X(kernel, TEXT, text(kernel_name(model, call)))                                                \
    X(work_items, INTEGER, nonzero(work_items(model, call)))                                       \
    X(bytes, INTEGER, number_if(is_command(call), is_transfer(call) ? call->bytes : 0))            \
    X(direction, TEXT, text(direction_name(call)))                                                 \
    X(buffer, INTEGER, nonzero(is_transfer(call) ? call->memory : 0))                              \
    X(source_buffer, INTEGER, nonzero(call->role == CLTAP_ROLE_COPY ? call->source : 0))           \
    X(offset, INTEGER, number_if(is_transfer(call), call->offset))                                 \
    X(pinned, INTEGER, number((call->flags & CALL_PINNED) != 0))                                   \
    X(blocking, INTEGER, number((call->flags & CALL_BLOCKING) != 0))                               \
    X(waited, INTEGER, number((call->flags & CALL_WAITS) != 0))                                    \
    X(start_ns, INTEGER, number(call->start))                                                      \
    X(host_ns, INTEGER, number(host_ns(call)))                                                     \
    X(device_start_ns, INTEGER, number_if(is_timed_command(call), call->device_start))             \
    X(device_ns, INTEGER, number_if(is_timed_command(call), device_ns(call)))                      \
    X(site, INTEGER, number(call->site))

#define CONTEXT_COLUMNS(X)                                                                         \
    X(stack, INTEGER, number(call->caller))                                                        \
    X(scope, TEXT, text(scope_name(model, call->scope)))                                           \
    X(test, TEXT, text(scope_name(model, call->test)))

#define CALL_COLUMNS(X) OWN_COLUMNS(X) CONTEXT_COLUMNS(X)

static void list_calls(const struct report *report, struct sheet_output *output)
{
    const struct model *model = report->model;
    EACH_CALL (call, model) {
        const struct thread *thread = &model->threads.items[call->thread];
        ADD_ROW(output, CALL_COLUMNS);
    }
}

/* The site's place comes before the stack, scope and test, as scripts written for cltap 0.1 may
 * read the columns by position.
 */
#define COMMAND_COLUMNS(X) OWN_COLUMNS(X) PLACE_COLUMNS(X) CONTEXT_COLUMNS(X)

static void list_commands(const struct report *report, struct sheet_output *output)
{
    const struct model *model = report->model;
    EACH_CALL (call, model) {
        const struct thread *thread = &model->threads.items[call->thread];
        const struct location *place = &model->sites.items[call->site].location;
        if (is_command(call))
            ADD_ROW(output, COMMAND_COLUMNS);
    }
}

#define DEPENDENCY_COLUMNS(X)                                                                      \
    X(call, INTEGER, number(call_index(report->model, call)))                                      \
    X(waits_for, INTEGER, number(call_index(report->model, edge_source(call, edge))))

static void list_dependencies(const struct report *report, struct sheet_output *output)
{
    EACH_CALL (call, report->model)
        EACH (edge, call_edges(report->model, call))
            if (edge->kind == EDGE_WAIT_LIST)
                ADD_ROW(output, DEPENDENCY_COLUMNS);
}

#define LAUNCH_BUFFER_COLUMNS(X)                                                                   \
    X(call, INTEGER, number(call_index(report->model, call)))                                      \
    X(buffer, INTEGER, number(buffers.items[i]))                                                   \
    X(may_write, INTEGER, number(call_access(report->model, call, i).may_write))

static void list_launch_buffers(const struct report *report, struct sheet_output *output)
{
    EACH_CALL (call, report->model) {
        struct index_list buffers = call_bindings(report->model, call);
        for (size_t i = 0; i < buffers.count; i++)
            ADD_ROW(output, LAUNCH_BUFFER_COLUMNS);
    }
}

const struct sheet commands_sheet = SHEET("commands", COMMAND_COLUMNS, list_commands);

const struct sheet call_sheets[] = {
    SHEET("calls", CALL_COLUMNS, list_calls),
    SHEET("dependencies", DEPENDENCY_COLUMNS, list_dependencies),
    SHEET("launch_buffers", LAUNCH_BUFFER_COLUMNS, list_launch_buffers),
    {0},
};
