/* Each request sends the weights of three layers, in buffers that a kernel could change but does
 * not, along with its own new input. Fixed: the weights are sent once.
 */
#include "tests/programs/support.h"

enum { REQUESTS = 60, LAYERS = 3, SIZE = 2 * MIB };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_mem layers[LAYERS];
    begin(NULL);
    for (int i = 0; i < LAYERS; i++)
        layers[i] = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_mem input = new_buffer(CL_MEM_READ_ONLY, SIZE);
    const char *weights = (char *)pageable_memory((size_t)LAYERS * SIZE);
    cl_uint *values = pinned_memory(SIZE);
    for (cl_uint request = 0; request < REQUESTS; request++) {
        values[0] = request;
        CHECK(clEnqueueWriteBuffer(queue, input, CL_TRUE, 0, SIZE, values, 0, NULL, NULL));
        for (size_t i = 0; i < LAYERS && (!fixed || request == 0); i++)
            CHECK(clEnqueueWriteBuffer(/* wasteful: redundant-transfer */
                                       queue, layers[i], CL_TRUE, 0, SIZE, weights + i * SIZE, 0,
                                       NULL, NULL));
        LAUNCH(300, input, SIZE);
        for (int i = 0; i < LAYERS; i++)
            LAUNCH(400, layers[i], SIZE);
    }
    return end();
}
