#include "interpose/api/host.h"

#include "interpose/api/query.h"
#include "interpose/state/events.h"

static struct host_bytes bytes_of(const struct transfer *transfer, const struct host_bytes *region)
{
    return region ? *region
                  : (struct host_bytes){transfer->host, transfer->bytes, .rows = 1, .slices = 1};
}

void host_before_large(struct command *command, struct transfer *transfer)
{
    struct call *call = command->call;
    if (!transfer->is_host_readable)
        return;
    /* A region's size may not be read until the driver has accepted it. If its buffer is large
     * enough, assume the least size that is worth a look.
     */
    size_t size = transfer->bytes;
    if (!size) {
        const struct object *memory = object_find(call->thread, transfer->memory, OBJECT_MEMORY);
        size = memory && memory->memory.bytes >= NEW_PAGES_BYTES ? NEW_PAGES_BYTES : 0;
    }
    if (size >= NEW_PAGES_BYTES)
        transfer->new_pages =
            find_new_pages(&call->thread->writer, call->site, transfer->host, size);
}

void host_judge_large(struct command *command, const struct transfer *transfer,
                      const struct host_bytes *region)
{
    struct call *call = command->call;
    struct cltap_command *record = command_record(command);
    struct host_bytes bytes = bytes_of(transfer, region);
    if (transfer->new_pages && transfer->bytes >= NEW_PAGES_BYTES &&
        (uintptr_t)transfer->new_pages - (uintptr_t)bytes.start < host_extent(&bytes))
        record->flags |= CLTAP_COMMAND_NEW_PAGES;
    /* Behind a user event, the bytes may be yet to come. */
    if (command->is_write && transfer->is_host_readable && !command->waits_for_user_event &&
        looks_constant(&call->thread->writer, call->site, &bytes))
        record->flags |= CLTAP_COMMAND_LOOKS_CONSTANT;
}

/* Where a command may not be polled, only its backlog can tell that it has ended. */
static void hash_read_later(const struct command *command, const struct host_bytes *bytes)
{
    struct call *call = command->call;
    const struct object *queue = object_find(call->thread, command->queue, OBJECT_QUEUE);
    bool may_be_polled = queue && queue->queue.habits->may_be_polled;
    hash_queued_read(call->thread, call->target,
                     may_be_polled || command->is_timed ? command_event(command) : NULL,
                     may_be_polled ? NULL : command->backlog, command->id, bytes);
}

static void hash(const struct command *command, const struct host_bytes *bytes)
{
    struct call *call = command->call;
    if (command->flags & CLTAP_COMMAND_BLOCKING)
        hash_blocking(call->thread, command->id, bytes, !command->is_write);
    else if (!command->is_write)
        hash_read_later(command, bytes);
    else if (!command->waits_for_user_event) /* else the bytes may be yet to come */
        hash_queued_write(call->thread, command->id, bytes);
}

static struct completion completion_on(struct thread *thread, cl_command_queue handle,
                                       uint32_t event)
{
    const struct object *queue = object_find(thread, handle, OBJECT_QUEUE);
    bool is_in_order = queue && !(queue->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return (struct completion){object_id(queue), event, is_in_order};
}

static enum host_role role_of(const struct command *command, const struct transfer *transfer)
{
    if (transfer->direction == CLTAP_DIRECTION_NONE)
        return function_role(command->call->function) == CLTAP_ROLE_MAP ? HOST_MAP : HOST_UNMAP;
    if (!transfer->host)
        return HOST_UNKNOWN;
    return command->is_write ? HOST_WRITE : HOST_READ;
}

static void watch(const struct command *command, const struct transfer *transfer,
                  const struct host_bytes *bytes)
{
    struct call *call = command->call;
    struct completion completion = completion_on(call->thread, command->queue, command->id);
    bool is_blocking = command->flags & CLTAP_COMMAND_BLOCKING;
    /* A blocking write may return as soon as its source is copied, before earlier commands end. */
    completion.is_in_order &= !command->is_write;
    if (is_blocking)
        watch_completion(call->thread, completion);
    if (!transfer->bytes || (!transfer->host && transfer->direction != CLTAP_DIRECTION_ON_HOST))
        return;
    struct host_transfer watched = {
        .role = role_of(command, transfer),
        .start = bytes->start,
        .size = host_extent(bytes),
        .has_gaps = host_extent(bytes) != transfer->bytes,
        .is_blocking = is_blocking,
        .is_drivers_memory = area_holding(&call->thread->areas, bytes->start)->kind != AREA_NONE,
        .site = call->site,
        .event = command->id,
        .queue = completion.queue,
    };
    watch_transfer(call->thread, &watched);
}

void host_transfer_accepted(struct command *command, const struct transfer *transfer,
                            const struct host_bytes *region)
{
    struct host_bytes bytes = bytes_of(transfer, region);
    if (host_is_watched(command->call))
        watch(command, transfer, &bytes);
    if (!transfer->host || !transfer->bytes)
        return;
    struct cltap_host_extent extent = {.event = command->id, .bytes = host_extent(&bytes)};
    if (extent.bytes != transfer->bytes)
        writer_append(&command->call->thread->writer, CLTAP_RECORD_HOST_EXTENT, 0, &extent,
                      sizeof extent);
    if (settings.hash && transfer->is_host_readable)
        hash(command, &bytes);
}

void host_queue_finished(struct call *call, cl_command_queue queue)
{
    if (host_is_watched(call))
        watch_completion(call->thread, completion_on(call->thread, queue, 0));
    hash_finished_reads(call->thread);
}

void host_events_ended(struct call *call, cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; host_is_watched(call) && i < count; i++) {
        struct event_facts facts;
        event_find(events[i], &facts);
        cl_command_queue queue = facts.id ? ASK(call->target, clGetEventInfo, events[i],
                                                CL_EVENT_COMMAND_QUEUE, cl_command_queue)
                                          : NULL;
        watch_completion(call->thread, completion_on(call->thread, queue, facts.id));
    }
    hash_finished_reads(call->thread);
}
