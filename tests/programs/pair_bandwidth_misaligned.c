/* Results are read to just behind a one-byte tag. Fixed: the tag is padded to 64 bytes.
 * Device memory: discrete
 */
#include "tests/programs/support.h"

enum { PACKETS = 50, SIZE = 8 * MIB, PADDED_TAG = 64 };

int main(int argc, char **argv)
{
    size_t tag_size = wants_fixed(argc, argv) ? PADDED_TAG : 1;
    begin(NULL);
    cl_mem results = new_buffer(CL_MEM_READ_WRITE, SIZE);
    char *packet = (char *)pinned_memory(PADDED_TAG + SIZE);
    for (int i = 0; i < PACKETS; i++) {
        LAUNCH(1000, .output = results);
        CHECK(clEnqueueReadBuffer(/* wasteful: low-bandwidth */
                                  queue, results, CL_TRUE, 0, SIZE, packet + tag_size, 0, NULL,
                                  NULL));
        add_to_checksum(packet + tag_size, STATE_SIZE);
    }
    CHECK(clEnqueueReadBuffer(queue, results, CL_TRUE, 0, SIZE, packet, 0, NULL, NULL));
    return end();
}
