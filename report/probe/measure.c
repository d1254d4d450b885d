#include "report/probe/measure.h"

#include "report/base/clock.h"
#include "report/base/samples.h"
#include "report/probe/opencl.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    MIB = 1 << 20,
    TINY_SIZE = 4,
    LARGEST_SIZE = 64 * MIB,
    PINNING_SIZE = 16 * MIB,
    MIN_REPEATS = 3,
    MAX_REPEATS = 31,
    LARGE_REPEATS = 7, /* enough above a MiB, where a time is steady */
    WAITED_BATCH = 32,
    STREAMED_BATCH = 256,
    STAGE_COUNT = ROUTE_COUNT + TINY_COUNT,
};

enum timing { PLAIN, FLAGGED, PROFILED, TIMING_COUNT };

struct rig {
    cl_context context;
    cl_command_queue queue, profiling_queue;
    cl_kernel nothing;
    size_t size; /* of each buffer and each piece of memory */
    cl_mem buffer, other, host_buffer;
    void *pageable, *pinned;
    int64_t idle_finish_ns;
    int64_t deadline;
    int stages_done;
};

/* What a stage leaves of its share of the time goes to the later ones. */
static int64_t stage_deadline(const struct rig *rig)
{
    int64_t time = monotonic_ns();
    return time + (rig->deadline - time) / (STAGE_COUNT - rig->stages_done);
}

static void report_step(const struct rig *rig, double within_stage)
{
    child_step((rig->stages_done + within_stage) / STAGE_COUNT);
}

static void *new_pageable(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        child_fail("left too little memory to measure it");
    return memset(memory, 1, size);
}

static void *new_pinned(const struct rig *rig, size_t size, cl_mem *buffer)
{
    *buffer = MAKE(CreateBuffer, rig->context, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    void *memory = MAKE(EnqueueMapBuffer, rig->queue, *buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                        0, size, 0, NULL, NULL);
    return memset(memory, 1, size);
}

static size_t largest_size(cl_device_id device)
{
    cl_ulong allocation, memory;
    CALL(GetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof allocation, &allocation, NULL);
    CALL(GetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    return MAX(MIN(MIN(allocation, memory / 8), LARGEST_SIZE), MIB);
}

static void set_up(struct rig *rig, cl_device_id device)
{
    const char *source = "kernel void nothing(global int *unused) {}";
    rig->context = MAKE(CreateContext, NULL, 1, &device, NULL, NULL);
    rig->queue = MAKE(CreateCommandQueue, rig->context, device, 0);
    rig->profiling_queue =
        MAKE(CreateCommandQueue, rig->context, device, CL_QUEUE_PROFILING_ENABLE);
    report_step(rig, 0);
    cl_program program = MAKE(CreateProgramWithSource, rig->context, 1, &source, NULL);
    CALL(BuildProgram, program, 1, &device, NULL, NULL, NULL);
    report_step(rig, 0);
    rig->size = largest_size(device);
    rig->buffer = MAKE(CreateBuffer, rig->context, CL_MEM_READ_WRITE, rig->size, NULL);
    rig->other = MAKE(CreateBuffer, rig->context, CL_MEM_READ_WRITE, rig->size, NULL);
    rig->host_buffer = MAKE(CreateBuffer, rig->context, CL_MEM_ALLOC_HOST_PTR, rig->size, NULL);
    rig->pageable = new_pageable(rig->size);
    rig->pinned = new_pinned(rig, rig->size, &(cl_mem){NULL});
    rig->nothing = MAKE(CreateKernel, program, "nothing");
    CALL(SetKernelArg, rig->nothing, 0, sizeof(cl_mem), &rig->buffer);

    struct samples finishes = {0};
    for (int i = 0; i < MAX_REPEATS; i++) {
        int64_t start = monotonic_ns();
        CALL(Finish, rig->queue);
        samples_add(&finishes, monotonic_ns() - start);
    }
    rig->idle_finish_ns = samples_finish(&finishes).median;
}

static int64_t time_copy(const struct rig *rig, cl_mem to, size_t size)
{
    int64_t start = monotonic_ns();
    CALL(EnqueueCopyBuffer, rig->queue, rig->other, to, 0, 0, size, 0, NULL, NULL);
    CALL(Finish, rig->queue);
    return monotonic_ns() - start;
}

/* The device changes the buffer first, or a driver could hand back its last copy. */
static int64_t time_map(const struct rig *rig, cl_mem buffer, size_t size)
{
    time_copy(rig, buffer, size);
    int64_t start = monotonic_ns();
    void *mapped =
        MAKE(EnqueueMapBuffer, rig->queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL);
    CALL(EnqueueUnmapMemObject, rig->queue, buffer, mapped, 0, NULL, NULL);
    CALL(Finish, rig->queue);
    return monotonic_ns() - start;
}

static int64_t time_transfer(const struct rig *rig, enum route route, size_t size)
{
    if (route == ROUTE_COPY)
        return time_copy(rig, rig->buffer, size);
    if (route == ROUTE_MAP_PAGEABLE || route == ROUTE_MAP_PINNED)
        return time_map(rig, route == ROUTE_MAP_PINNED ? rig->host_buffer : rig->buffer, size);
    void *host =
        route == ROUTE_WRITE_PINNED || route == ROUTE_READ_PINNED ? rig->pinned : rig->pageable;
    int64_t start = monotonic_ns();
    if (route == ROUTE_READ_PAGEABLE || route == ROUTE_READ_PINNED) {
        CALL(EnqueueReadBuffer, rig->queue, rig->buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
        return monotonic_ns() - start;
    }
    /* A blocking write may return once the driver has its own copy of the data. */
    CALL(EnqueueWriteBuffer, rig->queue, rig->buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
    CALL(Finish, rig->queue);
    return monotonic_ns() - start - rig->idle_finish_ns;
}

static int64_t measure_point(const struct rig *rig, enum route route, size_t size, int64_t until)
{
    struct samples times = {0};
    time_transfer(rig, route, size);
    unsigned repeats = size > MIB ? LARGE_REPEATS : MAX_REPEATS;
    while (times.count < MIN_REPEATS || (times.count < repeats && monotonic_ns() < until))
        samples_add(&times, time_transfer(rig, route, size));
    int64_t median = samples_finish(&times).median;
    return MAX(median, 1);
}

/* Steps are finest where drivers change their method, from tens of KiB up. */
static size_t next_size(size_t size)
{
    return size * (size < 1024 ? 16 : size < 16384 ? 4 : 2);
}

/* On a slow device the curve ends where the next point would not fit in the time. */
static void measure_curve(const struct rig *rig, enum route route, struct curve *curve)
{
    int64_t deadline = stage_deadline(rig);
    size_t planned = 0;
    for (size_t size = TINY_SIZE; size <= rig->size; size = next_size(size))
        planned++;
    for (size_t size = TINY_SIZE; size <= rig->size; size = next_size(size)) {
        int64_t start = monotonic_ns(),
                share = (deadline - start) / (int64_t)(planned - curve->count);
        int64_t ns = measure_point(rig, route, size, start + share);
        curve->points[curve->count++] = (struct curve_point){size, ns};
        report_step(rig, (double)curve->count / planned);
        /* A busy machine is slow at the smallest sizes too, and those say nothing of bandwidth. */
        if (size >= MIB / 4 && monotonic_ns() + 2 * ns * (MIN_REPEATS + 1) > deadline)
            break;
    }
}

static void enqueue_tiny(const struct rig *rig, cl_command_queue queue, enum tiny_command command,
                         cl_bool waits, cl_event *event)
{
    static const size_t one = 1;
    if (command == TINY_WRITE)
        CALL(EnqueueWriteBuffer, queue, rig->buffer, waits, 0, TINY_SIZE, rig->pageable, 0, NULL,
             event);
    else if (command == TINY_READ)
        CALL(EnqueueReadBuffer, queue, rig->buffer, waits, 0, TINY_SIZE, rig->pageable, 0, NULL,
             event);
    else if (command == TINY_COPY)
        CALL(EnqueueCopyBuffer, queue, rig->other, rig->buffer, 0, 0, TINY_SIZE, 0, NULL, event);
    else
        CALL(EnqueueNDRangeKernel, queue, rig->nothing, 1, NULL, &one, NULL, 0, NULL, event);
    if (waits && (command == TINY_COPY || command == TINY_KERNEL))
        CALL(Finish, queue);
}

struct batch_time {
    int64_t enqueue_ns, total_ns; /* per command */
};

static struct batch_time time_batch(const struct rig *rig, enum tiny_command command,
                                    enum timing timing, cl_bool waits, int count)
{
    cl_event events[STREAMED_BATCH];
    cl_command_queue queue = timing == PLAIN ? rig->queue : rig->profiling_queue;
    int64_t start = monotonic_ns();
    for (int i = 0; i < count; i++)
        enqueue_tiny(rig, queue, command, waits, timing == PROFILED ? &events[i] : NULL);
    int64_t enqueued = monotonic_ns();
    CALL(Finish, queue);
    int64_t end = monotonic_ns();
    for (int i = 0; timing == PROFILED && i < count; i++)
        CALL(ReleaseEvent, events[i]);
    return (struct batch_time){(enqueued - start) / count, (end - start) / count};
}

/* The three kinds of timing take turns, so that drift is not taken for the cost of profiling. */
static void measure_tiny(const struct rig *rig, enum tiny_command command,
                         struct device_calibration *result)
{
    struct samples waited[TIMING_COUNT] = {0}, streamed[TIMING_COUNT] = {0},
                   enqueue[TIMING_COUNT] = {0};
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++)
        time_batch(rig, command, timing, CL_TRUE, 1);
    int64_t deadline = stage_deadline(rig);
    int64_t one_ns = time_batch(rig, command, PLAIN, CL_TRUE, MIN_REPEATS).total_ns + 1;
    int64_t affordable = (deadline - monotonic_ns()) / (one_ns * MIN_REPEATS * TIMING_COUNT * 2);
    int batch = MAX(MIN(affordable, STREAMED_BATCH), 2);
    for (int round = 0; round < MIN_REPEATS || (round < MAX_REPEATS && monotonic_ns() < deadline);
         round++) {
        for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
            struct batch_time stream = time_batch(rig, command, timing, CL_FALSE, batch);
            samples_add(&streamed[timing], stream.total_ns);
            samples_add(&enqueue[timing], stream.enqueue_ns);
            samples_add(
                &waited[timing],
                time_batch(rig, command, timing, CL_TRUE, MIN(batch, WAITED_BATCH)).total_ns);
        }
        report_step(rig, (round + 1.0) / MAX_REPEATS);
    }
    struct tiny_cost *costs[TIMING_COUNT] = {result->plain, result->flagged, result->profiled};
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++)
        costs[timing][command] = (struct tiny_cost){samples_finish(&waited[timing]).median,
                                                    samples_finish(&streamed[timing]).median,
                                                    samples_finish(&enqueue[timing]).median};
}

static int64_t measure_pinning(const struct rig *rig)
{
    size_t size = MIN(rig->size, PINNING_SIZE);
    struct samples extra = {0};
    for (int i = 0; i < MIN_REPEATS; i++) {
        cl_mem buffer;
        int64_t start = monotonic_ns();
        void *pageable = new_pageable(size);
        int64_t middle = monotonic_ns();
        void *pinned = new_pinned(rig, size, &buffer);
        samples_add(&extra, monotonic_ns() - middle - (middle - start));
        munmap(pageable, size);
        CALL(EnqueueUnmapMemObject, rig->queue, buffer, pinned, 0, NULL, NULL);
        CALL(Finish, rig->queue);
        CALL(ReleaseMemObject, buffer);
    }
    int64_t median = samples_finish(&extra).median;
    return MAX(median, 0) * MIB / (int64_t)size;
}

void measure_device(void *measurement)
{
    struct measurement *job = measurement;
    struct rig rig = {.deadline = monotonic_ns() + job->budget_ns};
    set_up(&rig, open_surveyed_device(job->device));
    /* Untouched memory is one page of zeros, which a CPU copies too fast. */
    CALL(EnqueueWriteBuffer, rig.queue, rig.other, CL_TRUE, 0, rig.size, rig.pageable, 0, NULL,
         NULL);
    job->result.pin_ns_per_mib = measure_pinning(&rig);
    /* A slow start must not leave the measurements with no time at all. */
    int64_t least = monotonic_ns() + job->budget_ns / 3;
    rig.deadline = MAX(rig.deadline, least);
    for (enum tiny_command command = 0; command < TINY_COUNT; command++, rig.stages_done++)
        measure_tiny(&rig, command, &job->result);
    for (enum route route = 0; route < ROUTE_COUNT; route++, rig.stages_done++)
        measure_curve(&rig, route, &job->result.curves[route]);
}
