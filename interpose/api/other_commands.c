/* Commands of which only the queue, the wait list and the times are recorded. */
#include "interpose/api/command.h"
#include "interpose/api/taps.h"
#include "interpose/state/hashing.h"

/* Takes the types of the arguments between the queue and the wait list. */
#define DEFINE_TAP(name, ...)                                                                      \
    cl_int tap_##name(struct call *call, cl_command_queue queue AND_PARAMETERS(__VA_ARGS__),       \
                      EVENT_PARAMETERS)                                                            \
    {                                                                                              \
        struct command command = COMMAND(0);                                                       \
        command_start(&command);                                                                   \
        return command_returned(&command, REAL(call, name)(queue AND_ARGUMENTS(__VA_ARGS__),       \
                                                           EVENT_ARGUMENTS(command)));             \
    }

DEFINE_TAP(clEnqueueMarkerWithWaitList)
DEFINE_TAP(clEnqueueBarrierWithWaitList)
DEFINE_TAP(clEnqueueAcquireGLObjects, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueReleaseGLObjects, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueAcquireEGLObjectsKHR, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueReleaseEGLObjectsKHR, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueAcquireExternalMemObjectsKHR, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueReleaseExternalMemObjectsKHR, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueAcquireVA_APIMediaSurfacesINTEL, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueReleaseVA_APIMediaSurfacesINTEL, cl_uint, const cl_mem *)
DEFINE_TAP(clEnqueueSignalSemaphoresKHR, cl_uint, const void *, const cl_ulong *)
DEFINE_TAP(clEnqueueWaitSemaphoresKHR, cl_uint, const void *, const cl_ulong *)
DEFINE_TAP(clEnqueueMemAdviseINTEL, const void *, size_t, cl_mem_advice_intel)

cl_int tap_clEnqueueNativeKernel(struct call *call, cl_command_queue queue, native_kernel function,
                                 void *arguments, size_t size, cl_uint count, const cl_mem *objects,
                                 const void **places, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    hashing_note_other_observer();
    command_start(&command);
    cl_int status = REAL(call, clEnqueueNativeKernel)(queue, function, arguments, size, count,
                                                      objects, places, EVENT_ARGUMENTS(command));
    return command_returned(&command, status);
}

/* With no event it is an error, and must stay one. */
cl_int tap_clEnqueueMarker(struct call *call, cl_command_queue queue, cl_event *event)
{
    struct command command = {call, queue, .event = event, .takes_no_event = !event};
    command_start(&command);
    return command_returned(&command, REAL(call, clEnqueueMarker)(queue, event));
}

cl_int tap_clEnqueueBarrier(struct call *call, cl_command_queue queue)
{
    struct command command = {call, queue, .takes_no_event = true};
    command_start(&command);
    return command_returned(&command, REAL(call, clEnqueueBarrier)(queue));
}

cl_int tap_clEnqueueWaitForEvents(struct call *call, cl_command_queue queue, cl_uint count,
                                  const cl_event *events)
{
    struct command command = {call, queue, count, .waits = events, .takes_no_event = true};
    command_start(&command);
    return command_returned(&command, REAL(call, clEnqueueWaitForEvents)(queue, count, events));
}

/* Without a list of queues, it runs on the one that it was recorded for. */
cl_int tap_clEnqueueCommandBufferKHR(struct call *call, cl_uint count, cl_command_queue *queues,
                                     cl_command_buffer_khr buffer, EVENT_PARAMETERS)
{
    cl_command_queue queue = count && queues ? queues[0] : NULL;
    struct command command = COMMAND(0);
    command.has_own_queue = !queues;
    command_start(&command);
    cl_int status =
        REAL(call, clEnqueueCommandBufferKHR)(count, queues, buffer, EVENT_ARGUMENTS(command));
    return command_returned(&command, status);
}
