/* One field of an array of structures is gathered by a rect call with rows of 8 bytes.
 * Fixed: the host keeps that field in an array of its own, and sends it whole.
 */
#include "tests/programs/support.h"

enum { STEPS = 50, BODIES = 128 * KIB, FIELD = 8, STRUCTURE = 32, SIZE = BODIES * FIELD };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    const size_t origin[3] = {0}, region[3] = {FIELD, BODIES, 1};
    const size_t stride = (fixed ? FIELD : STRUCTURE) / sizeof(cl_uint);
    begin(NULL);
    cl_mem masses = new_buffer(CL_MEM_READ_ONLY, SIZE);
    cl_uint *bodies = pinned_memory((size_t)BODIES * STRUCTURE);
    for (cl_uint i = 0; i < BODIES; i++)
        bodies[i * stride] = bodies[i * stride + 1] = i;
    CHECK(clEnqueueWriteBuffer(queue, masses, CL_TRUE, 0, SIZE, bodies, 0, NULL, NULL));
    for (cl_uint step = 1; step <= STEPS; step++) {
        bodies[0] = step;
        if (fixed)
            CHECK(clEnqueueWriteBuffer(queue, masses, CL_TRUE, 0, SIZE, bodies, 0, NULL, NULL));
        else
            CHECK(clEnqueueWriteBufferRect(/* wasteful: low-bandwidth */
                                           queue, masses, CL_TRUE, origin, origin, region, FIELD, 0,
                                           STRUCTURE, 0, bodies, 0, NULL, NULL));
        LAUNCH(800, masses, SIZE);
    }
    return end();
}
