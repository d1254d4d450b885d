/* One queue uploads the next chunk while another computes on the last. */
#include "tests/programs/support.h"

enum { CHUNKS = 50, SIZE = 4 * MIB };

int main(void)
{
    cl_mem chunks[2];
    cl_uint *staging[2];
    cl_event computed[2] = {NULL, NULL};
    begin(NULL);
    cl_command_queue uploads = new_queue(0);
    for (int side = 0; side < 2; side++) {
        chunks[side] = new_buffer(CL_MEM_READ_ONLY, SIZE);
        staging[side] = pinned_memory(SIZE);
    }
    for (cl_uint i = 0; i < CHUNKS + 2; i++) {
        cl_uint side = i % 2;
        if (computed[side]) {
            CHECK(clWaitForEvents(1, &computed[side]));
            CHECK(clReleaseEvent(computed[side]));
        }
        if (i >= CHUNKS)
            continue;
        cl_event sent;
        staging[side][0] = i;
        CHECK(clEnqueueWriteBuffer(uploads, chunks[side], CL_FALSE, 0, SIZE, staging[side], 0, NULL,
                                   &sent));
        CHECK(clFlush(uploads));
        LAUNCH(2000, chunks[side], SIZE, .after = sent, .done = &computed[side]);
        CHECK(clFlush(queue));
        CHECK(clReleaseEvent(sent));
    }
    return end();
}
