/* A server makes a new buffer for each request that it uploads. Fixed: one is kept.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { REQUESTS = 150, SIZE = 2 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_mem request = NULL;
    cl_int status = CL_SUCCESS;
    begin(NULL);
    cl_uint *body = pinned_memory(SIZE);
    for (cl_uint i = 0; i < REQUESTS; i++) {
        body[0] = i;
        if (!fixed || i == 0)
            request = clCreateBuffer(/* wasteful: buffer-churn */
                                     context, CL_MEM_READ_ONLY, SIZE, NULL, &status);
        CHECK(status);
        CHECK(clEnqueueWriteBuffer(queue, request, CL_FALSE, 0, SIZE, body, 0, NULL, NULL));
        LAUNCH(700, request, SIZE);
        CHECK(clFinish(queue));
        if (!fixed || i == REQUESTS - 1)
            CHECK(clReleaseMemObject(request));
    }
    return end();
}
