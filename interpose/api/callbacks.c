/* Stands between the driver and the program's callbacks, so that the calls made in one are known
 * to be the program's, and so that nothing is collected there.
 */
#include <stdlib.h>

#include "interpose/api/lifetimes.h"
#include "interpose/api/taps.h"
#include "interpose/state/events.h"
#include "interpose/state/hashing.h"

struct callback {
    void *function, *data;
    struct event_facts event;
    enum object_kind kind; /* of a destructor's object */
    bool is_counted;       /* in that object */
};

/* What a thread was doing when the driver called back. */
struct interruption {
    const void *callback;
    const struct target *target;
    bool is_in_driver; /* or in our code, which releases events */
};

/* NULL without memory: the driver is then given the program's own. */
static struct callback *wrap(void *function, void *data)
{
    hashing_note_other_observer();
    struct callback *callback = function ? malloc(sizeof *callback) : NULL;
    if (callback)
        *callback = (struct callback){.function = function, .data = data};
    return callback;
}

static struct interruption enter_callback(const struct callback *callback)
{
    struct interruption outer = {.callback = current_callback, .is_in_driver = true};
    current_callback = callback->function;
    if (current_thread) {
        outer.target = current_thread->target;
        outer.is_in_driver = current_thread->is_in_driver;
        current_thread->target = NULL;
        visit_set_in_driver(current_thread, true);
    }
    return outer;
}

/* Each callback runs once. */
static void leave_callback(struct callback *callback, struct interruption outer)
{
    current_callback = outer.callback;
    if (current_thread) {
        current_thread->target = outer.target;
        visit_set_in_driver(current_thread, outer.is_in_driver);
    }
    free(callback);
}

static cl_int registered(struct call *call, struct callback *callback, cl_int status)
{
    if (call_returned(call, status) != CL_SUCCESS)
        free(callback);
    return status;
}

static void on_event(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    if (callback->event.backlog && status <= CL_COMPLETE)
        backlog_note_end(NULL, callback->event.backlog, callback->event.serial, status);
    struct interruption outer = enter_callback(callback);
    ((event_callback)callback->function)(event, status, callback->data);
    leave_callback(callback, outer);
}

cl_int tap_clSetEventCallback(struct call *call, cl_event event, cl_int when,
                              event_callback function, void *data)
{
    struct callback *callback = wrap(function, data);
    if (callback && when == CL_COMPLETE)
        event_find(event, &callback->event);
    call_start_plain(call);
    cl_int status = REAL(call, clSetEventCallback)(event, when, callback ? on_event : function,
                                                   callback ? callback : data);
    return registered(call, callback, status);
}

static void count_destructor(struct call *call, struct callback *callback, const void *handle,
                             enum object_kind kind)
{
    struct object *object = object_find(call->thread, handle, kind);
    callback->kind = kind;
    callback->is_counted = object;
    if (object)
        object->destructors++;
}

/* The callback is counted after the driver has it. It cannot run before that, since the program
 * holds the object during the call.
 */
#define DEFINE_DESTRUCTOR_TAP(name, type, callback_type, object_kind)                              \
    static void on_##type##_destroyed(type handle, void *data)                                     \
    {                                                                                              \
        struct callback *callback = data;                                                          \
        if (callback->is_counted)                                                                  \
            destructor_was_called(callback->kind);                                                 \
        struct interruption outer = enter_callback(callback);                                      \
        ((callback_type)callback->function)(handle, callback->data);                               \
        leave_callback(callback, outer);                                                           \
    }                                                                                              \
    cl_int tap_##name(struct call *call, type handle, callback_type function, void *data)          \
    {                                                                                              \
        struct callback *callback = wrap(function, data);                                          \
        call_start_plain(call);                                                                    \
        cl_int status = REAL(call, name)(handle, callback ? on_##type##_destroyed : function,      \
                                         callback ? callback : data);                              \
        if (registered(call, callback, status) == CL_SUCCESS && callback)                          \
            count_destructor(call, callback, handle, object_kind);                                 \
        return status;                                                                             \
    }

DEFINE_DESTRUCTOR_TAP(clSetMemObjectDestructorCallback, cl_mem, memory_callback, OBJECT_MEMORY)
DEFINE_DESTRUCTOR_TAP(clSetContextDestructorCallback, cl_context, context_callback, OBJECT_CONTEXT)
DEFINE_DESTRUCTOR_TAP(clSetProgramReleaseCallback, cl_program, program_callback, OBJECT_PROGRAM)
