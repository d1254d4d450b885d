/* Every pass wraps the same mesh with CL_MEM_USE_HOST_PTR, which a discrete device must then fetch.
 * Fixed: it is wrapped once.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { PASSES = 30, SIZE = 12 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_mem mesh = NULL;
    cl_int status = CL_SUCCESS;
    begin(NULL);
    cl_uint *vertices = pageable_memory(SIZE);
    for (int pass = 0; pass < PASSES; pass++) {
        if (!fixed || pass == 0)
            mesh = clCreateBuffer(/* wasteful: implicit-transfer */
                                  context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, SIZE, vertices,
                                  &status);
        CHECK(status);
        for (int view = 0; view < 3; view++)
            LAUNCH(900, mesh, SIZE);
        CHECK(clFinish(queue));
        if (!fixed || pass == PASSES - 1)
            CHECK(clReleaseMemObject(mesh));
    }
    return end();
}
