#include "interpose/api/call.h"

#include <errno.h>

#include "interpose/api/host.h"
#include "interpose/linker/libc.h"
#include "interpose/scopes/scopes.h"
#include "interpose/state/backlog.h"
#include "interpose/state/session.h"

enum { SWEEP_INTERVAL_NS = 10000000 };

static bool pass_on(struct call *call, const struct target *target, enum cltap_function function)
{
    if (call->thread)
        visit_end(call->thread, &call->visit);
    call->thread = NULL;
    call->real = target ? PEEK(target->real[function]) : NULL;
    errno = call->program_errno;
    return false;
}

/* A call that we have counted comes by again if its loader has our layer, or is a shim in front
 * of another. So do our own queries.
 */
static bool is_passing_through(const struct target *outer, const struct target *target)
{
    return outer && outer->loader != target->loader;
}

bool call_enter(struct call *call, const struct target *target, enum cltap_function function,
                const void *caller)
{
    call->thread = NULL;
    call->program_errno = current_thread ? *current_thread->errno_location : errno;
    if (target && current_thread && UNLIKELY(is_passing_through(current_thread->target, target)))
        return pass_on(call, target, function);
    struct thread *thread = call->thread = visit_begin(&call->visit);
    if (UNLIKELY(!thread))
        return pass_on(call, target ? target : any_target(), function);

    writer_now(&thread->writer);
    if (UNLIKELY(thread->writer.is_paused != trace_is_asked_to_stop()))
        partial_switch(&thread->writer);

    /* A callback that ends in a tail call to OpenCL would return into our own code. The callback's
     * own address is then used as the caller.
     */
    if (UNLIKELY(current_callback) && is_in_this_library(caller))
        caller = (const char *)current_callback + 1;
    struct frame *frame = frame_at(&thread->writer, (uintptr_t)caller);
    struct module *module = frame ? frame->module : NULL;
    target = target ? target : module_target(module);
    /* Some drivers call OpenCL's exported names themselves. Those calls are not the program's. */
    if (UNLIKELY(!target || is_passing_through(thread->target, target) ||
                 (module && module->is_driver && module->imports[function]) ||
                 !(call->real = PEEK(target->real[function]))))
        return pass_on(call, target, function);

    scopes_call_enters(thread, target);
    call->site = site_of_call(&thread->writer, &thread->stacks, frame, target);
    call->target = target;
    call->function = function;
    call->outer_target = thread->target;
    thread->target = target;
    host_call_enters(call);
    return true;
}

/* Collects stamps for a program that never waits. It holds off during a run of status queries,
 * which another record would cut in two.
 */
COLD static void sweep(struct call *call)
{
    struct thread *thread = call->thread;
    if (!call_may_collect(call) || writer_open_poll(&thread->writer))
        return;
    thread->next_sweep_ns = call->end_ns + SWEEP_INTERVAL_NS;
    backlogs_sweep(thread, SWEEP_NEGLECTED);
}

void call_leave(struct call *call)
{
    struct thread *thread = call->thread;
    if (UNLIKELY(!thread))
        return;
    call_complete(call);
    chunk_release(call->chunk);
    if (UNLIKELY(call->end_ns >= thread->next_sweep_ns))
        sweep(call);
    pace_call_ends(thread, call->end_ns);
    host_call_leaves(call);
    end_own_time(&thread->writer);
    thread->target = call->outer_target;
    visit_end(thread, &call->visit);
    *thread->errno_location = call->program_errno;
}

void call_start_plain(struct call *call)
{
    call_reserve(call, sizeof(struct cltap_call));
    call_start(call, CLTAP_RECORD_CALL, 0, sizeof(struct cltap_call));
}

struct cltap_object_call *call_start_on(struct call *call, uint32_t object, unsigned flags)
{
    struct cltap_object_call *record = call_reserve(call, sizeof *record);
    record->object = object;
    if (UNLIKELY(PEEK(trace_is_partial)) &&
        (flags & (CLTAP_OBJECT_DESTROYED | CLTAP_OBJECT_IS_EVENT)) == CLTAP_OBJECT_DESTROYED)
        partial_note_destroyed(object);
    call_start(call, CLTAP_RECORD_OBJECT_CALL, flags, sizeof *record);
    return record;
}
