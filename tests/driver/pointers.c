/* Memory that is handed out as pointers: SVM, Intel's USM, and pinned buffers. */
#include "tests/driver/schedule.h"

#include <bsd/sys/tree.h>

enum { PAGE = 4096 };

struct range {
    uintptr_t start, end;
    enum residence residence;
    RB_ENTRY(range) links;
};

static RB_HEAD(range_tree, range) ranges;

/* Ranges that overlap compare equal. */
static int compare_ranges(const struct range *a, const struct range *b)
{
    return a->end <= b->start ? -1 : a->start >= b->end;
}

RB_GENERATE(range_tree, range, links, compare_ranges)

static struct range *find_range(const void *pointer)
{
    struct range key = {.start = (uintptr_t)pointer, .end = (uintptr_t)pointer + 1};
    return RB_FIND(range_tree, &ranges, &key);
}

enum residence residence_of(const void *pointer)
{
    if (sim.null_mode)
        return RESIDENCE_PAGEABLE;
    lock();
    const struct range *range = find_range(pointer);
    enum residence residence = range ? range->residence : RESIDENCE_PAGEABLE;
    unlock();
    return residence;
}

bool remember_range(void *start, size_t size, enum residence residence)
{
    struct range *range = allocate(sizeof *range);
    *range = (struct range){(uintptr_t)start, (uintptr_t)start + size, .residence = residence};
    lock();
    bool is_new = !RB_INSERT(range_tree, &ranges, range);
    unlock();
    if (!is_new)
        free(range);
    return is_new;
}

bool forget_range(void *start)
{
    lock();
    struct range *range = find_range(start);
    bool known = range && range->start == (uintptr_t)start;
    if (known) {
        RB_REMOVE(range_tree, &ranges, range);
        free(range);
    }
    unlock();
    return known;
}

static void *allocate_range(cl_context context, size_t size, cl_uint alignment,
                            enum residence residence, cl_int *status)
{
    void *start;
    if (!is(context, KIND_CONTEXT))
        return outcome(NULL, CL_INVALID_CONTEXT, status);
    if (!size || size > MAX_ALLOCATION)
        return outcome(NULL, CL_INVALID_BUFFER_SIZE, status);
    if (alignment & (alignment - 1) || alignment > PAGE)
        return outcome(NULL, CL_INVALID_VALUE, status);
    if (posix_memalign(&start, PAGE, size) != 0)
        return outcome(NULL, CL_OUT_OF_HOST_MEMORY, status);
    spend(sim.allocate_ns + (residence == RESIDENCE_PINNED ? size / sim.pin_gbps : 0));
    remember_range(start, size, residence);
    return outcome(start, CL_SUCCESS, status);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return NULL;
    return allocate_range(context, size, alignment, RESIDENCE_DEVICE, NULL);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *status)
{
    (void)properties;
    return allocate_range(context, size, alignment, RESIDENCE_PINNED, status);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *status)
{
    (void)properties;
    if (device && !is(device, KIND_DEVICE))
        return outcome(NULL, CL_INVALID_DEVICE, status);
    return allocate_range(context, size, alignment, RESIDENCE_DEVICE, status);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *status)
{
    if (!device)
        return outcome(NULL, CL_INVALID_DEVICE, status);
    return clSharedMemAllocINTEL(context, device, properties, size, alignment, status);
}

cl_int clMemFreeINTEL(cl_context context, void *pointer)
{
    if (!is(context, KIND_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (pointer && !forget_range(pointer))
        return CL_INVALID_VALUE;
    free(pointer);
    return CL_SUCCESS;
}

void clSVMFree(cl_context context, void *pointer)
{
    clMemFreeINTEL(context, pointer);
}

typedef void (*svm_freer)(cl_command_queue queue, cl_uint count, void **pointers, void *data);

struct deferred_free {
    cl_command_queue queue;
    svm_freer function;
    void *data;
    cl_uint count;
    void *pointers[];
};

static void free_now(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status;
    struct deferred_free *job = data;
    if (job->function)
        job->function(job->queue, job->count, job->pointers, job->data);
    for (cl_uint i = 0; !job->function && i < job->count; i++)
        clSVMFree(job->queue->context, job->pointers[i]);
    release(job->queue);
    free(job);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers, svm_freer function,
                        void *data, EVENT_PARAMETERS)
{
    if (!count || !pointers)
        return CL_INVALID_VALUE;
    cl_event done;
    cl_int error = enqueue(queue, &(struct command){.type = CL_COMMAND_SVM_FREE}, wait_count,
                           wait_list, &done);
    if (error)
        return error;
    struct deferred_free *job = allocate(sizeof *job + count * sizeof *pointers);
    *job = (struct deferred_free){retain(queue), function, data, count};
    memcpy(job->pointers, pointers, count * sizeof *pointers);
    add_callback(done, CL_COMPLETE, free_now, job);
    if (event)
        *event = done;
    else
        release(done);
    return CL_SUCCESS;
}

static cl_int copy_pointers(cl_command_queue queue, cl_command_type type, cl_bool blocking,
                            struct move move, EVENT_PARAMETERS)
{
    if (!move.to.at || !move.from.at)
        return CL_INVALID_VALUE;
    bool to_device = residence_of(move.to.at) == RESIDENCE_DEVICE;
    bool from_device = residence_of(move.from.at) == RESIDENCE_DEVICE;
    enum engine engine = !to_device    ? ENGINE_DOWNLOAD
                         : from_device ? ENGINE_COMPUTE
                                       : ENGINE_UPLOAD;
    struct command command = transfer(type, engine, move);
    command.blocking = blocking;
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                          size_t size, EVENT_PARAMETERS)
{
    return copy_pointers(queue, CL_COMMAND_SVM_MEMCPY, blocking, linear_move(to, from, size),
                         EVENT_ARGUMENTS);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                            size_t size, EVENT_PARAMETERS)
{
    return copy_pointers(queue, CL_COMMAND_MEMCPY_INTEL, blocking, linear_move(to, from, size),
                         EVENT_ARGUMENTS);
}

static cl_int fill_pointer(cl_command_queue queue, cl_command_type type, struct move move,
                           size_t pattern_size, EVENT_PARAMETERS)
{
    if (!move.to.at ||
        !pattern_fits(move.from.at, pattern_size, (uintptr_t)move.to.at, move.region[0]))
        return CL_INVALID_VALUE;
    move.pattern_size = pattern_size;
    struct command command = transfer(type, ENGINE_COMPUTE, move);
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern,
                           size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    return fill_pointer(queue, CL_COMMAND_SVM_MEMFILL, linear_move(to, pattern, size), pattern_size,
                        EVENT_ARGUMENTS);
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *to, const void *pattern,
                             size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    return fill_pointer(queue, CL_COMMAND_MEMFILL_INTEL, linear_move(to, pattern, size),
                        pattern_size, EVENT_ARGUMENTS);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *to, cl_int value, size_t size,
                            EVENT_PARAMETERS)
{
    return clEnqueueMemFillINTEL(queue, to, &(unsigned char){value}, 1, size, EVENT_ARGUMENTS);
}

/* A command that changes no data, and takes as long as moving `bytes` over the link. */
static cl_int pretend(cl_command_queue queue, cl_command_type type, enum engine engine,
                      size_t bytes, cl_bool blocking, EVENT_PARAMETERS)
{
    struct command command = {type, engine, blocking, .bytes = sim.shared_memory ? 0 : bytes};
    return enqueue(queue, &command, EVENT_ARGUMENTS);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, EVENT_PARAMETERS)
{
    if (!pointer || !size || flags > CL_MAP_WRITE_INVALIDATE_REGION)
        return CL_INVALID_VALUE;
    return pretend(queue, CL_COMMAND_SVM_MAP, ENGINE_DOWNLOAD, size, blocking, EVENT_ARGUMENTS);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, EVENT_PARAMETERS)
{
    if (!pointer)
        return CL_INVALID_VALUE;
    return pretend(queue, CL_COMMAND_SVM_UNMAP, ENGINE_UPLOAD, 0, CL_FALSE, EVENT_ARGUMENTS);
}

static enum engine engine_of_migration(cl_mem_migration_flags flags)
{
    return flags & CL_MIGRATE_MEM_OBJECT_HOST ? ENGINE_DOWNLOAD : ENGINE_UPLOAD;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    if (!count || !pointers)
        return CL_INVALID_VALUE;
    size_t bytes = 0;
    for (cl_uint i = 0; sizes && i < count; i++)
        bytes += sizes[i];
    return pretend(queue, CL_COMMAND_SVM_MIGRATE_MEM, engine_of_migration(flags), bytes, CL_FALSE,
                   EVENT_ARGUMENTS);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size,
                                cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    if (!pointer)
        return CL_INVALID_VALUE;
    return pretend(queue, CL_COMMAND_MIGRATEMEM_INTEL, engine_of_migration(flags), size, CL_FALSE,
                   EVENT_ARGUMENTS);
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *pointer, size_t size,
                               cl_mem_advice_intel advice, EVENT_PARAMETERS)
{
    (void)advice;
    if (!pointer || !size)
        return CL_INVALID_VALUE;
    return pretend(queue, CL_COMMAND_MEMADVISE_INTEL, ENGINE_NONE, 0, CL_FALSE, EVENT_ARGUMENTS);
}
