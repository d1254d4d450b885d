/* The device's clock, and the ways in which its stamps go wrong. */
#include "tests/driver/schedule.h"

enum { DEVICE_CLOCK_SPACING_NS = 1000000000, FAST_FROM_BYTES = 1 << 20, FAST_GBPS = 100000 };

/* Wrapping and drift count from the first command whose stamps are read. */
static int64_t fault_epoch(cl_event event)
{
    static _Atomic int64_t epoch;
    atomic_compare_exchange_strong(&epoch, &(int64_t){0}, event->queued);
    return epoch;
}

bool has_stamp_fault(cl_event event, enum stamps fault)
{
    return sim.stamps == fault &&
           (sim.stamps_every <= 1 || event->number % (uint64_t)sim.stamps_every == 0);
}

cl_ulong device_stamp(cl_event event, cl_profiling_info name)
{
    const int64_t times[] = {event->queued, event->submitted, event->start, event->end};
    unsigned stage = name == CL_PROFILING_COMMAND_COMPLETE ? 3 : name - CL_PROFILING_COMMAND_QUEUED;
    int64_t origin =
        (int64_t)sim.clock_origin_ns + event->device_index * (int64_t)DEVICE_CLOCK_SPACING_NS;
    int64_t time = times[stage];
    switch (has_stamp_fault(event, sim.stamps) ? sim.stamps : STAMPS_GOOD) {
    case STAMPS_ZERO:
        return 0;
    case STAMPS_CONSTANT:
        return stage;
    case STAMPS_REVERSED:
        return origin + times[3 - stage];
    case STAMPS_WRAPPING:
        return (uint32_t)(time - fault_epoch(event) - (int64_t)sim.wrap_after_ns);
    case STAMPS_DRIFTING:
        return origin + time + (int64_t)((time - fault_epoch(event)) * sim.drift_ppm / 1e6);
    case STAMPS_LATE:
        return origin + (stage == 0 ? event->start : time);
    case STAMPS_FAST:
        if (stage == 3 && event->bytes >= FAST_FROM_BYTES)
            return origin + event->start + event->bytes / FAST_GBPS;
        return origin + time;
    default:
        return origin + time;
    }
}
