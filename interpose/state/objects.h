/* The OpenCL objects that the program holds. Drivers reuse handles, so each gets an id. */
#ifndef INTERPOSE_STATE_OBJECTS_H
#define INTERPOSE_STATE_OBJECTS_H

#include "interpose/state/backlog.h"

enum object_kind {
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_ALLOCATION, /* SVM or USM; its handle is its address */
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
};

struct queue_facts {
    cl_device_id device;
    cl_context context;
    cl_command_queue_properties properties; /* as the program asked */
    struct backlog *backlog;                /* NULL if its commands are not timed */
    cl_queue_properties *asked_list; /* the program's property list, if we passed on another */
    size_t asked_list_size;
    const struct driver_habits *habits;
    atomic_bool hides_profiling;
    atomic_bool has_had_command;
    bool follows_windows;     /* its commands are timed only within windows */
    bool is_switched;         /* its profiling is switched off between windows */
    atomic_bool is_profiling; /* in the driver */
    atomic_bool is_in_window;
    atomic_bool is_changing; /* a thread is opening or closing its window */
};

/* Of an image, were it tightly packed. */
struct layout {
    size_t element_size, row_pitch, slice_pitch;
    bool rows_are_layers; /* an array of one-dimensional images */
};

struct memory_facts {
    cl_context context;
    cl_device_id device;
    cl_mem parent;
    cl_mem_flags flags;
    size_t bytes, origin;
    const void *host_pointer;
    struct layout layout;
    enum cltap_memory_kind kind;
    cl_mem_flags host_flags; /* ALLOC_HOST_PTR and USE_HOST_PTR, its own or its parent's */
    struct table mappings;   /* under LOCK_OBJECTS */
};

struct object;

/* What differs between kinds of object. */
struct object_class {
    enum object_kind kind;
    /* Writes its records: when it is new, and again in a forked child's file. May be NULL. */
    void (*define)(struct thread *thread, struct object *object);
    /* Frees what it owns. May be NULL. */
    void (*clean_up)(struct object *object);
};

/* Never freed, only reused, so a thread's cache can check `handle` without a lock. */
struct object {
    struct table_entry entry;
    _Atomic(const void *) handle;
    enum object_kind kind;
    uint32_t id;
    union {
        struct queue_facts queue;
        struct memory_facts memory;
        struct {
            atomic_bool has_had_command;
        } device;
        struct {
            cl_device_id first_device;
            uint32_t device_set; /* a hash of its devices' ids */
        } context;
        struct {
            cl_context context;
            enum cltap_program_origin origin;
            uint64_t hash;
        } program;
        struct {
            cl_program program;
            cl_kernel cloned_from;
        } kernel;
    };
    const struct object_class *class;
    const struct target *target;
    uint32_t references; /* the program's; under LOCK_OBJECTS */
    uint32_t generation;
    atomic_uint destructors; /* the program's callbacks for its end */
};

/* Zeroed, to be filled in and then added or discarded. NULL without memory. */
struct object *object_new(const struct object_class *class, const struct target *target);
void object_discard(struct object *object);

/* Gives it an id and one reference, and defines it in the trace. Even if it is NULL, whatever had
 * the handle before is forgotten.
 */
struct object *object_add(struct thread *thread, struct object *object, const void *handle);

/* The same for one that we did not see made. Of threads that race, all get the first one's. */
struct object *object_adopt(struct thread *thread, struct object *object, const void *handle);

struct object *object_find_uncached(struct thread *thread, const void *handle);

/* NULL if unknown. Never touches what the handle points at. */
static inline struct object *object_find_any(struct thread *thread, const void *handle)
{
    struct object *object = thread->objects[slot_of((uintptr_t)handle, OBJECT_CACHE_BITS)];
    if (UNLIKELY(!object || !handle ||
                 atomic_load_explicit(&object->handle, memory_order_acquire) != handle))
        object = object_find_uncached(thread, handle);
    return object;
}

static inline struct object *object_find(struct thread *thread, const void *handle,
                                         enum object_kind kind)
{
    struct object *object = object_find_any(thread, handle);
    return object && object->kind == kind ? object : NULL;
}

static inline uint32_t object_id(const struct object *object)
{
    return object ? object->id : 0;
}

static inline struct backlog *backlog_for_queue(const struct object *queue)
{
    return backlog_create(queue->target, queue->queue.habits,
                          queue->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

void object_retain(struct object *object);

/* Call before the driver does, which may reuse the handle at once. True for the last reference,
 * after which the object must not be touched.
 */
bool object_release(struct object *object);

void objects_after_fork(void);

#endif
