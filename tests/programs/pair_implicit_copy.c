/* Every query makes a new buffer from the same table with CL_MEM_COPY_HOST_PTR. Fixed: once. */
#include "tests/programs/support.h"

enum { QUERIES = 40, SIZE = 8 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_mem table = NULL;
    cl_int status = CL_SUCCESS;
    begin(NULL);
    cl_uint *entries = pageable_memory(SIZE);
    for (int query = 0; query < QUERIES; query++) {
        if (!fixed || query == 0)
            table = clCreateBuffer(/* wasteful: implicit-transfer */
                                   context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SIZE, entries,
                                   &status);
        CHECK(status);
        LAUNCH(1500, table, SIZE);
        CHECK(clFinish(queue));
        if (!fixed || query == QUERIES - 1)
            CHECK(clReleaseMemObject(table));
    }
    return end();
}
