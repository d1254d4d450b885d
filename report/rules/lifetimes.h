/* What a buffer costs to make, first use and release, and the fix of not making it at all. */
#ifndef REPORT_RULES_LIFETIMES_H
#define REPORT_RULES_LIFETIMES_H

#include "report/model/replay.h"

struct lifetime_costs {
    int64_t create_ns, first_touch_ns, release_ns;
};

/* Adds the memory's costs, and returns their sum. */
int64_t add_lifetime_costs(struct lifetime_costs *costs, const struct model *model,
                           const struct memory *memory);

struct spared_memories {
    bool *is_spared; /* by memory */
    /* Whether the data given at creation must still reach the device, by a write. */
    bool still_sends_data;
};

/* An edit whose state is a struct spared_memories, and whose sites are those that create them. */
void spare_memories(const struct edit *edit, const struct call *call, struct step *step);

#endif
