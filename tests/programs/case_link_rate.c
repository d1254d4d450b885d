/* "My PCIe link is rated 15.7 GB/s and I get 2.4". Ignores errors, and never ends: kill it once it
 * has printed span_ns.
 */
#include "tests/programs/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 25000000 };

/* PoCL 3.1 crashes on the launch of a NULL kernel, where others refuse it. */
static bool is_pocl(void)
{
    char version[256];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    return strcasestr(version, "pocl");
}

int main(void)
{
    const char *source = "kernel void twice(global uint *data) { data[get_global_id(0)] *= 2; }";
    const size_t items = SIZE / sizeof(cl_uint);
    open_device();
    queue = new_queue(0);
    cl_uint *data = pageable_memory(SIZE);
    cl_program never_built = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_kernel twice = clCreateKernel(never_built, "twice", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL);

    int64_t start = now_ns();
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, data, 0, NULL, NULL);
    int64_t took = now_ns() - start;
    clSetKernelArg(twice, 0, sizeof(cl_mem), &buffer);
    if (!is_pocl())
        clEnqueueNDRangeKernel(queue, twice, 1, NULL, &items, NULL, 0, NULL, NULL);

    printf("rate=%.2f GB/s\nspan_ns=%" PRId64 "\n", (double)SIZE / took, took);
    fflush(stdout);
    for (;;)
        pause();
}
