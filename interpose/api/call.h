/* One call of the program's, from its entry point to its return. The entry point calls call_enter,
 * then the function's tap, then call_leave. The tap of clFlush does just this:
 *
 *     call_start_on(call, queue_id, 0);          reserves a record, and publishes it
 *     status = REAL(call, clFlush)(queue);       the driver runs
 *     return call_returned(call, status);        notes the result and the time
 *
 * A tap whose record has more fields calls call_reserve, fills them in, and then calls call_start.
 */
#ifndef INTERPOSE_API_CALL_H
#define INTERPOSE_API_CALL_H

#include "interpose/host/pace.h"
#include "interpose/state/visit.h"

struct call {
    struct thread *thread; /* NULL if the call is only passed on */
    const struct target *target;
    void *real;
    struct cltap_call *record;
    struct mapped_chunk *chunk; /* kept mapped for the record */
    uint64_t end_ns;
    const struct target *outer_target; /* of the call that this one lies inside, if any */
    uint32_t site;
    enum cltap_function function;
    int program_errno;
    struct visit visit;
};

#define REAL(call, name) ((name##_function *)(call)->real)

/* `target` is NULL for a linked call. False if the call is not to be recorded. */
bool call_enter(struct call *call, const struct target *target, enum cltap_function function,
                const void *caller);
void call_leave(struct call *call);

static inline void call_use_record(struct call *call, struct cltap_call *record)
{
    call->record = record;
    call->chunk = call->thread->writer.chunk;
    if (call->chunk)
        call->chunk->users++;
}

static inline void *call_reserve(struct call *call, size_t size)
{
    struct writer *writer = &call->thread->writer;
    struct cltap_call *record =
        UNLIKELY(writer->is_paused) ? writer_scratch(writer, size) : writer_reserve(writer, size);
    record->site = call->site;
    record->function = (uint16_t)call->function;
    call_use_record(call, record);
    return record;
}

/* The last thing before the driver is called. Returns the time. */
static inline uint64_t call_start(struct call *call, enum cltap_record_kind kind, unsigned detail,
                                  size_t size)
{
    /* The clock was read on entry. Only slow work since then is worth another reading. */
    struct writer *writer = &call->thread->writer;
    uint64_t now = UNLIKELY(writer->own_since) ? writer_now(writer) : writer->clock.latest_ns;
    now = pace_call_starts(call->thread, now);
    call->record->start_ns = now;
    call->record->own_ns = take_own_time(writer, now);
    publish(call->record, kind, detail, size);
    *call->thread->errno_location = call->program_errno;
    visit_set_in_driver(call->thread, true);
    return now;
}

/* The first thing after it. */
static inline cl_int call_returned(struct call *call, cl_int status)
{
    visit_set_in_driver(call->thread, false);
    call->program_errno = *call->thread->errno_location;
    call->end_ns = writer_now(&call->thread->writer);
    call->record->result = (int16_t)(status == (int16_t)status ? status : INT16_MIN);
    return status;
}

static inline bool call_made(struct call *call, const void *handle, const cl_int *status)
{
    call_returned(call, handle ? CL_SUCCESS : *status);
    return handle;
}

/* Tells readers that the record is whole. Leaving does too; call it before any slow work.
 * The record may shrink to a short form, so it is out of reach afterwards.
 */
static inline void call_complete(struct call *call)
{
    if (call->record)
        writer_end_call(&call->thread->writer, call->record, call->end_ns);
    call->record = NULL;
}

/* Each reserves and starts a record. */
void call_start_plain(struct call *call);
struct cltap_object_call *call_start_on(struct call *call, uint32_t object, unsigned flags);

/* In a callback the driver may hold locks that a query of ours would wait for. */
static inline bool call_may_collect(const struct call *call)
{
    return !call->outer_target && !current_callback;
}

#endif
