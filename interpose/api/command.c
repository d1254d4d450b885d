#include "interpose/api/command.h"

#include "interpose/api/query.h"
#include "interpose/api/timing.h"
#include "interpose/api/wait_list.h"
#include "interpose/base/settings.h"
#include "interpose/state/events.h"
#include "interpose/state/hashing.h"
#include "interpose/state/session.h"

static bool is_timed(const struct command *command, struct object *queue)
{
    return queue && queue->queue.backlog && !command->takes_no_event &&
           timing_takes_command(command->call, queue);
}

static void use_queue(struct command *command, struct cltap_command *record, struct object *queue)
{
    record->queue = queue->id;
    command->is_queue_known = true;
    command->backlog = queue->queue.backlog;
    command->serial_before = command->backlog ? backlog_serial(command->backlog) : 0;
    command->hides_profiling = PEEK(queue->queue.hides_profiling);
    if (UNLIKELY(!PEEK(queue->queue.has_had_command))) {
        POKE(queue->queue.has_had_command, true);
        struct object *device =
            object_find(command->call->thread, queue->queue.device, OBJECT_DEVICE);
        command->is_first_on_device =
            !device || !atomic_exchange(&device->device.has_had_command, true);
    }
}

static void add_wait_list(struct command *command, struct cltap_command *record, uint32_t *ids)
{
    struct awaited *awaited = &command->call->thread->awaited;
    struct wait_summary summary = read_wait_list(command->wait_count, command->waits, ids, awaited);
    awaited->by = command->id;
    record->wait_count = (uint16_t)kept_waits(command->wait_count);
    command->waits_for_user_event = summary.has_user_event;
    if (!summary.is_whole)
        command->flags |= CLTAP_COMMAND_WAITS_CUT;
}

size_t command_reserve(struct command *command, size_t size)
{
    struct call *call = command->call;
    struct object *queue = object_find(call->thread, command->queue, OBJECT_QUEUE);
    command->is_timed = is_timed(command, queue);
    /* A call on a bad queue is refused before its list is looked at. */
    bool has_waits = command->wait_count && command->waits && (queue || command->has_own_queue);
    size_t whole_size = size + (has_waits ? wait_list_size(command->wait_count) : 0);
    struct cltap_command *record = call_reserve(call, whole_size);
    record->event = command->id = thread_new_event_id(call->thread);
    if (queue)
        use_queue(command, record, queue);
    if (has_waits)
        add_wait_list(command, record, (uint32_t *)((char *)record + size));

    if (command->event)
        command->flags |= CLTAP_COMMAND_EVENT_ASKED;
    else if (command->is_timed || (command->has_own_queue && !settings.host_timing))
        command->event = &command->own_event;
    record->flags = (uint16_t)(command->flags | (command->is_timed ? CLTAP_COMMAND_TIMED : 0));
    return whole_size;
}

void command_start(struct command *command)
{
    enum cltap_function function = command->call->function;
    command->follows_all = !command->wait_count && (function == CLTAP_clEnqueueMarker ||
                                                    function == CLTAP_clEnqueueMarkerWithWaitList ||
                                                    function == CLTAP_clEnqueueBarrierWithWaitList);
    size_t size = command_reserve(command, sizeof(struct cltap_command));
    call_start(command->call, CLTAP_RECORD_COMMAND, 0, size);
}

COLD static void learn_queue(struct command *command, cl_event event)
{
    struct call *call = command->call;
    struct cltap_command *record = command_record(command);
    cl_command_queue handle = command->queue;
    if (!handle && event)
        handle = ASK(call->target, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, cl_command_queue);
    struct object *queue = queue_of(call, handle);
    if (queue)
        use_queue(command, record, queue);
    /* It is too late to switch profiling on for this command. */
    command->is_timed = queue && command->backlog && event &&
                        (!queue->queue.is_switched || queue->queue.is_profiling);
    command->serial_before = 0; /* nor is it known which commands came before */
    if (command->is_timed)
        record->flags |= CLTAP_COMMAND_TIMED;
}

void command_accepted(struct command *command)
{
    if (UNLIKELY(!command->is_queue_known))
        learn_queue(command, command_event(command));
    call_complete(command->call);
    if (UNLIKELY(command->is_first_on_device))
        session_collect_before_driver_exits();
}

/* Returns the backlog's serial, or 0 if it does not hold the event. */
static uint64_t hand_over_event(struct command *command, cl_event event)
{
    struct call *call = command->call;
    bool is_ours = command->event == &command->own_event;
    bool has_reference =
        is_ours || (command->is_timed && DRIVER(call->target, clRetainEvent)(event) == CL_SUCCESS);
    uint64_t serial = 0;
    if (has_reference && command->is_timed) {
        const struct awaited *awaited = &call->thread->awaited; /* a callback may have reused it */
        serial = backlog_add(
            call->thread, command->backlog,
            &(struct addition){event, command->id, command->serial_before, command->follows_all,
                               command->wait_count && awaited->by == command->id ? awaited : NULL});
    }
    if (UNLIKELY(has_reference && !serial))
        DRIVER(call->target, clReleaseEvent)(event);
    if (!is_ours)
        event_add(event, (struct event_facts){.backlog = serial ? command->backlog : NULL,
                                              .serial = serial,
                                              .id = command->id,
                                              .hides_profiling = command->hides_profiling});
    return serial;
}

/* A blocking command has ended when it returns, and on an in-order queue so have all before it. The
 * exception is NVIDIA's blocking write, which may return before its data has moved, as OpenCL 1
 * allowed. So on a driver that may be polled, a write is left to the polling.
 */
static void note_blocking_end(struct command *command, uint64_t serial)
{
    struct backlog *backlog = command->backlog;
    if (command->is_write && backlog_may_be_polled(backlog))
        return;
    bool is_in_order = !backlog_is_out_of_order(backlog);
    if (is_in_order)
        backlog_note_all_ended(
            backlog, serial == command->serial_before + 1 ? serial : command->serial_before);
    if (serial)
        backlog_note_end(command->call->thread, backlog, serial, CL_COMPLETE);
}

void command_hand_over(struct command *command)
{
    struct call *call = command->call;
    cl_event event = command_event(command);
    uint64_t serial = event ? hand_over_event(command, event) : 0;
    if (!(command->flags & CLTAP_COMMAND_BLOCKING))
        return;
    if (command->backlog) {
        note_blocking_end(command, serial);
        if (call_may_collect(call))
            backlog_collect(call->thread, command->backlog);
    }
    hash_finished_reads(call->thread);
}

cl_int command_returned(struct command *command, cl_int status)
{
    if (call_returned(command->call, status) == CL_SUCCESS) {
        command_accepted(command);
        command_hand_over(command);
    }
    return status;
}
