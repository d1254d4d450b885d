/* Forces profiling on queues, and hides that it did. */
#include <stdlib.h>

#include "interpose/api/known.h"
#include "interpose/api/query.h"
#include "interpose/api/taps.h"
#include "interpose/api/timing.h"
#include "interpose/base/settings.h"

#define PROFILING ((cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)

/* In words. A longer list, which no driver would accept, is passed on as it is. */
enum { MAX_LIST = 64 };

atomic_bool profiling_was_forced;

static void define_queue(struct thread *thread, struct object *object)
{
    struct queue_facts *queue = &object->queue;
    queue->is_in_window = false; /* a forked child's file has none open */
    struct cltap_queue record = {
        .id = object->id,
        .device = object_id(device_of(thread, object->target, queue->device)),
        .context = known_id(thread, queue->context, OBJECT_CONTEXT),
        .properties = queue->properties,
    };
    bool keeps_profiling = queue->follows_windows && !queue->is_switched;
    unsigned flags =
        (queue->hides_profiling ? CLTAP_QUEUE_PROFILING_FORCED : 0) |
        (queue->backlog && !queue->habits->may_be_polled ? CLTAP_QUEUE_ASKED_AFTER_WAITS : 0) |
        (keeps_profiling ? CLTAP_QUEUE_EVENTS_SAMPLED : 0);
    writer_append(&thread->writer, CLTAP_RECORD_QUEUE, flags, &record, sizeof record);
}

static void clean_up_queue(struct object *object)
{
    if (object->queue.backlog)
        backlog_abandon(object->queue.backlog);
    free(object->queue.asked_list);
}

static bool may_be_timed(cl_command_queue_properties properties)
{
    return !settings.host_timing && !(properties & CL_QUEUE_ON_DEVICE);
}

/* NULL without memory; such a queue is left as the program asked. */
static struct object *new_queue(struct call *call, cl_context context, cl_device_id device,
                                cl_command_queue_properties properties)
{
    static const struct object_class class = {OBJECT_QUEUE, define_queue, clean_up_queue};
    struct object *object = object_new(&class, call->target);
    if (object) {
        object->queue.context = context;
        object->queue.device = device;
        object->queue.properties = properties;
    }
    return object;
}

static bool wants_forcing(const struct object *object)
{
    return object && may_be_timed(object->queue.properties) &&
           !(object->queue.properties & PROFILING);
}

/* A queue that is timed only now and then is made as the program asked, if its profiling can be
 * switched on later. The device must be one that the driver has accepted before.
 */
static bool wants_switching(struct call *call, const struct object *object)
{
    return (settings.timing == CLTAP_TIMING_SAMPLED || settings.paused) && wants_forcing(object) &&
           object_find(call->thread, object->queue.device, OBJECT_DEVICE) &&
           habits_of(call->target, object->queue.device)->has_profiling_switch;
}

/* Tries the profiling switch on a queue that was made as the program asked. If it does not work,
 * releases the queue and returns NULL.
 */
static cl_command_queue try_switch(struct object *object, cl_command_queue handle)
{
    if (handle && !switch_profiling(object->target, handle, true)) {
        DRIVER(object->target, clReleaseCommandQueue)(handle);
        return NULL;
    }
    object->queue.is_switched = handle;
    object->queue.is_profiling = handle && !switch_profiling(object->target, handle, false);
    return handle;
}

static void start_timing(struct object *object, bool was_forced)
{
    struct queue_facts *queue = &object->queue;
    queue->hides_profiling = was_forced;
    if (was_forced)
        profiling_was_forced = true;
    queue->habits = habits_of(object->target, queue->device);
    if (may_be_timed(queue->properties) && (was_forced || queue->properties & PROFILING))
        queue->backlog = backlog_for_queue(object);
    queue->follows_windows =
        queue->backlog && (settings.timing == CLTAP_TIMING_SAMPLED || queue->is_switched);
}

struct object *queue_of(struct call *call, cl_command_queue handle)
{
    struct object *object = object_find(call->thread, handle, OBJECT_QUEUE);
    if (object || !handle)
        return object;
#define ASK_QUEUE(name, type) ASK(call->target, clGetCommandQueueInfo, handle, name, type)
    object = new_queue(call, ASK_QUEUE(CL_QUEUE_CONTEXT, cl_context),
                       ASK_QUEUE(CL_QUEUE_DEVICE, cl_device_id),
                       ASK_QUEUE(CL_QUEUE_PROPERTIES, cl_command_queue_properties));
    if (object)
        start_timing(object, false);
    return object_adopt(call->thread, object, handle);
}

static cl_command_queue made_queue(struct call *call, struct object *object,
                                   cl_command_queue handle, const cl_int *status, bool was_forced)
{
    if (!call_made(call, handle, status)) {
        object_discard(object);
        return NULL;
    }
    if (object)
        start_timing(object, was_forced);
    name_made_object(call, object, handle);
    call_complete(call);
    /* A program with a queue for each command would otherwise outrun the sweeps. */
    release_finished_events(call, SWEEP_SOME);
    return handle;
}

/* If the forced call fails, the program gets the answer to its own. */
cl_command_queue tap_clCreateCommandQueue(struct call *call, cl_context context,
                                          cl_device_id device,
                                          cl_command_queue_properties properties, cl_int *status)
{
    clCreateCommandQueue_function *create = REAL(call, clCreateCommandQueue);
    struct object *object = new_queue(call, context, device, properties);
    bool is_switching = wants_switching(call, object);
    call_start_on(call, 0, 0);
    cl_command_queue forced =
        is_switching ? try_switch(object, create(context, device, properties, status)) : NULL;
    if (!forced && wants_forcing(object))
        forced = create(context, device, properties | PROFILING, status);
    return made_queue(call, object, forced ? forced : create(context, device, properties, status),
                      status, forced);
}

struct property_list {
    cl_queue_properties forced[MAX_LIST + 3];
    cl_command_queue_properties asked_flags;
    size_t asked_size; /* in bytes, with its final 0 */
    bool is_whole;
};

static void read_list(const cl_queue_properties *asked, struct property_list *list)
{
    size_t length = 0;
    bool has_flags = false;
    for (; asked && length < MAX_LIST && asked[length]; length += 2) {
        bool is_flags = asked[length] == CL_QUEUE_PROPERTIES;
        list->forced[length] = asked[length];
        list->forced[length + 1] = asked[length + 1] | (is_flags ? PROFILING : 0);
        list->asked_flags |= is_flags ? asked[length + 1] : 0;
        has_flags |= is_flags;
    }
    list->asked_size = asked ? (length + 1) * sizeof *asked : 0;
    list->is_whole = length < MAX_LIST;
    if (!has_flags) {
        list->forced[length] = CL_QUEUE_PROPERTIES;
        list->forced[length + 1] = PROFILING;
    }
}

static bool keep_asked_list(struct queue_facts *queue, const void *asked, size_t size)
{
    queue->asked_list = malloc(size + 1);
    if (!queue->asked_list)
        trace_note_no_memory();
    else if (size)
        memcpy(queue->asked_list, asked, queue->asked_list_size = size);
    return queue->asked_list;
}

cl_command_queue tap_clCreateCommandQueueWithProperties(struct call *call, cl_context context,
                                                        cl_device_id device,
                                                        const cl_queue_properties *asked,
                                                        cl_int *status)
{
    clCreateCommandQueueWithProperties_function *create = call->real;
    struct property_list list = {0};
    if (context && device) /* else the call is refused before its list is looked at */
        read_list(asked, &list);
    struct object *object = new_queue(call, context, device, list.asked_flags);
    bool is_forcing = wants_forcing(object) && list.is_whole &&
                      keep_asked_list(&object->queue, asked, list.asked_size);
    bool is_switching = is_forcing && wants_switching(call, object);
    call_start_on(call, 0, 0);
    cl_command_queue forced =
        is_switching ? try_switch(object, create(context, device, asked, status)) : NULL;
    if (!forced && is_forcing)
        forced = create(context, device, list.forced, status);
    return made_queue(call, object, forced ? forced : create(context, device, asked, status),
                      status, forced);
}

cl_command_queue tap_clCreateCommandQueueWithPropertiesKHR(struct call *call, cl_context context,
                                                           cl_device_id device,
                                                           const cl_queue_properties_khr *asked,
                                                           cl_int *status)
{
    return tap_clCreateCommandQueueWithProperties(call, context, device, asked, status);
}

static void hide_flag(void *flags)
{
    cl_command_queue_properties shown;
    memcpy(&shown, flags, sizeof shown); /* the program's bytes need not be aligned */
    shown &= ~PROFILING;
    memcpy(flags, &shown, sizeof shown);
}

/* Drivers disagree on whether an empty property list reads back as one word or as none. To find
 * out, we make a second queue with the program's own list, and ask that.
 */
static size_t shown_list_size(const struct target *target, const struct queue_facts *queue)
{
    size_t size = queue->asked_list_size;
    clCreateCommandQueueWithProperties_function *create =
        DRIVER(target, clCreateCommandQueueWithProperties);
    cl_command_queue twin = size == sizeof *queue->asked_list && create
                                ? create(queue->context, queue->device, queue->asked_list, NULL)
                                : NULL;
    if (twin) {
        DRIVER(target, clGetCommandQueueInfo)(twin, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size);
        DRIVER(target, clReleaseCommandQueue)(twin);
    }
    return size ? queue->asked_list_size : 0;
}

cl_int tap_clGetCommandQueueInfo(struct call *call, cl_command_queue handle,
                                 cl_command_queue_info name, size_t size, void *value,
                                 size_t *size_returned)
{
    clGetCommandQueueInfo_function *query = REAL(call, clGetCommandQueueInfo);
    if (name == CL_QUEUE_REFERENCE_COUNT)
        release_finished_events(call, SWEEP_ALL);
    const struct object *object = object_find(call->thread, handle, OBJECT_QUEUE);
    const struct queue_facts *queue = object ? &object->queue : NULL;
    start_query(call, handle, name, 0, value);
    if (name == CL_QUEUE_PROPERTIES_ARRAY && queue && queue->asked_list) {
        size_t forced_size; /* asked only to learn whether the driver knows this query */
        cl_int status = query(handle, name, 0, NULL, &forced_size);
        if (status == CL_SUCCESS)
            status = answer_query(queue->asked_list, shown_list_size(call->target, queue), size,
                                  value, size_returned);
        return call_returned(call, status);
    }
    cl_int status = call_returned(call, query(handle, name, size, value, size_returned));
    if (!status && name == CL_QUEUE_PROPERTIES && queue && queue->hides_profiling && value &&
        size >= sizeof(cl_command_queue_properties))
        hide_flag(value);
    return status;
}

/* If the program turns profiling off on a queue that we time, it stays on, and is hidden from then
 * on.
 */
cl_int tap_clSetCommandQueueProperty(struct call *call, cl_command_queue handle,
                                     cl_command_queue_properties flags, cl_bool enable,
                                     cl_command_queue_properties *old_flags)
{
    struct object *object = object_find(call->thread, handle, OBJECT_QUEUE);
    struct queue_facts *queue = object ? &object->queue : NULL;
    bool is_timed = queue && (queue->backlog || queue->hides_profiling);
    cl_command_queue_properties passed = is_timed && !enable ? flags & ~PROFILING : flags;
    call_start_on(call, object_id(object), 0);
    cl_int status = REAL(call, clSetCommandQueueProperty)(handle, passed, enable, old_flags);
    if (call_returned(call, status) || !is_timed)
        return status;
    if (old_flags && queue->hides_profiling)
        hide_flag(old_flags);
    if (flags & PROFILING)
        queue->hides_profiling = !enable;
    if (flags & PROFILING && enable)
        queue->is_profiling = true;
    if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE && queue->backlog)
        backlog_set_out_of_order(queue->backlog, enable);
    return status;
}
