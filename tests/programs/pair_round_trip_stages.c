/* Each stage reads its result, which the next one writes back. Fixed: it stays on the device. */
#include "tests/programs/support.h"

enum { STAGES = 120, SIZE = 8 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem volume = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *on_host = pinned_memory(SIZE);
    for (int stage = 0; stage < STAGES; stage++) {
        LAUNCH(400, .output = volume);
        if (fixed)
            continue;
        CHECK(clEnqueueReadBuffer(queue, volume, CL_TRUE, 0, SIZE, on_host, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(/* wasteful: round-trip */
                                   queue, volume, CL_TRUE, 0, SIZE, on_host, 0, NULL, NULL));
    }
    LAUNCH(1, volume, SIZE);
    return end();
}
