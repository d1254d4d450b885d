/* What pinned host memory would do for a transfer. */
#ifndef REPORT_RULES_PINNING_H
#define REPORT_RULES_PINNING_H

#include "report/model/step.h"

/* The host memory that a site's transfers use. Starts out zeroed. */
struct host_extent {
    uint64_t low, high, largest, total;
};

void extend_host_extent(struct host_extent *extent, const struct call *call);

/* What it costs, once, to have all of that memory pinned. */
int64_t pinning_ns(const struct device *device, const struct host_extent *extent);

/* A write or read that pinned memory could speed up. */
bool is_pageable(const struct model *model, const struct call *call);

void step_use_pinned_memory(struct step *step, const struct model *model, const struct call *call);

#define PINNING_ADVICE                                                                             \
    "create a buffer with CL_MEM_ALLOC_HOST_PTR, map it once, and keep the data in that mapping."

#endif
