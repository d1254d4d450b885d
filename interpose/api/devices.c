/* What a trace says of a device. */
#include <stdio.h>
#include <stdlib.h>

#include "interpose/api/known.h"
#include "interpose/api/query.h"
#include "interpose/api/taps.h"
#include "interpose/base/system.h"

/* From extensions that older headers lack. */
enum {
    NV_PCI_BUS = 0x4008,
    NV_PCI_SLOT = 0x4009,
    NV_PCI_DOMAIN = 0x400a,
    AMD_TOPOLOGY = 0x4037,
    KHR_PCI_BUS_INFO = 0x410f,
};

struct pci_address {
    cl_uint domain, bus, device, function;
};

struct amd_topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
};

#define ASK_DEVICE(name, type) ASK(route, clGetDeviceInfo, device, name, type)

/* Only what the device claims to know is asked: a refusal may reach the program's error callback.
 */
static bool find_pci_address(const struct route *route, cl_device_id device, const char *extensions,
                             struct pci_address *address)
{
    clGetDeviceInfo_function *query = DRIVER(route, clGetDeviceInfo);
    if (strstr(extensions, "cl_khr_pci_bus_info"))
        return query(device, KHR_PCI_BUS_INFO, sizeof *address, address, NULL) == CL_SUCCESS;
    if (strstr(extensions, "cl_nv_device_attribute_query")) {
        cl_uint slot = ASK_DEVICE(NV_PCI_SLOT, cl_uint);
        *address = (struct pci_address){ASK_DEVICE(NV_PCI_DOMAIN, cl_uint),
                                        ASK_DEVICE(NV_PCI_BUS, cl_uint), slot >> 3, slot & 7};
        return true;
    }
    struct amd_topology topology;
    if (!strstr(extensions, "cl_amd_device_attribute_query") ||
        query(device, AMD_TOPOLOGY, sizeof topology, &topology, NULL) != CL_SUCCESS)
        return false;
    *address = (struct pci_address){0, topology.bus, topology.device, topology.function};
    return true;
}

/* Such as "2.5 GT/s PCIe" or "16". strtod would follow the program's locale. */
static uint32_t read_thousandths(const struct pci_address *at, const char *folder, const char *file)
{
    char text[32], *rest;
    read_file(text, sizeof text, "/sys/bus/pci/devices/%04x:%02x:%02x.%x/%s/%s", at->domain,
              at->bus, at->device, at->function, folder, file);
    uint32_t whole = (uint32_t)strtoul(text, &rest, 10);
    return whole * 1000 + (rest[0] == '.' && rest[1] ? (uint32_t)(rest[1] - '0') * 100 : 0);
}

/* A link is as good as the lesser of its ends: the card, and the port above it. */
static uint32_t read_link_limit(const struct pci_address *address, const char *file)
{
    uint32_t card = read_thousandths(address, ".", file);
    uint32_t port = read_thousandths(address, "..", file);
    return port && port < card ? port : card;
}

static void describe_link(const struct route *route, cl_device_id device,
                          struct cltap_device *record)
{
    enum { MAX_LANES = 32 }; /* a virtual function reports 63 or 255 */
    struct pci_address address;
    char *extensions = ask_for_all(route, CLTAP_clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    if (extensions && find_pci_address(route, device, extensions, &address)) {
        uint32_t lanes = read_link_limit(&address, "max_link_width") / 1000;
        record->pcie_lanes = lanes <= MAX_LANES ? lanes : 0;
        record->pcie_megatransfers = read_link_limit(&address, "max_link_speed");
    }
    free(extensions);
}

static void define_device(struct thread *thread, struct object *object)
{
    static const struct {
        enum cltap_text_field field;
        cl_device_info name;
    } texts[] = {{CLTAP_TEXT_DEVICE_NAME, CL_DEVICE_NAME},
                 {CLTAP_TEXT_DEVICE_VENDOR, CL_DEVICE_VENDOR},
                 {CLTAP_TEXT_DEVICE_VERSION, CL_DEVICE_VERSION},
                 {CLTAP_TEXT_DRIVER_VERSION, CL_DRIVER_VERSION}};
    const struct route *route = object->route;
    cl_device_id device = (cl_device_id)PEEK(object->handle);
    struct cltap_device record = {
        .id = object->id,
        .type = ASK_DEVICE(CL_DEVICE_TYPE, cl_device_type),
        .memory_bytes = ASK_DEVICE(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong),
        .compute_units = ASK_DEVICE(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint),
        .timer_resolution_ns = (uint32_t)ASK_DEVICE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t),
    };
    bool shares_memory = ASK_DEVICE(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool);
    if (!shares_memory)
        describe_link(route, device, &record);
    writer_append(&thread->writer, CLTAP_RECORD_DEVICE,
                  shares_memory ? CLTAP_DEVICE_SHARES_HOST_MEMORY : 0, &record, sizeof record);

    for (size_t i = 0; i < LENGTH(texts); i++)
        record_answer(&thread->writer, texts[i].field, object->id,
                      ask_for_all(route, CLTAP_clGetDeviceInfo, device, texts[i].name));
    cl_platform_id platform = ASK_DEVICE(CL_DEVICE_PLATFORM, cl_platform_id);
    if (platform)
        record_answer(&thread->writer, CLTAP_TEXT_PLATFORM_NAME, object->id,
                      ask_for_all(route, CLTAP_clGetPlatformInfo, platform, CL_PLATFORM_NAME));
}

struct object *device_of(struct thread *thread, const struct route *route, cl_device_id handle)
{
    static const struct object_class class = {OBJECT_DEVICE, .define = define_device};
    struct object *device = object_find(thread, handle, OBJECT_DEVICE);
    return device || !handle ? device : object_adopt(thread, object_new(&class, route), handle);
}

/* A new sub-device may have the handle of one that is gone. */
static cl_int made_devices(struct call *call, cl_int status, cl_uint capacity,
                           const cl_device_id *devices, const cl_uint *count)
{
    call_returned(call, status);
    for (cl_uint i = 0; !status && devices && i < capacity && i < *count; i++) {
        struct object *gone = object_find(call->thread, devices[i], OBJECT_DEVICE);
        if (gone)
            object_release(gone);
    }
    return status;
}

cl_int tap_clCreateSubDevices(struct call *call, cl_device_id device,
                              const cl_device_partition_property *properties, cl_uint capacity,
                              cl_device_id *devices, cl_uint *count)
{
    count = count || !devices ? count : &(cl_uint){0};
    call_start_plain(call);
    cl_int status = REAL(call, clCreateSubDevices)(device, properties, capacity, devices, count);
    return made_devices(call, status, capacity, devices, count);
}

cl_int tap_clCreateSubDevicesEXT(struct call *call, cl_device_id device,
                                 const cl_device_partition_property_ext *properties,
                                 cl_uint capacity, cl_device_id *devices, cl_uint *count)
{
    count = count || !devices ? count : &(cl_uint){0};
    call_start_plain(call);
    cl_int status = REAL(call, clCreateSubDevicesEXT)(device, properties, capacity, devices, count);
    return made_devices(call, status, capacity, devices, count);
}
