/* "The same program is far slower on the newer card". Record it on two machines and compare. */
#include "tests/programs/support.h"

#include <stdio.h>

enum { ROUNDS = 500, SIZE = 100000, LARGE = 100000000 };

/* The user's own timer, which sees only the enqueue. */
static void time_large_copy(void)
{
    cl_mem from = clCreateBuffer(context, CL_MEM_READ_WRITE, LARGE, NULL, NULL);
    cl_mem to = clCreateBuffer(context, CL_MEM_READ_WRITE, LARGE, NULL, NULL);
    int64_t start = now_ns();
    CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, LARGE, 0, NULL, NULL));
    printf("large_copy=%.0f us\n", (now_ns() - start) / 1e3);
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(from));
    CHECK(clReleaseMemObject(to));
}

int main(void)
{
    open_device();
    queue = new_queue(0);
    const cl_uint *input = pageable_memory(SIZE);
    cl_uint *output = pageable_memory(SIZE);

    start_span();
    cl_mem first = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_mem second = new_buffer(CL_MEM_READ_WRITE, SIZE);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, SIZE, input, 0, NULL, NULL));
        CHECK(clEnqueueCopyBuffer(queue, first, second, 0, 0, SIZE, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(queue, second, CL_FALSE, 0, SIZE, output, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
    add_to_checksum(output, STATE_SIZE);
    time_large_copy();
    return end_span();
}
