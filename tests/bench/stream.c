/* Rounds of write, kernel, copy and read, with a clFinish after every 256 commands.
 * Prints the nanoseconds that a command took a thread, then the device's name.
 */
#include "tests/bench/workload.h"

#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUND = 4, BATCH = 256, MAX_THREADS = 64, WORK_ITEMS = 16 };

static struct {
    int commands; /* for each thread */
    int threads;
    int bytes;
    int queues;   /* each thread uses this many, one after another */
    int pending;  /* commands held back on another queue all the while */
    int blocking; /* writes and reads block */
    int floor;    /* the program times its own commands, and stores nothing */
    int memcpy;   /* the host also copies what each write and read moves */
} settings = {.commands = 1 << 20, .threads = 1, .bytes = 64, .queues = 1};

static struct device device;
static pthread_barrier_t all_warm;

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static cl_command_queue_properties queue_properties(void)
{
    return settings.floor ? CL_QUEUE_PROFILING_ENABLE : 0;
}

static cl_event *wanted(cl_event *event)
{
    return settings.floor ? event : NULL;
}

static void enqueue_round(const struct lane *lane, size_t bytes, cl_event *events)
{
    const size_t work_items = WORK_ITEMS;
    CHECK(clEnqueueWriteBuffer(lane->queue, lane->input, settings.blocking, 0, bytes, lane->source,
                               0, NULL, wanted(&events[0])));
    CHECK(clEnqueueNDRangeKernel(lane->queue, lane->kernel, 1, NULL, &work_items, NULL, 0, NULL,
                                 wanted(&events[1])));
    CHECK(clEnqueueCopyBuffer(lane->queue, lane->input, lane->output, 0, 0, bytes, 0, NULL,
                              wanted(&events[2])));
    CHECK(clEnqueueReadBuffer(lane->queue, lane->output, settings.blocking, 0, bytes,
                              lane->destination, 0, NULL, wanted(&events[3])));
    if (settings.memcpy) {
        memcpy(lane->destination, lane->source, bytes);
        memcpy(lane->source, lane->destination, bytes);
    }
}

static void read_stamps(cl_event event)
{
    cl_ulong stamp;
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++)
        CHECK(clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL));
    CHECK(clReleaseEvent(event));
}

static void run_commands(const struct lane *lane, int left)
{
    cl_event events[BATCH];
    while (left > 0) {
        int count = 0;
        for (; count < BATCH && left > 0; count += ROUND, left -= ROUND)
            enqueue_round(lane, settings.bytes, &events[count]);
        CHECK(clFinish(lane->queue));
        for (int i = 0; settings.floor && i < count; i++)
            read_stamps(events[i]);
    }
}

static void *run_thread(void *elapsed_ns)
{
    struct lane lane = lane_open(&device, settings.bytes, queue_properties());
    run_commands(&lane, ROUND);
    pthread_barrier_wait(&all_warm);
    double start = now_ns();
    for (int i = 0; i < settings.queues; i++) {
        if (i > 0) {
            CHECK(clReleaseCommandQueue(lane.queue));
            lane.queue = queue_open(&device, queue_properties());
        }
        run_commands(&lane, settings.commands / settings.queues);
    }
    *(double *)elapsed_ns = now_ns() - start;
    return NULL;
}

static double run_threads(void)
{
    pthread_t threads[MAX_THREADS];
    double elapsed_ns[MAX_THREADS], sum = 0;
    int count = settings.threads;
    pthread_barrier_init(&all_warm, NULL, count);
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run_thread, &elapsed_ns[i]) != 0)
            errx(1, "cannot start a thread");
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        sum += elapsed_ns[i];
    }
    return sum / count / settings.commands;
}

static double run_beside_backlog(void)
{
    struct lane lane = lane_open(&device, settings.bytes, 0);
    cl_int result, status;
    cl_event gate = clCreateUserEvent(device.context, &result), last = NULL;
    check_result(result, "clCreateUserEvent");
    for (int i = 1; i <= settings.pending; i++)
        CHECK(clEnqueueWriteBuffer(lane.queue, lane.input, CL_FALSE, 0, settings.bytes, lane.source,
                                   1, &gate, i == settings.pending ? &last : NULL));
    double ns = run_threads();
    CHECK(clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    if (status == CL_COMPLETE)
        errx(1, "the driver did not hold the pending commands back");
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(lane.queue));
    return ns;
}

static void read_settings(int argc, char **argv)
{
    static const struct option options[] = {
        {"commands", required_argument, &settings.commands, 0},
        {"threads", required_argument, &settings.threads, 0},
        {"bytes", required_argument, &settings.bytes, 0},
        {"queues", required_argument, &settings.queues, 0},
        {"pending", required_argument, &settings.pending, 0},
        {"blocking", no_argument, &settings.blocking, 1},
        {"floor", no_argument, &settings.floor, 1},
        {"memcpy", no_argument, &settings.memcpy, 1},
        {0},
    };
    for (int found, index; (found = getopt_long(argc, argv, "", options, &index)) != -1;) {
        if (found == '?')
            exit(2);
        if (options[index].has_arg && (*options[index].flag = strtol(optarg, NULL, 10)) < 1)
            errx(2, "--%s must be at least 1", options[index].name);
    }
    if (settings.threads > MAX_THREADS || settings.bytes < WORK_ITEMS * (int)sizeof(cl_uint))
        errx(2, "too many threads, or too few bytes");
}

int main(int argc, char **argv)
{
    read_settings(argc, argv);
    device = device_open();
    char name[256];
    CHECK(clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("%.1f %s\n", settings.pending ? run_beside_backlog() : run_threads(), name);
    return 0;
}
