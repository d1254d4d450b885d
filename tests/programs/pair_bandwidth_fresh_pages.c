/* Each result is read into a new array, whose pages the system must first supply. Fixed: one array
 * is kept.
 */
#include "tests/programs/support.h"

#include <stdlib.h>

enum { RESULTS = 8, SIZE = 32 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    cl_mem result = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_uint *kept = pageable_memory(SIZE);
    for (int i = 0; i < RESULTS; i++) {
        LAUNCH(8000, .output = result);
        cl_uint *array = fixed ? kept : malloc(SIZE);
        CHECK(clEnqueueReadBuffer(/* wasteful: low-bandwidth */
                                  queue, result, CL_TRUE, 0, SIZE, array, 0, NULL, NULL));
        add_to_checksum(array, STATE_SIZE);
        if (!fixed)
            free(array);
    }
    CHECK(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, SIZE, kept, 0, NULL, NULL));
    return end();
}
