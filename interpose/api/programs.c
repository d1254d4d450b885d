/* Programs and their builds. */
#include <sys/auxv.h>

#include "interpose/api/known.h"
#include "interpose/api/taps.h"
#include "interpose/base/readable.h"
#include "interpose/state/hashing.h"

static void define_program(struct thread *thread, struct object *program)
{
    struct cltap_program record = {
        .id = program->id,
        .context = known_id(thread, program->program.context, OBJECT_CONTEXT),
        .hash = program->program.hash,
    };
    writer_append(&thread->writer, CLTAP_RECORD_PROGRAM, program->program.origin, &record,
                  sizeof record);
}

static void add_program(struct call *call, cl_program handle, cl_context context,
                        enum cltap_program_origin origin, uint64_t hash)
{
    static const struct object_class class = {OBJECT_PROGRAM, .define = define_program};
    struct object *program = object_new(&class, call->target);
    if (program) {
        program->program.context = context;
        program->program.origin = origin;
        program->program.hash = hash;
    }
    name_made_object(call, program, handle);
}

/* The seed is random and is not recorded, so a trace cannot confirm a guess at the source. A piece
 * of text may have no length.
 */
static uint64_t hash_pieces(struct call *call, size_t count, const char *const *pieces,
                            const size_t *lengths, bool is_text)
{
    begin_own_time(&call->thread->writer);
    uint64_t hash = hash_bytes(pointer_to(getauxval(AT_RANDOM)), 16, 0);
    for (size_t i = 0; pieces && i < count; i++) {
        size_t length = lengths ? lengths[i] : 0;
        if (pieces[i])
            hash = hash_bytes(pieces[i], !length && is_text ? strlen(pieces[i]) : length, hash);
    }
    return hash;
}

cl_program tap_clCreateProgramWithSource(struct call *call, cl_context context, cl_uint count,
                                         const char **texts, const size_t *lengths, cl_int *status)
{
    call_start_on(call, 0, 0);
    cl_program program =
        REAL(call, clCreateProgramWithSource)(context, count, texts, lengths, status);
    if (call_made(call, program, status))
        add_program(call, program, context, CLTAP_PROGRAM_SOURCE,
                    hash_pieces(call, count, texts, lengths, true));
    return program;
}

cl_program tap_clCreateProgramWithIL(struct call *call, cl_context context, const void *code,
                                     size_t length, cl_int *status)
{
    call_start_on(call, 0, 0);
    cl_program program = REAL(call, clCreateProgramWithIL)(context, code, length, status);
    if (call_made(call, program, status))
        add_program(call, program, context, CLTAP_PROGRAM_IL,
                    hash_pieces(call, 1, &(const char *){code}, &length, false));
    return program;
}

cl_program tap_clCreateProgramWithBinary(struct call *call, cl_context context, cl_uint count,
                                         const cl_device_id *devices, const size_t *lengths,
                                         const unsigned char **binaries, cl_int *statuses,
                                         cl_int *status)
{
    call_start_on(call, 0, 0);
    cl_program program = REAL(call, clCreateProgramWithBinary)(context, count, devices, lengths,
                                                               binaries, statuses, status);
    if (call_made(call, program, status))
        add_program(call, program, context, CLTAP_PROGRAM_BINARY,
                    hash_pieces(call, count, (const char **)binaries, lengths, false));
    return program;
}

cl_program tap_clCreateProgramWithBuiltInKernels(struct call *call, cl_context context,
                                                 cl_uint count, const cl_device_id *devices,
                                                 const char *names, cl_int *status)
{
    call_start_on(call, 0, 0);
    cl_program program =
        REAL(call, clCreateProgramWithBuiltInKernels)(context, count, devices, names, status);
    if (call_made(call, program, status))
        add_program(call, program, context, CLTAP_PROGRAM_BUILT_IN,
                    hash_pieces(call, 1, &names, NULL, true));
    return program;
}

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
    if (call_made(call, program, status))
        add_program(call, program, context, CLTAP_PROGRAM_LINKED, 0);
    /* A failed link may still give a program, which holds the log. */
    record->call.result = (int16_t)*status;
    record_options(call, *status, known_id(call->thread, program, OBJECT_PROGRAM), options);
    return program;
}
