/* Each window of a signal is sent with the blocking flag, though the host leaves the signal alone.
 * Fixed: without the flag.
 */
#include "tests/programs/support.h"

enum { WINDOWS = 1000, WINDOW = MIB, HOP = 256 };

int main(int argc, char **argv)
{
    cl_bool blocking = !wants_fixed(argc, argv);
    begin(NULL);
    cl_mem window = new_buffer(CL_MEM_READ_ONLY, WINDOW);
    const char *signal = (char *)pinned_memory(WINDOW + (size_t)WINDOWS * HOP);
    for (size_t i = 0; i < WINDOWS; i++) {
        CHECK(clEnqueueWriteBuffer(/* wasteful: blocking-stall */
                                   queue, window, blocking, 0, WINDOW, signal + i * HOP, 0, NULL,
                                   NULL));
        work_on_host(20);
        LAUNCH(15, window, WINDOW);
    }
    return end();
}
