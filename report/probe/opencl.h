/* OpenCL, loaded when it is needed so that the other verbs work without it. All but
 * discover_devices is for a child process, which it ends on an error.
 */
#ifndef REPORT_PROBE_OPENCL_H
#define REPORT_PROBE_OPENCL_H

#include "report/probe/child.h"

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <limits.h>

/* clang-format off */
#define PROBE_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) \
    X(CreateCommandQueue) X(CreateBuffer) X(ReleaseMemObject) X(CreateProgramWithSource) \
    X(BuildProgram) X(CreateKernel) X(SetKernelArg) X(EnqueueWriteBuffer) X(EnqueueReadBuffer) \
    X(EnqueueCopyBuffer) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(EnqueueNDRangeKernel) \
    X(Finish) X(ReleaseEvent) X(ReleaseCommandQueue) X(ReleaseContext)
/* clang-format on */

extern struct opencl {
#define DECLARE(name) typeof(cl##name) *(name);
    PROBE_FUNCTIONS(DECLARE)
    typeof(clEnqueueFillBuffer) *EnqueueFillBuffer; /* NULL before OpenCL 1.2 */
#undef DECLARE
} cl;

void require_success(const char *function, cl_int status);

/* CALL(Finish, queue), and MAKE for the functions whose last parameter gives the status. */
#define CALL(name, ...) require_success("cl" #name, cl.name(__VA_ARGS__))
#define MAKE(name, ...)                                                                            \
    ({                                                                                             \
        cl_int make_status;                                                                        \
        void *made = cl.name(__VA_ARGS__, &make_status);                                           \
        require_success("cl" #name, make_status);                                                  \
        made;                                                                                      \
    })

enum { MAX_DISCOVERED_DEVICES = 64, MAX_NAME = 1024 };

/* Text is raw, as the driver gave it. */
struct discovered_device {
    char name[MAX_NAME], driver_version[MAX_NAME], platform[MAX_NAME];
    cl_device_type type;
    bool shares_host_memory;
    uint32_t pcie_megatransfers, pcie_lanes;
};

struct discovery {
    const char *wanted;    /* the name that was given to dlopen */
    char loader[PATH_MAX]; /* empty if there is none */
    bool is_driver;        /* it is no loader, but a driver that exports the functions itself */
    bool has_layers, is_khronos_loader;
    size_t device_count;
    struct discovered_device devices[MAX_DISCOVERED_DEVICES];
};

/* Through `library`; if that is NULL, through the loader, or else a well-known driver that needs
 * none. Returns NULL, or what went wrong; then `discovery` holds what was learnt before that.
 */
const char *discover_devices(struct discovery *discovery, const char *library, int64_t timeout_ns);

/* Loads the discovery's `loader`, and gives the discovery's device of that index. */
cl_device_id open_discovered_device(const char *library, size_t index);

#endif
