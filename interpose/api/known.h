/* What the files of taps need from each other. An object that we did not see made, say by a
 * vendor's extension, is *adopted*: we ask the driver about it. Adopt only a handle that the driver
 * has just accepted, since asking about a bad one could crash.
 */
#ifndef INTERPOSE_API_KNOWN_H
#define INTERPOSE_API_KNOWN_H

#include "interpose/api/call.h"
#include "interpose/state/objects.h"

/* Each finds or adopts. NULL without memory. */
struct object *device_of(struct thread *thread, const struct target *target, cl_device_id handle);
struct object *context_of(struct thread *thread, const struct target *target, cl_context handle);
struct object *queue_of(struct call *call, cl_command_queue handle);
struct object *memory_of(struct call *call, cl_mem handle);
struct object *kernel_of(struct call *call, cl_kernel handle);

static inline uint32_t known_id(struct thread *thread, const void *handle, enum object_kind kind)
{
    return object_id(object_find(thread, handle, kind));
}

/* Starts the record of a clGet*Info call. `qualifier` is the device or index that it also names.
 * Asking for the size alone is another question than asking for the value.
 */
void start_query(struct call *call, const void *handle, cl_uint name, uintptr_t qualifier,
                 const void *value);

/* NULL if the context is unknown. */
cl_device_id first_device_of(struct call *call, cl_context context);

/* Writes a struct cltap_memory. */
void define_memory(struct thread *thread, struct object *memory);
void forget_mappings(struct object *memory);

/* The SVM or USM allocation that holds the address, or NULL. */
struct object *allocation_holding(struct thread *thread, const void *pointer);

/* Whether any queue has had profiling forced on it. */
extern INTERNAL atomic_bool profiling_was_forced;

/* For a call begun with call_start_on: adds the object, which may be NULL, and records its id. */
void name_made_object(struct call *call, struct object *object, const void *handle);

/* Our events may keep other objects alive. Call before the program could notice. */
void release_finished_events(struct call *call, enum sweep sweep);

#endif
