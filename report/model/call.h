/* A call as the analysis sees it: on the run's clock, with its command's place on the device and
 * what it waited for. Quick queries, retains and argument settings are only counted; every other
 * accepted call is one of these.
 */
#ifndef REPORT_MODEL_CALL_H
#define REPORT_MODEL_CALL_H

#include "cltap/functions.h"
#include "report/base/numbers.h"

#include <stdbool.h>

enum call_flag {
    CALL_BLOCKING = 1 << 0, /* the program set the flag */
    CALL_HELD = 1 << 1,     /* it did not, yet the driver kept the caller while the command ran */
    CALL_WAITS = 1 << 2,    /* either of those, a finish, a wait, or a polling loop */
    CALL_TIMED = 1 << 3, /* the device times are measured; else they are estimates, not to show */
    CALL_END_UNSEEN = 1 << 4, /* the recorder meant to time it, but never saw it complete */
    CALL_AWAITED = 1 << 5,    /* some wait list names it */
    CALL_PINNED = 1 << 6,
    CALL_REGION = 1 << 7, /* a rectangle or image region */
    CALL_MAP_READ = 1 << 8,
    CALL_MAP_WRITE = 1 << 9,
    CALL_MAP_INVALIDATE = 1 << 10,
    CALL_HASHED = 1 << 11,         /* see model->hashes */
    CALL_FIRST_TOUCH = 1 << 12,    /* the first command to use one of its buffers */
    CALL_FIRST_LAUNCH = 1 << 13,   /* of this build of its kernel, with this local size */
    CALL_REPEATED_BUILD = 1 << 14, /* builds, or first launches, kernels that were built before */
    CALL_EVENT_ASKED = 1 << 15,    /* by the program */
    CALL_LOOKS_CONSTANT = 1 << 16, /* samples of a write's source all held one value */
    CALL_NEW_PAGES = 1 << 17,      /* the host memory had never been touched */
    CALL_PROFILED = 1 << 18,       /* only because of cltap, so what that costs is cltap's */
    CALL_SAMPLED_OUT = 1 << 19,    /* it fell between two windows of sampled timing */
    CALL_STAMPS_QUERIED = 1 << 20, /* the program reads this command's profiling times */
    CALL_STATUS_QUERIED = 1 << 21, /* or asks whether it is complete */
    /* A launch that may use memory besides its arguments: any SVM, or also the host's own. */
    CALL_REACHES_DEVICE = 1 << 22,
    CALL_REACHES_HOST = 1 << 23,
    CALL_WAITS_UNKNOWN = 1 << 24, /* its wait list was cut, or names a command that is not here */
    CALL_MAKES_OBJECT = 1 << 25,  /* see `object` */
    CALL_DESTROYS_OBJECT = 1 << 26,
    CALL_HAS_HOST_GAPS = 1 << 27,     /* see host_extent */
    CALL_HAS_PAUSE = 1 << 28,         /* see model->pauses */
    CALL_HAS_FAR_DEPENDENT = 1 << 29, /* see graph.h */
    CALL_ENDS_THREAD = 1 << 30,
};

/* A run may have hundreds of millions of these, and each pass reads them all: keep them small. */
struct call {
    int64_t start, end;
    /* A wait has those of the last command that it waited for. */
    int64_t device_start, device_end;
    uint64_t bytes; /* of a polling loop, its number of queries */
    uint32_t site, thread, queue;
    union {
        uint32_t memory;  /* of a copy, its destination */
        uint32_t kernel;  /* that is launched, made or released */
        uint32_t program; /* that is made, built or released */
    };
    uint32_t flags;    /* enum call_flag */
    uint8_t role;      /* enum cltap_role */
    uint8_t direction; /* enum cltap_direction */
    uint8_t host_use;  /* enum cltap_host_use_flag: what --watch saw */
    uint8_t lags;      /* see call_lags */

    union {
        uint64_t offset;
        uint64_t bindings;  /* of a launch: see call_bindings */
        uint64_t asked_for; /* of a new context or sampler, or a build: equal for like requests */
    };
    union {
        uint64_t host_address;
        uint32_t source; /* the memory that a copy reads */
        struct {
            uint32_t shape;
            uint32_t launched_program;
        };
        /* The context, queue, program, kernel or sampler that the call makes, builds or destroys:
         * a number that is unique within the process.
         */
        uint32_t object;
    };
    uint32_t first_edge; /* see call_edges */
    uint16_t edge_count;
    uint16_t device; /* its queue's, which nearly every pass needs */
    /* Of all that a command or a wait depends on, the one that ended last; or NO_CALL. */
    uint32_t awaited;
    /* Of a command: the first call whose return told the host that it was complete. That is the
     * command itself if it blocks, and NO_CALL if the host never waited for it.
     */
    uint32_t completed_by;
    float lead_ns;      /* from the end of all that the command depends on to device_start */
    float first_use_ns; /* inferred: what it took beyond later commands like it */
    uint32_t caller;    /* its whole stack, in model->places */
    uint32_t scope;     /* the innermost range and the test, in model->scopes; 0 for none */
    uint32_t test;
    /* Since the thread's previous call: cltap's own time, the time in calls that are only counted,
     * and the site of the longest of those.
     */
    uint32_t own_ns, quick_ns, quick_site;
};

_Static_assert(sizeof(struct call) == 128, "two cache lines");

#define NO_CALL UINT32_MAX

/* For counts that must repeat from run to run. The rules take "small" from the device instead. */
enum { FIXED_SMALL_BYTES = 4096 };

/* Up to here, no device spends much of a transfer on its bytes. */
enum { LATENCY_BOUND_BYTES = 16384 };

static inline bool is_command(const struct call *call)
{
    return call->role >= CLTAP_FIRST_COMMAND_ROLE;
}

static inline bool is_timed_command(const struct call *call)
{
    return is_command(call) && call->flags & CALL_TIMED;
}

/* A write, read, copy, fill, map, unmap or migration. */
static inline bool is_transfer(const struct call *call)
{
    return call->role >= CLTAP_ROLE_WRITE && call->role <= CLTAP_ROLE_MIGRATE;
}

static inline int64_t host_ns(const struct call *call)
{
    return call->end - call->start;
}

static inline int64_t device_ns(const struct call *call)
{
    return call->device_end - call->device_start;
}

/* When all that a command depends on had ended. */
static inline int64_t released_at(const struct call *call)
{
    return call->device_start - (int64_t)call->lead_ns;
}

/* When nothing was left to hold a command back: its call, or the end of what it depends on. */
static inline int64_t ready_at(const struct call *call)
{
    return MAX(call->start, released_at(call));
}

/* What a command cost from end to end, without its wait for earlier work. */
static inline int64_t service_ns(const struct call *call)
{
    int64_t done = call->flags & CALL_WAITS ? MAX(call->end, call->device_end) : call->device_end;
    return MAX(done - ready_at(call), 0);
}

/* With no device times, a blocking call on an idle queue still shows what its command cost. */
static inline bool has_measured_service(const struct call *call)
{
    return call->flags & CALL_TIMED ||
           (call->flags & CALL_BLOCKING && ready_at(call) == call->start);
}

static inline bool moves_data(const struct call *call)
{
    return call->role >= CLTAP_ROLE_WRITE && call->role <= CLTAP_ROLE_COPY;
}

/* A write or a read. */
static inline bool crosses_link(const struct call *call)
{
    return call->role == CLTAP_ROLE_WRITE || call->role == CLTAP_ROLE_READ;
}

/* A kernel, or a command that may hold some. */
static inline bool computes(const struct call *call)
{
    return call->role == CLTAP_ROLE_KERNEL || call->role == CLTAP_ROLE_OTHER_COMMAND;
}

static inline bool is_first_use(const struct call *call)
{
    return call->flags & (CALL_FIRST_TOUCH | CALL_FIRST_LAUNCH);
}

/* A launch, small transfer, flush or wait, such as make up nearly all of a long trace. */
static inline bool is_routine(const struct call *call)
{
    if (is_first_use(call) || call->role == CLTAP_ROLE_MAP || call->role == CLTAP_ROLE_UNMAP)
        return false;
    if (is_command(call))
        return call->bytes <= LATENCY_BOUND_BYTES;
    return call->flags & CALL_WAITS || call->role == CLTAP_ROLE_FLUSH;
}

#endif
