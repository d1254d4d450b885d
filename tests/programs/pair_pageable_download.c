/* Frames of middling size are read into pageable memory. Fixed: into pinned memory.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { FRAMES = 120, SIZE = 3 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem frame = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *pixels = fixed ? pinned_memory(SIZE) : pageable_memory(SIZE);
    for (int i = 0; i < FRAMES; i++) {
        LAUNCH(900, .output = frame);
        CHECK(clEnqueueReadBuffer(/* wasteful: pageable-memory */
                                  queue, frame, CL_TRUE, 0, SIZE, pixels, 0, NULL, NULL));
        add_to_checksum(pixels, STATE_SIZE);
    }
    return end();
}
