#include "interpose/apply/debt.h"

#include "interpose/apply/digest.h"
#include "interpose/apply/held_write.h"
#include "interpose/apply/scorecard.h"
#include "interpose/base/system.h"

/* Bounds how far the host runs ahead, and so the driver's memory and the delay of an error. */
enum { MAX_WAITS_IN_A_ROW = 256 };

static struct {
    struct queue *queue; /* NULL if nothing is owed */
    uint64_t until;
    const struct change *change; /* the latest */
    unsigned waits;
    struct awaited awaited[MAX_WAITS_IN_A_ROW];
    size_t awaited_count, unblocked_count;
} debt;

static atomic_uint reasons_to_hold_off;
static cl_int late_error;
static bool is_stopped, is_exiting;

enum cltap_reason debt_may_grow(const struct queue *queue, enum exposure tolerated)
{
    if (is_stopped)
        return CLTAP_WHY_UNSEEN;
    if (!queue || !queue->references)
        return CLTAP_WHY_UNUSUAL;
    if (!queue->is_in_order)
        return CLTAP_WHY_UNORDERED;
    if (reasons_to_hold_off)
        return CLTAP_WHY_CALLBACKS;
    if (any_queue_is_entangled())
        return CLTAP_WHY_ENTANGLED;
    if (queue->callers || (debt.queue && debt.queue != queue))
        return CLTAP_WHY_THREADS;
    if (late_error)
        return CLTAP_WHY_ERROR;
    if (queue_exposure(queue) > tolerated)
        return CLTAP_WHY_EXPOSED;
    return tolerated == HIDDEN && debt.waits >= MAX_WAITS_IN_A_ROW ? CLTAP_WHY_LIMIT : CLTAP_MADE;
}

/* A signal handler may exit while the thread is in the driver, which then cannot be called. */
static void pay_at_exit(void)
{
    if (applier_is_in_call() || !applier_try_lock())
        return;
    is_exiting = true;
    stop_changes();
    cl_int error = debt_report_error(CL_SUCCESS);
    applier_unlock();
    if (error)
        say("a wait that the plan had put off ended in OpenCL error %d, and the program made no "
            "later wait that could return it",
            error);
}

void debt_add(struct queue *queue, const struct change *change)
{
    /* Registered after the driver's own handlers, and so run before them. */
    static bool is_registered;
    if (!is_registered)
        is_registered = atexit(pay_at_exit) == 0;
    if (!debt.queue)
        debt.queue = queue_hold(queue);
    debt.until = queue->last;
    debt.change = change;
}

void debt_put_off_wait(struct queue *queue, const struct change *change)
{
    debt_add(queue, change);
    uint64_t sent = queue->last - held_write_exists();
    if (queue->flushed >= sent)
        return;
    debt.waits++;
    queue->flushed = sent;
    debt_keep_error(DRIVER(queue->target, clFlush)(queue->handle));
}

bool debt_has_room_for(size_t awaited_count)
{
    return awaited_count <= LENGTH(debt.awaited) - debt.awaited_count;
}

void debt_await(struct awaited awaited)
{
    debt.awaited[debt.awaited_count++] = awaited;
    debt.unblocked_count += awaited.is_unblocked;
}

static void collect(const struct target *target, const struct awaited *awaited)
{
    cl_int state = CL_COMPLETE;
    clGetEventInfo_function *ask = DRIVER(target, clGetEventInfo);
    ask(awaited->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    DRIVER(target, clReleaseEvent)(awaited->event);
    debt.unblocked_count -= awaited->is_unblocked;
    if (state < 0) {
        debt_keep_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    } else if (awaited->to) {
        digest_bytes(awaited->from, awaited->size);
        /* By the exit, the place may be another function's stack. */
        if (!is_exiting)
            memcpy(awaited->to, awaited->from, awaited->size);
    }
}

void debt_note_done(struct queue *queue, uint64_t number)
{
    queue_mark_done(queue, number);
    if (queue != debt.queue)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < debt.awaited_count; i++) {
        if (debt.awaited[i].number <= queue->done)
            collect(queue->target, &debt.awaited[i]);
        else
            debt.awaited[kept++] = debt.awaited[i];
    }
    debt.awaited_count = kept;
    debt.waits = 0;
    if (queue->done >= debt.until) {
        debt.queue = NULL;
        queue_drop(queue);
    }
}

/* For an event, or with none for the whole queue. Another thread may release either meanwhile. */
static void wait_unlocked(struct queue *queue, cl_event event, uint64_t number)
{
    const struct target *target = queue_hold(queue)->target;
    if (event)
        DRIVER(target, clRetainEvent)(event);
    else
        DRIVER(target, clRetainCommandQueue)(queue->handle);
    applier_unlock();
    uint64_t start = now_ns();
    cl_int status = event ? DRIVER(target, clWaitForEvents)(1, &event)
                          : DRIVER(target, clFinish)(queue->handle);
    scorecard_add_wait(now_ns() - start);
    if (event)
        DRIVER(target, clReleaseEvent)(event);
    else
        DRIVER(target, clReleaseCommandQueue)(queue->handle);
    applier_lock();
    debt_keep_error(status);
    debt_note_done(queue, number);
    digest_finished_reads();
    queue_drop(queue);
}

void wait_for_queue(struct queue *queue)
{
    held_write_send();
    wait_unlocked(queue, NULL, queue->submitted);
}

void debt_pay(enum cltap_reason reason)
{
    if (!debt.queue)
        return;
    score(debt.change, reason);
    wait_for_queue(debt.queue);
}

void debt_pay_unless_on(const struct queue *queue)
{
    if (debt.queue != queue)
        debt_pay(CLTAP_WHY_PAID_FOR_QUEUE);
}

void debt_finish_transfers(size_t spared)
{
    for (size_t i = debt.awaited_count; debt.unblocked_count && i--;) {
        if (debt.awaited[i].is_unblocked && spared-- == 0) {
            wait_unlocked(debt.queue, debt.awaited[i].event, debt.awaited[i].number);
            return;
        }
    }
}

void debt_finish_awaited_transfers(void)
{
    size_t spared = 0;
    for (size_t i = 0; debt.unblocked_count && i < debt.awaited_count; i++) {
        struct awaited *awaited = &debt.awaited[i];
        if (awaited->is_unblocked)
            spared = awaited->is_unawaited ? spared + 1 : 0;
        awaited->is_unawaited = false;
    }
    debt_finish_transfers(spared);
}

bool debt_has_transfer_into(const void *bytes, size_t size)
{
    for (size_t i = 0; debt.unblocked_count && i < debt.awaited_count; i++) {
        uintptr_t to = (uintptr_t)debt.awaited[i].to;
        if (to && to < (uintptr_t)bytes + size && (uintptr_t)bytes < to + debt.awaited[i].size)
            return true;
    }
    return false;
}

void debt_keep_error(cl_int status)
{
    if (!late_error)
        late_error = status;
}

cl_int debt_report_error(cl_int status)
{
    if (status == CL_SUCCESS) {
        status = late_error;
        late_error = CL_SUCCESS;
    }
    return status;
}

void hold_off_changes(void)
{
    reasons_to_hold_off++;
    debt_pay(CLTAP_WHY_PAID_FOR_OTHER);
}

void allow_changes(void)
{
    reasons_to_hold_off--;
}

void stop_changes(void)
{
    is_stopped = true;
    if (debt.queue)
        wait_for_queue(debt.queue);
}

void debt_pay_in_emergency(void)
{
    static volatile bool is_paying;
    const struct queue *queue = debt.queue;
    is_stopped = true;
    if (is_paying || !queue)
        return;
    is_paying = true;
    held_write_send();
    DRIVER(queue->target, clFinish)(queue->handle);
    is_paying = false;
}
