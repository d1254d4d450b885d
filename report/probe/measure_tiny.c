/* What tiny commands cost, and what profiling adds to that. */
#include "report/probe/bench.h"

#include "report/base/clock.h"
#include "report/base/samples.h"

#include <sys/param.h>

enum { WAITED_BATCH = 32, STREAMED_BATCH = 256 };

/* With no profiling; on a queue that has it on; and there with an event for each command. */
enum timing { PLAIN, FLAGGED, PROFILED, TIMING_COUNT };

static void enqueue_tiny(const struct bench *bench, cl_command_queue queue,
                         enum tiny_command command, cl_bool waits, cl_event *event)
{
    static const size_t one = 1;
    if (command == TINY_WRITE)
        CALL(EnqueueWriteBuffer, queue, bench->buffer, waits, 0, TINY_SIZE, bench->pageable, 0,
             NULL, event);
    else if (command == TINY_READ)
        CALL(EnqueueReadBuffer, queue, bench->buffer, waits, 0, TINY_SIZE, bench->pageable, 0, NULL,
             event);
    else if (command == TINY_COPY)
        CALL(EnqueueCopyBuffer, queue, bench->other, bench->buffer, 0, 0, TINY_SIZE, 0, NULL,
             event);
    else
        CALL(EnqueueNDRangeKernel, queue, bench->nothing, 1, NULL, &one, NULL, 0, NULL, event);
    if (waits && (command == TINY_COPY || command == TINY_KERNEL))
        CALL(Finish, queue);
}

struct batch_time {
    int64_t enqueue_ns, total_ns; /* per command */
};

static struct batch_time time_batch(const struct bench *bench, enum tiny_command command,
                                    enum timing timing, cl_bool waits, int count)
{
    cl_event events[STREAMED_BATCH];
    cl_command_queue queue = timing == PLAIN ? bench->queue : bench->profiling_queue;
    int64_t start = monotonic_ns();
    for (int i = 0; i < count; i++)
        enqueue_tiny(bench, queue, command, waits, timing == PROFILED ? &events[i] : NULL);
    int64_t enqueued = monotonic_ns();
    CALL(Finish, queue);
    int64_t end = monotonic_ns();
    for (int i = 0; timing == PROFILED && i < count; i++)
        CALL(ReleaseEvent, events[i]);
    return (struct batch_time){(enqueued - start) / count, (end - start) / count};
}

/* The three kinds of timing take turns, so that drift is not taken for the cost of profiling. */
void measure_tiny(const struct bench *bench, enum tiny_command command,
                  struct device_calibration *result)
{
    struct samples waited[TIMING_COUNT] = {0}, streamed[TIMING_COUNT] = {0},
                   enqueue[TIMING_COUNT] = {0};
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++)
        time_batch(bench, command, timing, CL_TRUE, 1);
    int64_t deadline = stage_deadline(bench);
    int64_t one_ns = time_batch(bench, command, PLAIN, CL_TRUE, MIN_REPEATS).total_ns + 1;
    int64_t affordable = (deadline - monotonic_ns()) / (one_ns * MIN_REPEATS * TIMING_COUNT * 2);
    int batch = MAX(MIN(affordable, STREAMED_BATCH), 2);
    for (int round = 0; round < MIN_REPEATS || (round < MAX_REPEATS && monotonic_ns() < deadline);
         round++) {
        for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
            struct batch_time stream = time_batch(bench, command, timing, CL_FALSE, batch);
            samples_add(&streamed[timing], stream.total_ns);
            samples_add(&enqueue[timing], stream.enqueue_ns);
            samples_add(
                &waited[timing],
                time_batch(bench, command, timing, CL_TRUE, MIN(batch, WAITED_BATCH)).total_ns);
        }
        report_step(bench, (round + 1.0) / MAX_REPEATS);
    }
    struct tiny_cost *costs[TIMING_COUNT] = {result->plain, result->flagged, result->profiled};
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++)
        costs[timing][command] = (struct tiny_cost){samples_finish(&waited[timing]).median,
                                                    samples_finish(&streamed[timing]).median,
                                                    samples_finish(&enqueue[timing]).median};
}
