#include "tests/bench/workload.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, PAGE_SIZE = 4096 };

static cl_device_id first_device(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_id id;
        if (clGetDeviceIDs(platforms[i], type, 1, &id, NULL) == CL_SUCCESS)
            return id;
    }
    return NULL;
}

struct device device_open(void)
{
    struct device device = {.id = first_device(CL_DEVICE_TYPE_GPU)};
    if (!device.id)
        device.id = first_device(CL_DEVICE_TYPE_ALL);
    if (!device.id)
        errx(1, "there is no OpenCL device");
    cl_int result;
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &result);
    check_result(result, "clCreateContext");
    const char *source = "kernel void bump(global uint *data) { data[get_global_id(0)]++; }";
    device.program = clCreateProgramWithSource(device.context, 1, &source, NULL, &result);
    check_result(result, "clCreateProgramWithSource");
    CHECK(clBuildProgram(device.program, 1, &device.id, "", NULL, NULL));
    return device;
}

cl_command_queue queue_open(const struct device *device, cl_command_queue_properties properties)
{
    cl_int result;
    cl_command_queue queue = clCreateCommandQueue(device->context, device->id, properties, &result);
    check_result(result, "clCreateCommandQueue");
    return queue;
}

static cl_mem buffer_open(const struct device *device, size_t bytes)
{
    cl_int result;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    check_result(result, "clCreateBuffer");
    return buffer;
}

/* Written once, so that no page fault falls inside a measurement. */
static char *touched_memory(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, PAGE_SIZE, bytes) != 0)
        errx(1, "cannot allocate %zu bytes", bytes);
    return memset(memory, 1, bytes);
}

struct lane lane_open(const struct device *device, size_t bytes,
                      cl_command_queue_properties properties)
{
    cl_int result;
    struct lane lane = {
        .queue = queue_open(device, properties),
        .kernel = clCreateKernel(device->program, "bump", &result),
        .input = buffer_open(device, bytes),
        .output = buffer_open(device, bytes),
        .source = touched_memory(bytes),
        .destination = touched_memory(bytes),
    };
    check_result(result, "clCreateKernel");
    CHECK(clSetKernelArg(lane.kernel, 0, sizeof(cl_mem), &lane.input));
    return lane;
}
