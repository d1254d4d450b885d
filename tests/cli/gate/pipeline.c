/* A team's program. The gate's tests edit copies of it as commits would, finding lines by their
 * comments. Its optional arguments are the number of frames, and the kernel's work in percent.
 */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdlib.h>

enum { SIZE = 65536, TABLE_SIZE = 16384, ROUNDS_PER_PERCENT = 2000 };

static cl_command_queue queue;
static cl_kernel blur;
static cl_mem input, table, output;
static char host[4 * SIZE];
static cl_event done;

static void upload(void)
{
    clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, SIZE, host, 0, NULL, NULL);       /* image */
    clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, TABLE_SIZE, host, 0, NULL, NULL); /* table */
}

static void compute(void)
{
    size_t items = 8;
    clEnqueueNDRangeKernel(queue, blur, 1, NULL, &items, NULL, 0, NULL, &done); /* launch */
    clFinish(queue);                                                            /* finish */
}

static void download(void)
{
    clEnqueueReadBuffer(queue, output, CL_TRUE, 0, SIZE, host, 0, NULL, NULL); /* result */
    clReleaseEvent(done);
}

int main(int argc, char **argv)
{
    const char *source = "kernel void blur(global uint *out, uint rounds) {\n"
                         "    uint x = get_global_id(0);\n"
                         "    while (rounds--) { x = x * 1664525u + 1u; x ^= x >> 13; }\n"
                         "    out[get_global_id(0)] = x;\n"
                         "}\n";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    blur = clCreateKernel(program, "blur", NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    input = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
    table = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL); /* create */
    output = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
    clSetKernelArg(blur, 0, sizeof(cl_mem), &output);
    cl_uint rounds = ROUNDS_PER_PERCENT * (argc > 2 ? strtol(argv[2], NULL, 10) : 100);
    clSetKernelArg(blur, 1, sizeof rounds, &rounds);
    for (long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 10; frames > 0; frames--) {
        upload();
        compute();
        download(); /* frame */
    }
    clReleaseMemObject(input);
    clReleaseMemObject(table);
    clReleaseMemObject(output);
    clReleaseCommandQueue(queue);
    clReleaseKernel(blur);
    clReleaseProgram(program);
    clReleaseContext(context);
    return 0;
}
