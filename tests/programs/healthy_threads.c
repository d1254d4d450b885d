/* Threads with a queue each, which send a batch of kernels and read one result. */
#include "tests/programs/support.h"

#include <pthread.h>

enum { THREADS = 2, BATCHES = 6, LAUNCHES = 8 };

struct worker {
    pthread_t thread;
    cl_command_queue queue;
    cl_mem buffer;
    cl_uint result[CHAINS];
};

static void *run_batches(void *argument)
{
    struct worker *worker = argument;
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int i = 0; i < LAUNCHES; i++)
            LAUNCH(1000, .output = worker->buffer, .queue = worker->queue);
        CHECK(clEnqueueReadBuffer(worker->queue, worker->buffer, CL_TRUE, 0, STATE_SIZE,
                                  worker->result, 0, NULL, NULL));
    }
    return NULL;
}

int main(void)
{
    struct worker workers[THREADS];
    begin(NULL);
    for (int i = 0; i < THREADS; i++) {
        workers[i].queue = new_queue(0);
        workers[i].buffer = new_buffer(CL_MEM_READ_WRITE, STATE_SIZE);
    }
    CHECK(clFinish(queue));
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&workers[i].thread, NULL, run_batches, &workers[i]));
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(workers[i].thread, NULL));
        add_to_checksum(workers[i].result, STATE_SIZE);
    }
    return end();
}
