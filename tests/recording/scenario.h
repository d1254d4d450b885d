/* A test program is a list of scenarios, of which its first argument names one. */
#ifndef TESTS_RECORDING_SCENARIO_H
#define TESTS_RECORDING_SCENARIO_H

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include "tests/bench/workload.h"

#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct scenario {
    const char *name;
    void (*run)(void);
};
extern const struct scenario scenarios[]; /* ends with a NULL name */

enum { LANE_BYTES = 4096, WRITE_BYTES = 64 };

/* Open before a scenario runs. */
extern struct device device;
extern struct lane lane;
/* What follows the scenario's name, or "". */
extern const char *argument;

/* Evaluates a call whose last argument is `&status`, and checks that. */
#define MADE(call)                                                                                 \
    ({                                                                                             \
        cl_int status = CL_SUCCESS;                                                                \
        __auto_type made = (call);                                                                 \
        check_result(status, #call);                                                               \
        made;                                                                                      \
    })

#define EXTENSION(name) ((name##_fn)extension_address(#name))
void *extension_address(const char *name);

long count_argument(void);

/* Each writes WRITE_BYTES to the lane's input. */
void write_blocking(int count);
cl_event write_after(cl_command_queue queue, cl_event gate);

cl_int status_of(cl_event event);

#endif
