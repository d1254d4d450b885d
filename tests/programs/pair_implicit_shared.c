/* Each part of a file is copied into a buffer, on a device that could use it where it lies.
 * Fixed: CL_MEM_USE_HOST_PTR.
 * Device memory: shared
 */
#include "tests/programs/support.h"

enum { PARTS = 30, SIZE = 16 * MIB, HOP = 4 * KIB };

int main(int argc, char **argv)
{
    cl_mem_flags how = wants_fixed(argc, argv) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    begin(NULL);
    char *file = (char *)pageable_memory(SIZE + (size_t)PARTS * HOP);
    for (size_t i = 0; i < PARTS; i++) {
        cl_int status;
        cl_mem part =
            clCreateBuffer(/* wasteful: implicit-transfer */
                           context, CL_MEM_READ_ONLY | how, SIZE, file + i * HOP, &status);
        CHECK(status);
        LAUNCH(1500, part, SIZE);
        CHECK(clFinish(queue));
        CHECK(clReleaseMemObject(part));
    }
    return end();
}
