/* Gives the digest the shape of each read and map that the applier never changes. */
#include "interpose/apply/digest.h"
#include "interpose/apply/memories.h"
#include "interpose/apply/scorecard.h"

#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS wait_count, wait_list, read_event(&read, event)

/* A pitch of 0 means that the rows, or the slices, are packed. */
static void set_region(struct read *read, const size_t *region, size_t element_size,
                       size_t row_pitch, size_t slice_pitch)
{
    read->row_size = region[0] * element_size;
    read->rows = region[1];
    read->slices = region[2];
    read->row_pitch = row_pitch ? row_pitch : read->row_size;
    read->slice_pitch = slice_pitch ? slice_pitch : read->row_pitch * read->rows;
}

static void set_image_region(const struct call *call, struct read *read, const size_t *region,
                             size_t row_pitch, size_t slice_pitch)
{
    size_t element_size = 0;
    cl_mem_object_type type = 0;
    clGetImageInfo_function *ask_image = DRIVER(call->target, clGetImageInfo);
    clGetMemObjectInfo_function *ask_memory = DRIVER(call->target, clGetMemObjectInfo);
    ask_image(call->memories[0], CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size, NULL);
    ask_memory(call->memories[0], CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    set_region(read, region, element_size, row_pitch, slice_pitch);
}

cl_int tap_clEnqueueReadBufferRect(struct call *call, cl_command_queue queue, cl_mem buffer,
                                   cl_bool blocks, const size_t *origin, const size_t *host_origin,
                                   const size_t *region, size_t row_pitch, size_t slice_pitch,
                                   size_t host_row_pitch, size_t host_slice_pitch, void *bytes,
                                   EVENT_PARAMETERS)
{
    struct read read = {0};
    cl_int status = pass_clEnqueueReadBufferRect(call, queue, buffer, blocks, origin, host_origin,
                                                 region, row_pitch, slice_pitch, host_row_pitch,
                                                 host_slice_pitch, bytes, EVENT_ARGUMENTS);
    if (status == CL_SUCCESS) {
        set_region(&read, region, 1, host_row_pitch, host_slice_pitch);
        read.bytes = (char *)bytes + host_origin[0] + host_origin[1] * read.row_pitch +
                     host_origin[2] * read.slice_pitch;
    }
    return digest_read(call, &read, status);
}

cl_int tap_clEnqueueReadImage(struct call *call, cl_command_queue queue, cl_mem image,
                              cl_bool blocks, const size_t *origin, const size_t *region,
                              size_t row_pitch, size_t slice_pitch, void *bytes, EVENT_PARAMETERS)
{
    struct read read = {.bytes = bytes};
    cl_int status = pass_clEnqueueReadImage(call, queue, image, blocks, origin, region, row_pitch,
                                            slice_pitch, bytes, EVENT_ARGUMENTS);
    if (status == CL_SUCCESS && scorecard_wants_digest())
        set_image_region(call, &read, region, row_pitch, slice_pitch);
    return digest_read(call, &read, status);
}

/* A map for writing shows the bytes too, but as a rule they have never been set. */
static const void *if_read(const void *bytes, cl_map_flags flags)
{
    return flags & CL_MAP_READ ? bytes : NULL;
}

/* As when a program maps a new buffer to get pinned memory. */
static bool was_never_written(cl_mem handle)
{
    struct memory *memory = memory_of(handle);
    return memory && !memory_root(memory)->has_contents;
}

void *tap_clEnqueueMapBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                             cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
                             EVENT_PARAMETERS, cl_int *status)
{
    struct read read = read_of_bytes(NULL, size);
    bool is_unwritten = was_never_written(buffer);
    void *bytes = pass_clEnqueueMapBuffer(call, queue, buffer, blocks, flags, offset, size,
                                          EVENT_ARGUMENTS, status);
    read.bytes = is_unwritten ? NULL : if_read(bytes, flags);
    digest_read(call, &read, *status);
    return bytes;
}

void *tap_clEnqueueMapImage(struct call *call, cl_command_queue queue, cl_mem image, cl_bool blocks,
                            cl_map_flags flags, const size_t *origin, const size_t *region,
                            size_t *row_pitch, size_t *slice_pitch, EVENT_PARAMETERS,
                            cl_int *status)
{
    struct read read = {0};
    bool is_unwritten = was_never_written(image);
    void *bytes = pass_clEnqueueMapImage(call, queue, image, blocks, flags, origin, region,
                                         row_pitch, slice_pitch, EVENT_ARGUMENTS, status);
    read.bytes = is_unwritten ? NULL : if_read(bytes, flags);
    if (bytes && scorecard_wants_digest())
        set_image_region(call, &read, region, *row_pitch, slice_pitch ? *slice_pitch : 0);
    digest_read(call, &read, *status);
    return bytes;
}

cl_int tap_clEnqueueUnmapMemObject(struct call *call, cl_command_queue queue, cl_mem memory,
                                   void *bytes, EVENT_PARAMETERS)
{
    digest_forget(bytes);
    return pass_clEnqueueUnmapMemObject(call, queue, memory, bytes, wait_count, wait_list, event);
}

cl_int tap_clEnqueueSVMMap(struct call *call, cl_command_queue queue, cl_bool blocks,
                           cl_map_flags flags, void *bytes, size_t size, EVENT_PARAMETERS)
{
    struct read read = read_of_bytes(if_read(bytes, flags), size);
    return digest_read(
        call, &read,
        pass_clEnqueueSVMMap(call, queue, blocks, flags, bytes, size, EVENT_ARGUMENTS));
}

cl_int tap_clEnqueueSVMUnmap(struct call *call, cl_command_queue queue, void *bytes,
                             EVENT_PARAMETERS)
{
    digest_forget(bytes);
    return pass_clEnqueueSVMUnmap(call, queue, bytes, wait_count, wait_list, event);
}

/* A copy between pointers is a read if its destination is not memory of the device's. */
struct allocation {
    uintptr_t start, size;
    LIST_ENTRY(allocation) links;
};

static LIST_HEAD(, allocation) allocations;
static bool is_allocation_missing;

static void *note_allocation(void *start, size_t size)
{
    if (!start || !scorecard_wants_digest())
        return start;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = (struct allocation){.start = (uintptr_t)start, .size = size};
        LIST_INSERT_HEAD(&allocations, allocation, links);
    }
    is_allocation_missing |= !allocation;
    return start;
}

static struct allocation *allocation_holding(const void *bytes)
{
    struct allocation *known;
    LIST_FOREACH (known, &allocations, links)
        if ((uintptr_t)bytes - known->start < known->size)
            return known;
    return NULL;
}

static const void *if_on_host(const void *bytes)
{
    return is_allocation_missing || allocation_holding(bytes) ? NULL : bytes;
}

static void forget_allocation(const void *start)
{
    struct allocation *allocation = allocation_holding(start);
    if (allocation)
        LIST_REMOVE(allocation, links);
    free(allocation);
}

void *tap_clSVMAlloc(struct call *call, cl_context context, cl_svm_mem_flags flags, size_t size,
                     cl_uint alignment)
{
    return note_allocation(pass_clSVMAlloc(call, context, flags, size, alignment), size);
}

void tap_clSVMFree(struct call *call, cl_context context, void *start)
{
    forget_allocation(start);
    pass_clSVMFree(call, context, start);
}

void *tap_clDeviceMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                                const cl_mem_properties_intel *properties, size_t size,
                                cl_uint alignment, cl_int *status)
{
    return note_allocation(
        pass_clDeviceMemAllocINTEL(call, context, device, properties, size, alignment, status),
        size);
}

cl_int tap_clMemFreeINTEL(struct call *call, cl_context context, void *start)
{
    forget_allocation(start);
    return pass_clMemFreeINTEL(call, context, start);
}

cl_int tap_clMemBlockingFreeINTEL(struct call *call, cl_context context, void *start)
{
    forget_allocation(start);
    return pass_clMemBlockingFreeINTEL(call, context, start);
}

/* With a callback, the freeing is the program's, and we see its clSVMFree. */
cl_int tap_clEnqueueSVMFree(struct call *call, cl_command_queue queue, cl_uint count, void **starts,
                            svm_free_callback callback, void *data, EVENT_PARAMETERS)
{
    cl_int status = pass_clEnqueueSVMFree(call, queue, count, starts, callback, data, wait_count,
                                          wait_list, event);
    for (cl_uint i = 0; status == CL_SUCCESS && !callback && starts && i < count; i++)
        forget_allocation(starts[i]);
    return status;
}

cl_int tap_clEnqueueSVMMemcpy(struct call *call, cl_command_queue queue, cl_bool blocks, void *to,
                              const void *from, size_t size, EVENT_PARAMETERS)
{
    struct read read = read_of_bytes(if_on_host(to), size);
    return digest_read(
        call, &read, pass_clEnqueueSVMMemcpy(call, queue, blocks, to, from, size, EVENT_ARGUMENTS));
}

cl_int tap_clEnqueueMemcpyINTEL(struct call *call, cl_command_queue queue, cl_bool blocks, void *to,
                                const void *from, size_t size, EVENT_PARAMETERS)
{
    struct read read = read_of_bytes(if_on_host(to), size);
    return digest_read(
        call, &read,
        pass_clEnqueueMemcpyINTEL(call, queue, blocks, to, from, size, EVENT_ARGUMENTS));
}
