/* What the benchmark's OpenCL programs share: a device, and a queue with its buffers and kernel. */
#ifndef TESTS_BENCH_WORKLOAD_H
#define TESTS_BENCH_WORKLOAD_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <err.h>

#define CHECK(call) check_result(call, #call)

static inline void check_result(cl_int result, const char *what)
{
    if (result != CL_SUCCESS)
        errx(1, "%s failed with %d", what, result);
}

struct device {
    cl_device_id id;
    cl_context context;
    cl_program program;
};

/* All that one thread needs to enqueue commands. */
struct lane {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem input, output;
    char *source, *destination;
};

/* The first GPU of any platform, else the first device. */
struct device device_open(void);
cl_command_queue queue_open(const struct device *device, cl_command_queue_properties properties);
struct lane lane_open(const struct device *device, size_t bytes,
                      cl_command_queue_properties properties);

#endif
