/* Reading, writing, copying, filling and migrating buffers. */
#include "tests/driver/schedule.h"

static bool is_buffer(cl_mem memory)
{
    return is(memory, KIND_MEMORY) && memory->type == CL_MEM_OBJECT_BUFFER;
}

bool buffer_holds(cl_mem buffer, size_t offset, size_t size)
{
    return size && size <= buffer->size && offset <= buffer->size - size;
}

/* A NULL `to` or `from` is the host. */
static inline struct command describe_move(cl_command_type type, cl_mem to, cl_mem from,
                                           struct move move)
{
    enum engine engine = !to ? ENGINE_DOWNLOAD : from ? ENGINE_COMPUTE : ENGINE_UPLOAD;
    struct command command = transfer(type, move.pattern_size ? ENGINE_COMPUTE : engine, move);
    command.uses[0] = to;
    command.uses[1] = from;
    return command;
}

cl_int enqueue_move(cl_command_queue queue, cl_command_type type, cl_bool blocking, cl_mem to,
                    cl_mem from, struct move move, EVENT_PARAMETERS)
{
    if (!move.to.at || !move.from.at)
        return CL_INVALID_VALUE;
    struct command command = describe_move(type, to, from, move);
    command.blocking = blocking;
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}

static cl_int check_range(cl_mem buffer, size_t offset, size_t size)
{
    if (!is_buffer(buffer))
        return CL_INVALID_MEM_OBJECT;
    return buffer_holds(buffer, offset, size) ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, EVENT_PARAMETERS)
{
    cl_int error = check_range(buffer, offset, size);
    if (error)
        return error;
    return enqueue_move(queue, CL_COMMAND_READ_BUFFER, blocking, NULL, buffer,
                        linear_move(host, buffer->data + offset, size), EVENT_ARGUMENTS);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, EVENT_PARAMETERS)
{
    cl_int error = check_range(buffer, offset, size);
    if (error)
        return error;
    return enqueue_move(queue, CL_COMMAND_WRITE_BUFFER, blocking, buffer, NULL,
                        linear_move(buffer->data + offset, host, size), EVENT_ARGUMENTS);
}

cl_int describe_copy(struct command *command, cl_mem from, cl_mem to, size_t from_offset,
                     size_t to_offset, size_t size)
{
    cl_int error = check_range(from, from_offset, size);
    error = error ? error : check_range(to, to_offset, size);
    if (error)
        return error;
    if (from == to && from_offset < to_offset + size && to_offset < from_offset + size)
        return CL_MEM_COPY_OVERLAP;
    *command = describe_move(CL_COMMAND_COPY_BUFFER, to, from,
                             linear_move(to->data + to_offset, from->data + from_offset, size));
    return CL_SUCCESS;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, EVENT_PARAMETERS)
{
    struct command command;
    cl_int error = describe_copy(&command, from, to, from_offset, to_offset, size);
    return error ? error : enqueue(queue, &command, EVENT_ARGUMENTS);
}

cl_int describe_fill(struct command *command, cl_mem buffer, const void *pattern,
                     size_t pattern_size, size_t offset, size_t size)
{
    cl_int error = check_range(buffer, offset, size);
    if (error)
        return error;
    if (!pattern_fits(pattern, pattern_size, offset, size))
        return CL_INVALID_VALUE;
    struct move move = linear_move(buffer->data + offset, pattern, size);
    move.pattern_size = pattern_size;
    *command = describe_move(CL_COMMAND_FILL_BUFFER, buffer, NULL, move);
    return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, EVENT_PARAMETERS)
{
    struct command command;
    cl_int error = describe_fill(&command, buffer, pattern, pattern_size, offset, size);
    return error ? error : enqueue(queue, &command, EVENT_ARGUMENTS);
}

/* A place whose `at` is NULL if the box is malformed or does not fit in `size` bytes. */
static struct place locate_box(const void *base, size_t size, const size_t *origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch)
{
    if (!base || !origin || !region[0] || !region[1] || !region[2])
        return (struct place){0};
    row_pitch = row_pitch ? row_pitch : region[0];
    slice_pitch = slice_pitch ? slice_pitch : row_pitch * region[1];
    size_t first = origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
    /* A double, so that a wild region cannot wrap round. */
    double length = region[0] + (region[1] - 1.0) * row_pitch + (region[2] - 1.0) * slice_pitch;
    if (row_pitch < region[0] || slice_pitch < row_pitch * region[1] || first + length > size)
        return (struct place){0};
    return (struct place){(char *)base + first, {row_pitch, slice_pitch}};
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               EVENT_PARAMETERS)
{
    if (!is_buffer(buffer) || !region)
        return region ? CL_INVALID_MEM_OBJECT : CL_INVALID_VALUE;
    struct move move = {
        .to = locate_box(host, SIZE_MAX, host_origin, region, host_row_pitch, host_slice_pitch),
        .from = locate_box(buffer->data, buffer->size, origin, region, row_pitch, slice_pitch),
        .region = {region[0], region[1], region[2]}};
    return enqueue_move(queue, CL_COMMAND_READ_BUFFER_RECT, blocking, NULL, buffer, move,
                        EVENT_ARGUMENTS);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                EVENT_PARAMETERS)
{
    if (!is_buffer(buffer) || !region)
        return region ? CL_INVALID_MEM_OBJECT : CL_INVALID_VALUE;
    struct move move = {
        .to = locate_box(buffer->data, buffer->size, origin, region, row_pitch, slice_pitch),
        .from = locate_box(host, SIZE_MAX, host_origin, region, host_row_pitch, host_slice_pitch),
        .region = {region[0], region[1], region[2]}};
    return enqueue_move(queue, CL_COMMAND_WRITE_BUFFER_RECT, blocking, buffer, NULL, move,
                        EVENT_ARGUMENTS);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, EVENT_PARAMETERS)
{
    if (!is_buffer(from) || !is_buffer(to) || !region)
        return region ? CL_INVALID_MEM_OBJECT : CL_INVALID_VALUE;
    struct move move = {
        .to = locate_box(to->data, to->size, to_origin, region, to_row_pitch, to_slice_pitch),
        .from = locate_box(from->data, from->size, from_origin, region, from_row_pitch,
                           from_slice_pitch),
        .region = {region[0], region[1], region[2]}};
    return enqueue_move(queue, CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, to, from, move,
                        EVENT_ARGUMENTS);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    if (!count || !objects ||
        flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return CL_INVALID_VALUE;
    bool to_host = flags & CL_MIGRATE_MEM_OBJECT_HOST;
    struct command command = {.type = CL_COMMAND_MIGRATE_MEM_OBJECTS,
                              .engine = to_host ? ENGINE_DOWNLOAD : ENGINE_UPLOAD};
    for (cl_uint i = 0; i < count; i++) {
        if (!is(objects[i], KIND_MEMORY))
            return CL_INVALID_MEM_OBJECT;
        touch(objects[i], &command);
        if (!sim.shared_memory && !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
            command.bytes += objects[i]->size;
    }
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}
