/* Every step makes and releases a large scratch buffer. Fixed: one is kept. */
#include "tests/programs/support.h"

enum { STEPS = 40, SIZE = 32 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_mem scratch = NULL;
    cl_int status = CL_SUCCESS;
    begin(NULL);
    for (cl_uint step = 0; step < STEPS; step++) {
        const cl_uint16 seed = {{step}};
        if (!fixed || step == 0)
            scratch = clCreateBuffer(/* wasteful: buffer-churn */
                                     context, CL_MEM_READ_WRITE, SIZE, NULL, &status);
        CHECK(status);
        CHECK(clEnqueueFillBuffer(queue, scratch, &seed, sizeof seed, 0, SIZE, 0, NULL, NULL));
        LAUNCH(1000, scratch, SIZE);
        CHECK(clFinish(queue));
        if (!fixed || step == STEPS - 1)
            CHECK(clReleaseMemObject(scratch));
    }
    return end();
}
