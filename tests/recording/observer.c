/* Prints all that a program could tell cltap by. With and without it, the output must match. */
#include "tests/recording/scenario.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>

#define SHOW(call) printf("%d: %.60s = %d\n", __LINE__, #call, (int)(call))

static void show_stamps(cl_event event)
{
    cl_ulong stamp = 0;
    SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL));
    SHOW(stamp != 0);
}

static void show_properties(cl_command_queue queue)
{
    cl_ulong words[8] = {0};
    size_t size = 1;
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof *words, words, NULL));
    SHOW(words[0]);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof words, words, &size));
    for (size_t i = 0; i < size / sizeof *words; i++)
        SHOW(words[i]);
    SHOW(size);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, words, NULL));
}

/* Some drivers refuse to make an out-of-order one. */
static void show_queue(cl_command_queue queue)
{
    if (!queue)
        return;
    show_properties(queue);
    cl_event event = write_after(queue, NULL);
    CHECK(clFinish(queue));
    show_stamps(event);
    CHECK(clReleaseCommandQueue(queue));
    show_stamps(event);
    CHECK(clReleaseEvent(event));
}

static void show_queues_made_by(clCreateCommandQueueWithPropertiesKHR_fn create)
{
    const cl_queue_properties *lists[] = {
        NULL,
        (cl_queue_properties[]){0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };
    for (size_t i = 0; i < LENGTH(lists); i++)
        show_queue(create(device.context, device.id, lists[i], NULL));
    cl_int status;
    SHOW(!create(device.context, device.id, (cl_queue_properties[]){12345, 1, 0}, &status));
    SHOW(status);
}

static void old_queues(void)
{
    show_queue(queue_open(&device, 0));
    show_queue(clCreateCommandQueue(device.context, device.id,
                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL));
    show_queue(queue_open(&device, CL_QUEUE_PROFILING_ENABLE));
}

/* Eight commands. */
static void queues(void)
{
    old_queues();
    show_queues_made_by(clCreateCommandQueueWithProperties);
}

static void extension_queues(void)
{
    show_queues_made_by(EXTENSION(clCreateCommandQueueWithPropertiesKHR));
}

static void switching(void)
{
    for (int i = 0; i < 3; i++) {
        cl_command_queue_properties old = 0;
        SHOW(clSetCommandQueueProperty(lane.queue, CL_QUEUE_PROFILING_ENABLE, i == 1, &old));
        SHOW(old);
        CHECK(clRetainCommandQueue(lane.queue));
        show_queue(lane.queue);
    }
}

static atomic_bool was_called;

static void show_stamps_in_callback(cl_event event, cl_int status, void *unused)
{
    (void)status, (void)unused;
    show_stamps(event);
    was_called = true;
}

static void released_event(void)
{
    cl_event gate = MADE(clCreateUserEvent(device.context, &status));
    cl_event event = write_after(lane.queue, gate);
    CHECK(clSetEventCallback(event, CL_COMPLETE, show_stamps_in_callback, NULL));
    CHECK(clReleaseEvent(event));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    while (!was_called)
        usleep(100);
}

static void note_destroyed(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    puts("destroyed");
}

#define SHOW_COUNT(query, object, name)                                                            \
    (CHECK(query(object, name, sizeof count, &count, NULL)), SHOW(count))

static void references(void)
{
    cl_uint count;
    cl_event gate = MADE(clCreateUserEvent(device.context, &status));
    cl_event event = write_after(lane.queue, gate);
    SHOW_COUNT(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    write_blocking(1);
    CHECK(clFinish(lane.queue));
    SHOW_COUNT(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    CHECK(clReleaseEvent(event));
    SHOW_COUNT(clGetCommandQueueInfo, lane.queue, CL_QUEUE_REFERENCE_COUNT);
    SHOW_COUNT(clGetMemObjectInfo, lane.input, CL_MEM_REFERENCE_COUNT);
    SHOW_COUNT(clGetContextInfo, device.context, CL_CONTEXT_REFERENCE_COUNT);
    CHECK(clSetMemObjectDestructorCallback(lane.input, note_destroyed, NULL));
    SHOW(clReleaseKernel(lane.kernel));
    SHOW(clReleaseMemObject(lane.input));
}

static int entries_in(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* Enough calls to fill several chunks. */
static void process(void)
{
    int changes = 0;
    for (int i = 0; i < 2000; i++) {
        errno = EDOM;
        write_blocking(1);
        changes += errno != EDOM;
    }
    SHOW(changes);
    SHOW(entries_in("/proc/self/fd"));
    SHOW(entries_in("/proc/self/task"));
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        SHOW((action.sa_handler != SIG_DFL) + 2 * sigismember(&blocked, number));
    }
}

/* The driver refuses these without reading the arrays, which are not there. */
static void bad_arguments(void)
{
    cl_command_queue q = lane.queue;
    void *nowhere = (void *)8, *other = lane.kernel;
    cl_event event = NULL;
    cl_int status;
    SHOW(clEnqueueWriteBuffer(NULL, lane.input, CL_TRUE, 0, 4, nowhere, 9, nowhere, &event));
    SHOW(clEnqueueWriteBuffer(other, lane.input, CL_TRUE, 0, 4, nowhere, 9, nowhere, NULL));
    SHOW(clEnqueueWriteBuffer(q, NULL, CL_FALSE, 0, 4, nowhere, 0, NULL, &event));
    SHOW(clEnqueueWriteBuffer(q, lane.input, CL_FALSE, 0, SIZE_MAX / 2, nowhere, 0, NULL, NULL));
    SHOW(clEnqueueReadBuffer(q, other, CL_TRUE, 0, 4, nowhere, 0, NULL, NULL));
    SHOW(clEnqueueReadBuffer(q, lane.input, CL_TRUE, 0, 4, NULL, 0, NULL, NULL));
    SHOW(clEnqueueMarkerWithWaitList(q, 2, NULL, NULL));
    SHOW(clEnqueueMarkerWithWaitList(q, 0, nowhere, NULL));
    SHOW(clEnqueueMarkerWithWaitList(q, 1 << 30, (cl_event[]){NULL}, NULL));
    SHOW(clEnqueueMarker(q, NULL));
    SHOW(clEnqueueReadBufferRect(q, lane.input, CL_TRUE, NULL, NULL, NULL, 0, 0, 0, 0, nowhere, 0,
                                 NULL, NULL));
    SHOW(clEnqueueReadImage(q, NULL, CL_TRUE, nowhere, nowhere, 0, 0, nowhere, 0, NULL, NULL));
    SHOW(clEnqueueNDRangeKernel(q, lane.kernel, 1000, nowhere, nowhere, nowhere, 0, NULL, NULL));
    SHOW(clEnqueueNDRangeKernel(q, NULL, 1, nowhere, nowhere, nowhere, 0, NULL, NULL));
    SHOW(clEnqueueMigrateMemObjects(q, 3, NULL, 0, 0, NULL, NULL));
    SHOW(clEnqueueUnmapMemObject(q, NULL, nowhere, 0, NULL, NULL));
    SHOW(!clEnqueueMapBuffer(q, NULL, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL));
    SHOW(clSetKernelArg(NULL, 0, 8, nowhere));
    SHOW(clSetKernelArg(lane.kernel, 99, 8, nowhere));
    SHOW(clWaitForEvents(1, NULL));
    SHOW(clWaitForEvents(1, (cl_event[]){other}));
    SHOW(clGetEventInfo(NULL, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    SHOW(clGetEventProfilingInfo(other, CL_PROFILING_COMMAND_END, 8, nowhere, NULL));
    SHOW(clSetEventCallback(NULL, CL_COMPLETE, show_stamps_in_callback, NULL));
    SHOW(clGetCommandQueueInfo(q, CL_QUEUE_PROPERTIES, 1, nowhere, NULL));
    SHOW(!clCreateBuffer(NULL, 0, 4, NULL, NULL));
    SHOW(!clCreateCommandQueue(device.context, NULL, 0, NULL));
    SHOW(!clCreateCommandQueueWithProperties(NULL, device.id, nowhere, NULL));
    SHOW(!clCreateKernel(device.program, NULL, NULL));
    SHOW(clFinish(NULL));
    SHOW(clReleaseEvent(NULL));
    SHOW(clReleaseMemObject(other));
    SHOW(clReleaseCommandQueue(NULL));
    printf("event %s\n", event ? "set" : "untouched");
}

const struct scenario scenarios[] = {
    {"queues", queues},
    {"old-queues", old_queues},
    {"extension-queues", extension_queues},
    {"switching", switching},
    {"released-event", released_event},
    {"references", references},
    {"process", process},
    {"bad-arguments", bad_arguments},
    {0},
};
