/* The host waits for the event of every snapshot that it takes on the device. Fixed: no wait. */
#include "tests/programs/support.h"

enum { STEPS = 1500, SIZE = MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem field = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_mem snapshot = new_buffer(CL_MEM_READ_WRITE, SIZE);
    for (int step = 0; step < STEPS; step++) {
        cl_event copied;
        LAUNCH(40, snapshot, SIZE, field);
        CHECK(clEnqueueCopyBuffer(queue, field, snapshot, 0, 0, SIZE, 0, NULL, &copied));
        if (!fixed)
            CHECK(clWaitForEvents(1, &copied)); /* wasteful: blocking-stall */
        CHECK(clReleaseEvent(copied));
    }
    LAUNCH(1, snapshot, SIZE);
    return end();
}
