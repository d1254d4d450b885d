/* Uploads have a queue of their own, but the host waits for each kernel before the next upload.
 * Fixed: events keep the order, so an upload overlaps the kernel before it.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { CHUNKS = 100, SIZE = 16 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_event computed[2] = {NULL, NULL}, sent;
    begin(NULL);
    cl_command_queue uploads = new_queue(0);
    cl_mem chunks[2] = {new_buffer(CL_MEM_READ_ONLY, SIZE), new_buffer(CL_MEM_READ_ONLY, SIZE)};
    cl_uint *samples = pinned_memory(SIZE);
    for (int i = 0; i < CHUNKS; i++) {
        cl_event *done = &computed[i % 2];
        CHECK(clEnqueueWriteBuffer(uploads, chunks[i % 2], CL_FALSE, 0, SIZE, samples, i >= 2,
                                   i >= 2 ? done : NULL, &sent));
        CHECK(clFlush(uploads));
        if (i >= 2)
            CHECK(clReleaseEvent(*done));
        LAUNCH(500, chunks[i % 2], SIZE, .after = sent, .done = done);
        CHECK(clReleaseEvent(sent));
        CHECK(clFlush(queue));
        if (!fixed)
            CHECK(clFinish(queue)); /* wasteful: blocking-stall */
    }
    CHECK(clReleaseEvent(computed[0]));
    CHECK(clReleaseEvent(computed[1]));
    return end();
}
