/* A read that is meant to overlap host work goes to pageable memory, so it is slow, and some
 * drivers hold its caller. Fixed: pinned memory.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { FRAMES = 25, SIZE = 8 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem frame = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *pixels = fixed ? pinned_memory(SIZE) : pageable_memory(SIZE);
    for (int i = 0; i < FRAMES; i++) {
        LAUNCH(3000, .output = frame);
        CHECK(clEnqueueReadBuffer(/* wasteful: pageable-memory */
                                  queue, frame, CL_FALSE, 0, SIZE, pixels, 0, NULL, NULL));
        CHECK(clFlush(queue));
        work_on_host(1800);
        CHECK(clFinish(queue));
        add_to_checksum(pixels, STATE_SIZE);
    }
    return end();
}
