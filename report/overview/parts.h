/* The steps that build an overview, in the order given here. */
#ifndef REPORT_OVERVIEW_PARTS_H
#define REPORT_OVERVIEW_PARTS_H

#include "report/overview/overview.h"

void choose_lanes(struct overview *overview, const struct report *report, size_t most);
void fill_lanes(struct overview *overview, const struct report *report,
                const struct overview_limits *limits);

/* By call: whether it stays apart from its neighbours. The caller frees it. */
bool *choose_detail(struct lanes *lanes, const struct report *report, size_t most_calls);

void plot_transfers(struct overview *overview, const struct model *model,
                    const struct overview_limits *limits);
void find_ceilings(struct overview *overview, const struct report *report);
void rank_buffers(struct overview *overview, const struct model *model);
void rank_sites(struct overview *overview, const struct model *model);

#endif
