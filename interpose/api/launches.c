/* Kernel launches. */
#include "interpose/api/command.h"
#include "interpose/api/taps.h"

enum { MAX_DIMENSIONS = 3 };

struct launch {
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *global, *local, *offset;
    uint32_t kernel_id;
};

static void launch_start(struct command *command, struct launch *launch)
{
    if (launch->dimensions > MAX_DIMENSIONS)
        launch->dimensions = MAX_DIMENSIONS;
    command->flags |= (launch->local ? CLTAP_COMMAND_HAS_LOCAL_SIZE : 0) |
                      (launch->offset ? CLTAP_COMMAND_HAS_WORK_OFFSET : 0);
    launch->kernel_id = known_id(command->call->thread, launch->kernel, OBJECT_KERNEL);
    size_t words = (size_t)launch->dimensions * (1 + !!launch->local + !!launch->offset);
    size_t size = command_reserve(command, sizeof(struct cltap_launch) + words * sizeof(uint64_t));
    ((struct cltap_command *)command_record(command))->object = launch->kernel_id;
    call_start(command->call, CLTAP_RECORD_LAUNCH, launch->dimensions, size);
}

static cl_int launch_returned(struct command *command, const struct launch *launch, cl_int status)
{
    if (call_returned(command->call, status) != CL_SUCCESS)
        return status;
    struct cltap_launch *record = command_record(command);
    if (UNLIKELY(!launch->kernel_id))
        record->command.object = object_id(kernel_of(command->call, launch->kernel));
    uint64_t *sizes = record->sizes;
    for (cl_uint i = 0; i < launch->dimensions; i++)
        *sizes++ = launch->global ? launch->global[i] : 0;
    for (cl_uint i = 0; launch->local && i < launch->dimensions; i++)
        *sizes++ = launch->local[i];
    for (cl_uint i = 0; launch->offset && i < launch->dimensions; i++)
        *sizes++ = launch->offset[i];
    command_accepted(command);
    command_hand_over(command);
    return status;
}

cl_int tap_clEnqueueNDRangeKernel(struct call *call, cl_command_queue queue, cl_kernel kernel,
                                  cl_uint dimensions, const size_t *offset, const size_t *global,
                                  const size_t *local, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct launch launch = {kernel, dimensions, global, local, offset, 0};
    launch_start(&command, &launch);
    cl_int status = REAL(call, clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                       local, EVENT_ARGUMENTS(command));
    return launch_returned(&command, &launch, status);
}

cl_int tap_clEnqueueTask(struct call *call, cl_command_queue queue, cl_kernel kernel,
                         EVENT_PARAMETERS)
{
    static const size_t one = 1;
    struct command command = COMMAND(0);
    struct launch launch = {kernel, 1, .global = &one, .local = &one};
    launch_start(&command, &launch);
    cl_int status = REAL(call, clEnqueueTask)(queue, kernel, EVENT_ARGUMENTS(command));
    return launch_returned(&command, &launch, status);
}
