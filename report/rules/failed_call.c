/* Calls that returned an error, and commands that ended in one. */
#include "report/base/text.h"
#include "report/rules/rule.h"

#include <CL/cl_ext.h>

static const char *advice_for(int code)
{
    switch (code) {
    case CL_PLATFORM_NOT_FOUND_KHR:
        return "Install an OpenCL driver; 'cltap doctor' says what the loader finds.";
    case CL_INVALID_KERNEL_NAME:
        return "Check the kernel's name against the program's source.";
    case CL_INVALID_PROGRAM_EXECUTABLE:
        return "Build the program with clBuildProgram first, and check that it succeeded.";
    case CL_BUILD_PROGRAM_FAILURE:
        return "Print the build log (CL_PROGRAM_BUILD_LOG).";
    case CL_INVALID_KERNEL:
        return "Check that the program was built and that clCreateKernel succeeded.";
    case CL_INVALID_KERNEL_ARGS:
        return "Set every argument before the launch.";
    case CL_INVALID_WORK_GROUP_SIZE:
        return "Make the local size divide the global size, and keep it within "
               "CL_KERNEL_WORK_GROUP_SIZE.";
    case CL_INVALID_EVENT:
        return "Use an event, and read its stamps, before you release it.";
    case CL_PROFILING_INFO_NOT_AVAILABLE:
        return "Make the queue with CL_QUEUE_PROFILING_ENABLE, and wait for the event first.";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
        return "Release buffers and events that are done with, and check kernels for accesses out "
               "of bounds.";
    default:
        return "Check the result of this call: a time measured around it is not that of the work.";
    }
}

/* Programs probe by asking, and release what they never made. Neither loses any work. */
static bool is_harmless(enum cltap_function function)
{
    return is_query(function) ||
           strncmp(function_name(function), "clRelease", strlen("clRelease")) == 0;
}

static void propose_failure(struct search *search, const struct failure *failure)
{
    enum cltap_function function = search->model->sites.items[failure->site].function;
    struct finding *finding = &propose(search, failure->site, NO_CALL, failure->count)->finding;
    finding->is_failure = !is_harmless(function);
    finding->severity = is_query(function) ? SEVERITY_INFO : SEVERITY_WARNING;
    finding->pattern = error_name(failure->code);
    finding->message = PHRASE(
        search, "%s %s %s (%d) %s time%s, first at %s.", function_name(function),
        failure->while_running ? "was accepted, but its command ended in" : "returned",
        text_or(finding->pattern, "an error"), failure->code, show_count(failure->count).text,
        plural(failure->count), show_time(failure->first_at).text);
    finding->advice = is_harmless(function) && function != CLTAP_clGetEventProfilingInfo &&
                              function != CLTAP_clGetPlatformIDs
                          ? "Harmless if the program expects it; else check the result."
                          : advice_for(failure->code);
}

static void conclude(struct search *search, void *state)
{
    (void)state;
    EACH (failure, search->model->failures)
        propose_failure(search, failure);
}

const struct rule failed_call_rule = {"failed-call", NULL, conclude};
