/* The changes to clEnqueueWriteBuffer and clEnqueueReadBuffer.
 *
 * A write is skipped if its bytes are there already, or else unblocked, merged or staged: the first
 * of these that the plan asks for and that is right at this call. Taking a write's bytes when it is
 * called is right only if no pending command can still change them, so even a write that does not
 * block needs a queue on which nothing writes the host's memory.
 */
#include "interpose/apply/commands.h"
#include "interpose/apply/debt.h"
#include "interpose/apply/digest.h"
#include "interpose/apply/held_write.h"
#include "interpose/apply/memories.h"
#include "interpose/apply/scorecard.h"
#include "interpose/apply/staging.h"

/* A merged or skipped write never reaches the driver, so its arguments must be beyond doubt. */
static bool is_valid(const struct call *call, const struct queue *queue,
                     const struct transfer *write)
{
    const struct memory *memory = memory_of(write->buffer);
    cl_mem_flags forbidding =
        CL_MEM_HOST_NO_ACCESS |
        (call->role == CLTAP_ROLE_WRITE ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY);
    return memory && memory->context == queue->context && !(memory->flags & forbidding) &&
           (memory->is_buffer || memory->parent) && write->bytes && write->size &&
           write->offset <= memory->size && write->size <= memory->size - write->offset &&
           !call->wait_list == !call->wait_count;
}

static enum cltap_reason may_change(const struct call *call, const struct queue *queue,
                                    const struct transfer *write)
{
    enum cltap_reason reason = debt_may_grow(queue, command_blocks(call) ? HIDDEN : READS_HOST);
    if (reason)
        return reason;
    if (!is_valid(call, queue, write))
        return CLTAP_WHY_UNUSUAL;
    if (memory_is_shared(memory_of(write->buffer)))
        return CLTAP_WHY_SHARED;
    return exposure_of_wait_list(call, queue) == HIDDEN ? CLTAP_MADE : CLTAP_WHY_EXPOSED;
}

/* Whether a write needs no command of its own. Only the driver can judge a sub-buffer's origin. */
static bool can_do_without_command(const struct call *call, const struct transfer *write)
{
    return !call->event && !call->wait_count && memory_of(write->buffer)->is_buffer;
}

static enum cltap_reason may_stage(const struct call *call, struct queue *queue,
                                   const struct transfer *write)
{
    if (!may_change(call, queue, write))
        staging_make_room(queue, write->size);
    enum cltap_reason reason = may_change(call, queue, write);
    return reason || staging_has_room(queue, write->size) ? reason : CLTAP_WHY_LIMIT;
}

static void owe(const struct call *call, struct queue *queue, const struct change *change)
{
    if (command_blocks(call))
        debt_put_off_wait(queue, change);
    else
        debt_add(queue, change);
}

static enum cltap_reason stage(struct call *call, struct queue *queue, const struct transfer *write,
                               const struct change *change)
{
    enum cltap_reason reason = may_stage(call, queue, write);
    if (reason)
        return reason;
    command_begin(call, queue, HIDDEN);
    char *staged = memcpy(staging_take(queue, write->size), write->bytes, write->size);
    cl_int status = REAL(call, clEnqueueWriteBuffer)(
        queue->handle, write->buffer, CL_FALSE, write->offset, write->size, staged,
        call->wait_count, call->wait_list, call->event);
    command_end(call, status);
    owe(call, queue, change);
    /* The program's own call is then made, and gets the error. */
    return status == CL_SUCCESS ? CLTAP_MADE : CLTAP_WHY_UNUSUAL;
}

static enum cltap_reason compare_with_last(const struct memory *memory, const struct queue *queue,
                                           const struct transfer *write)
{
    const struct remembered *last = &memory->remembered;
    if (!last->bytes || last->offset != write->offset || last->size != write->size)
        return CLTAP_WHY_NEW_BYTES;
    /* The last write must also come before whatever follows this one. */
    const struct queue *user = memory->last_queue;
    if (!memory_is_as_remembered(memory) || memory->is_on_many_queues ||
        (user != queue && user->done < memory->last_use))
        return CLTAP_WHY_OVERWRITTEN;
    return memcmp(last->bytes, write->bytes, write->size) == 0 ? CLTAP_MADE : CLTAP_WHY_NEW_BYTES;
}

static enum cltap_reason skip(struct call *call, struct queue *queue, const struct transfer *write,
                              const struct change *change)
{
    /* An event must come from a real write, so then the first byte is sent again. */
    struct transfer first_byte = {write->buffer, write->offset, 1, write->bytes};
    enum cltap_reason reason = may_change(call, queue, write);
    if (!reason && !can_do_without_command(call, write))
        reason = may_stage(call, queue, &first_byte);
    if (reason)
        return reason;
    struct memory *memory = memory_of(write->buffer);
    if (!memory->is_buffer)
        return CLTAP_WHY_SHARED;
    reason = compare_with_last(memory, queue, write);
    if (reason && !memory_remember(memory, write->offset, write->size, write->bytes))
        return CLTAP_WHY_LIMIT;
    if (!reason && !can_do_without_command(call, write)) {
        reason = stage(call, queue, &first_byte, change);
        memory->remembered.version = memory->version;
    } else if (!reason && queue->done < queue->last) {
        /* What it would have waited for includes the last write, which may not have blocked. */
        owe(call, queue, change);
    }
    return reason;
}

static enum cltap_reason merge(struct call *call, struct queue *queue, const struct transfer *write,
                               const struct change *change)
{
    enum cltap_reason reason = may_change(call, queue, write);
    if (reason)
        return reason;
    if (!can_do_without_command(call, write)) {
        if (!(reason = stage(call, queue, write, change)))
            score(change, CLTAP_WHY_ONLY_STAGED);
        return reason;
    }
    if (held_write_extend(queue, write)) {
        memory_note_use(memory_of(write->buffer), queue, true);
    } else if (!(reason = may_stage(call, queue, write))) {
        command_begin(call, queue, HIDDEN);
        struct transfer staged = *write;
        staged.bytes = memcpy(staging_take(queue, write->size), write->bytes, write->size);
        command_end(call, CL_SUCCESS);
        held_write_start(queue, staged);
    }
    if (!reason)
        owe(call, queue, change);
    return reason;
}

/* Lets a transfer's call return at once. --watch saw the host leave its bytes alone until the next
 * wait, and no longer. In a run of blocking transfers, each is the next wait of the one before:
 *
 *     read a (blocks)      enqueues a
 *     read b (blocks)      enqueues b, to keep the device busy, and then waits for a
 *
 * For a transfer that does not block, the same holds from the wait that the program makes for it.
 */
static enum cltap_reason unblock(struct call *call, struct queue *queue,
                                 const struct transfer *host, const struct change *change)
{
    bool reads = call->role == CLTAP_ROLE_READ;

    enum cltap_reason reason = reads ? may_stage(call, queue, host) : may_change(call, queue, host);
    if (reason || !debt_has_room_for(1))
        return reason ? reason : CLTAP_WHY_LIMIT;

    command_begin(call, queue, HIDDEN);
    struct awaited transfer = {.number = call->number,
                               .is_unblocked = true,
                               .is_unawaited = !command_blocks(call),
                               .size = host->size};
    cl_int status;
    if (reads) {
        char *staged = staging_take(queue, host->size);
        transfer.from = staged;
        transfer.to = (void *)host->bytes;
        status = REAL(call, clEnqueueReadBuffer)(queue->handle, host->buffer, CL_FALSE,
                                                 host->offset, host->size, staged, call->wait_count,
                                                 call->wait_list, &transfer.event);
    } else {
        status = REAL(call, clEnqueueWriteBuffer)(
            queue->handle, host->buffer, CL_FALSE, host->offset, host->size, host->bytes,
            call->wait_count, call->wait_list, &transfer.event);
    }
    if (status == CL_SUCCESS && call->event)
        DRIVER(call->target, clRetainEvent)(*call->event = transfer.event);
    command_end(call, status);
    owe(call, queue, change);
    if (status != CL_SUCCESS)
        return CLTAP_WHY_UNUSUAL;
    debt_await(transfer);
    if (command_blocks(call))
        debt_finish_transfers(1);
    return CLTAP_MADE;
}

/* True if one of the changes has made the transfer. */
static bool change_transfer(struct call *call, const struct transfer *host)
{
    static const struct {
        enum cltap_role role;
        enum cltap_action action;
        enum cltap_reason (*make)(struct call *, struct queue *, const struct transfer *,
                                  const struct change *);
    } ways[] = {
        {CLTAP_ROLE_WRITE, CLTAP_SKIP_WRITE, skip},
        {CLTAP_ROLE_WRITE, CLTAP_UNBLOCK_WRITE, unblock},
        {CLTAP_ROLE_WRITE, CLTAP_MERGE_WRITES, merge},
        {CLTAP_ROLE_WRITE, CLTAP_STAGE_WRITE, stage},
        {CLTAP_ROLE_READ, CLTAP_UNBLOCK_READ, unblock},
    };
    struct queue *queue = queue_hold(queue_of(call->queue_handle));
    enum cltap_reason reason = CLTAP_WHY_NO_WAIT;
    for (size_t i = 0; i < LENGTH(ways) && reason; i++) {
        struct change *change = call->site->changes[ways[i].action];
        if (!change || ways[i].role != call->role)
            continue;
        debt_pay_unless_on(queue);
        if ((command_blocks(call) && ways[i].make != unblock) ||
            (call->role == CLTAP_ROLE_WRITE && debt_has_transfer_into(host->bytes, host->size)))
            debt_finish_transfers(0);
        reason = change_take_turn(change);
        score(change, reason = reason ? reason : ways[i].make(call, queue, host, change));
    }
    /* The write was refused, and will block. But that proves no earlier command's end, so we wait
     * for the queue. Otherwise the same pending commands would have the next write refused too.
     */
    if (reason && reason != CLTAP_WHY_NO_WAIT && command_blocks(call) &&
        call->role == CLTAP_ROLE_WRITE && !debt_may_grow(queue, EXPOSED) &&
        debt_may_grow(queue, HIDDEN))
        wait_for_queue(queue);
    queue_drop(queue);
    call->queue = NULL;
    return reason == CLTAP_MADE;
}

cl_int tap_clEnqueueWriteBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                                cl_bool blocks, size_t offset, size_t size, const void *bytes,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    if (change_transfer(call, &(struct transfer){buffer, offset, size, bytes}))
        return CL_SUCCESS;
    return pass_clEnqueueWriteBuffer(call, queue, buffer, blocks, offset, size, bytes, wait_count,
                                     wait_list, event);
}

cl_int tap_clEnqueueReadBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                               cl_bool blocks, size_t offset, size_t size, void *bytes,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    if (change_transfer(call, &(struct transfer){buffer, offset, size, bytes}))
        return CL_SUCCESS;
    struct read read = read_of_bytes(bytes, size);
    return digest_read(call, &read,
                       pass_clEnqueueReadBuffer(call, queue, buffer, blocks, offset, size, bytes,
                                                wait_count, wait_list, read_event(&read, event)));
}
