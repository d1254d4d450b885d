#include "report/model/opencl_names.h"

#include "report/base/numbers.h"

#include <CL/cl_ext.h>
#include <string.h>

static const struct {
    const char *name;
    enum cltap_role role;
} functions[CLTAP_FUNCTION_COUNT] = {
    {"(unknown function)", CLTAP_ROLE_OTHER},
#define CLTAP_FUNCTION(id, name, role, ...) [id] = {#name, CLTAP_ROLE_##role},
#include "cltap/functions.def"
#undef CLTAP_FUNCTION
};

const char *function_name(enum cltap_function function)
{
    return functions[function].name;
}

enum cltap_role function_role(enum cltap_function function)
{
    return functions[function].role;
}

bool is_query(enum cltap_function function)
{
    return strncmp(function_name(function), "clGet", strlen("clGet")) == 0;
}

bool is_transfer_function(enum cltap_function function)
{
    enum cltap_role role = function_role(function);
    return role >= CLTAP_ROLE_WRITE && role <= CLTAP_ROLE_MIGRATE;
}

const char *role_name(enum cltap_role role)
{
    static const char *const names[] = {
        [CLTAP_ROLE_OTHER] = "other",
        [CLTAP_ROLE_SETUP] = "setup",
        [CLTAP_ROLE_BUILD] = "build",
        [CLTAP_ROLE_CREATE_MEMORY] = "create memory",
        [CLTAP_ROLE_RELEASE_MEMORY] = "release memory",
        [CLTAP_ROLE_SET_ARGUMENT] = "set argument",
        [CLTAP_ROLE_CREATE_USER_EVENT] = "create user event",
        [CLTAP_ROLE_SET_USER_EVENT] = "set user event",
        [CLTAP_ROLE_FLUSH] = "flush",
        [CLTAP_ROLE_FINISH] = "finish",
        [CLTAP_ROLE_WAIT] = "wait",
        [CLTAP_ROLE_POLL] = "poll",
        [CLTAP_ROLE_WRITE] = "write",
        [CLTAP_ROLE_READ] = "read",
        [CLTAP_ROLE_COPY] = "copy",
        [CLTAP_ROLE_FILL] = "fill",
        [CLTAP_ROLE_MAP] = "map",
        [CLTAP_ROLE_UNMAP] = "unmap",
        [CLTAP_ROLE_MIGRATE] = "migrate",
        [CLTAP_ROLE_KERNEL] = "kernel",
        [CLTAP_ROLE_MARKER] = "marker",
        [CLTAP_ROLE_BARRIER] = "barrier",
        [CLTAP_ROLE_OTHER_COMMAND] = "other command",
    };
    return names[role];
}

const char *error_name(int code)
{
#define NAMED(error) [-(error)] = #error
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_MEM_COPY_OVERLAP),
        NAMED(CL_IMAGE_FORMAT_MISMATCH),
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_COMPILE_PROGRAM_FAILURE),
        NAMED(CL_LINKER_NOT_AVAILABLE),
        NAMED(CL_LINK_PROGRAM_FAILURE),
        NAMED(CL_DEVICE_PARTITION_FAILED),
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE_TYPE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        NAMED(CL_INVALID_IMAGE_SIZE),
        NAMED(CL_INVALID_SAMPLER),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_KERNEL_DEFINITION),
        NAMED(CL_INVALID_KERNEL),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_DIMENSION),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_GL_OBJECT),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_MIP_LEVEL),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        NAMED(CL_INVALID_PROPERTY),
        NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
        NAMED(CL_INVALID_COMPILER_OPTIONS),
        NAMED(CL_INVALID_LINKER_OPTIONS),
        NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
        NAMED(CL_INVALID_PIPE_SIZE),
        NAMED(CL_INVALID_DEVICE_QUEUE),
        NAMED(CL_INVALID_SPEC_ID),
        NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
    };
    /* The loader's own error lies far beyond the others. */
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        return "CL_PLATFORM_NOT_FOUND_KHR";
    return code < 0 && code > -(int)COUNT_OF(names) ? names[-code] : NULL;
}
