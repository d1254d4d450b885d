/* The host polls each kernel until it is done, and only then sends the next. Fixed: no polling. */
#include "tests/programs/support.h"

enum { STEPS = 1500, POLL_MICROSECONDS = 10 };

static void poll_until_complete(cl_event event)
{
    for (cl_int status;; work_on_host(POLL_MICROSECONDS)) {
        CHECK(clGetEventInfo(/* wasteful: blocking-stall */
                             event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &status,
                             NULL));
        if (status <= CL_COMPLETE)
            return;
    }
}

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    for (int step = 0; step < STEPS; step++) {
        cl_event done;
        LAUNCH(35, .done = &done);
        CHECK(clFlush(queue));
        if (!fixed)
            poll_until_complete(done);
        CHECK(clReleaseEvent(done));
    }
    return end();
}
