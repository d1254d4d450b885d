"""Spreads heat along a rod, and wastefully reads 16 probes one by one after each step."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

CELLS = 1 << 16
PROBES = 16
SOURCE = """
kernel void diffuse(global const float *old, global float *next)
{
    size_t i = get_global_id(0), n = get_global_size(0);
    next[i] = (old[(i + n - 1) % n] + old[i] + old[(i + 1) % n]) / 3;
}
"""


def main(steps: int) -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    diffuse = cl.Program(context, SOURCE).build().diffuse
    old = pyopencl.array.to_device(queue, (np.arange(CELLS) % 97).astype(np.float32))
    new = pyopencl.array.empty_like(old)
    probes = 0.0
    for _ in range(steps):
        diffuse(queue, (CELLS,), None, old.data, new.data)
        old, new = new, old
        for cell in range(0, CELLS, CELLS // PROBES):
            probes += float(old[cell].get())
    print(f"probes {probes:.3f}, rod {old.get().sum():.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
