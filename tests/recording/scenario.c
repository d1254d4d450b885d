#include "tests/recording/scenario.h"

struct device device;
struct lane lane;
const char *argument = "";

void *extension_address(const char *name)
{
    cl_platform_id platform;
    CHECK(clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(void *), &platform, NULL));
    void *address = strcmp(argument, "old-getter") == 0
                        ? clGetExtensionFunctionAddress(name)
                        : clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!address)
        errx(1, "the driver has no %s", name);
    return address;
}

long count_argument(void)
{
    return strtol(argument, NULL, 10);
}

void write_blocking(int count)
{
    while (count--)
        CHECK(clEnqueueWriteBuffer(lane.queue, lane.input, CL_TRUE, 0, WRITE_BYTES, lane.source, 0,
                                   NULL, NULL));
}

cl_event write_after(cl_command_queue queue, cl_event gate)
{
    cl_event event;
    CHECK(clEnqueueWriteBuffer(queue, lane.input, CL_FALSE, 0, WRITE_BYTES, lane.source, !!gate,
                               gate ? &gate : NULL, &event));
    return event;
}

cl_int status_of(cl_event event)
{
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

/* Scenarios leave objects unreleased on purpose. */
int __lsan_is_turned_off(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    const struct scenario *scenario = scenarios;
    while (scenario->name && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    if (!scenario->name)
        errx(2, "name a scenario, such as %s", scenarios->name);
    argument = argc > 2 ? argv[2] : "";
    device = device_open();
    lane = lane_open(&device, LANE_BYTES, 0);
    scenario->run();
    return 0;
}
