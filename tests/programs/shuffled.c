/* shuffled SEED: commands, wait lists, waits and host work at random, over three queues. */
#include "tests/programs/support.h"

#include <stdlib.h>

enum { STEPS = 400, QUEUES = 3, SIZE = 2 * MIB };

static unsigned short seed[3];

static unsigned below(unsigned limit)
{
    return nrand48(seed) % limit;
}

static cl_event enqueue_any(cl_command_queue on, cl_mem buffer, void *host, cl_event after)
{
    cl_event event;
    const cl_event *list = after ? &after : NULL;
    size_t size = (size_t)4 << below(20);
    cl_bool blocking = below(3) == 0;
    switch (below(4)) {
    case 0:
        CHECK(clEnqueueWriteBuffer(on, buffer, blocking, 0, size, host, !!after, list, &event));
        break;
    case 1:
        CHECK(clEnqueueReadBuffer(on, buffer, blocking, 0, size, host, !!after, list, &event));
        break;
    case 2:
        CHECK(clEnqueueMarkerWithWaitList(on, !!after, list, &event));
        break;
    default:
        LAUNCH(1 + below(300), .output = buffer, .queue = on, .after = after, .done = &event);
    }
    return event;
}

int main(int argc, char **argv)
{
    cl_command_queue queues[QUEUES];
    cl_mem buffers[QUEUES];
    cl_event last = NULL;
    seed[1] = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    begin(NULL);
    void *hosts[] = {pageable_memory(SIZE), pinned_memory(SIZE)};
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = new_queue(i == 0 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        buffers[i] = new_buffer(CL_MEM_READ_WRITE, SIZE);
    }
    for (int step = 0; step < STEPS; step++) {
        cl_command_queue on = queues[below(QUEUES)];
        cl_mem buffer = buffers[below(QUEUES)];
        void *host = hosts[below(2)];
        cl_event event = enqueue_any(on, buffer, host, below(3) == 0 ? last : NULL);
        if (last)
            CHECK(clReleaseEvent(last));
        last = event;
        unsigned next = below(10);
        if (next == 0)
            CHECK(clFinish(on));
        else if (next == 1)
            CHECK(clWaitForEvents(1, &event));
        else if (next == 2)
            work_on_host(below(200));
    }
    for (int i = 0; i < QUEUES; i++)
        CHECK(clFinish(queues[i]));
    CHECK(clReleaseEvent(last));
    return end();
}
