/* Has a secret in every place that a program can. Those that no trace may hold start with NEVER. */
#include "tests/programs/support.h"

#include <string.h>

enum { WRITES = 400 };

static const char *source = "kernel void SECRET_kernel_name_of_forty_characters__(\n"
                            "    global ulong *out, ulong value) {\n"
                            "    ulong NEVER_in_source = value;\n"
                            "    out[0] = NEVER_in_source;\n"
                            "}\n";

__attribute__((noinline)) static void SECRET_function_name_of_forty_characters(cl_mem buffer)
{
    static const char data[16] = "NEVER_in_buffer";
    for (size_t i = 0; i < WRITES; i++) {
        cl_int status;
        size_t size = sizeof data, offset = i * size;
        status = clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, data, 0, NULL, NULL);
        CHECK(status);
    }
}

int main(void)
{
    cl_int status;
    cl_ulong scalar;
    memcpy(&scalar, "SECRET64", sizeof scalar);
    open_device();
    queue = new_queue(0);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "-DKEY=SECRET_option", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "SECRET_kernel_name_of_forty_characters__", &status);
    CHECK(status);

    start_span();
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, 16 * KIB);
    SECRET_function_name_of_forty_characters(buffer);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    SET_ARGUMENT(kernel, 1, cl_ulong, scalar);
    launch_chains(kernel);
    CHECK(clFinish(queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    return end_span();
}
