/* A read-only table is sent before every launch. Fixed: once. */
#include "tests/programs/support.h"

enum { QUERIES = 120, SIZE = 16 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem table = new_buffer(CL_MEM_READ_ONLY, SIZE);
    const cl_uint *entries = pinned_memory(SIZE);
    for (int query = 0; query < QUERIES; query++) {
        if (!fixed || query == 0)
            CHECK(clEnqueueWriteBuffer(/* wasteful: redundant-transfer */
                                       queue, table, CL_FALSE, 0, SIZE, entries, 0, NULL, NULL));
        LAUNCH(500, table, SIZE);
    }
    return end();
}
