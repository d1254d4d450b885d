/* What transfers cost on a device: from its calibration, else fitted from the trace. */
#ifndef REPORT_MODEL_COST_H
#define REPORT_MODEL_COST_H

#include "report/model/model.h"

/* TRANSFER_TYPE_COUNT for a call that is no write, read, copy or map. */
static inline enum transfer_type call_transfer_type(const struct call *call)
{
    bool pinned = call->flags & CALL_PINNED;
    switch (call->role) {
    case CLTAP_ROLE_WRITE:
        return pinned ? TRANSFER_WRITE_PINNED : TRANSFER_WRITE_PAGEABLE;
    case CLTAP_ROLE_READ:
        return pinned ? TRANSFER_READ_PINNED : TRANSFER_READ_PAGEABLE;
    case CLTAP_ROLE_COPY:
        return TRANSFER_COPY;
    case CLTAP_ROLE_MAP:
        return pinned ? TRANSFER_MAP_PINNED : TRANSFER_MAP_PAGEABLE;
    default:
        return TRANSFER_TYPE_COUNT;
    }
}

/* NULL unless the device is calibrated. */
const struct curve *calibrated_curve(const struct device *device, enum transfer_type transfer_type);

/* The same transfer type with pinned memory, if it has such a twin. */
enum transfer_type pinned_transfer_type(enum transfer_type transfer_type);

/* From the call to completion, on an idle queue. */
int64_t transfer_ns(const struct device *device, enum transfer_type transfer_type, uint64_t bytes);

/* Below this size a transfer is mostly latency. */
uint64_t break_even_bytes(const struct cost_line *line);

/* What the PCIe link can carry each way, after line coding; 0 if unknown. */
double link_bytes_per_ns(const struct device *device);

const char *cost_source_name(enum cost_source source); /* assumed, fitted or calibrated */

/* Class 0 holds sizes up to 16 bytes, and each class after it up to four times the one before. */
enum { SIZE_CLASS_COUNT = 18 };

static inline int size_class(uint64_t bytes)
{
    return bytes <= 16 ? 0 : MIN((61 - __builtin_clzll(bytes - 1)) / 2, SIZE_CLASS_COUNT - 1);
}

uint64_t size_class_limit(int size_class);

#endif
