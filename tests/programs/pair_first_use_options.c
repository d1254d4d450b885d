/* A sweep recompiles its kernel with a new -D for each value. Fixed: the value is an argument. */
#include "tests/programs/support.h"

#include <stdio.h>

enum { VALUES = 6, LAUNCHES = 8, ROUNDS = 600 * ROUNDS_PER_MICROSECOND };

static const char *source =
    STIR_SOURCE "kernel void sweep(global uint *state, uint rounds, uint gain) {\n"
                "    state[get_global_id(0)] = stir(state[get_global_id(0)] + GAIN, rounds);\n"
                "}\n";

static cl_kernel compile(cl_program program, const char *options)
{
    cl_int status;
    CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL)); /* wasteful: first-use */
    cl_kernel kernel = clCreateKernel(program, "sweep", &status);
    CHECK(status);
    SET_ARGUMENT(kernel, 0, cl_mem, state);
    SET_ARGUMENT(kernel, 1, cl_uint, ROUNDS);
    return kernel;
}

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_kernel sweep = NULL;
    begin(NULL);
    for (cl_uint gain = 1; gain <= VALUES; gain++) {
        if (!fixed || gain == 1) {
            char options[32];
            cl_int status;
            snprintf(options, sizeof options, "-DGAIN=%u", gain);
            cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
            CHECK(status);
            sweep = compile(program, fixed ? "-DGAIN=gain" : options);
            CHECK(clReleaseProgram(program));
        }
        SET_ARGUMENT(sweep, 2, cl_uint, gain);
        for (int i = 0; i < LAUNCHES; i++)
            launch_chains(sweep);
        CHECK(clFinish(queue));
        if (!fixed || gain == VALUES)
            CHECK(clReleaseKernel(sweep));
    }
    return end();
}
