/* clFinish follows every short kernel. Fixed: the queue keeps the order by itself. */
#include "tests/programs/support.h"

enum { STEPS = 3000 };

int main(int argc, char **argv)
{
    bool fixed = wants_fixed(argc, argv);
    begin(NULL);
    for (int step = 0; step < STEPS; step++) {
        LAUNCH(15);
        if (!fixed)
            CHECK(clFinish(queue)); /* wasteful: blocking-stall */
    }
    return end();
}
