/* Maps give the object's own storage, and take the time that a transfer would. */
#include "tests/driver/schedule.h"

struct mapping {
    void *pointer;
    size_t bytes_to_send; /* at the unmap */
    bool is_pinned;       /* for as long as it is mapped */
};

static bool is_pinned_by_map(cl_mem memory)
{
    return sim.pinned_maps == PINS_ALL_MAPS ||
           (sim.pinned_maps == PINS_HOST_PTR_MAPS && memory->flags & CL_MEM_USE_HOST_PTR);
}

void forget_mappings(cl_mem memory)
{
    for (cl_uint i = 0; i < memory->map_count; i++)
        if (memory->mappings[i].is_pinned)
            forget_range(memory->mappings[i].pointer);
    free(memory->mappings);
}

/* Moves nothing if the data lives on the host, or if the device has never used it. */
static struct command describe_map(cl_command_type type, enum engine engine, cl_mem memory,
                                   size_t bytes)
{
    bool pinned = memory->flags & CL_MEM_ALLOC_HOST_PTR;
    cl_mem whole = memory->parent ? memory->parent : memory;
    bool is_on_host =
        sim.zero_copy && memory->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR);
    if (sim.shared_memory || is_on_host ||
        (!whole->touched && (pinned || engine == ENGINE_DOWNLOAD)))
        bytes = 0;
    return (struct command){.type = type,
                            .engine = bytes ? engine : ENGINE_NONE,
                            .is_empty_map = !bytes,
                            .pageable = !pinned,
                            .bytes = bytes,
                            .uses = {memory}};
}

static cl_int map(cl_command_queue queue, cl_command_type type, cl_mem memory, cl_bool blocking,
                  cl_map_flags flags, void *pointer, size_t bytes, EVENT_PARAMETERS)
{
    if (flags > CL_MAP_WRITE_INVALIDATE_REGION)
        return CL_INVALID_VALUE;
    struct command command = describe_map(type, ENGINE_DOWNLOAD, memory,
                                          flags == CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes);
    command.blocking = blocking;
    cl_int error = enqueue(queue, &command, EVENT_ARGUMENTS);
    if (error)
        return error;
    bool is_pinned = is_pinned_by_map(memory) && remember_range(pointer, bytes, RESIDENCE_PINNED);
    lock();
    memory->mappings =
        reallocarray(memory->mappings, memory->map_count + 1, sizeof(struct mapping));
    if (!memory->mappings)
        abort();
    memory->mappings[memory->map_count++] =
        (struct mapping){pointer, flags == CL_MAP_READ ? 0 : bytes, is_pinned};
    unlock();
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
                         cl_int *status)
{
    if (!is(buffer, KIND_MEMORY))
        return outcome(NULL, CL_INVALID_MEM_OBJECT, status);
    if (!buffer_holds(buffer, offset, size))
        return outcome(NULL, CL_INVALID_VALUE, status);
    void *pointer = buffer->data + offset;
    cl_int error =
        map(queue, CL_COMMAND_MAP_BUFFER, buffer, blocking, flags, pointer, size, EVENT_ARGUMENTS);
    return outcome(pointer, error, status);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch,
                        size_t *slice_pitch, EVENT_PARAMETERS, cl_int *status)
{
    struct place place;
    cl_int error = row_pitch ? locate_pixels(image, origin, region, &place) : CL_INVALID_VALUE;
    if (error)
        return outcome(NULL, error, status);
    *row_pitch = place.pitch[0];
    if (slice_pitch)
        *slice_pitch = image->image.extent[2] > 1 ? place.pitch[1] : 0;
    size_t bytes = image->image.pixel_size * region[0] * region[1] * region[2];
    error =
        map(queue, CL_COMMAND_MAP_IMAGE, image, blocking, flags, place.at, bytes, EVENT_ARGUMENTS);
    return outcome(place.at, error, status);
}

static struct mapping take_mapping(cl_mem memory, const void *pointer)
{
    struct mapping found = {0};
    lock();
    for (cl_uint i = 0; i < memory->map_count && !found.pointer; i++) {
        if (memory->mappings[i].pointer == pointer) {
            found = memory->mappings[i];
            memory->mappings[i] = memory->mappings[--memory->map_count];
        }
    }
    unlock();
    return found;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer,
                               EVENT_PARAMETERS)
{
    if (!is(memory, KIND_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    struct mapping mapping = take_mapping(memory, pointer);
    if (!mapping.pointer)
        return CL_INVALID_VALUE;
    if (mapping.is_pinned)
        forget_range(pointer);
    struct command command =
        describe_map(CL_COMMAND_UNMAP_MEM_OBJECT, ENGINE_UPLOAD, memory, mapping.bytes_to_send);
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}
