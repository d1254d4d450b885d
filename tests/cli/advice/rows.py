"""Sends a row before each launch, through pyopencl. The argument says how."""
import sys

import numpy
import pyopencl

STEPS, ITEMS = 200, 4096
SOURCE = "kernel void add(global float *sum, global const float *row) { sum[0] += row[0]; }"

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
add = pyopencl.Program(context, SOURCE).build(cache_dir=False).add
rows = numpy.ones((STEPS, ITEMS), numpy.float32)
total, buffer = (pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, 4 * ITEMS) for _ in "ab")
events = []
for row in rows:
    if sys.argv[1] == "blocking":
        pyopencl.enqueue_copy(queue, buffer, row)  # blocks
        add(queue, (ITEMS,), None, total, buffer).wait()  # waits
        continue
    if sys.argv[1] == "dropped":
        pyopencl.enqueue_copy(queue, buffer, row, is_blocking=False)  # drops
    else:
        events.append(pyopencl.enqueue_copy(queue, buffer, row, is_blocking=False))
    add(queue, (ITEMS,), None, total, buffer)
queue.finish()
