/* A picture is read back a row at a time, and the host works on each. Fixed: it is read whole. */
#include "tests/programs/support.h"

enum { FRAMES = 10, ROWS = 256, ROW = 4 * KIB, SIZE = ROWS * ROW };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem picture = new_buffer(CL_MEM_READ_WRITE, SIZE);
    char *pixels = (char *)pageable_memory(SIZE);
    for (int frame = 0; frame < FRAMES; frame++) {
        LAUNCH(1500, .output = picture);
        if (fixed)
            CHECK(clEnqueueReadBuffer(queue, picture, CL_TRUE, 0, SIZE, pixels, 0, NULL, NULL));
        for (size_t at = 0; at < SIZE; at += ROW) {
            if (!fixed)
                CHECK(clEnqueueReadBuffer(/* wasteful: small-transfers */
                                          queue, picture, CL_TRUE, at, ROW, pixels + at, 0, NULL,
                                          NULL));
            work_on_host(5);
        }
        add_to_checksum(pixels, STATE_SIZE);
    }
    return end();
}
