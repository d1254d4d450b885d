/* "My kernel's time is random, and changes with an offset". Each launch moves half a gigabyte. */
#include "tests/programs/support.h"

#include <stdio.h>

enum { ITEMS = 64 * MIB, MAX_OFFSET = 64, REPEATS = 6 };

static const char source[] =
    "kernel void copy(global const float *from, global float *to, int offset) {\n"
    "    to[get_global_id(0) + offset] = from[get_global_id(0) + offset];\n"
    "}\n";

int main(void)
{
    const size_t items = ITEMS, size = (items + MAX_OFFSET) * sizeof(cl_float);
    const cl_int offsets[] = {0, 1, MAX_OFFSET};
    begin(source);
    cl_kernel copy = new_kernel("copy");
    cl_mem from = clCreateBuffer(context, CL_MEM_READ_ONLY, size, NULL, NULL);
    cl_mem to = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, NULL, NULL);
    SET_ARGUMENT(copy, 0, cl_mem, from);
    SET_ARGUMENT(copy, 1, cl_mem, to);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
            SET_ARGUMENT(copy, 2, cl_int, offsets[i]);
            int64_t start = now_ns();
            CHECK(clEnqueueNDRangeKernel(queue, copy, 1, NULL, &items, NULL, 0, NULL, NULL));
            printf("offset_%d=%.0f us\n", offsets[i], (now_ns() - start) / 1e3);
            CHECK(clFinish(queue));
        }
    }
    CHECK(clReleaseMemObject(from));
    CHECK(clReleaseMemObject(to));
    return end();
}
