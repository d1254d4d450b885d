/* What reading a trace hands to the timeline: a block of one process's calls, in order of start.
 * Their host side is filled in. The device's side is still as the driver gave it.
 */
#ifndef REPORT_TIMELINE_RECORDED_H
#define REPORT_TIMELINE_RECORDED_H

#include "report/model/model.h"

/* On the device's own clock. */
struct raw_stamps {
    uint64_t queued, start, end;
    int32_t submit_after; /* less `queued`; negative if it makes no sense */
};

struct recorded_call {
    struct raw_stamps stamps;
    enum { STAMPS_ABSENT, STAMPS_GIVEN, STAMPS_REFUSED } status;
    uint32_t wait_count; /* how many of the block's `waits` are its own */
};

enum { RECORDED_BLOCK_CALLS = 1 << 12 };

struct recorded_block {
    struct process *process;
    bool begins_process, ends_process, ends_run;
    struct call *calls; /* already in their place among the model's */
    size_t count;
    struct recorded_call recorded[RECORDED_BLOCK_CALLS];
    /* The wait lists, one after another, as the indexes of earlier calls. */
    uint32_t waits[RECORDED_BLOCK_CALLS + CLTAP_MAX_WAITS];
    size_t wait_count;
};

#endif
