#include "interpose/state/drivers.h"

#include <string.h>

/* By the platform's name, as PoCL and Mesa give the hardware's maker for a device's vendor.
 *
 * Left out on purpose: a status query drains the queue on AMD ROCm, flushes it on Intel, and blocks
 * while the command runs on Mesa. On PoCL and Mesa the switch is a null entry, so trying it
 * crashes.
 */
static const struct {
    const char *platform;
    struct driver_habits habits;
} known[] = {
    {"NVIDIA CUDA",
     {.may_be_polled = true, .events_hold_no_memory = true, .has_profiling_switch = true}},
    {"Portable Computing Language", {.may_be_polled = true, .events_hold_no_memory = true}},
    {"Simulated platform", {true, true, true}}, /* tests/driver, playing no vendor */
};

const struct driver_habits *habits_of(const struct target *target, cl_device_id device)
{
    static const struct driver_habits unknown;
    cl_platform_id platform = NULL;
    char name[64] = "";
    clGetDeviceInfo_function *ask_device = DRIVER(target, clGetDeviceInfo);
    if (device)
        ask_device(device, CL_DEVICE_PLATFORM, sizeof(void *), &platform, NULL);
    if (platform)
        DRIVER(target, clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    for (size_t i = 0; i < LENGTH(known); i++)
        if (strcmp(name, known[i].platform) == 0)
            return &known[i].habits;
    return &unknown;
}
