/* The parts of a summary, a file each. */
#ifndef REPORT_SUMMARY_PARTS_H
#define REPORT_SUMMARY_PARTS_H

#include "report/summary/summary.h"

void split_time_and_waits(struct summary *summary, const struct model *model);
void group_transfers(struct summary *summary, const struct model *model);
void group_commands(struct summary *summary, struct model *model);
void summarise_kernels(struct summary *summary, const struct model *model,
                       const struct summary_options *options);
void list_implicit_transfers(struct summary *summary, const struct model *model);

/* After group_transfers. */
void explain_bandwidth(struct summary *summary, const struct model *model);

/* The steady launches of one shape. */
struct shape_times {
    uint32_t shape;
    uint32_t group; /* set by group_launches */
    uint64_t count;
    int64_t median_ns;
};

/* Gives the kernel a labelled group for each value of what best explains its times, if anything
 * does.
 */
void group_launches(struct kernel_summary *kernel, const struct model *model,
                    struct shape_times *shapes, size_t count);

#endif
