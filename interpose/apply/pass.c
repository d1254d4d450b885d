/* What goes with a call that is not changed: paying what it could show to be owed, and keeping
 * account of the objects that it makes and ends.
 */
#include "interpose/apply/commands.h"
#include "interpose/apply/debt.h"
#include "interpose/apply/digest.h"
#include "interpose/apply/held_write.h"
#include "interpose/apply/kernels.h"
#include "interpose/apply/memories.h"
#include "interpose/apply/programs.h"
#include "interpose/apply/spares.h"
#include "interpose/apply/staging.h"

/* Pending commands hold references, on some drivers. */
static bool asks_for_reference_count(const struct call *call)
{
    cl_uint name = call->first_number;
    return call->role == CLTAP_ROLE_OTHER &&
           (name == CL_MEM_REFERENCE_COUNT || name == CL_QUEUE_REFERENCE_COUNT ||
            name == CL_KERNEL_REFERENCE_COUNT || name == CL_PROGRAM_REFERENCE_COUNT ||
            name == CL_CONTEXT_REFERENCE_COUNT);
}

static void release_queue(cl_command_queue handle)
{
    struct queue *queue = queue_of(handle);
    held_write_send();
    if (!queue)
        return;
    if (queue->references > 1) {
        queue->references--;
        return;
    }
    queue_remove(queue_hold(queue));
    debt_pay(CLTAP_WHY_PAID_FOR_OTHER);
    spares_release(queue);
    staging_free(queue);
    queue_drop(queue);
}

/* The driver frees a buffer only once its commands have ended. Paying first keeps the program from
 * allocating new ones faster than the old are freed.
 */
static void release_memory(cl_mem handle)
{
    const struct memory *memory = memory_of(handle);
    if (!memory || memory->references == 1)
        debt_pay(CLTAP_WHY_PAID_FOR_OTHER);
    memory_release(memory_of(handle));
}

/* An object is forgotten before it is released, as another thread may then get its handle. */
static void prepare_other(struct call *call)
{
    switch (call->function) {
    case CLTAP_clReleaseCommandQueue:
        release_queue(call->queue_handle);
        break;
    case CLTAP_clReleaseMemObject:
        release_memory(call->memories[0]);
        break;
    case CLTAP_clReleaseKernel:
        kernel_release(call->kernel);
        break;
    case CLTAP_clReleaseEvent:
        event_release(call->subject);
        break;
    case CLTAP_clGetEventInfo:
    case CLTAP_clGetEventProfilingInfo:
        debt_pay(CLTAP_WHY_PAID_FOR_QUERY);
        break;
    case CLTAP_clSetCommandQueueProperty:
        if (queue_of(call->queue_handle))
            queue_of(call->queue_handle)->is_in_order = false;
        debt_pay(CLTAP_WHY_PAID_FOR_OTHER);
        break;
    case CLTAP_clFlush:
        held_write_send();
        break;
    default:
        if (call->role == CLTAP_ROLE_BUILD || call->role == CLTAP_ROLE_RELEASE_MEMORY ||
            asks_for_reference_count(call))
            debt_pay(CLTAP_WHY_PAID_FOR_OTHER);
        else if (call->role == CLTAP_ROLE_CREATE_MEMORY)
            debt_finish_transfers(0);
    }
}

static void prepare_wait(struct call *call)
{
    debt_finish_transfers(0);
    held_write_send();
    call->queue = queue_hold(queue_of(call->queue_handle));
    call->covers = call->queue ? call->queue->submitted : 0;
}

void call_before(struct call *call)
{
    if (is_command(call))
        command_prepare(call);
    else if (call->role == CLTAP_ROLE_FINISH || call->role == CLTAP_ROLE_WAIT)
        prepare_wait(call);
    else
        prepare_other(call);
    applier_unlock();
    errno = call->program_errno;
}

static void note_made(const struct call *call)
{
    bool is_known = true;
    if (call->made_kind == QUEUE_OBJECT)
        is_known = queue_add(call->target, call->made);
    else if (call->made_kind == MEMORY_OBJECT)
        is_known = memory_add(call, call->made);
    else if (call->made_kind == KERNEL_OBJECT)
        kernel_add(call->made, call->program);
    else if (call->made_kind == PROGRAM_OBJECT)
        program_forget(call->made);
    if (!is_known)
        stop_changes();
}

static void note_retained(const struct call *call)
{
    if (call->function == CLTAP_clRetainCommandQueue && queue_of(call->queue_handle))
        queue_of(call->queue_handle)->references++;
    else if (call->function == CLTAP_clRetainMemObject && memory_of(call->memories[0]))
        memory_of(call->memories[0])->references++;
    else if (call->function == CLTAP_clRetainEvent && event_of(call->subject))
        event_of(call->subject)->references++;
    else if (call->function == CLTAP_clRetainKernel)
        kernel_retain(call->kernel);
}

static void note_waited(const struct call *call)
{
    /* A blocking write may return as soon as the driver has copied its bytes. */
    bool proves_end = call->role == CLTAP_ROLE_FINISH || call->role == CLTAP_ROLE_READ ||
                      call->role == CLTAP_ROLE_MAP;
    if (call->queue && proves_end)
        debt_note_done(call->queue, call->covers);
    for (cl_uint i = 0; call->role == CLTAP_ROLE_WAIT && i < call->wait_count; i++) {
        const struct event *event = event_of(call->wait_list[i]);
        if (event && event->queue)
            debt_note_done(event->queue, event->covers);
    }
}

cl_int call_after(struct call *call, cl_int status)
{
    call->program_errno = errno;
    applier_lock();
    bool waits = is_wait(call);
    if (is_command(call))
        command_end(call, status);
    if (call->made)
        note_made(call);
    else if (status == CL_SUCCESS && call->role == CLTAP_ROLE_OTHER)
        note_retained(call);
    if (status == CL_SUCCESS && waits)
        note_waited(call);
    if (waits || call->role == CLTAP_ROLE_POLL || call->function == CLTAP_clGetEventProfilingInfo)
        digest_finished_reads();
    queue_drop(call->queue);
    call->queue = NULL;
    return waits ? debt_report_error(status) : status;
}

bool call_may_retry(const struct call *call, cl_int status)
{
    return call->was_refused && status == CL_MEM_OBJECT_ALLOCATION_FAILURE && spares_release(NULL);
}
