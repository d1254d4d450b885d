/* Long kernels, each with a blocking read of its result: the host waits, but the device is busy. */
#include "tests/programs/support.h"

enum { STEPS = 20 };

int main(void)
{
    begin(NULL);
    for (int step = 0; step < STEPS; step++) {
        cl_uint result[CHAINS];
        LAUNCH(5000);
        CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
        add_to_checksum(result, sizeof result);
    }
    return end();
}
