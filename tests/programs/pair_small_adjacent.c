/* A picture is sent row by row. Fixed: in one write. */
#include "tests/programs/support.h"

enum { FRAMES = 20, ROWS = 200, ROW = 256, SIZE = ROWS * ROW };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem picture = new_buffer(CL_MEM_READ_ONLY, SIZE);
    const char *film = (char *)pageable_memory((size_t)FRAMES * SIZE);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        const char *rows = film + frame * SIZE;
        if (fixed)
            CHECK(clEnqueueWriteBuffer(queue, picture, CL_TRUE, 0, SIZE, rows, 0, NULL, NULL));
        else
            for (size_t at = 0; at < SIZE; at += ROW)
                CHECK(clEnqueueWriteBuffer(/* wasteful: small-transfers */
                                           queue, picture, CL_TRUE, at, ROW, rows + at, 0, NULL,
                                           NULL));
        LAUNCH(1000, picture, SIZE);
    }
    return end();
}
