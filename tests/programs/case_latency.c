/* "Every transfer takes at least 1 ms, whatever its size". Times each command once, by its event.
 */
#include "tests/programs/support.h"

#include <stdio.h>
#include <string.h>

enum { COUNT = 64 * KIB, SIZE = COUNT * sizeof(cl_uint) };

static const char *source = "kernel void scale(global uint *data, global const ulong *factor) {\n"
                            "    data[get_global_id(0)] *= *factor;\n"
                            "}\n";

/* The mistake is to read stamps after the release. A real driver may crash on that, so it is made
 * only on the simulated one.
 */
static void print_time(const char *what, cl_event event)
{
    char vendor[256];
    cl_ulong queued = 0, ended = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL));
    bool careless = strcmp(vendor, "cltap") == 0;
    if (careless)
        clReleaseEvent(event);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL);
    if (!careless)
        clReleaseEvent(event);
    printf("%s=%.3f ms\n", what, (ended - queued) / 1e6);
}

int main(void)
{
    const cl_ulong factor = 3;
    const size_t items = COUNT;
    cl_event events[4];
    open_device();
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel scale = clCreateKernel(program, "scale", NULL);
    cl_uint *values = pageable_memory(SIZE);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL);
    cl_mem scalar = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof factor, NULL, NULL);
    SET_ARGUMENT(scale, 0, cl_mem, data);
    SET_ARGUMENT(scale, 1, cl_mem, scalar);

    start_span();
    CHECK(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, SIZE, values, 0, NULL, &events[0]));
    CHECK(clEnqueueWriteBuffer(queue, scalar, CL_TRUE, 0, sizeof factor, &factor, 0, NULL,
                               &events[1]));
    CHECK(clEnqueueNDRangeKernel(queue, scale, 1, NULL, &items, NULL, 0, NULL, &events[2]));
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, SIZE, values, 0, NULL, &events[3]));
    print_time("write", events[0]);
    print_time("write_8_bytes", events[1]);
    print_time("kernel", events[2]);
    print_time("read", events[3]);

    add_to_checksum(values, STATE_SIZE);
    CHECK(clReleaseKernel(scale));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseMemObject(scalar));
    return end_span();
}
