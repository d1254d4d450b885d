/* A device's PCIe link, as its driver and sysfs tell it. Needs nothing but libc. */
#ifndef CLTAP_PCIE_H
#define CLTAP_PCIE_H

#include <CL/cl_ext.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The recorder has its own way of opening files. */
#ifndef CLTAP_PCIE_OPEN
#define CLTAP_PCIE_OPEN(path) open(path, O_RDONLY | O_CLOEXEC)
#endif

/* Both are 0 if unknown. */
struct cltap_pcie_link {
    uint32_t megatransfers; /* per lane and second, at the link's best: an idle one slows down */
    uint32_t lanes;
};

typedef cl_int cltap_device_query(cl_device_id, cl_device_info, size_t, void *, size_t *);

struct cltap_pci_address {
    cl_uint domain, bus, device, function;
};

/* Only what the device claims to know is asked: a refusal may reach a program's error callback. */
static inline bool cltap_find_pci_address(cltap_device_query *query, cl_device_id device,
                                          const char *extensions, struct cltap_pci_address *address)
{
    /* From extensions that older headers lack. */
    enum { BUS_INFO_KHR = 0x410f, TOPOLOGY_AMD = 0x4037 };
    enum { BUS_NV = 0x4008, SLOT_NV = 0x4009, DOMAIN_NV = 0x400a };
    if (strstr(extensions, "cl_khr_pci_bus_info"))
        return query(device, BUS_INFO_KHR, sizeof *address, address, NULL) == CL_SUCCESS;
    if (strstr(extensions, "cl_nv_device_attribute_query")) {
        cl_uint domain = 0, bus = 0, slot = 0;
        query(device, DOMAIN_NV, sizeof domain, &domain, NULL); /* which old drivers lack */
        bool is_known = query(device, BUS_NV, sizeof bus, &bus, NULL) == CL_SUCCESS &&
                        query(device, SLOT_NV, sizeof slot, &slot, NULL) == CL_SUCCESS;
        *address = (struct cltap_pci_address){domain, bus, slot >> 3, slot & 7};
        return is_known;
    }
    enum { TOPOLOGY_IS_PCIE = 1 };
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } topology;
    if (!strstr(extensions, "cl_amd_device_attribute_query") ||
        query(device, TOPOLOGY_AMD, sizeof topology, &topology, NULL) != CL_SUCCESS)
        return false;
    *address = (struct cltap_pci_address){0, topology.bus, topology.device, topology.function};
    return topology.type == TOPOLOGY_IS_PCIE;
}

/* No more bridges than this lie above a card. */
#define CLTAP_PCIE_STEPS_UP "../../../../../../../../"
enum { CLTAP_PCIE_MAX_LEVEL = (sizeof CLTAP_PCIE_STEPS_UP - 1) / 3 };

/* The number in a sysfs file such as "2.5 GT/s PCIe" or "16", in tenths; 0 if there is none. The
 * file lies `level` folders above the card's. strtod would follow the program's locale.
 */
static inline uint32_t cltap_read_tenths(const char *folder, int level, const char *name)
{
    enum { MOST = 254 }; /* 255 is what a link that is down or virtual reads as */
    char path[256], text[16] = "", *rest;
    snprintf(path, sizeof path, "%s/%.*s%s", folder, 3 * level, CLTAP_PCIE_STEPS_UP, name);
    int file = CLTAP_PCIE_OPEN(path);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    unsigned long whole = strtoul(text, &rest, 10);
    bool has_tenth = rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9';
    return length > 0 && whole <= MOST ? whole * 10 + (has_tenth ? rest[1] - '0' : 0) : 0;
}

/* The way to the host is as good as its poorest port. The one above the card is not enough: AMD's
 * cards have a switch of their own, which can hide a slower slot.
 */
static inline uint32_t cltap_read_link_limit(const char *folder, int level, const char *name)
{
    uint32_t least = cltap_read_tenths(folder, level, name);
    for (uint32_t port; least && ++level <= CLTAP_PCIE_MAX_LEVEL &&
                        (port = cltap_read_tenths(folder, level, name));)
        least = port < least ? port : least;
    return least;
}

/* Intel's Arc has a switch too, and both ends of the link inside the card read as 2.5 GT/s x1. No
 * real GPU is that slow at its best, so its link starts at the switch's other side, two levels up.
 */
static inline int cltap_first_real_level(const char *folder)
{
    for (int level = 0; level < 2; level++)
        if (cltap_read_tenths(folder, level, "max_link_speed") != 25 ||
            cltap_read_tenths(folder, level, "max_link_width") != 10)
            return 0;
    return 2;
}

/* `folder` is the device's in sysfs. */
static inline struct cltap_pcie_link cltap_pcie_link_in(const char *folder)
{
    enum { MAX_LANES = 32 }; /* a virtual function may report 63 */
    int level = cltap_first_real_level(folder);
    uint32_t megatransfers = cltap_read_link_limit(folder, level, "max_link_speed") * 100;
    uint32_t lanes = cltap_read_link_limit(folder, level, "max_link_width") / 10;
    if (!megatransfers || !lanes || lanes > MAX_LANES)
        return (struct cltap_pcie_link){0, 0};
    return (struct cltap_pcie_link){megatransfers, lanes};
}

/* `extensions` is the device's CL_DEVICE_EXTENSIONS. */
static inline struct cltap_pcie_link cltap_pcie_link_of(cltap_device_query *query,
                                                        cl_device_id device, const char *extensions)
{
    struct cltap_pci_address at;
    char folder[96];
    if (!cltap_find_pci_address(query, device, extensions, &at))
        return (struct cltap_pcie_link){0, 0};
    snprintf(folder, sizeof folder, "/sys/bus/pci/devices/%04x:%02x:%02x.%x", at.domain, at.bus,
             at.device, at.function);
    return cltap_pcie_link_in(folder);
}

#endif
