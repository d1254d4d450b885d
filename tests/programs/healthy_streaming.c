/* Large transfers from and to pinned memory, with no wait until the end: the link is the limit. */
#include "tests/programs/support.h"

enum { CHUNKS = 60, SIZE = 16 * MIB, HOP = 4 * KIB };

int main(void)
{
    begin(NULL);
    cl_mem input = new_buffer(CL_MEM_READ_ONLY, SIZE);
    cl_mem output = new_buffer(CL_MEM_READ_WRITE, SIZE);
    const char *signal = (char *)pinned_memory(SIZE + (size_t)CHUNKS * HOP);
    cl_uint *results = pinned_memory(SIZE);
    for (size_t i = 0; i < CHUNKS; i++) {
        CHECK(
            clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, SIZE, signal + i * HOP, 0, NULL, NULL));
        LAUNCH(300, input, SIZE, output);
        CHECK(clEnqueueReadBuffer(queue, output, CL_FALSE, 0, SIZE, results, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
    add_to_checksum(results, STATE_SIZE);
    return end();
}
