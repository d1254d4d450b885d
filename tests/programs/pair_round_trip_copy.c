/* One buffer is copied to another by way of the host. Fixed: clEnqueueCopyBuffer. */
#include "tests/programs/support.h"

enum { GENERATIONS = 60, SIZE = 4 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem current = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_mem previous = new_buffer(CL_MEM_READ_ONLY, SIZE);
    cl_uint *on_host = pageable_memory(SIZE);
    for (int generation = 0; generation < GENERATIONS; generation++) {
        LAUNCH(800, previous, SIZE, current);
        CHECK(clEnqueueFillBuffer(queue, current, &generation, sizeof generation, SIZE / 2,
                                  sizeof generation, 0, NULL, NULL));
        if (fixed) {
            CHECK(clEnqueueCopyBuffer(queue, current, previous, 0, 0, SIZE, 0, NULL, NULL));
            continue;
        }
        CHECK(clEnqueueReadBuffer(queue, current, CL_TRUE, 0, SIZE, on_host, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(/* wasteful: round-trip */
                                   queue, previous, CL_TRUE, 0, SIZE, on_host, 0, NULL, NULL));
    }
    LAUNCH(1, previous, SIZE);
    return end();
}
