/* A residual is read after every step, for a log. Fixed: kept on the device and read once. */
#include "tests/programs/support.h"

enum { STEPS = 2000, ROUNDS = 25 * ROUNDS_PER_MICROSECOND };

static const char source[] =
    "kernel void relax(global uint *state, uint rounds, global uint *residuals, uint slot) {\n"
    "    uint x = state[get_global_id(0)] = stir(state[get_global_id(0)], rounds);\n"
    "    if (get_global_id(0) == 0) residuals[slot] = x;\n"
    "}\n";

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    static cl_uint history[STEPS];
    begin(source);
    cl_mem residuals = new_buffer(CL_MEM_WRITE_ONLY, sizeof history);
    cl_kernel relax = new_kernel("relax");
    SET_ARGUMENT(relax, 0, cl_mem, state);
    SET_ARGUMENT(relax, 1, cl_uint, ROUNDS);
    SET_ARGUMENT(relax, 2, cl_mem, residuals);
    for (cl_uint step = 0; step < STEPS; step++) {
        SET_ARGUMENT(relax, 3, cl_uint, fixed ? step : 0);
        launch_chains(relax);
        if (!fixed)
            CHECK(clEnqueueReadBuffer(/* wasteful: small-transfers */
                                      queue, residuals, CL_TRUE, 0, sizeof *history, &history[step],
                                      0, NULL, NULL));
    }
    if (fixed)
        CHECK(clEnqueueReadBuffer(queue, residuals, CL_TRUE, 0, sizeof history, history, 0, NULL,
                                  NULL));
    add_to_checksum(history, sizeof history);
    return end();
}
