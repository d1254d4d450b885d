/* Many threads, queues or kernels. The argument says how many, or how many rounds. */
#include "tests/recording/scenario.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 4 };

static cl_command_queue shared_queues[2];
static _Atomic(cl_event) passed_on;
static atomic_long callbacks_due;

static void fill(cl_command_queue queue, cl_mem buffer, cl_event *event)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, WRITE_BYTES, 0, NULL, event));
}

static void enqueue_from_callback(cl_event event, cl_int status, void *own_lane)
{
    const struct lane *own = own_lane;
    (void)event;
    CHECK(status);
    fill(shared_queues[0], own->output, NULL);
    callbacks_due--;
}

/* Each event is waited for and released by whichever thread comes next. */
static void pass_on(cl_event event)
{
    cl_event received = atomic_exchange(&passed_on, event);
    if (received) {
        CHECK(clWaitForEvents(1, &received));
        CHECK(clReleaseEvent(received));
    }
}

static void use_short_lived_objects(const struct lane *own)
{
    cl_command_queue queue = queue_open(&device, 0);
    cl_mem buffer =
        MADE(clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, LANE_BYTES, NULL, &status));
    void *pinned = MADE(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, LANE_BYTES, 0,
                                           NULL, NULL, &status));
    CHECK(clEnqueueReadBuffer(queue, own->input, CL_FALSE, 0, WRITE_BYTES, pinned, 0, NULL, NULL));
    CHECK(clEnqueueUnmapMemObject(queue, buffer, pinned, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
}

/* Seven commands a round. */
static void *stress_thread(void *own_lane)
{
    const struct lane *own = own_lane;
    for (long round = 0; round < count_argument(); round++) {
        cl_command_queue shared = shared_queues[round % 2];
        cl_event event;
        CHECK(clEnqueueWriteBuffer(shared, own->input, round % 3 == 0, 0, WRITE_BYTES, own->source,
                                   0, NULL, &event));
        callbacks_due++;
        CHECK(clSetEventCallback(event, CL_COMPLETE, enqueue_from_callback, own_lane));
        pass_on(event);
        CHECK(clSetKernelArg(own->kernel, 0, sizeof(cl_mem), &own->input));
        CHECK(clEnqueueTask(own->queue, own->kernel, 0, NULL, &event));
        while (status_of(event) != CL_COMPLETE)
            sched_yield();
        CHECK(clReleaseEvent(event));
        use_short_lived_objects(own);
        fill(shared, own->output, NULL);
        if (round % 16 == 0)
            CHECK(clFinish(shared));
    }
    return NULL;
}

static pthread_t start(void *(*run)(void *), void *data)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, data) != 0)
        errx(1, "cannot start a thread");
    return thread;
}

static void stress(void)
{
    static struct lane lanes[THREADS];
    pthread_t threads[THREADS];
    shared_queues[0] = lane.queue;
    shared_queues[1] = queue_open(&device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < THREADS; i++) {
        lanes[i] = lane_open(&device, LANE_BYTES, i % 2 ? CL_QUEUE_PROFILING_ENABLE : 0);
        threads[i] = start(stress_thread, &lanes[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pass_on(NULL);
    while (callbacks_due)
        sched_yield();
    CHECK(clFinish(shared_queues[0]));
    CHECK(clFinish(shared_queues[1]));
}

static void print_peak_kib(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("%ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
    if (status)
        fclose(status);
}

static void *write_once(void *unused)
{
    write_blocking(1);
    return unused;
}

static void short_threads(void)
{
    for (long i = count_argument(); i > 0; i--)
        pthread_join(start(write_once, NULL), NULL);
    print_peak_kib();
}

/* Never waited for. */
static void short_queues(void)
{
    for (long i = count_argument(); i > 0; i--) {
        cl_command_queue queue = queue_open(&device, 0);
        fill(queue, lane.input, NULL);
        CHECK(clReleaseCommandQueue(queue));
    }
    print_peak_kib();
}

static void short_kernels(void)
{
    for (long i = count_argument(); i > 0; i--) {
        cl_kernel kernel = MADE(clCreateKernel(device.program, "bump", &status));
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &lane.input));
        CHECK(clEnqueueTask(lane.queue, kernel, 0, NULL, NULL));
        CHECK(clReleaseKernel(kernel));
    }
    print_peak_kib();
}

/* A context, a queue and one command on each device of each platform. */
static void every_device(void)
{
    cl_platform_id platforms[8];
    cl_device_id ids[8];
    cl_uint platform_count, count;
    CHECK(clGetPlatformIDs(LENGTH(platforms), platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count; p++) {
        CHECK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, LENGTH(ids), ids, &count));
        for (cl_uint i = 0; i < count; i++) {
            struct device other = {
                ids[i], MADE(clCreateContext(NULL, 1, &ids[i], NULL, NULL, &status)), NULL};
            cl_command_queue queue = queue_open(&other, 0);
            fill(queue, MADE(clCreateBuffer(other.context, 0, LANE_BYTES, NULL, &status)), NULL);
            CHECK(clFinish(queue));
        }
    }
}

const struct scenario scenarios[] = {
    {"stress", stress},         {"threads", short_threads}, {"queues", short_queues},
    {"kernels", short_kernels}, {"devices", every_device},  {0},
};
