#include "interpose/api/transfer.h"

#include "interpose/api/host.h"

static void examine_host_side(struct command *command, struct transfer *transfer)
{
    struct thread *thread = command->call->thread;
    enum area_kind kind = area_holding(&thread->areas, transfer->host)->kind;
    if (kind == AREA_PINNED_MAP || kind == AREA_HOST_ALLOCATION)
        command->flags |= CLTAP_COMMAND_PINNED;
    else if (kind == AREA_HOST_PTR_MAP)
        command->flags |= CLTAP_COMMAND_IN_HOST_PTR_MAP;
    else if (kind == AREA_OTHER_MAP)
        command->flags |= CLTAP_COMMAND_IN_OTHER_MAP;
    transfer->is_host_readable = kind != AREA_DEVICE_ALLOCATION;
    command->is_write = transfer->direction == CLTAP_DIRECTION_TO_DEVICE;
}

static void fill_record(struct cltap_transfer *record, const struct transfer *transfer)
{
    /* These two are stored only if they have changed. The record is about to be read in 8-byte
     * words, and that is slow for a word of which half was just stored.
     */
    if (record->command.object != transfer->memory_id)
        record->command.object = transfer->memory_id;
    if (record->source != transfer->source_id)
        record->source = transfer->source_id;
    record->offset = transfer->offset;
    record->bytes = transfer->bytes;
    record->other_side = transfer->host ? (uintptr_t)transfer->host : transfer->source_offset;
}

void transfer_start(struct command *command, struct transfer *transfer)
{
    struct thread *thread = command->call->thread;
    if (transfer->memory)
        transfer->memory_id = known_id(thread, transfer->memory, OBJECT_MEMORY);
    if (transfer->source)
        transfer->source_id = known_id(thread, transfer->source, OBJECT_MEMORY);
    if (transfer->host)
        examine_host_side(command, transfer);
    if (UNLIKELY(transfer->bytes >= LARGE_TRANSFER_BYTES || command->flags & CLTAP_COMMAND_REGION))
        host_before_large(command, transfer);
    size_t size = command_reserve(command, sizeof(struct cltap_transfer));
    fill_record(command_record(command), transfer);
    call_start(command->call, CLTAP_RECORD_TRANSFER, transfer->direction, size);
}

void transfer_accepted(struct command *command, struct transfer *transfer,
                       const struct host_bytes *bytes)
{
    if (UNLIKELY(transfer->memory && !transfer->memory_id))
        transfer->memory_id = object_id(memory_of(command->call, transfer->memory));
    if (UNLIKELY(transfer->source && !transfer->source_id))
        transfer->source_id = object_id(memory_of(command->call, transfer->source));
    fill_record(command_record(command), transfer);
    if (UNLIKELY(transfer->bytes >= LARGE_TRANSFER_BYTES))
        host_judge_large(command, transfer, bytes);
    command_accepted(command);
    if (UNLIKELY(bytes || host_is_followed()))
        host_transfer_accepted(command, transfer, bytes);
    command_hand_over(command);
}

cl_int transfer_returned(struct command *command, struct transfer *transfer, cl_int status)
{
    if (call_returned(command->call, status) == CL_SUCCESS)
        transfer_accepted(command, transfer, NULL);
    return status;
}
