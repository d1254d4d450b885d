/* Tiles are moved between two buffers one by one. Fixed: in one copy. */
#include "tests/programs/support.h"

enum { PASSES = 20, TILES = 128, TILE = 2 * KIB, SIZE = TILES * TILE };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem front = new_buffer(CL_MEM_READ_WRITE, SIZE), back = new_buffer(CL_MEM_READ_WRITE, SIZE);
    for (int pass = 0; pass < PASSES; pass++) {
        LAUNCH(600, back, SIZE, front);
        if (fixed)
            CHECK(clEnqueueCopyBuffer(queue, front, back, 0, 0, SIZE, 0, NULL, NULL));
        else
            for (size_t at = 0; at < SIZE; at += TILE)
                CHECK(clEnqueueCopyBuffer(/* wasteful: small-transfers */
                                          queue, front, back, at, at, TILE, 0, NULL, NULL));
    }
    LAUNCH(1, back, SIZE);
    return end();
}
