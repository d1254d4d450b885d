/* What a program gains by not blocking in a transfer. It can be less than nothing, as some drivers
 * take a slower way with pageable memory that they may not be done with when the call returns.
 *
 * The step is the usual one of a loop: two writes, a kernel and two reads, of which the last always
 * blocks. If it takes 59 us with all blocking, 48 us when the writes do not and 67 us when the
 * first read does not, then a write's figure is -5.5 us and a read's is +8 us.
 */
#include "report/probe/bench.h"

#include "report/base/clock.h"
#include "report/base/samples.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LARGEST_SIZE = 4 * MIB };

enum variant { ALL_BLOCK, WRITES_UNBLOCKED, READ_UNBLOCKED };

static int64_t time_step(const struct bench *bench, void *host, size_t size, enum variant variant)
{
    static const size_t one = 1;
    cl_command_queue queue = bench->queue;
    cl_bool write_blocks = variant != WRITES_UNBLOCKED, read_blocks = variant != READ_UNBLOCKED;
    int64_t start = monotonic_ns();
    CALL(EnqueueWriteBuffer, queue, bench->buffer, write_blocks, 0, size, host, 0, NULL, NULL);
    CALL(EnqueueWriteBuffer, queue, bench->other, write_blocks, 0, size, host, 0, NULL, NULL);
    CALL(EnqueueNDRangeKernel, queue, bench->nothing, 1, NULL, &one, NULL, 0, NULL, NULL);
    CALL(EnqueueReadBuffer, queue, bench->buffer, read_blocks, 0, size, host, 0, NULL, NULL);
    CALL(EnqueueReadBuffer, queue, bench->other, CL_TRUE, 0, size, host, 0, NULL, NULL);
    return monotonic_ns() - start;
}

/* Each round's figure for one transfer, in pageable and in pinned memory. */
struct changes {
    int count;
    int64_t pageable[MAX_REPEATS], pinned[MAX_REPEATS];
};

static void add_point(struct curve *curve, size_t size, int64_t ns)
{
    curve->points[curve->count++] = (struct curve_point){size, ns};
}

/* A report prices the difference between the two kinds of memory, so noise must not make one. It is
 * believed only if three rounds in four show it; else both take the figure of pinned memory.
 */
static void add_points(struct changes *changes, size_t size, struct curve *pageable,
                       struct curve *pinned)
{
    int slower = 0;
    for (int i = 0; i < changes->count; i++)
        slower += changes->pageable[i] > changes->pinned[i];
    bool differs = 4 * MAX(slower, changes->count - slower) >= 3 * changes->count;
    add_point(pageable, size,
              median_of(differs ? changes->pageable : changes->pinned, changes->count));
    add_point(pinned, size, median_of(changes->pinned, changes->count));
}

/* Gives the time of the step that blocks throughout. */
static int64_t time_changes(const struct bench *bench, void *host, size_t size, int64_t *write_ns,
                            int64_t *read_ns)
{
    int64_t blocking_ns = time_step(bench, host, size, ALL_BLOCK);
    *write_ns = (time_step(bench, host, size, WRITES_UNBLOCKED) - blocking_ns) / 2;
    *read_ns = time_step(bench, host, size, READ_UNBLOCKED) - blocking_ns;
    return blocking_ns;
}

/* All six steps take turns, so that drift is not taken for a difference. Gives a step's time. */
static int64_t measure_size(const struct bench *bench, size_t size, int64_t until,
                            struct curve *extras)
{
    struct changes writes = {0}, reads = {0};
    int64_t first_ns = time_step(bench, bench->pageable, size, ALL_BLOCK);
    bool is_steady = true; /* while all rounds agree to 0.1%, more would add nothing */
    for (int i = 0; i < MIN_REPEATS || (i < MAX_REPEATS && !is_steady && monotonic_ns() < until);
         i++) {
        int64_t ns =
            time_changes(bench, bench->pageable, size, &writes.pageable[i], &reads.pageable[i]);
        time_changes(bench, bench->pinned, size, &writes.pinned[i], &reads.pinned[i]);
        writes.count = reads.count = i + 1;
        is_steady &= llabs(ns - first_ns) <= first_ns / 1000;
    }
    add_points(&writes, size, &extras[EXTRA_UNBLOCK_WRITE_PAGEABLE],
               &extras[EXTRA_UNBLOCK_WRITE_PINNED]);
    add_points(&reads, size, &extras[EXTRA_UNBLOCK_READ_PAGEABLE],
               &extras[EXTRA_UNBLOCK_READ_PINNED]);
    return first_ns;
}

void measure_unblocking(const struct bench *bench, struct curve *extras)
{
    enum { SIZE_COUNT = 5, GROWTH = 16, STEPS_A_ROUND = 6 };
    const size_t sizes[SIZE_COUNT] = {TINY_SIZE, 4096, 65536, MIB, MIN(bench->size, LARGEST_SIZE)};
    int64_t deadline = stage_deadline(bench);
    for (int i = 0; i < SIZE_COUNT && (i == 0 || sizes[i] > sizes[i - 1]); i++) {
        int64_t start = monotonic_ns(), share = (deadline - start) / (SIZE_COUNT - i);
        int64_t step_ns = measure_size(bench, sizes[i], start + share, extras);
        report_step(bench, (i + 1.0) / SIZE_COUNT);
        if (i > 0 && monotonic_ns() + step_ns * GROWTH * STEPS_A_ROUND * MIN_REPEATS > deadline)
            break;
    }
}
