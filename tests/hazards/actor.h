/* What a script runs on: queues, data, and the checksum of all that the host has seen. */
#ifndef TESTS_HAZARDS_ACTOR_H
#define TESTS_HAZARDS_ACTOR_H

#include "tests/hazards/script.h"
#include "tests/programs/support.h"

#include <pthread.h>

enum { WORDS = 1024, BYTES = WORDS * sizeof(cl_uint) };

struct actor {
    const struct script *script;
    cl_command_queue queues[QUEUES];
    cl_kernel kernel;
    cl_mem buffers[DATA_COUNT];
    cl_uint *arrays[DATA_COUNT];
    cl_event events[MAX_STEPS];
    struct latch {
        pthread_t thread;
        cl_event event;
        cl_uint *array;
    } latches[MAX_STEPS];
    int at; /* the step */
    bool is_first_round, is_last_round;
    uint32_t checksum;
};

/* Whether all steps that are "for later" call from read_for_later and write_for_later. */
extern bool shares_late_sites;

/* Runs the step that it is at. */
void run_step(struct actor *actor);

/* The step that makes its calls from this line of steps.c, or NO_STEP. */
int step_on_line(long line);

void see(struct actor *actor, const void *data, size_t size);

#endif
