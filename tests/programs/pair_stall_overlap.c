/* The host waits for a result, and then does work that does not need it. Fixed: it works first. */
#include "tests/programs/support.h"

enum { BATCHES = 40, SIZE = 2 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem results = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *on_host = pinned_memory(SIZE);
    for (int batch = 0; batch < BATCHES; batch++) {
        LAUNCH(2000, .output = results);
        CHECK(clEnqueueReadBuffer(/* wasteful: blocking-stall */
                                  queue, results, !fixed, 0, SIZE, on_host, 0, NULL, NULL));
        if (fixed)
            CHECK(clFlush(queue));
        work_on_host(1000);
        if (fixed)
            CHECK(clFinish(queue));
        add_to_checksum(on_host, STATE_SIZE);
    }
    return end();
}
