/* A read that is meant to overlap host work holds its caller, because it goes to pageable memory.
 * Fixed: pinned memory.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { FRAMES = 20, SIZE = 32 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem frame = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *pixels = fixed ? pinned_memory(SIZE) : pageable_memory(SIZE);
    for (int i = 0; i < FRAMES; i++) {
        LAUNCH(1000, .output = frame);
        CHECK(clFinish(queue));
        CHECK(clEnqueueReadBuffer(/* wasteful: blocking-stall */
                                  queue, frame, CL_FALSE, 0, SIZE, pixels, 0, NULL, NULL));
        CHECK(clFlush(queue));
        work_on_host(3000);
        CHECK(clFinish(queue));
        add_to_checksum(pixels, STATE_SIZE);
    }
    return end();
}
