/* SVM and Intel USM: memory that is named by its address. */
#include "interpose/api/command.h"
#include "interpose/api/taps.h"
#include "interpose/state/hashing.h"

struct object *allocation_holding(struct thread *thread, const void *pointer)
{
    const struct area *area = area_holding(&thread->areas, pointer);
    return object_find(thread, area->start, OBJECT_ALLOCATION);
}

static void clean_up_allocation(struct object *allocation)
{
    forget_mappings(allocation);
    area_remove(allocation->memory.host_pointer);
}

static void *allocated(struct call *call, void *pointer, cl_int failure, cl_context context,
                       struct memory_facts facts)
{
    static const struct object_class class = {OBJECT_ALLOCATION, define_memory,
                                              clean_up_allocation};
    if (!call_made(call, pointer, &failure))
        return NULL;
    cl_device_id first_device = first_device_of(call, context);
    facts.context = context;
    facts.device = facts.device ? facts.device : first_device;
    facts.host_pointer = pointer;
    struct object *allocation = object_new(&class, call->target);
    if (allocation)
        allocation->memory = facts;
    name_made_object(call, allocation, pointer);
    bool is_host = facts.kind == CLTAP_MEMORY_USM_HOST;
    if (allocation)
        area_add((struct area){pointer, facts.bytes,
                               is_host ? AREA_HOST_ALLOCATION : AREA_DEVICE_ALLOCATION});
    return pointer;
}

/* It gives no status. A failure is recorded as the error that a buffer would have had. */
void *tap_clSVMAlloc(struct call *call, cl_context context, cl_svm_mem_flags flags, size_t size,
                     cl_uint alignment)
{
    call_start_on(call, 0, 0);
    void *pointer = REAL(call, clSVMAlloc)(context, flags, size, alignment);
    struct memory_facts facts = {.kind = CLTAP_MEMORY_SVM, .flags = flags, .bytes = size};
    return allocated(call, pointer, CL_MEM_OBJECT_ALLOCATION_FAILURE, context, facts);
}

void *tap_clHostMemAllocINTEL(struct call *call, cl_context context,
                              const cl_mem_properties_intel *properties, size_t size,
                              cl_uint alignment, cl_int *status)
{
    call_start_on(call, 0, 0);
    void *pointer = REAL(call, clHostMemAllocINTEL)(context, properties, size, alignment, status);
    struct memory_facts facts = {.kind = CLTAP_MEMORY_USM_HOST, .bytes = size};
    return allocated(call, pointer, *status, context, facts);
}

void *tap_clDeviceMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                                const cl_mem_properties_intel *properties, size_t size,
                                cl_uint alignment, cl_int *status)
{
    bool is_shared = call->function == CLTAP_clSharedMemAllocINTEL;
    call_start_on(call, 0, 0);
    void *pointer =
        REAL(call, clDeviceMemAllocINTEL)(context, device, properties, size, alignment, status);
    struct memory_facts facts = {.kind =
                                     is_shared ? CLTAP_MEMORY_USM_SHARED : CLTAP_MEMORY_USM_DEVICE,
                                 .device = device,
                                 .bytes = size};
    return allocated(call, pointer, *status, context, facts);
}

void *tap_clSharedMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                                const cl_mem_properties_intel *properties, size_t size,
                                cl_uint alignment, cl_int *status)
{
    return tap_clDeviceMemAllocINTEL(call, context, device, properties, size, alignment, status);
}

/* Returns its id. */
static uint32_t forget_allocation(struct thread *thread, const void *pointer)
{
    struct object *allocation = object_find(thread, pointer, OBJECT_ALLOCATION);
    uint32_t id = object_id(allocation);
    hashing_give_up_reads(thread);
    if (allocation)
        object_release(allocation);
    return id;
}

static void start_free(struct call *call, const void *pointer)
{
    uint32_t id = forget_allocation(call->thread, pointer);
    call_start_on(call, id, id ? CLTAP_OBJECT_DESTROYED : 0);
}

void tap_clSVMFree(struct call *call, cl_context context, void *pointer)
{
    start_free(call, pointer);
    REAL(call, clSVMFree)(context, pointer);
    call_returned(call, CL_SUCCESS);
}

cl_int tap_clMemFreeINTEL(struct call *call, cl_context context, void *pointer)
{
    start_free(call, pointer);
    return call_returned(call, REAL(call, clMemFreeINTEL)(context, pointer));
}

cl_int tap_clMemBlockingFreeINTEL(struct call *call, cl_context context, void *pointer)
{
    return tap_clMemFreeINTEL(call, context, pointer);
}

/* With a callback, the freeing is the program's, and we see its clSVMFree. */
cl_int tap_clEnqueueSVMFree(struct call *call, cl_command_queue queue, cl_uint count,
                            void **pointers, svm_free_callback callback, void *data,
                            EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    if (callback)
        hashing_note_other_observer();
    command_start(&command);
    cl_int status = REAL(call, clEnqueueSVMFree)(queue, count, pointers, callback, data,
                                                 EVENT_ARGUMENTS(command));
    command_returned(&command, status);
    for (cl_uint i = 0; !status && !callback && pointers && i < count; i++)
        forget_allocation(call->thread, pointers[i]);
    return status;
}
