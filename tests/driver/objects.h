/* The driver's objects, and what every entry point needs to check and answer a call. */
#ifndef TESTS_DRIVER_OBJECTS_H
#define TESTS_DRIVER_OBJECTS_H

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS

#include "tests/driver/settings.h"

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 16, MAX_PROPERTIES = 16, MAX_PATTERN = 128, MAX_GROUP_SIZE = 1024 };
#define MAX_ALLOCATION (4ULL << 30)

enum kind {
    KIND_RELEASED,
    KIND_PLATFORM = 0x51c1000,
    KIND_DEVICE,
    KIND_CONTEXT,
    KIND_QUEUE,
    KIND_MEMORY,
    KIND_PROGRAM,
    KIND_KERNEL,
    KIND_EVENT,
    KIND_COMMAND_BUFFER,
};

/* The start of every object. The loader reads `dispatch`. */
struct object {
    const cl_icd_dispatch *dispatch;
    enum kind kind;
    atomic_uint references;
    void (*destroy)(void *object);
};

enum engine { ENGINE_NONE, ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_COMPUTE, ENGINE_COUNT };

struct _cl_platform_id {
    struct object object;
};

struct _cl_device_id {
    struct object object;
    int index;
    char name[256];
    int64_t busy_until[ENGINE_COUNT];
};

struct _cl_context {
    struct object object;
    cl_uint device_count;
    cl_device_id devices[MAX_DEVICES];
    size_t property_count;
    cl_context_properties properties[MAX_PROPERTIES];
};

struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_device_id device;
    _Atomic cl_command_queue_properties flags;
    size_t property_count;
    cl_queue_properties properties[MAX_PROPERTIES];
    atomic_uint users;  /* who needs this struct: the handle, and each command's event */
    atomic_size_t held; /* commands that wait for a user event or a flush to be scheduled */
    size_t held_fences; /* those of them that later commands must follow */
    int64_t last_end;
    int64_t fence_end;
    int64_t stalled_until;            /* after a drain, no command is sent before this time */
    _Atomic uint64_t flushed_through; /* the number of the last command before the last flush */
};

struct _cl_mem {
    struct object object;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    char *data;
    void *allocation; /* what to free, if `data` is not the program's or the parent's */
    cl_mem parent;
    atomic_bool touched;
    atomic_uint map_count;
    struct mapping *mappings;
    struct destructor *destructors;
    struct {
        cl_image_format format;
        size_t pixel_size, extent[3], pitch[2];
    } image;
};

struct _cl_event {
    struct object object;
    cl_context context;
    cl_command_queue queue; /* not retained: it may have been released, but is not freed */
    cl_command_type type;
    bool profiled;
    atomic_bool scheduled; /* set last: then `error` and the times are final */
    atomic_bool is_unflushed, has_drained;
    bool is_empty_map; /* a map or unmap that moves nothing */
    cl_int error;
    int device_index;
    size_t bytes;
    uint64_t number;
    int64_t queued, submitted, start, end; /* on the host's clock */
    int64_t previous_end;                  /* of the queue's command before, or 0 */
    _Atomic int64_t first_seen_complete;
    cl_event next_spare;
};

extern cl_icd_dispatch dispatch_table;
extern struct _cl_platform_id the_platform;

void complete_dispatch_table(void);

static inline bool is(const void *handle, enum kind kind)
{
    return handle && ((const struct object *)handle)->kind == kind;
}

/* Both give zeroed memory, and abort when there is none. */
void *allocate(size_t size);
void *new_object(size_t size, enum kind kind, void (*destroy)(void *object));

/* Both accept NULL. */
void *retain(void *handle);
void release(void *handle);

#define DEFINE_RETAIN_AND_RELEASE(Name, type, kind, invalid)                                       \
    cl_int clRetain##Name(type handle)                                                             \
    {                                                                                              \
        return is(handle, kind) ? (retain(handle), CL_SUCCESS) : (invalid);                        \
    }                                                                                              \
    cl_int clRelease##Name(type handle)                                                            \
    {                                                                                              \
        return is(handle, kind) ? (release(handle), CL_SUCCESS) : (invalid);                       \
    }

/* Ends a call that returns a handle. */
static inline void *outcome(void *handle, cl_int status, cl_int *status_out)
{
    if (status_out)
        *status_out = status;
    return status == CL_SUCCESS ? handle : NULL;
}

static inline cl_int answer(const void *data, size_t length, size_t size, void *value,
                            size_t *size_out)
{
    if (value && size < length)
        return CL_INVALID_VALUE;
    if (value && length)
        memcpy(value, data, length);
    if (size_out)
        *size_out = length;
    return CL_SUCCESS;
}

/* For clGet*Info functions, whose last parameters are named size, value and size_out. */
#define ANSWER_BYTES(data, length) answer(data, length, size, value, size_out)
#define ANSWER_TEXT(text) ANSWER_BYTES(text, strlen(text) + 1)
#define ANSWER(type, ...) ANSWER_BYTES(((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))
#define ANSWER_HANDLE(handle) ANSWER(void *, handle)

#endif
