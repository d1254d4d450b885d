/* The steps that build an overview. Each visitor's state is freed by the function after it. */
#ifndef REPORT_OVERVIEW_PARTS_H
#define REPORT_OVERVIEW_PARTS_H

#include "report/model/stream.h"
#include "report/overview/overview.h"

/* These four share the first pass. */
struct visitor begin_weighing(const struct model *model);
void choose_lanes(struct overview *overview, const struct report *report, void *weights,
                  size_t most);

struct visitor begin_plots(const struct model *model, const struct overview_limits *limits);
void finish_plots(struct overview *overview, void *plotting);

struct visitor begin_buffer_uses(const struct model *model);
void rank_buffers(struct overview *overview, void *uses);

struct visitor begin_longest_calls(const struct model *model);
void rank_sites(struct overview *overview, void *longest);

/* The second pass, which needs the lanes. */
void fill_lanes(struct overview *overview, const struct report *report,
                const struct overview_limits *limits);

void add_scope_bars(struct lanes *lanes, const struct model *model, size_t most);
struct interval *find_longest_visits(const struct lanes *lanes, const struct model *model);
void find_ceilings(struct overview *overview, const struct report *report);

enum { DETAILED_GROUPS = 32 };

/* Groups of `length` calls in a row, which are never merged. Zeroed, it holds none. */
struct detailed_calls {
    size_t firsts[DETAILED_GROUPS], count, length;
    size_t next; /* the first group that is_detailed has not passed */
};

struct detailed_calls choose_detail(struct lanes *lanes, const struct report *report,
                                    size_t most_calls);

/* Calls must be asked about in order. */
bool is_detailed(struct detailed_calls *detail, size_t call);

static inline void widen(struct interval *interval, struct interval part)
{
    *interval = (struct interval){MIN(interval->start, part.start), MAX(interval->end, part.end)};
}

#endif
