/* What is known of each vendor's driver before any calibration. Code elsewhere asks a profile, and
 * never looks at a vendor's name.
 */
#ifndef REPORT_MODEL_PROFILES_H
#define REPORT_MODEL_PROFILES_H

#include "report/model/calibration.h"

/* How far a command's START and END can be believed. */
enum stamp_trust {
    STAMP_TRUST_FULL,
    /* Taken on the CPU as the driver passes the command, perhaps before earlier work has ended. */
    STAMP_TRUST_EARLY,
    /* Copied from the command before, so they may precede the command's own QUEUED. */
    STAMP_TRUST_BORROWED,
    /* START is the enqueue and END is the first query, so the duration holds the host's own time.
     */
    STAMP_TRUST_LATE,
};

struct device_profile {
    const char *name;     /* "AMD ROCm"; NULL for a driver that we know nothing of */
    const char *evidence; /* where the entry comes from, to follow "is", in a report or `doctor` */

    /* The cltap_command_flags that make a transfer's host memory as fast as pinned memory. */
    uint16_t pinned_flags;

    /* Maps and unmaps that move nothing: of a buffer in host memory, or on a device that shares it.
     */
    enum stamp_trust zero_copy_map_stamps;
    enum stamp_trust svm_map_stamps; /* with SVM unmaps, frees and all migrations */
    enum stamp_trust marker_stamps;  /* with barriers */

    /* With profiling on, the driver sends no command until the one before has ended. */
    bool profiling_waits;

    /* A command may not start until a flush or a wait: advice to unblock must add a clFlush. */
    bool waits_for_flush;
    /* A non-blocking transfer of more pageable bytes than this may keep its caller; 0 if none does.
     */
    uint64_t pageable_holds_caller_above;

    /* What profiling adds to a kernel between its own START and END. */
    int64_t kernel_stamps_ns;
    /* A transfer that arrives while a kernel runs is slow to follow it. Leaving out a wait between
     * the two then gains a read nothing, and a write only this much. 0 if transfers follow at once.
     */
    int64_t write_behind_kernel_gain_ns;

    /* Measurements of a typical device, or NULL. Only the tiny costs and some extras are there. */
    const struct device_calibration *typical;
};

/* Never NULL. Either name may be. `type` is the cl_device_type. */
const struct device_profile *device_profile(const char *vendor, const char *platform,
                                            uint64_t type);

/* From the device's own calibration (which may be NULL), else the typical one; NULL if in neither.
 */
const struct curve *known_curve(const struct device_calibration *calibration,
                                const struct device_profile *profile, enum extra_curve which);

/* How much longer a non-blocking transfer of pageable memory takes than the wait that it drops
 * would suggest. A replay adds it to each such transfer that an edit unblocks. 0 if unknown.
 */
int64_t unblocking_penalty_ns(const struct device_calibration *calibration,
                              const struct device_profile *profile, bool is_read, uint64_t bytes);

#endif
