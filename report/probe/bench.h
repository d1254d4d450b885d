/* The objects and the time that the measurements of one device share. All of it is for a child
 * process, which never frees them.
 */
#ifndef REPORT_PROBE_BENCH_H
#define REPORT_PROBE_BENCH_H

#include "report/model/calibration.h"
#include "report/probe/opencl.h"

enum { MIB = 1 << 20, TINY_SIZE = 4, MIN_REPEATS = 3, MAX_REPEATS = 31 };

struct bench {
    cl_context context;
    cl_command_queue queue, profiling_queue;
    cl_kernel nothing; /* it does nothing */
    size_t size;       /* of each buffer and each piece of memory */
    cl_mem buffer, other, host_buffer;
    void *pageable, *pinned;
    bool has_opencl_1_2; /* which brought fills and invalidating maps */
    int64_t idle_finish_ns;
    int64_t deadline;
    int stage_count, stages_done;
};

void set_up_bench(struct bench *bench, cl_device_id device);

/* What a stage leaves of its share of the time goes to the later ones. */
int64_t stage_deadline(const struct bench *bench);
void report_step(const struct bench *bench, double within_stage);

/* Free these two with munmap. */
void *new_untouched(size_t size);
void *new_pageable(size_t size);

void *new_pinned(const struct bench *bench, size_t size, cl_mem *buffer);

/* Each is one stage. */
void measure_tiny(const struct bench *bench, enum tiny_command command,
                  struct device_calibration *result);
void measure_unblocking(const struct bench *bench, struct curve *extras);

#endif
