/* The calls by which a program learns that commands have ended; their stamps are read then. */
#include "interpose/api/host.h"
#include "interpose/api/known.h"
#include "interpose/api/taps.h"
#include "interpose/api/wait_list.h"
#include "interpose/state/events.h"

cl_int tap_clFlush(struct call *call, cl_command_queue queue)
{
    call_start_on(call, known_id(call->thread, queue, OBJECT_QUEUE), 0);
    return call_returned(call, REAL(call, clFlush)(queue));
}

cl_int tap_clFinish(struct call *call, cl_command_queue handle)
{
    const struct object *queue = object_find(call->thread, handle, OBJECT_QUEUE);
    struct backlog *backlog = queue ? queue->queue.backlog : NULL;
    uint64_t serial = backlog ? backlog_serial(backlog) : 0;
    call_start_on(call, object_id(queue), 0);
    cl_int status = call_returned(call, REAL(call, clFinish)(handle));
    call_complete(call);
    if (backlog && status == CL_SUCCESS)
        backlog_note_all_ended(backlog, serial);
    if (backlog && call_may_collect(call))
        backlog_collect(call->thread, backlog);
    host_queue_finished(call, status == CL_SUCCESS ? handle : NULL);
    return status;
}

static void note_ends(struct thread *thread, const struct awaited *awaited, cl_uint count,
                      const cl_event *events)
{
    for (size_t i = 0; i < awaited->count; i++)
        backlog_note_end(thread, awaited->commands[i].backlog, awaited->commands[i].serial,
                         CL_COMPLETE);
    struct event_facts facts;
    for (cl_uint i = 0; awaited->is_cut && i < count; i++)
        if (event_find(events[i], &facts) && facts.backlog)
            backlog_note_end(thread, facts.backlog, facts.serial, CL_COMPLETE);
}

cl_int tap_clWaitForEvents(struct call *call, cl_uint count, const cl_event *events)
{
    cl_uint listed = events ? count : 0;
    size_t size =
        round_up(offsetof(struct cltap_wait, events) + kept_waits(listed) * sizeof(uint32_t),
                 sizeof(uint64_t));
    struct cltap_wait *record = call_reserve(call, size);
    record->count = (uint32_t)kept_waits(listed);
    struct awaited awaited;
    read_wait_list(listed, events, record->events, &awaited);
    call_start(call, CLTAP_RECORD_WAIT, 0, size);
    cl_int status = call_returned(call, REAL(call, clWaitForEvents)(count, events));
    call_complete(call);
    if (status == CL_SUCCESS)
        note_ends(call->thread, &awaited, listed, events);
    for (size_t i = 0; i < awaited.count && call_may_collect(call); i++)
        if (!i || awaited.commands[i].backlog != awaited.commands[i - 1].backlog)
            backlog_collect(call->thread, awaited.commands[i].backlog);
    host_events_ended(call, status == CL_SUCCESS ? listed : 0, events);
    return status;
}
