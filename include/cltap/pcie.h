/* A device's PCIe link, as its driver and sysfs tell it. Needs nothing but libc. */
#ifndef CLTAP_PCIE_H
#define CLTAP_PCIE_H

#include <CL/cl_ext.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both are 0 if unknown. */
struct cltap_pcie_link {
    uint32_t megatransfers; /* per lane and second, at the link's best: an idle one slows down */
    uint32_t lanes;
};

typedef cl_int cltap_device_query(cl_device_id, cl_device_info, size_t, void *, size_t *);

static inline bool cltap_pci_address(cltap_device_query *query, cl_device_id device,
                                     cl_uint address[4])
{
    enum { BUS_INFO_KHR = 0x410F, TOPOLOGY_AMD = 0x4037, TOPOLOGY_IS_PCIE = 1 };
    enum { BUS_NV = 0x4008, SLOT_NV = 0x4009, DOMAIN_NV = 0x400A };
    enum { DOMAIN, BUS, DEVICE, FUNCTION };
    struct {
        cl_uint type;
        unsigned char unused[17], bus, device, function;
    } topology;
    cl_uint slot;
    if (query(device, BUS_INFO_KHR, 4 * sizeof *address, address, NULL) == CL_SUCCESS)
        return true;
    address[DOMAIN] = 0;
    if (query(device, BUS_NV, sizeof *address, &address[BUS], NULL) == CL_SUCCESS &&
        query(device, SLOT_NV, sizeof slot, &slot, NULL) == CL_SUCCESS) {
        query(device, DOMAIN_NV, sizeof *address, &address[DOMAIN], NULL);
        address[DEVICE] = slot >> 3;
        address[FUNCTION] = slot & 7;
        return true;
    }
    if (query(device, TOPOLOGY_AMD, sizeof topology, &topology, NULL) != CL_SUCCESS ||
        topology.type != TOPOLOGY_IS_PCIE)
        return false;
    address[BUS] = topology.bus;
    address[DEVICE] = topology.device;
    address[FUNCTION] = topology.function;
    return true;
}

/* The number that a file starts with, such as "2.5 GT/s", in tenths; strtod would heed the locale.
 */
static inline uint32_t cltap_read_tenths(const char *folder, const char *name)
{
    char path[256], text[16] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    unsigned long whole = strtoul(text, &rest, 10);
    bool has_tenth = rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9';
    return length > 0 && whole < 255 ? whole * 10 + (has_tenth ? rest[1] - '0' : 0) : 0;
}

/* `folder` is the device's in sysfs; the one above it is the port that it is plugged into. */
static inline struct cltap_pcie_link cltap_pcie_link_in(const char *folder)
{
    uint32_t speed = cltap_read_tenths(folder, "max_link_speed");
    uint32_t port_speed = cltap_read_tenths(folder, "../max_link_speed");
    uint32_t lanes = cltap_read_tenths(folder, "current_link_width") / 10;
    if (port_speed && port_speed < speed)
        speed = port_speed;
    return (struct cltap_pcie_link){lanes ? speed * 100 : 0, speed ? lanes : 0};
}

static inline struct cltap_pcie_link cltap_pcie_link_of(cltap_device_query *query,
                                                        cl_device_id device)
{
    cl_uint address[4];
    char folder[96];
    if (!cltap_pci_address(query, device, address))
        return (struct cltap_pcie_link){0, 0};
    snprintf(folder, sizeof folder, "/sys/bus/pci/devices/%04x:%02x:%02x.%x", address[0],
             address[1], address[2], address[3]);
    return cltap_pcie_link_in(folder);
}

#endif
