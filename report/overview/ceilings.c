/* The best rate known for each group of transfers, to hold its own rate against. */
#include "report/overview/parts.h"

static struct ceiling measured_ceiling(double bytes_per_ns, enum cost_source source)
{
    return (struct ceiling){bytes_per_ns, source == COST_CALIBRATED ? "calibrated" : "best seen"};
}

static struct ceiling ceiling_of(const struct report *report, const struct transfer_group *group)
{
    EACH (gap, report->summary.bandwidth)
        if (gap->device == group->device && gap->role == group->role && gap->is_compared)
            return measured_ceiling(gap->best_bytes_per_ns, gap->best_source);
    struct ceiling best = {0};
    if (group->transfer_type > TRANSFER_COPY)
        return best;
    const struct device *device = &report->model->devices.items[group->device];
    const enum transfer_type transfer_types[] = {group->transfer_type,
                                                 pinned_transfer_type(group->transfer_type)};
    for (size_t i = 0; i < COUNT_OF(transfer_types); i++) {
        const struct cost_line *line = &device->costs[transfer_types[i]];
        if (line->bandwidth_source != COST_ASSUMED && line->bytes_per_ns > best.bytes_per_ns)
            best = measured_ceiling(line->bytes_per_ns, line->bandwidth_source);
    }
    if (!best.basis && group->transfer_type != TRANSFER_COPY && !device->shares_host_memory)
        best = (struct ceiling){link_bytes_per_ns(device), "PCIe link"};
    return best;
}

void find_ceilings(struct overview *overview, const struct report *report)
{
    overview->ceilings = NEW_ARRAY(struct ceiling, report->summary.transfers.count);
    for (size_t i = 0; i < report->summary.transfers.count; i++)
        overview->ceilings[i] = ceiling_of(report, &report->summary.transfers.items[i]);
}
