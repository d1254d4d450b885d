/* Transfers of a rectangle of a buffer, or of a region of an image. */
#ifndef INTERPOSE_API_REGION_H
#define INTERPOSE_API_REGION_H

#include "interpose/api/transfer.h"

/* Where a region lies on one side. A pitch of 0 means packed. */
struct place {
    const size_t *origin; /* NULL on a side that is a plain run of bytes */
    size_t row_pitch, slice_pitch;
};

struct region {
    struct transfer transfer;
    const size_t *size;
    struct place in_memory, in_source, in_host;
    struct layout memory_layout, source_layout; /* zero for a buffer */
};

void region_start(struct command *command, struct region *region);

/* Works out the transfer's offsets and bytes, once the driver has accepted it. */
struct host_bytes region_measure(struct call *call, struct region *region);

cl_int region_returned(struct command *command, struct region *region, cl_int status);

#endif
