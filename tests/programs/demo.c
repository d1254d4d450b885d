/* A monitor that sends its sensors' readings to the device, filters them there, and draws a frame.
 * `demo slow` sends each reading alone and waits before it draws; `demo fixed` does neither.
 */
#include "tests/programs/support.h"

enum { FRAMES = 40, SENSORS = 128, FILTER_ROUNDS = 150000, DRAW_MICROSECONDS = 800 };

static const char *source = STIR_SOURCE
    "kernel void filter(global const uint *readings, global uint *zones, uint rounds) {\n"
    "    uint zone = get_global_id(0), sum = 0;\n"
    "    for (uint i = 0; i < 16; i++) sum += readings[zone * 16 + i];\n"
    "    zones[zone] = stir(sum, rounds);\n"
    "}\n";

static cl_uint history[FRAMES][SENSORS], *readings;
static cl_mem on_device;
static cl_kernel filter;
static const size_t zone_count = CHAINS;

static void slow_frame(void)
{
    for (size_t i = 0; i < SENSORS; i++)
        CHECK(clEnqueueWriteBuffer(/* wasteful: small-transfers */
                                   queue, on_device, CL_TRUE, i * sizeof *readings,
                                   sizeof *readings, &readings[i], 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(queue, filter, 1, NULL, &zone_count, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue)); /* wasteful: blocking-stall */
    work_on_host(DRAW_MICROSECONDS);
}

static void fixed_frame(void)
{
    CHECK(clEnqueueWriteBuffer(queue, on_device, CL_FALSE, 0, sizeof *history, readings, 0, NULL,
                               NULL));
    CHECK(clEnqueueNDRangeKernel(queue, filter, 1, NULL, &zone_count, NULL, 0, NULL, NULL));
    CHECK(clFlush(queue));
    work_on_host(DRAW_MICROSECONDS);
}

static void build_filter(void)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    filter = clCreateKernel(program, "filter", &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
}

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_uint zones[CHAINS];
    open_device();
    queue = new_queue(0);
    build_filter();

    start_span();
    on_device = new_buffer(CL_MEM_READ_ONLY, sizeof *history);
    cl_mem filtered = new_buffer(CL_MEM_WRITE_ONLY, sizeof zones);
    SET_ARGUMENT(filter, 0, cl_mem, on_device);
    SET_ARGUMENT(filter, 1, cl_mem, filtered);
    SET_ARGUMENT(filter, 2, cl_uint, FILTER_ROUNDS);
    for (cl_uint frame = 1; frame <= FRAMES; frame++) {
        readings = history[frame - 1];
        for (cl_uint i = 0; i < SENSORS; i++)
            readings[i] = frame * SENSORS + i;
        if (fixed)
            fixed_frame();
        else
            slow_frame();
    }
    CHECK(clEnqueueReadBuffer(queue, filtered, CL_TRUE, 0, sizeof zones, zones, 0, NULL, NULL));
    add_to_checksum(zones, sizeof zones);
    CHECK(clReleaseKernel(filter));
    return end_span();
}
