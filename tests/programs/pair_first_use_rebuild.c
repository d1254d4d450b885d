/* A function builds its program each time it is called. Fixed: the kernel is kept. */
#include "tests/programs/support.h"

enum { CALLS = 12, ROUNDS = 4000 * ROUNDS_PER_MICROSECOND };

static const char *source =
    STIR_SOURCE "kernel void smooth(global uint *state, uint rounds) {\n"
                "    state[get_global_id(0)] = stir(state[get_global_id(0)], rounds);\n"
                "}\n";

static cl_kernel build_kernel(void)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL)); /* wasteful: first-use */
    cl_kernel kernel = clCreateKernel(program, "smooth", &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
    return kernel;
}

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    cl_kernel smooth = NULL;
    begin(NULL);
    for (int call = 0; call < CALLS; call++) {
        if (!fixed || call == 0)
            smooth = build_kernel();
        SET_ARGUMENT(smooth, 0, cl_mem, state);
        SET_ARGUMENT(smooth, 1, cl_uint, ROUNDS);
        launch_chains(smooth);
        CHECK(clFinish(queue));
        if (!fixed || call == CALLS - 1)
            CHECK(clReleaseKernel(smooth));
    }
    return end();
}
