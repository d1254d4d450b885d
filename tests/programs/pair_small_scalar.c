/* The time of each step reaches the kernel through a buffer. Fixed: as an argument. */
#include "tests/programs/support.h"

enum { STEPS = 2000, ROUNDS = 20 * ROUNDS_PER_MICROSECOND };

static const char source[] =
    "kernel void by_buffer(global uint *state, uint rounds, global const uint *time) {\n"
    "    state[get_global_id(0)] = stir(state[get_global_id(0)] + *time, rounds);\n"
    "}\n"
    "kernel void by_value(global uint *state, uint rounds, uint time) {\n"
    "    state[get_global_id(0)] = stir(state[get_global_id(0)] + time, rounds);\n"
    "}\n";

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(source);
    cl_mem clock = new_buffer(CL_MEM_READ_ONLY, sizeof(cl_uint));
    cl_kernel advance = new_kernel(fixed ? "by_value" : "by_buffer");
    SET_ARGUMENT(advance, 0, cl_mem, state);
    SET_ARGUMENT(advance, 1, cl_uint, ROUNDS);
    if (!fixed)
        SET_ARGUMENT(advance, 2, cl_mem, clock);
    for (cl_uint time = 1; time <= STEPS; time++) {
        if (fixed)
            SET_ARGUMENT(advance, 2, cl_uint, time);
        else
            CHECK(clEnqueueWriteBuffer(/* wasteful: small-transfers */
                                       queue, clock, CL_TRUE, 0, sizeof(cl_uint), &time, 0, NULL,
                                       NULL));
        launch_chains(advance);
    }
    return end();
}
