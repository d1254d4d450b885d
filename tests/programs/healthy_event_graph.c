/* A chain of diamonds on an out-of-order queue, held together by events and waited for once. */
#include "tests/programs/support.h"

enum { DIAMONDS = 30, SIZE = 4 * KIB };

int main(void)
{
    cl_event joined = NULL;
    begin(NULL);
    cl_command_queue graph = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem trunk = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_mem branches[2] = {new_buffer(CL_MEM_READ_WRITE, SIZE), new_buffer(CL_MEM_READ_WRITE, SIZE)};
    CHECK(clFinish(queue));
    for (int i = 0; i < DIAMONDS; i++) {
        cl_event forked, done[2];
        LAUNCH(700, branches[i % 2], SIZE, trunk, graph, joined, &forked);
        if (joined)
            CHECK(clReleaseEvent(joined));
        for (int side = 0; side < 2; side++)
            LAUNCH(1000, trunk, SIZE, branches[side], graph, forked, &done[side]);
        CHECK(clEnqueueMarkerWithWaitList(graph, 2, done, &joined));
        CHECK(clReleaseEvent(forked));
        CHECK(clReleaseEvent(done[0]));
        CHECK(clReleaseEvent(done[1]));
    }
    CHECK(clWaitForEvents(1, &joined));
    CHECK(clReleaseEvent(joined));
    LAUNCH(1, trunk, SIZE);
    return end();
}
