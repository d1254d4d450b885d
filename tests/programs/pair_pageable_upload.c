/* Large batches are sent from pageable memory. Fixed: from pinned memory.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { BATCHES = 60, SIZE = 16 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem batch = new_buffer(CL_MEM_READ_ONLY, SIZE);
    cl_uint *samples = fixed ? pinned_memory(SIZE) : pageable_memory(SIZE);
    for (cl_uint i = 0; i < BATCHES; i++) {
        samples[0] = i;
        CHECK(clEnqueueWriteBuffer(/* wasteful: pageable-memory */
                                   queue, batch, CL_TRUE, 0, SIZE, samples, 0, NULL, NULL));
        LAUNCH(700, batch, SIZE);
        CHECK(clFinish(queue));
    }
    return end();
}
