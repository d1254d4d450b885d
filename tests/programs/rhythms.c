/* Programs whose time no rule explains: rhythms naps|works|service|stall|busy-stall|growing. */
#include "tests/programs/support.h"

#include "cltap.h"

#include <string.h>
#include <unistd.h>

enum { STEPS = 200, LONG_STEP = 120, ITEMS = 65536 };

static const char source[] =
    "kernel void step(global uint *words, uint rounds) {\n"
    "    if (get_global_id(0) < 8)\n"
    "        words[get_global_id(0)] = stir(words[get_global_id(0)], rounds);\n"
    "}\n"
    "kernel void grow(global uint *words, uint rounds, uint step) {\n"
    "    words[get_global_id(0)] = stir(step, rounds);\n"
    "}\n";

/* Eight writes of a word each, where one would do. */
static void serve_request(void)
{
    cl_uint words[CHAINS] = {0};
    cltap_range_push("upload");
    for (size_t i = 0; i < CHAINS; i++)
        CHECK(clEnqueueWriteBuffer(/* wasteful: small-transfers */
                                   queue, state, CL_TRUE, i * sizeof *words, sizeof *words,
                                   &words[i], 0, NULL, NULL));
    cltap_range_pop();
    LAUNCH(100);
    CHECK(clFinish(queue)); /* ends a request */
}

static void serve(void)
{
    for (int request = 0; request < STEPS; request++) {
        cltap_range_push("request");
        serve_request();
        cltap_range_pop();
        usleep(50000);
    }
}

static void launch_steps(const char *rhythm)
{
    const size_t items = ITEMS;
    cl_kernel kernel = new_kernel("step");
    SET_ARGUMENT(kernel, 0, cl_mem, state);
    for (int step = 0; step < STEPS; step++) {
        bool stalls = strstr(rhythm, "stall") && step == LONG_STEP;
        SET_ARGUMENT(kernel, 1, cl_uint, stalls ? 4000000 : 100);
        CHECK(clEnqueueNDRangeKernel(/* each step */
                                     queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (strcmp(rhythm, "naps") == 0)
            usleep(500);
        else if (strcmp(rhythm, "works") == 0)
            work_on_host(500);
        else
            CHECK(clFinish(queue)); /* waits for a step */
        if (strcmp(rhythm, "busy-stall") == 0)
            work_on_host(30000);
    }
}

/* Each launch has its own step number, and more work-items than the one before. */
static void grow(void)
{
    cl_kernel kernel = new_kernel("grow");
    SET_ARGUMENT(kernel, 0, cl_mem, new_buffer(CL_MEM_READ_WRITE, 64 * MIB));
    SET_ARGUMENT(kernel, 1, cl_uint, 100);
    for (size_t step = 1; step <= STEPS; step++) {
        const size_t items = 1024 * step;
        SET_ARGUMENT(kernel, 2, cl_uint, step);
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 ? CL_SUCCESS : CL_INVALID_VALUE);
    begin(source);
    if (strcmp(argv[1], "service") == 0)
        serve();
    else if (strcmp(argv[1], "growing") == 0)
        grow();
    else
        launch_steps(argv[1]);
    return end();
}
