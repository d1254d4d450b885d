/* A program is its source, and the kernels' signatures that a build finds there. */
#ifndef TESTS_DRIVER_PROGRAM_H
#define TESTS_DRIVER_PROGRAM_H

#include "tests/driver/objects.h"

enum { MAX_ARGUMENTS = 32, MAX_NAME = 256 };

struct signature {
    char name[MAX_NAME];
    cl_uint count;
    struct parameter {
        char name[MAX_NAME];
        cl_kernel_arg_address_qualifier space;
    } parameters[MAX_ARGUMENTS];
    atomic_bool launched;
    struct signature *next;
};

struct _cl_program {
    struct object object;
    cl_context context;
    char *source;
    char *options;
    cl_build_status build_status;
    struct signature *signatures;
    atomic_uint kernel_count; /* kernel objects that are alive */
};

struct signature *find_signatures(const char *source);

#endif
