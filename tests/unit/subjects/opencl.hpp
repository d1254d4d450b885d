// Stands in for a binding whose calls are inlined many levels deep.
#define INLINED inline __attribute__((always_inline))

using probe_function = void (*)(int line);

namespace cl
{
template <int depth> struct Layer {
    static INLINED void enqueue(probe_function probe, int line)
    {
        Layer<depth - 1>::enqueue(probe, line);
    }
};

template <> struct Layer<0> {
    static INLINED void enqueue(probe_function probe, int line)
    {
        probe(line);
    }
};
} // namespace cl
