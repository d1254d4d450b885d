/* Making and building programs. A program's binary is its source. */
#include "tests/driver/program.h"
#include "tests/driver/schedule.h"

#include <utlist.h>

typedef void (*build_notify)(cl_program program, void *data);

static void forget_build(cl_program program)
{
    struct signature *signature, *next;
    LL_FOREACH_SAFE (program->signatures, signature, next)
        free(signature);
    free(program->options);
}

static void destroy_program(void *object)
{
    cl_program program = object;
    forget_build(program);
    release(program->context);
    free(program->source);
    free(program);
}

static size_t length_of(const char **texts, const size_t *lengths, cl_uint index)
{
    return lengths && lengths[index] ? lengths[index] : strlen(texts[index]);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *status)
{
    if (!is(context, KIND_CONTEXT))
        return outcome(NULL, CL_INVALID_CONTEXT, status);
    if (!count || !texts)
        return outcome(NULL, CL_INVALID_VALUE, status);
    size_t total = 0;
    for (cl_uint i = 0; i < count; i++) {
        if (!texts[i])
            return outcome(NULL, CL_INVALID_VALUE, status);
        total += length_of(texts, lengths, i);
    }
    cl_program program = new_object(sizeof *program, KIND_PROGRAM, destroy_program);
    program->context = retain(context);
    program->build_status = CL_BUILD_NONE;
    program->source = allocate(total + 1);
    for (cl_uint i = 0; i < count; i++)
        strncat(program->source, texts[i], length_of(texts, lengths, i));
    return outcome(program, CL_SUCCESS, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint device_count,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status)
{
    if (!device_count || !devices || !lengths)
        return outcome(NULL, CL_INVALID_VALUE, status);
    if (statuses)
        memset(statuses, 0, device_count * sizeof *statuses);
    return clCreateProgramWithSource(context, 1, (const char **)binaries, lengths, status);
}

DEFINE_RETAIN_AND_RELEASE(Program, cl_program, KIND_PROGRAM, CL_INVALID_PROGRAM)

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, build_notify notify, void *data)
{
    if (!is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!device_count != !devices || (data && !notify))
        return CL_INVALID_VALUE;
    if (program->kernel_count)
        return CL_INVALID_OPERATION;
    spend(sim.build_ns);
    bool fails = strstr(program->source, "#error");
    forget_build(program);
    program->options = strdup(options ? options : "");
    program->signatures = fails ? NULL : find_signatures(program->source);
    program->build_status = fails ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    if (notify)
        notify(program, data);
    return fails ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, build_notify notify, void *data)
{
    if (!header_count != !headers || !header_count != !header_names)
        return CL_INVALID_VALUE;
    cl_int status = clBuildProgram(program, device_count, devices, options, notify, data);
    return status == CL_BUILD_PROGRAM_FAILURE ? CL_COMPILE_PROGRAM_FAILURE : status;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices,
                         const char *options, cl_uint count, const cl_program *parts,
                         build_notify notify, void *data, cl_int *status)
{
    if (!count || !parts)
        return outcome(NULL, CL_INVALID_VALUE, status);
    const char **sources = allocate(count * sizeof *sources);
    for (cl_uint i = 0; i < count; i++)
        sources[i] = is(parts[i], KIND_PROGRAM) ? parts[i]->source : NULL;
    cl_program program = clCreateProgramWithSource(context, count, sources, NULL, status);
    free(sources);
    if (program && clBuildProgram(program, device_count, devices, options, notify, data)) {
        release(program);
        return outcome(NULL, CL_LINK_PROGRAM_FAILURE, status);
    }
    return program;
}

static cl_int answer_binaries(cl_program program, cl_program_info name, size_t size, void *value,
                              size_t *size_out)
{
    size_t sizes[MAX_DEVICES], count = program->context->device_count;
    for (size_t i = 0; i < count; i++)
        sizes[i] = strlen(program->source);
    if (name == CL_PROGRAM_BINARY_SIZES)
        return ANSWER_BYTES(sizes, count * sizeof *sizes);
    char **binaries = value;
    if (binaries && size < count * sizeof *binaries)
        return CL_INVALID_VALUE;
    for (size_t i = 0; binaries && i < count; i++)
        if (binaries[i])
            memcpy(binaries[i], program->source, sizes[i]);
    return answer(NULL, count * sizeof *binaries, 0, NULL, size_out);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                        size_t *size_out)
{
    if (!is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER_HANDLE(program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return clGetContextInfo(program->context, CL_CONTEXT_NUM_DEVICES, size, value, size_out);
    case CL_PROGRAM_DEVICES:
        return clGetContextInfo(program->context, CL_CONTEXT_DEVICES, size, value, size_out);
    case CL_PROGRAM_SOURCE:
        return ANSWER_TEXT(program->source);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binaries(program, name, size, value, size_out);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *size_out)
{
    if (!is(program, KIND_PROGRAM) || !is(device, KIND_DEVICE))
        return is(program, KIND_PROGRAM) ? CL_INVALID_DEVICE : CL_INVALID_PROGRAM;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(cl_build_status, program->build_status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return ANSWER_TEXT(program->options ? program->options : "");
    case CL_PROGRAM_BUILD_LOG:
        return ANSWER_TEXT(program->build_status == CL_BUILD_ERROR ? "found #error" : "");
    default:
        return CL_INVALID_VALUE;
    }
}
