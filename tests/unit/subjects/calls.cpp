// Calls whose return addresses test_symbols resolves, built in several ways. Each function of
// the C interface makes one call to `probe`, on the line that it passes.
#include "tests/unit/subjects/opencl.hpp"

#define KEPT __attribute__((noinline))

static volatile int calls;

namespace shapes
{
template <typename Item> struct Grid {
    KEPT void upload(probe_function probe, Item) const
    {
        probe(__LINE__);
        calls = calls + 1;
    }
};

namespace
{
INLINED void helper(probe_function probe)
{
    probe(__LINE__);
    calls = calls + 1;
}
} // namespace
} // namespace shapes

extern "C" void call_plain(probe_function probe)
{
    probe(__LINE__);
    calls = calls + 1;
}

extern "C" void call_method(probe_function probe)
{
    shapes::Grid<float>().upload(probe, 1);
    calls = calls + 1;
}

extern "C" void call_inlined(probe_function probe)
{
    shapes::helper(probe);
}

extern "C" void call_lambda(probe_function probe)
{
    auto run = [probe]() KEPT {
        probe(__LINE__);
        calls = calls + 1;
    };
    run();
    calls = calls + 1;
}

extern "C" void call_binding(probe_function probe)
{
    cl::Layer<12>::enqueue(probe, __LINE__);
    calls = calls + 1;
}
