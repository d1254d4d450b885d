/* The work is cut into stages, such as one curve of time against size. Each gets an even share of
 * the time that is left, so a slow device gives fewer repeats and shorter curves, and ends on time.
 */
#include "report/probe/measure.h"

#include "report/base/clock.h"
#include "report/base/samples.h"
#include "report/probe/bench.h"

#include <sys/mman.h>
#include <sys/param.h>

enum {
    LARGEST_EXTRA_MAP = 8 * MIB,
    PINNING_SIZE = 16 * MIB,
    LARGE_REPEATS = 7, /* enough above a MiB, where a time is steady */
    TIMED_EXTRA_COUNT = EXTRA_UNBLOCK_WRITE_PAGEABLE,
};

/* What a curve is of, and how closely it is measured. */
struct operation {
    int64_t (*time)(const struct bench *bench, int kind, size_t size);
    int kind;
    size_t (*next_size)(size_t size);
    size_t largest;
    unsigned large_repeats;
};

static int64_t time_copy(const struct bench *bench, cl_mem to, size_t size)
{
    int64_t start = monotonic_ns();
    CALL(EnqueueCopyBuffer, bench->queue, bench->other, to, 0, 0, size, 0, NULL, NULL);
    CALL(Finish, bench->queue);
    return monotonic_ns() - start;
}

/* The device changes the buffer first, or a driver could hand back its last copy. */
static int64_t time_map(const struct bench *bench, cl_mem buffer, cl_map_flags flags, size_t size)
{
    time_copy(bench, buffer, size);
    int64_t start = monotonic_ns();
    void *mapped =
        MAKE(EnqueueMapBuffer, bench->queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL);
    CALL(EnqueueUnmapMemObject, bench->queue, buffer, mapped, 0, NULL, NULL);
    CALL(Finish, bench->queue);
    return monotonic_ns() - start;
}

static int64_t time_transfer(const struct bench *bench, int transfer_type, size_t size)
{
    if (transfer_type == TRANSFER_COPY)
        return time_copy(bench, bench->buffer, size);
    if (transfer_type == TRANSFER_MAP_PAGEABLE || transfer_type == TRANSFER_MAP_PINNED)
        return time_map(bench,
                        transfer_type == TRANSFER_MAP_PINNED ? bench->host_buffer : bench->buffer,
                        CL_MAP_READ, size);
    void *host = transfer_type == TRANSFER_WRITE_PINNED || transfer_type == TRANSFER_READ_PINNED
                     ? bench->pinned
                     : bench->pageable;
    int64_t start = monotonic_ns();
    if (transfer_type == TRANSFER_READ_PAGEABLE || transfer_type == TRANSFER_READ_PINNED) {
        CALL(EnqueueReadBuffer, bench->queue, bench->buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
        return monotonic_ns() - start;
    }
    /* A blocking write may return once the driver has its own copy of the data. */
    CALL(EnqueueWriteBuffer, bench->queue, bench->buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
    CALL(Finish, bench->queue);
    return monotonic_ns() - start - bench->idle_finish_ns;
}

static int64_t time_fill(const struct bench *bench, size_t size)
{
    static const cl_uint pattern = 1;
    int64_t start = monotonic_ns();
    CALL(EnqueueFillBuffer, bench->queue, bench->buffer, &pattern, sizeof pattern, 0, size, 0, NULL,
         NULL);
    CALL(Finish, bench->queue);
    return monotonic_ns() - start;
}

static int64_t time_read_into_new_pages(const struct bench *bench, size_t size)
{
    void *host = new_untouched(size);
    int64_t start = monotonic_ns();
    CALL(EnqueueReadBuffer, bench->queue, bench->buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
    int64_t ns = monotonic_ns() - start;
    munmap(host, size);
    return ns;
}

static int64_t time_extra(const struct bench *bench, int extra, size_t size)
{
    if (extra == EXTRA_FILL)
        return time_fill(bench, size);
    if (extra == EXTRA_READ_NEW_PAGES)
        return time_read_into_new_pages(bench, size);
    bool is_pinned = extra == EXTRA_MAP_WRITE_PINNED || extra == EXTRA_MAP_INVALIDATE_PINNED;
    bool keeps = extra == EXTRA_MAP_WRITE_PAGEABLE || extra == EXTRA_MAP_WRITE_PINNED;
    return time_map(bench, is_pinned ? bench->host_buffer : bench->buffer,
                    keeps ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION, size);
}

static int64_t measure_point(const struct bench *bench, const struct operation *operation,
                             size_t size, int64_t until)
{
    struct samples times = {0};
    operation->time(bench, operation->kind, size);
    unsigned repeats = size > MIB ? operation->large_repeats : MAX_REPEATS;
    while (times.count < MIN_REPEATS || (times.count < repeats && monotonic_ns() < until))
        samples_add(&times, operation->time(bench, operation->kind, size));
    int64_t median = samples_finish(&times).median;
    return MAX(median, 1);
}

/* Steps are finest where drivers change their method, from tens of KiB up. */
static size_t next_fine_size(size_t size)
{
    return size * (size < 1024 ? 16 : size < 16384 ? 4 : 2);
}

static size_t next_coarse_size(size_t size)
{
    return size < 16384 ? 16384 : size * 8;
}

/* On a slow device the curve ends where the next point would not fit in the time. */
static void measure_curve(const struct bench *bench, const struct operation *operation,
                          struct curve *curve)
{
    int64_t deadline = stage_deadline(bench);
    size_t planned = 0;
    for (size_t size = TINY_SIZE; size <= operation->largest; size = operation->next_size(size))
        planned++;
    for (size_t size = TINY_SIZE; size <= operation->largest; size = operation->next_size(size)) {
        int64_t start = monotonic_ns(),
                share = (deadline - start) / (int64_t)(planned - curve->count);
        int64_t ns = measure_point(bench, operation, size, start + share);
        curve->points[curve->count++] = (struct curve_point){size, ns};
        report_step(bench, (double)curve->count / planned);
        /* Small sizes say nothing of bandwidth, so even a late curve goes on to a quarter MiB. */
        int64_t next_ns = ns * (int64_t)(operation->next_size(size) / size);
        if (operation->next_size(size) > MIB / 4 &&
            monotonic_ns() + next_ns * (MIN_REPEATS + 1) > deadline)
            break;
    }
}

static int64_t measure_pinning(const struct bench *bench)
{
    size_t size = MIN(bench->size, PINNING_SIZE);
    struct samples extra = {0};
    for (int i = 0; i < MIN_REPEATS; i++) {
        cl_mem buffer;
        int64_t start = monotonic_ns();
        void *pageable = new_pageable(size);
        int64_t middle = monotonic_ns();
        void *pinned = new_pinned(bench, size, &buffer);
        samples_add(&extra, monotonic_ns() - middle - (middle - start));
        munmap(pageable, size);
        CALL(EnqueueUnmapMemObject, bench->queue, buffer, pinned, 0, NULL, NULL);
        CALL(Finish, bench->queue);
        CALL(ReleaseMemObject, buffer);
    }
    int64_t median = samples_finish(&extra).median;
    return MAX(median, 0) * MIB / (int64_t)size;
}

static void measure_extras(struct bench *bench, struct curve *extras)
{
    measure_unblocking(bench, extras);
    bench->stages_done++;
    for (int extra = 0; extra < TIMED_EXTRA_COUNT; extra++, bench->stages_done++) {
        /* Fills are fast, and only large ones show their rate. Maps show theirs early. */
        size_t largest =
            extra >= EXTRA_MAP_WRITE_PAGEABLE ? MIN(bench->size, LARGEST_EXTRA_MAP) : bench->size;
        struct operation operation = {time_extra, extra, next_coarse_size, largest, MIN_REPEATS};
        if (extra == EXTRA_READ_NEW_PAGES || bench->has_opencl_1_2)
            measure_curve(bench, &operation, &extras[extra]);
    }
}

void measure_device(void *measurement)
{
    struct measurement *job = measurement;
    struct bench bench = {.deadline = monotonic_ns() + job->budget_ns,
                          .stage_count = TINY_COUNT + TRANSFER_TYPE_COUNT + TIMED_EXTRA_COUNT + 1};
    set_up_bench(&bench, open_discovered_device(job->library, job->device));
    /* Untouched memory is one page of zeros, which a CPU copies too fast. */
    CALL(EnqueueWriteBuffer, bench.queue, bench.other, CL_TRUE, 0, bench.size, bench.pageable, 0,
         NULL, NULL);
    job->result.pin_ns_per_mib = measure_pinning(&bench);
    /* A slow start must not leave the measurements with no time at all. */
    int64_t least = monotonic_ns() + job->budget_ns / 3;
    bench.deadline = MAX(bench.deadline, least);
    for (enum tiny_command command = 0; command < TINY_COUNT; command++, bench.stages_done++)
        measure_tiny(&bench, command, &job->result);
    for (int transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT;
         transfer_type++, bench.stages_done++)
        measure_curve(&bench,
                      &(struct operation){time_transfer, transfer_type, next_fine_size, bench.size,
                                          LARGE_REPEATS},
                      &job->result.curves[transfer_type]);
    measure_extras(&bench, job->result.extras);
}
