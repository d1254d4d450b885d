/* "When does CL_MEM_COPY_HOST_PTR move my data, and how long does it take?" The same kernel runs
 * several times on a copied buffer and on a wrapped one, which is then mapped.
 */
#include "tests/programs/support.h"

enum { SIZE = 32 * MIB, USES = 6 };

static void use_repeatedly(cl_mem buffer)
{
    for (int use = 0; use < USES; use++) {
        LAUNCH(500, buffer, SIZE);
        CHECK(clFinish(queue));
    }
}

int main(void)
{
    cl_int status;
    begin(NULL);
    cl_uint *data = pageable_memory(SIZE);
    LAUNCH(500);
    CHECK(clFinish(queue));

    cl_mem copied = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, data, &status);
    CHECK(status);
    use_repeatedly(copied);

    cl_mem wrapped = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, data, &status);
    CHECK(status);
    use_repeatedly(wrapped);

    void *mapped =
        clEnqueueMapBuffer(queue, wrapped, CL_TRUE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, &status);
    CHECK(status);
    add_to_checksum(mapped, STATE_SIZE);
    CHECK(clEnqueueUnmapMemObject(queue, wrapped, mapped, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(copied));
    CHECK(clReleaseMemObject(wrapped));
    return end();
}
