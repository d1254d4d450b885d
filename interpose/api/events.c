/* The program's own events: their references, their status and their stamps. */
#include "interpose/state/events.h"

#include "interpose/api/host.h"
#include "interpose/api/known.h"
#include "interpose/api/query.h"
#include "interpose/api/taps.h"
#include "interpose/state/hashing.h"

cl_event tap_clCreateUserEvent(struct call *call, cl_context context, cl_int *status)
{
    uint32_t id = thread_new_event_id(call->thread);
    call_start_on(call, id, 0);
    cl_event event = REAL(call, clCreateUserEvent)(context, status);
    if (call_made(call, event, status))
        event_add(event, (struct event_facts){.id = id, .is_user_event = true});
    return event;
}

cl_int tap_clSetUserEventStatus(struct call *call, cl_event event, cl_int status)
{
    struct event_facts facts;
    event_find(event, &facts);
    call_start_on(call, facts.id, 0)->value = status;
    return call_returned(call, REAL(call, clSetUserEventStatus)(event, status));
}

cl_int tap_clRetainEvent(struct call *call, cl_event event)
{
    call_start_on(call, event_retain(event), CLTAP_OBJECT_IS_EVENT);
    return call_returned(call, REAL(call, clRetainEvent)(event));
}

cl_int tap_clReleaseEvent(struct call *call, cl_event event)
{
    bool was_last;
    uint32_t id = event_release(event, &was_last);
    call_start_on(call, id, CLTAP_OBJECT_IS_EVENT | (was_last ? CLTAP_OBJECT_DESTROYED : 0));
    return call_returned(call, REAL(call, clReleaseEvent)(event));
}

static void start_event_query(struct call *call, uint32_t id, cl_uint name)
{
    call_start_on(call, id, CLTAP_OBJECT_IS_EVENT | CLTAP_OBJECT_QUERY)->value = (uint16_t)name;
}

/* An event that the program has released is still valid inside its callback. We have forgotten it
 * by then, so the driver is asked for its queue.
 */
static bool hides_profiling(struct call *call, cl_event event, struct event_facts *facts)
{
    if (event_find(event, facts) || !event || !PEEK(profiling_was_forced))
        return facts->hides_profiling;
    cl_command_queue handle =
        ASK(call->target, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, cl_command_queue);
    const struct object *queue = object_find(call->thread, handle, OBJECT_QUEUE);
    return queue && queue->queue.hides_profiling;
}

cl_int tap_clGetEventProfilingInfo(struct call *call, cl_event event, cl_profiling_info name,
                                   size_t size, void *value, size_t *size_returned)
{
    struct event_facts facts;
    bool is_hidden = hides_profiling(call, event, &facts);
    start_event_query(call, facts.id, name);
    cl_int status =
        is_hidden ? CL_PROFILING_INFO_NOT_AVAILABLE
                  : REAL(call, clGetEventProfilingInfo)(event, name, size, value, size_returned);
    if (call_returned(call, status) != CL_SUCCESS)
        return status;
    /* Some drivers give the earlier stamps of a command that has not ended. */
    if (facts.backlog && name == CL_PROFILING_COMMAND_END)
        backlog_note_end(call->thread, facts.backlog, facts.serial, CL_COMPLETE);
    hash_finished_reads(call->thread);
    return status;
}

/* Returns when the query began. */
static uint64_t start_poll(struct call *call, struct cltap_poll *run)
{
    struct thread *thread = call->thread;
    thread->writer.open_poll = NULL;
    if (!run) {
        call_reserve(call, sizeof *run);
        return call_start(call, CLTAP_RECORD_POLL, 0, sizeof *run);
    }
    uint64_t now = writer_now(&thread->writer);
    take_own_time(&thread->writer, now); /* it lies inside the run */
    call_use_record(call, &run->call);
    *thread->errno_location = call->program_errno;
    visit_set_in_driver(thread, true);
    return now;
}

/* A query that fails takes a record of its own, and leaves the run as it was. */
static void leave_run(struct call *call, uint64_t start_ns)
{
    chunk_release(call->chunk);
    struct cltap_call *record = call_reserve(call, sizeof *record);
    record->start_ns = start_ns;
    publish(record, CLTAP_RECORD_CALL, 0, sizeof *record);
}

static cl_int poll_status(struct call *call, cl_event event, size_t size, void *value,
                          size_t *size_returned)
{
    struct writer *writer = &call->thread->writer;
    struct event_facts facts;
    event_find(event, &facts);
    struct cltap_poll *run = writer_open_poll(writer);
    if (run && run->call.site != call->site)
        run = NULL;
    uint64_t start_ns = start_poll(call, run);
    cl_int status, result = REAL(call, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                       size, value, size_returned);
    if (run && result != CL_SUCCESS)
        leave_run(call, start_ns);
    if (call_returned(call, result) != CL_SUCCESS)
        return result;

    memcpy(&status, value, sizeof status);
    struct cltap_poll *record = (struct cltap_poll *)call->record;
    record->event = facts.id;
    record->status = status;
    record->count++;
    record->inside_ns += call->end_ns - start_ns;
    call_complete(call);
    if (status > CL_COMPLETE) {
        writer->open_poll = call->chunk == writer->chunk ? record : NULL;
        return result;
    }
    if (facts.backlog)
        backlog_note_end(call->thread, facts.backlog, facts.serial, status);
    if (facts.backlog && call_may_collect(call))
        backlog_collect(call->thread, facts.backlog);
    host_events_ended(call, 1, &event);
    return result;
}

static cl_uint references_of_ours(struct thread *thread, cl_event event)
{
    struct event_facts facts;
    event_find(event, &facts);
    return (cl_uint)hashing_references_to(thread, event) +
           (facts.backlog && backlog_holds(thread, facts.backlog, facts.serial));
}

cl_int tap_clGetEventInfo(struct call *call, cl_event event, cl_event_info name, size_t size,
                          void *value, size_t *size_returned)
{
    bool has_room = value && size >= sizeof(cl_uint);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && has_room)
        return poll_status(call, event, size, value, size_returned);
    struct event_facts facts;
    event_find(event, &facts);
    start_event_query(call, facts.id, name);
    cl_int result = REAL(call, clGetEventInfo)(event, name, size, value, size_returned);
    if (call_returned(call, result) == CL_SUCCESS && name == CL_EVENT_REFERENCE_COUNT && has_room) {
        cl_uint count, ours = references_of_ours(call->thread, event);
        memcpy(&count, value, sizeof count);
        count -= count > ours ? ours : 0;
        memcpy(value, &count, sizeof count);
    }
    return result;
}
