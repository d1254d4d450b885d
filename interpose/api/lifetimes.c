/* Follows the program's references to its objects. */
#include "interpose/api/lifetimes.h"

#include "interpose/api/known.h"
#include "interpose/api/taps.h"
#include "interpose/state/hashing.h"

void name_made_object(struct call *call, struct object *object, const void *handle)
{
    uint32_t id = object_id(object_add(call->thread, object, handle));
    ((struct cltap_object_call *)call->record)->object = id;
}

void release_finished_events(struct call *call, enum sweep sweep)
{
    if (call_may_collect(call))
        backlogs_sweep(call->thread, sweep);
}

static void start_retain(struct call *call, const void *handle, enum object_kind kind)
{
    struct object *object = object_find(call->thread, handle, kind);
    if (object)
        object_retain(object);
    call_start_on(call, object_id(object), 0);
}

static atomic_int awaited_contexts, awaited_others;

static atomic_int *awaited_destructors(enum object_kind kind)
{
    return kind == OBJECT_CONTEXT ? &awaited_contexts : &awaited_others;
}

void destructor_was_called(enum object_kind kind)
{
    --*awaited_destructors(kind);
}

static void prepare_last_release(struct call *call, enum object_kind kind, struct backlog *backlog)
{
    if (kind == OBJECT_MEMORY) {
        hashing_give_up_reads(call->thread);
        release_finished_events(call, SWEEP_NEGLECTED);
    } else if (kind == OBJECT_CONTEXT) {
        release_finished_events(call, SWEEP_RELEASED_UNPOLLED);
    } else if (backlog) {
        backlog_note_release(backlog);
        if (call_may_collect(call) && !backlogs_sweeps_have_ended())
            backlog_collect(call->thread, backlog);
    }
}

/* True for the last reference. */
static bool start_release(struct call *call, const void *handle, enum object_kind kind)
{
    struct object *object = object_find(call->thread, handle, kind);
    uint32_t id = object_id(object), destructors = object ? PEEK(object->destructors) : 0;
    struct backlog *backlog = object && kind == OBJECT_QUEUE ? object->queue.backlog : NULL;
    bool is_last = object && object_release(object);
    if (is_last && destructors)
        *awaited_destructors(kind) += (int)destructors;
    if (is_last)
        prepare_last_release(call, kind, backlog);
    call_start_on(call, id, is_last ? CLTAP_OBJECT_DESTROYED : 0);
    return is_last;
}

/* The program may now wait for a destructor's callback and never call again. If events of ours
 * could be what keeps the object alive, their stamps are given up.
 */
static void let_objects_die(struct call *call)
{
    call_complete(call);
    if (call->outer_target)
        return;
    if (PEEK(awaited_contexts) > 0)
        backlogs_sweep(call->thread, SWEEP_RELEASED);
    if (PEEK(awaited_others) > 0)
        backlogs_sweep(call->thread, SWEEP_HOLDING_MEMORY);
}

#define DEFINE_TAPS(noun, type, kind)                                                              \
    cl_int tap_clRetain##noun(struct call *call, type handle)                                      \
    {                                                                                              \
        start_retain(call, handle, kind);                                                          \
        return call_returned(call, REAL(call, clRetain##noun)(handle));                            \
    }                                                                                              \
    cl_int tap_clRelease##noun(struct call *call, type handle)                                     \
    {                                                                                              \
        bool is_last = start_release(call, handle, kind);                                          \
        cl_int status = call_returned(call, REAL(call, clRelease##noun)(handle));                  \
        if (is_last)                                                                               \
            let_objects_die(call);                                                                 \
        return status;                                                                             \
    }

DEFINE_TAPS(Context, cl_context, OBJECT_CONTEXT)
DEFINE_TAPS(CommandQueue, cl_command_queue, OBJECT_QUEUE)
DEFINE_TAPS(MemObject, cl_mem, OBJECT_MEMORY)
DEFINE_TAPS(Sampler, cl_sampler, OBJECT_SAMPLER)
DEFINE_TAPS(Program, cl_program, OBJECT_PROGRAM)
DEFINE_TAPS(Kernel, cl_kernel, OBJECT_KERNEL)
