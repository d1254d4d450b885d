/* Programs and their builds. */
#include "interpose/api/known.h"
#include "interpose/api/taps.h"

#define DEFINE_TAP(name, ...)                                                                      \
    cl_program tap_##name(struct call *call, PARAMETERS(__VA_ARGS__, cl_int *))                    \
    {                                                                                              \
        call_start_on(call, 0, 0);                                                                 \
        cl_program program = REAL(call, name)(ARGUMENTS(__VA_ARGS__, cl_int *));                   \
        return made_plain_object(call, program, a1, OBJECT_PROGRAM);                               \
    }

DEFINE_TAP(clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *)
DEFINE_TAP(clCreateProgramWithIL, cl_context, const void *, size_t)
DEFINE_TAP(clCreateProgramWithBuiltInKernels, cl_context, cl_uint, const cl_device_id *,
           const char *)
DEFINE_TAP(clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *, const size_t *,
           const unsigned char **, cl_int *)

static cl_int record_options(struct call *call, cl_int status, uint32_t program,
                             const char *options)
{
    if (status == CL_SUCCESS && program && options)
        writer_append_text(&call->thread->writer, CLTAP_TEXT_BUILD_OPTIONS, program, options);
    return status;
}

cl_int tap_clBuildProgram(struct call *call, cl_program program, cl_uint count,
                          const cl_device_id *devices, const char *options, program_callback notify,
                          void *data)
{
    uint32_t id = known_id(call->thread, program, OBJECT_PROGRAM);
    call_start_on(call, id, 0);
    cl_int status = REAL(call, clBuildProgram)(program, count, devices, options, notify, data);
    return record_options(call, call_returned(call, status), id, options);
}

cl_int tap_clCompileProgram(struct call *call, cl_program program, cl_uint count,
                            const cl_device_id *devices, const char *options, cl_uint header_count,
                            const cl_program *headers, const char **header_names,
                            program_callback notify, void *data)
{
    uint32_t id = known_id(call->thread, program, OBJECT_PROGRAM);
    call_start_on(call, id, 0);
    cl_int status = REAL(call, clCompileProgram)(program, count, devices, options, header_count,
                                                 headers, header_names, notify, data);
    return record_options(call, call_returned(call, status), id, options);
}

cl_program tap_clLinkProgram(struct call *call, cl_context context, cl_uint count,
                             const cl_device_id *devices, const char *options, cl_uint input_count,
                             const cl_program *inputs, program_callback notify, void *data,
                             cl_int *status)
{
    struct cltap_object_call *record = call_start_on(call, 0, 0);
    cl_program program = REAL(call, clLinkProgram)(context, count, devices, options, input_count,
                                                   inputs, notify, data, status);
    made_plain_object(call, program, status, OBJECT_PROGRAM);
    /* A failed link may still give a program, which holds the log. */
    record->call.result = (int16_t)*status;
    record_options(call, *status, known_id(call->thread, program, OBJECT_PROGRAM), options);
    return program;
}
