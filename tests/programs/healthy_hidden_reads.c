/* Many small reads, on a second queue and behind kernels that keep the device busy. */
#include "tests/programs/support.h"

enum { STEPS = 50, PROBES = 8, PROBE = 64, SIZE = STEPS * PROBES * PROBE };

int main(void)
{
    begin(NULL);
    cl_command_queue monitor = new_queue(0);
    cl_mem probes = new_buffer(CL_MEM_READ_ONLY, SIZE);
    char *seen = (char *)pinned_memory(SIZE);
    for (size_t step = 0; step < STEPS; step++) {
        LAUNCH(2000);
        CHECK(clFlush(queue));
        for (size_t at = step * PROBES * PROBE; at < (step + 1) * PROBES * PROBE; at += PROBE)
            CHECK(clEnqueueReadBuffer(monitor, probes, CL_FALSE, at, PROBE, seen + at, 0, NULL,
                                      NULL));
        CHECK(clFlush(monitor));
    }
    CHECK(clFinish(monitor));
    add_to_checksum(seen, SIZE);
    return end();
}
