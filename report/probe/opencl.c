#include "report/probe/opencl.h"

#include "cltap/pcie.h"
#include "report/base/text.h"
#include "report/model/opencl_names.h"
#include "report/trace/files.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { MAX_PLATFORMS = 64 };

struct opencl cl;

void require_success(const char *function, cl_int status)
{
    if (status != CL_SUCCESS)
        child_fail("answered %s with error %d, %s", function, status,
                   text_or(error_name(status), "which has no name"));
}

static void *require_symbol(void *loader, const char *name)
{
    void *symbol = dlsym(loader, name);
    if (!symbol)
        child_fail("lacks %s", name);
    return symbol;
}

static void *load_opencl(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (!loader)
        child_fail("%s", dlerror());
#define FIND(name) cl.name = require_symbol(loader, "cl" #name);
    PROBE_FUNCTIONS(FIND)
    return loader;
}

static size_t list_devices(cl_device_id devices[MAX_SURVEYED_DEVICES])
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    size_t count = 0;
    cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < MIN(platform_count, MAX_PLATFORMS); i++) {
        cl_uint room = MAX_SURVEYED_DEVICES - count, found;
        if (room && cl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + count,
                                    &found) == CL_SUCCESS)
            count += MIN(found, room);
    }
    return count;
}

cl_device_id open_surveyed_device(size_t index)
{
    cl_device_id devices[MAX_SURVEYED_DEVICES];
    load_opencl();
    if (index >= list_devices(devices))
        child_fail("no longer lists this device");
    return devices[index];
}

static void describe(cl_device_id device, struct surveyed_device *facts)
{
    cl_platform_id platform = NULL;
    cl_bool shares = CL_FALSE;
    cl.GetDeviceInfo(device, CL_DEVICE_NAME, MAX_NAME - 1, facts->name, NULL);
    cl.GetDeviceInfo(device, CL_DRIVER_VERSION, MAX_NAME - 1, facts->driver_version, NULL);
    cl.GetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, MAX_NAME - 1, facts->platform, NULL);
    cl.GetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares, &shares, NULL);
    facts->shares_host_memory = shares;
    size_t size = 0;
    cl.GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *extensions = NEW_ARRAY(char, size + 1);
    cl.GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, extensions, NULL);
    struct cltap_pcie_link link = cltap_pcie_link_of(cl.GetDeviceInfo, device, extensions);
    free(extensions);
    facts->pcie_megatransfers = link.megatransfers;
    facts->pcie_lanes = link.lanes;
}

/* No loader says what it can do, but it must hold the name of each variable that it reads. */
static void learn_from_strings(struct survey *survey)
{
    const char *problem;
    struct stat status;
    int file = open_regular_file(survey->loader, &problem);
    const void *bytes =
        file >= 0 && fstat(file, &status) == 0 ? map_file(file, status.st_size) : NULL;
#define HOLDS(text) (bytes && memmem(bytes, status.st_size, text, sizeof(text)))
    survey->has_layers = HOLDS("OPENCL_LAYERS");
    survey->is_khronos_loader = !HOLDS("OPENCL_VENDOR_PATH");
}

static void take_survey(void *data)
{
    struct survey *survey = data;
    struct link_map *loader;
    if (dlinfo(load_opencl(), RTLD_DI_LINKMAP, &loader) != 0)
        child_fail("%s", dlerror());
    snprintf(survey->loader, sizeof survey->loader, "%s", loader->l_name);
    learn_from_strings(survey);
    cl_device_id devices[MAX_SURVEYED_DEVICES];
    for (size_t count = list_devices(devices); survey->device_count < count; survey->device_count++)
        describe(devices[survey->device_count], &survey->devices[survey->device_count]);
}

const char *survey_machine(struct survey *survey, int64_t timeout_ns)
{
    static struct child_job job;
    job = (struct child_job){
        .work = take_survey, .data = survey, .size = sizeof *survey, .timeout_ns = timeout_ns};
    return run_in_child(&job) ? NULL : job.problem;
}
