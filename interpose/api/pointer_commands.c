/* Copies, fills and migrations of SVM and Intel USM. */
#include "interpose/api/taps.h"
#include "interpose/api/transfer.h"

struct transfer transfer_at(struct thread *thread, const void *pointer, size_t size)
{
    const struct object *allocation = allocation_holding(thread, pointer);
    struct transfer transfer = {.memory_id = object_id(allocation), .bytes = size};
    if (allocation)
        transfer.offset = (uintptr_t)pointer - (uintptr_t)allocation->memory.host_pointer;
    return transfer;
}

static bool is_on_device(struct thread *thread, const void *pointer)
{
    return area_holding(&thread->areas, pointer)->kind == AREA_DEVICE_ALLOCATION;
}

/* Only the kinds of memory on its two sides tell a write from a read. */
static struct transfer copy_between(struct thread *thread, const void *destination,
                                    const void *source, size_t size)
{
    struct transfer to = transfer_at(thread, destination, size);
    struct transfer from = transfer_at(thread, source, size);
    bool to_device = is_on_device(thread, destination), from_device = is_on_device(thread, source);
    if (to_device == from_device) {
        to.direction = to_device ? CLTAP_DIRECTION_ON_DEVICE : CLTAP_DIRECTION_ON_HOST;
        to.source_id = from.memory_id;
        to.source_offset = from.offset;
        return to;
    }
    struct transfer copy = to_device ? to : from;
    copy.direction = to_device ? CLTAP_DIRECTION_TO_DEVICE : CLTAP_DIRECTION_TO_HOST;
    copy.host = to_device ? source : destination;
    return copy;
}

cl_int tap_clEnqueueSVMMemcpy(struct call *call, cl_command_queue queue, cl_bool blocking,
                              void *destination, const void *source, size_t size, EVENT_PARAMETERS)
{
    struct command command = COMMAND(blocking_flag(blocking));
    struct transfer copy = copy_between(call->thread, destination, source, size);
    transfer_start(&command, &copy);
    cl_int status = REAL(call, clEnqueueSVMMemcpy)(queue, blocking, destination, source, size,
                                                   EVENT_ARGUMENTS(command));
    return transfer_returned(&command, &copy, status);
}

cl_int tap_clEnqueueMemcpyINTEL(struct call *call, cl_command_queue queue, cl_bool blocking,
                                void *destination, const void *source, size_t size,
                                EVENT_PARAMETERS)
{
    return tap_clEnqueueSVMMemcpy(call, queue, blocking, destination, source, size, wait_count,
                                  waits, event);
}

cl_int tap_clEnqueueSVMMemFill(struct call *call, cl_command_queue queue, void *destination,
                               const void *pattern, size_t pattern_size, size_t size,
                               EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct transfer fill = transfer_at(call->thread, destination, size);
    transfer_start(&command, &fill);
    cl_int status = REAL(call, clEnqueueSVMMemFill)(queue, destination, pattern, pattern_size, size,
                                                    EVENT_ARGUMENTS(command));
    return transfer_returned(&command, &fill, status);
}

cl_int tap_clEnqueueMemFillINTEL(struct call *call, cl_command_queue queue, void *destination,
                                 const void *pattern, size_t pattern_size, size_t size,
                                 EVENT_PARAMETERS)
{
    return tap_clEnqueueSVMMemFill(call, queue, destination, pattern, pattern_size, size,
                                   wait_count, waits, event);
}

cl_int tap_clEnqueueMemsetINTEL(struct call *call, cl_command_queue queue, void *destination,
                                cl_int value, size_t size, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct transfer fill = transfer_at(call->thread, destination, size);
    transfer_start(&command, &fill);
    cl_int status =
        REAL(call, clEnqueueMemsetINTEL)(queue, destination, value, size, EVENT_ARGUMENTS(command));
    return transfer_returned(&command, &fill, status);
}

cl_int tap_clEnqueueMigrateMemINTEL(struct call *call, cl_command_queue queue, const void *pointer,
                                    size_t size, cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    enum cltap_direction direction = migration_direction(flags);
    struct transfer migration = transfer_at(call->thread, pointer, direction ? size : 0);
    migration.direction = direction;
    transfer_start(&command, &migration);
    cl_int status =
        REAL(call, clEnqueueMigrateMemINTEL)(queue, pointer, size, flags, EVENT_ARGUMENTS(command));
    return transfer_returned(&command, &migration, status);
}

/* The record names the first allocation, and has the bytes of them all. No size means the whole. */
cl_int tap_clEnqueueSVMMigrateMem(struct call *call, cl_command_queue queue, cl_uint count,
                                  const void **pointers, const size_t *sizes,
                                  cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct transfer migration = {.direction = migration_direction(flags)};
    transfer_start(&command, &migration);
    cl_int status = REAL(call, clEnqueueSVMMigrateMem)(queue, count, pointers, sizes, flags,
                                                       EVENT_ARGUMENTS(command));
    if (call_returned(call, status) != CL_SUCCESS)
        return status;
    for (cl_uint i = 0; pointers && i < count; i++) {
        const struct object *allocation = allocation_holding(call->thread, pointers[i]);
        size_t whole = allocation ? allocation->memory.bytes : 0;
        migration.memory_id = i ? migration.memory_id : object_id(allocation);
        if (migration.direction)
            migration.bytes += sizes && sizes[i] ? sizes[i] : whole;
    }
    transfer_accepted(&command, &migration, NULL);
    return status;
}
