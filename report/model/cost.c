#include "report/model/cost.h"

const char *cost_source_name(enum cost_source source)
{
    static const char *const names[] = {"assumed", "fitted", "calibrated"};
    return names[source];
}

uint64_t size_class_limit(int size_class)
{
    return (uint64_t)16 << (2 * size_class);
}

enum transfer_type pinned_transfer_type(enum transfer_type transfer_type)
{
    bool has_twin = transfer_type == TRANSFER_WRITE_PAGEABLE ||
                    transfer_type == TRANSFER_READ_PAGEABLE ||
                    transfer_type == TRANSFER_MAP_PAGEABLE;
    return transfer_type + has_twin;
}

uint64_t break_even_bytes(const struct cost_line *line)
{
    return to_whole(line->latency_ns * line->bytes_per_ns);
}

double link_bytes_per_ns(const struct device *device)
{
    double rate = device->pcie_megatransfers, lanes = device->pcie_lanes;
    if (rate == 0 && device->calibration) {
        rate = device->calibration->pcie_megatransfers;
        lanes = device->calibration->pcie_lanes;
    }
    double coding = rate <= 5000 ? 8.0 / 10 : rate <= 32000 ? 128.0 / 130 : 242.0 / 256;
    return rate * lanes * coding / 8000;
}

const struct curve *calibrated_curve(const struct device *device, enum transfer_type transfer_type)
{
    const struct device_calibration *calibration = device->calibration;
    return calibration && calibration->curves[transfer_type].count >= 2
               ? &calibration->curves[transfer_type]
               : NULL;
}

int64_t transfer_ns(const struct device *device, enum transfer_type transfer_type, uint64_t bytes)
{
    const struct curve *curve = calibrated_curve(device, transfer_type);
    const struct cost_line *line = &device->costs[transfer_type];
    if (!curve)
        return line->latency_ns + to_whole(bytes / line->bytes_per_ns);
    return curve_ns(curve, bytes);
}

int64_t first_touch_ns(const struct model *model, const struct memory *memory)
{
    if (memory->first_used_by == NO_CALL)
        return 0;
    const struct call *call = &model->calls.items[memory->first_used_by];
    double bytes = 0, ns = call->first_use_ns;
    for (size_t i = 0; i < access_count(model, call); i++) {
        const struct memory *used = &model->memories.items[call_access(model, call, i).memory];
        bytes += used->first_used_by == memory->first_used_by ? used->bytes : 0;
    }
    /* A first launch may have been compiled meanwhile: a buffer is charged a transfer at most. */
    if (call->flags & CALL_FIRST_LAUNCH)
        ns = MIN(ns, 2.0 * transfer_ns(call_device(model, call), TRANSFER_WRITE_PAGEABLE, bytes));
    return to_whole(bytes > memory->bytes ? ns * memory->bytes / bytes : ns);
}
