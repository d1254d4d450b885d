/* The host is the limit: it sends a kernel, works meanwhile, and finds the result waiting. */
#include "tests/programs/support.h"

enum { STEPS = 30 };

int main(void)
{
    begin(NULL);
    cl_uint *result = pinned_memory(STATE_SIZE);
    for (int step = 0; step < STEPS; step++) {
        LAUNCH(400);
        CHECK(clEnqueueReadBuffer(queue, state, CL_FALSE, 0, STATE_SIZE, result, 0, NULL, NULL));
        CHECK(clFlush(queue));
        work_on_host(3000);
        CHECK(clFinish(queue));
        add_to_checksum(result, STATE_SIZE);
    }
    return end();
}
