/* Someone else's tool, which says so at each write: as a layer, or preloaded. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>

static __typeof__(&clEnqueueWriteBuffer) next_write;

static cl_int write_aloud(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, const void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    puts("the other tool saw a write");
    if (!next_write)
        next_write = dlsym(RTLD_NEXT, "clEnqueueWriteBuffer");
    return next_write(queue, buffer, blocking, offset, size, host, wait_count, waits, event);
}

__typeof__(clEnqueueWriteBuffer) clEnqueueWriteBuffer __attribute__((alias("write_aloud")));

/* The only question that a loader must ask is the version. */
cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_returned)
{
    enum { API_VERSION = 0x4240, VERSION_100 = 100 };
    if (name != API_VERSION || (value && size < sizeof(cl_uint)))
        return CL_INVALID_VALUE;
    if (value)
        *(cl_uint *)value = VERSION_100;
    if (size_returned)
        *size_returned = sizeof(cl_uint);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint slots, const cl_icd_dispatch *target, cl_uint *slots_returned,
                   const cl_icd_dispatch **table_returned)
{
    static const cl_icd_dispatch table = {.clEnqueueWriteBuffer = write_aloud};
    enum { OWN_SLOTS = sizeof table / sizeof(void *) };
    next_write = target->clEnqueueWriteBuffer;
    *slots_returned = slots < OWN_SLOTS ? slots : OWN_SLOTS;
    *table_returned = &table;
    return CL_SUCCESS;
}
