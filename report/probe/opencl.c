#include "report/probe/opencl.h"

#include "cltap/pcie.h"
#include "report/base/numbers.h"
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

static void *require_symbol(void *loader, const char *library, const char *name)
{
    void *symbol = dlsym(loader, name);
    if (!symbol)
        child_fail("%s lacks %s", library, name);
    return symbol;
}

static void *load_opencl(const char *library)
{
    void *loader = dlopen(library, RTLD_NOW);
    if (!loader)
        child_fail("%s", dlerror());
#define FIND(name) cl.name = require_symbol(loader, library, "cl" #name);
    PROBE_FUNCTIONS(FIND)
    cl.EnqueueFillBuffer = dlsym(loader, "clEnqueueFillBuffer");
    return loader;
}

static size_t list_devices(cl_device_id devices[MAX_DISCOVERED_DEVICES])
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    size_t count = 0;
    cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < MIN(platform_count, MAX_PLATFORMS); i++) {
        cl_uint room = MAX_DISCOVERED_DEVICES - count, found;
        if (room && cl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + count,
                                    &found) == CL_SUCCESS)
            count += MIN(found, room);
    }
    return count;
}

cl_device_id open_discovered_device(const char *library, size_t index)
{
    cl_device_id devices[MAX_DISCOVERED_DEVICES];
    load_opencl(library);
    if (index >= list_devices(devices))
        child_fail("no longer lists this device");
    return devices[index];
}

static void describe(cl_device_id device, struct discovered_device *facts)
{
    cl_platform_id platform = NULL;
    cl_bool shares = CL_FALSE;
    cl.GetDeviceInfo(device, CL_DEVICE_NAME, MAX_NAME - 1, facts->name, NULL);
    cl.GetDeviceInfo(device, CL_DRIVER_VERSION, MAX_NAME - 1, facts->driver_version, NULL);
    cl.GetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, MAX_NAME - 1, facts->platform, NULL);
    cl.GetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares, &shares, NULL);
    cl.GetDeviceInfo(device, CL_DEVICE_TYPE, sizeof facts->type, &facts->type, NULL);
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
static void learn_from_strings(struct discovery *discovery)
{
    const char *problem;
    struct stat status;
    int file = open_regular_file(discovery->loader, &problem);
    const void *bytes =
        file >= 0 && fstat(file, &status) == 0 ? map_file(file, status.st_size) : NULL;
#define HOLDS(text) (bytes && memmem(bytes, status.st_size, text, sizeof(text)))
    discovery->has_layers = HOLDS("OPENCL_LAYERS");
    discovery->is_driver = bytes && !HOLDS("OCL_ICD_VENDORS") && !HOLDS("/etc/OpenCL/vendors");
    discovery->is_khronos_loader = !HOLDS("OPENCL_VENDOR_PATH");
}

static void discover(void *data)
{
    struct discovery *discovery = data;
    struct link_map *loader;
    if (dlinfo(load_opencl(discovery->wanted), RTLD_DI_LINKMAP, &loader) != 0)
        child_fail("%s", dlerror());
    snprintf(discovery->loader, sizeof discovery->loader, "%s", loader->l_name);
    learn_from_strings(discovery);
    cl_device_id devices[MAX_DISCOVERED_DEVICES];
    for (size_t count = list_devices(devices); discovery->device_count < count;
         discovery->device_count++)
        describe(devices[discovery->device_count], &discovery->devices[discovery->device_count]);
}

static bool discover_through(const char *library, struct discovery *discovery,
                             struct child_job *job)
{
    *discovery = (struct discovery){.wanted = library};
    job->data = discovery;
    return run_in_child(job);
}

const char *discover_devices(struct discovery *discovery, const char *library, int64_t timeout_ns)
{
    /* The names under which Arm Mali, Qualcomm Adreno and Imagination PowerVR drivers come. */
    static const char *const lone_drivers[] = {"libOpenCL.so",    "libmali.so.1",   "libmali.so",
                                               "libGLES_mali.so", "libPVROCL.so.1", "libPVROCL.so"};
    static struct child_job job;
    job = (struct child_job){.work = discover, .size = sizeof *discovery, .timeout_ns = timeout_ns};
    bool worked = discover_through(text_or(library, "libOpenCL.so.1"), discovery, &job);
    bool found_nothing = worked ? discovery->device_count == 0 : !*discovery->loader;
    for (size_t i = 0; !library && found_nothing && i < COUNT_OF(lone_drivers); i++) {
        static struct discovery other;
        struct child_job other_job = job;
        if (discover_through(lone_drivers[i], &other, &other_job) && other.is_driver &&
            other.device_count) {
            *discovery = other;
            return NULL;
        }
    }
    return worked ? NULL : job.problem;
}
