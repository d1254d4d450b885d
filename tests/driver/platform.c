/* The platform and its devices. */
#include "tests/driver/schedule.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#define VERSION "OpenCL 3.0 simulated"
#define EXTENSIONS                                                                                 \
    "cl_khr_icd cl_khr_create_command_queue cl_khr_command_buffer cl_intel_unified_shared_memory"

struct _cl_platform_id the_platform = {{&dispatch_table, KIND_PLATFORM, 1, NULL}};
static struct _cl_device_id devices[MAX_DEVICES];
static cl_uint device_count;

static void start(void)
{
    read_settings();
    if (sim.fault == FAULT_LOAD)
        raise(SIGSEGV);
    complete_dispatch_table();
    pthread_atfork(lock, unlock, unlock);
    for (; device_count < sim.devices && device_count < MAX_DEVICES; device_count++) {
        cl_device_id device = &devices[device_count];
        device->object = (struct object){&dispatch_table, KIND_DEVICE, 1, NULL};
        device->index = device_count;
        snprintf(device->name, sizeof device->name, device_count ? "%s #%u" : "%s", sim.device_name,
                 device_count + 1);
    }
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (platforms ? !room : !count)
        return CL_INVALID_VALUE;
    if (platforms)
        platforms[0] = &the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

/* Exported only by the build that needs no loader. */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return clIcdGetPlatformIDsKHR(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *size_out)
{
    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT(VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
        return ANSWER(cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
        return ANSWER_TEXT(sim.platform_name);
    case CL_PLATFORM_VENDOR:
        return ANSWER_TEXT(sim.device_vendor);
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT(EXTENSIONS);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return ANSWER_TEXT(sim.icd_suffix);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *found, cl_uint *count)
{
    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    if (found ? !room : !count)
        return CL_INVALID_VALUE;
    cl_uint matches = type & CL_DEVICE_TYPE_GPU       ? device_count
                      : type & CL_DEVICE_TYPE_DEFAULT ? device_count > 0
                                                      : 0;
    for (cl_uint i = 0; found && i < matches && i < room; i++)
        found[i] = &devices[i];
    if (count)
        *count = matches;
    return matches ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static const struct {
    cl_device_info name;
    bool is_wide; /* 64 bits, not 32 */
    cl_ulong value;
} numbers[] = {
    {CL_DEVICE_TYPE, true, CL_DEVICE_TYPE_GPU},
    {CL_DEVICE_NUMERIC_VERSION, false, CL_MAKE_VERSION(3, 0, 0)},
    {CL_DEVICE_MAX_COMPUTE_UNITS, false, 32},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, false, 1000},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, false, 3},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, true, MAX_GROUP_SIZE},
    {CL_DEVICE_MAX_PARAMETER_SIZE, true, 4096},
    {CL_DEVICE_ADDRESS_BITS, false, 64},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, true, MAX_ALLOCATION},
    {CL_DEVICE_LOCAL_MEM_SIZE, true, 48 << 10},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, true, 64 << 10},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, false, 1024},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, false, 128},
    {CL_DEVICE_IMAGE_SUPPORT, false, CL_TRUE},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, true, 32768},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, true, 32768},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, true, 1},
    {CL_DEVICE_ENDIAN_LITTLE, false, CL_TRUE},
    {CL_DEVICE_AVAILABLE, false, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, false, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, false, CL_TRUE},
    {CL_DEVICE_EXECUTION_CAPABILITIES, true, CL_EXEC_KERNEL},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, true,
     CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
    {CL_DEVICE_SVM_CAPABILITIES, true, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
    {CL_DEVICE_PARENT_DEVICE, true, 0},
    {CL_DEVICE_REFERENCE_COUNT, false, 1},
};

static const char *const device_extensions[] = {
    [PCI_NONE] = EXTENSIONS,
    [PCI_KHR] = EXTENSIONS " cl_khr_pci_bus_info",
    [PCI_NV] = EXTENSIONS " cl_nv_device_attribute_query",
    [PCI_AMD] = EXTENSIONS " cl_amd_device_attribute_query",
};

static cl_int answer_pci_query(cl_device_info name, size_t size, void *value, size_t *size_out)
{
    enum { BUS_INFO_KHR = 0x410f, BUS_NV = 0x4008, SLOT_NV = 0x4009, TOPOLOGY_AMD = 0x4037 };
    cl_uint bus = (cl_uint)sim.pci_bus;
    if (sim.pci_query == PCI_KHR && name == BUS_INFO_KHR)
        return ANSWER(cl_uint, 0, bus, 0, 0);
    if (sim.pci_query == PCI_NV && (name == BUS_NV || name == SLOT_NV))
        return ANSWER(cl_uint, name == BUS_NV ? bus : 0);
    /* A word that says PCIe, and the bus, device and function in the last three bytes. */
    if (sim.pci_query == PCI_AMD && name == TOPOLOGY_AMD)
        return ANSWER(cl_uchar, 1, [21] = bus, 0, 0);
    return CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *size_out)
{
    if (!is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    spend(sim.query_ns);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].name == name)
            return numbers[i].is_wide ? ANSWER(cl_ulong, numbers[i].value)
                                      : ANSWER(cl_uint, numbers[i].value);
    switch (name) {
    case CL_DEVICE_NAME:
        return ANSWER_TEXT(device->name);
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT(sim.driver_version);
    case CL_DEVICE_VENDOR:
        return ANSWER_TEXT(sim.device_vendor);
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(VERSION);
    case CL_DEVICE_OPENCL_C_VERSION:
        return ANSWER_TEXT("OpenCL C 1.2");
    case CL_DEVICE_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, (cl_uint)sim.vendor_id);
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(device_extensions[sim.pci_query]);
    case CL_DEVICE_PLATFORM:
        return ANSWER_HANDLE(&the_platform);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(cl_ulong, (cl_ulong)sim.memory_bytes);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, sim.shared_memory != 0);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE);
    default:
        return answer_pci_query(name, size, value, size_out);
    }
}

cl_int clRetainDevice(cl_device_id device)
{
    return is(device, KIND_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
    return clRetainDevice(device);
}
