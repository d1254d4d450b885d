/* Each of three stages is followed by clFinish, and the host prepares the next chunk after them.
 * Fixed: it waits once, at the end.
 */
#include "tests/programs/support.h"

enum { CHUNKS = 200, SIZE = 256 * KIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem input = new_buffer(CL_MEM_READ_ONLY, SIZE), output = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *samples = pinned_memory(SIZE), *results = pinned_memory(SIZE);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        work_on_host(100);
        CHECK(clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, SIZE, samples, 0, NULL, NULL));
        if (!fixed)
            CHECK(clFinish(queue)); /* wasteful: blocking-stall */
        LAUNCH(200, input, SIZE, output);
        if (!fixed)
            CHECK(clFinish(queue)); /* wasteful: blocking-stall */
        CHECK(clEnqueueReadBuffer(queue, output, CL_FALSE, 0, SIZE, results, 0, NULL, NULL));
        if (!fixed)
            CHECK(clFinish(queue)); /* wasteful: blocking-stall */
        CHECK(clFlush(queue));
    }
    CHECK(clFinish(queue));
    add_to_checksum(results, STATE_SIZE);
    return end();
}
