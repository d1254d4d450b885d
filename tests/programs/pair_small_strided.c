/* The edge of a grid is sent a row at a time, without blocking. Fixed: in one rect call. */
#include "tests/programs/support.h"

enum { STEPS = 32, ROWS = 256, EDGE = 128, PITCH = 4096, SIZE = ROWS * PITCH };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    const size_t origin[3] = {0}, region[3] = {EDGE, ROWS, 1};
    begin(NULL);
    cl_mem grid = new_buffer(CL_MEM_READ_ONLY, SIZE);
    const char *edges = (char *)pinned_memory((size_t)STEPS * ROWS * EDGE);
    for (size_t step = 0; step < STEPS; step++) {
        const char *edge = edges + step * ROWS * EDGE;
        if (fixed)
            CHECK(clEnqueueWriteBufferRect(queue, grid, CL_FALSE, origin, origin, region, PITCH, 0,
                                           EDGE, 0, edge, 0, NULL, NULL));
        else
            for (size_t row = 0; row < ROWS; row++)
                CHECK(clEnqueueWriteBuffer(/* wasteful: small-transfers */
                                           queue, grid, CL_FALSE, row * PITCH, EDGE,
                                           edge + row * EDGE, 0, NULL, NULL));
        LAUNCH(700, grid, SIZE);
        CHECK(clFinish(queue));
    }
    return end();
}
