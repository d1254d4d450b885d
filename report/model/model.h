/* A run as the analysis sees it: every process's calls and objects, on one clock.
 *
 * Times are nanoseconds from the run's first OpenCL call. Objects refer to each other by index in
 * the model's arrays. Item 0 of devices, queues, memories, programs, kernels and shapes stands for
 * "unknown", so any index that the model holds can be followed. Strings are printable.
 */
#ifndef REPORT_MODEL_MODEL_H
#define REPORT_MODEL_MODEL_H

#include "report/base/samples.h"
#include "report/model/calibration.h"
#include "report/model/call.h"
#include "report/model/opencl_names.h"
#include "report/model/profiles.h"
#include "report/model/tally.h"
#include "report/places/places.h"

/* Owns the threads, queues and memories of a process that was left out. No call refers to them. */
#define NO_PROCESS UINT32_MAX

/* A year, and 256 TiB: a trace that claims more is damaged. */
#define MAX_TIME_NS (INT64_C(1) << 55)
#define MAX_BYTES (INT64_C(1) << 48)

/* A place in the program and the function that it calls there, merged over processes. */
struct site {
    struct location location;
    enum cltap_function function;
    struct tally tally;
    const struct call_site *place;
    int64_t first_ns; /* the start of its first call */
};

/* The outermost of the program's own functions between the site and OpenCL, or NULL. */
static inline const struct location *site_helper(const struct site *site)
{
    return site->place->helper;
}

struct failure {
    uint32_t site;
    int code;
    bool while_running; /* the enqueue was accepted, and the command failed later */
    uint64_t count;
    int64_t first_at;
};

struct unfinished_call {
    uint32_t site, thread;
    int64_t start;
};

/* A part of a process's time that the analysis leaves out: recording was off, a ring no longer
 * holds it, or it lies outside the chosen scopes.
 */
struct blank {
    int64_t start, end;
    int64_t earlier_ns; /* of the blanks before it */
};

struct machine_sample {
    int64_t at;
    struct cltap_machine record;
};

struct process {
    uint32_t pid, parent_pid;
    int32_t rank;     /* or -1 */
    uint32_t options; /* enum cltap_option */
    enum cltap_ending ending;
    int exit_status, run_status; /* as in struct cltap_header, or CLTAP_NO_STATUS */
    uint32_t losses;             /* enum cltap_loss */
    uint64_t dropped_records;
    bool running, damaged;
    const struct trace_file *file;
    int64_t runnable_ns; /* that its threads waited for a core */
    const char *command_line, *executable, *host, *system, *loader, *library_version; /* or NULL */
    ARRAY(const char *) variables;
    ARRAY(struct unfinished_call) unfinished;
    int64_t start, end;           /* of its OpenCL calls and commands */
    int64_t span_start, span_end; /* from its first command to its last */
    int64_t unix_ns;              /* the time of day at the run's time 0, by this process's clock */
    size_t first_call, end_call;
    uint32_t last_to_return; /* of those calls, if it has any */
    uint32_t first_queue, end_queue;
    ARRAY(struct blank) blanks;            /* in order, and apart */
    ARRAY(struct machine_sample) machines; /* in order; of a long run, only a selection */
    struct tally tally;
};

struct thread {
    uint32_t process, tid;
};

/* What a thread did with the time before a call, as far as it was not working. It covers all the
 * time since the thread's previous pause, of which this gap is the only long one.
 */
struct pause {
    int64_t slept_ns, runnable_ns; /* the second waiting for a core */
};

/* A named range within its parent, or a test. Merged over threads and processes. */
struct scope {
    const char *name;
    enum cltap_scope_kind kind;
    uint32_t parent, depth; /* the outermost have parent 0 and depth 1 */
    uint64_t count;         /* of times that it was entered */
    bool is_chosen;         /* by --scope, itself or through a parent */
    struct tally tally;     /* of the calls made in it, and not in a range inside it */
};

struct scope_visit {
    uint32_t scope, thread;
    int64_t start, end;
};

enum stamp_fault {
    STAMPS_ZERO,
    STAMPS_CONSTANT,
    STAMPS_REVERSED,
    STAMPS_UNAVAILABLE,
    STAMPS_WRAPPING,
    STAMPS_DRIFTING,
    STAMPS_TOO_FAST,
    STAMPS_TOO_LATE, /* ends after the host had seen it complete */
    STAMP_FAULT_COUNT
};

enum cost_source { COST_ASSUMED, COST_FITTED, COST_CALIBRATED };

/* time = latency + bytes / bandwidth, as the host sees it on an idle queue. */
struct cost_line {
    int64_t latency_ns;
    double bytes_per_ns;
    enum cost_source latency_source, bandwidth_source;
    uint64_t samples; /* transfers of this transfer type in the trace */
};

/* The fixed costs of one kind of command, as recorded. */
struct lags {
    int64_t enqueue_ns; /* the call, when it does not wait */
    int64_t issue_ns;   /* from the call to the start, on an idle queue */
    int64_t follow_ns;  /* from one command's end to the next one's start, on a busy queue */
    int64_t wake_ns;    /* from the end to the return of a wait for it */
    /* What of each is cltap's, through profiling and events. */
    int64_t own_enqueue_ns, own_issue_ns, own_follow_ns, own_wake_ns, own_device_ns;
    int64_t handover_ns; /* see struct step; without profiling */
};

/* From the driver's stamps: QUEUED to SUBMIT, SUBMIT to START, START to END. */
struct phases {
    struct samples queued, submitted, running;
};

enum { ROLE_COUNT = CLTAP_ROLE_OTHER_COMMAND + 1 };

/* Merged over processes. */
struct device {
    const char *name, *vendor, *version, *driver_version, *platform; /* or NULL */
    uint64_t type, memory_bytes;
    uint32_t max_work_group_size; /* or 0 */
    uint32_t compute_units, timer_resolution_ns, pcie_megatransfers, pcie_lanes;
    bool shares_host_memory;
    uint64_t commands;
    const struct device_calibration *calibration; /* or NULL */
    const struct device_profile *profile;
    struct cost_line costs[TRANSFER_TYPE_COUNT];
    /* By kind, and then by kind again for the commands that sampled timing does not profile. */
    struct lags lags[2 * TINY_COUNT];
    /* Where the cost of profiling comes from; the last, from between this run's timed windows. */
    enum { OWN_COST_UNKNOWN, OWN_COST_TYPICAL, OWN_COST_CALIBRATED, OWN_COST_SAMPLED } own_cost;
    struct phases phases[ROLE_COUNT];
    uint64_t stamp_faults[STAMP_FAULT_COUNT];
    uint32_t first_faulty_call;
    double drift; /* the largest seen, as a fraction of elapsed time */
};

struct queue {
    uint32_t process, device;
    uint32_t context; /* a number that is unique within the process; 0 if unknown */
    bool out_of_order;
    bool profiling_forced;     /* so what the driver spends on it is cltap's cost */
    bool is_asked_after_waits; /* its commands are timed only once the program has seen them end */
    bool samples_events;       /* sampled timing could not switch its profiling off */
};

struct memory {
    enum cltap_memory_kind kind;
    uint32_t process, device;
    uint32_t context; /* as a queue's */
    uint64_t host_address;
    uint32_t root;   /* itself, or the buffer that it is a part of */
    uint64_t origin; /* within the root */
    uint64_t flags;  /* cl_mem_flags */
    uint64_t bytes;
    bool is_read_only; /* to kernels */
    bool is_untouched; /* it was made in the trace, and no command so far has used it */
    uint32_t created_by, first_used_by, released_by; /* calls, or NO_CALL */
};

struct kernel_program {
    uint32_t process, context;
    bool is_described; /* format 1 has neither of the next two */
    enum cltap_program_origin origin;
    uint64_t hash; /* equal for programs of one process that were made from the same; or 0 */
};

/* What --watch saw of a sampled transfer, besides its call's `host_use`. */
struct watch {
    uint32_t call, waits_passed;
    enum cltap_watch_obstacle obstacle;
    int64_t untouched_until, touched_by; /* as in struct cltap_host_use, on the run's clock */
};

/* What one caller did in one test of one process. */
struct test_tally {
    uint32_t process, test, caller;
    struct tally tally; /* without device times */
};

/* All kernels of one name. */
struct kernel {
    const char *name;
};

enum { MAX_SHAPE_SCALARS = 12 };

/* What sets launches of a kernel apart. Past a limit, new shapes keep only their kernel. */
struct shape {
    uint32_t kernel, dimensions;
    uint64_t global[3], local[3], offset[3];
    uint64_t buffer_bytes; /* of its arguments, together */
    struct scalar {
        uint32_t index, size; /* size is 0 after the last */
        uint64_t value;
    } scalars[MAX_SHAPE_SCALARS];
};

/* See graph.h. */
struct edge {
    uint32_t kind : 4, distance : 28;
};

/* The roles among a block of calls, a bit for each, and among those that are not routine. */
struct block_roles {
    uint32_t all, unusual;
};

struct model {
    struct pool *pool;
    struct trace *trace;
    struct symbols *symbols;
    struct places *places;
    struct calibration calibration;

    ARRAY(struct process) processes;
    ARRAY(struct thread) threads;
    ARRAY(struct device) devices;
    ARRAY(struct queue) queues;
    ARRAY(struct kernel_program) programs;
    ARRAY(struct kernel) kernels;
    ARRAY(struct shape) shapes;
    ARRAY(struct site) sites;
    ARRAY(struct failure) failures;

    ARRAY(struct scope) scopes;             /* item 0 stands for none */
    ARRAY(struct scope_visit) scope_visits; /* by process, then by start */
    struct tally *caller_tallies;           /* by caller */
    ARRAY(struct test_tally) test_tallies;  /* only if the options ask for them */
    ARRAY(struct watch) watches;            /* in order of call */

    /* These are paged: see stream.h before going through one. */
    ARRAY(struct memory) memories;
    ARRAY(struct call) calls; /* by process, then by start */
    ARRAY(struct edge) edges;
    ARRAY(uint32_t) lists;     /* each a count and its items */
    uint64_t *hashes;          /* by call, where CALL_HASHED */
    uint64_t *host_extents;    /* by call, where CALL_HAS_HOST_GAPS */
    struct pause *pauses;      /* by call, where CALL_HAS_PAUSE */
    uint32_t *last_dependents; /* by call, where CALL_HAS_FAR_DEPENDENT */
    struct block_roles *blocks;

    struct tally total, functions[CLTAP_FUNCTION_COUNT];
    bool narrowed;
    int64_t from_ns, to_ns; /* the window asked for; the second is 0 for the end of the run */
};

struct index_list {
    const uint32_t *items;
    size_t count;
};

static inline struct index_list model_list(const struct model *model, size_t at)
{
    return (struct index_list){model->lists.items + at + 1, model->lists.items[at]};
}

/* The memories among a launch's arguments. */
static inline struct index_list call_bindings(const struct model *model, const struct call *call)
{
    return model_list(model, call->role == CLTAP_ROLE_KERNEL ? call->bindings : 0);
}

/* A command's use of one memory, given as its root. */
struct access {
    uint32_t memory;
    bool may_write;
};

static inline size_t access_count(const struct model *model, const struct call *call)
{
    return is_transfer(call) ? 1 + (call->role == CLTAP_ROLE_COPY)
                             : call_bindings(model, call).count;
}

static inline struct access call_access(const struct model *model, const struct call *call,
                                        size_t index)
{
    const struct memory *memories = model->memories.items;
    if (call->role == CLTAP_ROLE_KERNEL) {
        const struct memory *bound = &memories[call_bindings(model, call).items[index]];
        return (struct access){bound->root, !bound->is_read_only};
    }
    if (index == 1)
        return (struct access){memories[call->source].root, false};
    bool only_reads = call->role == CLTAP_ROLE_READ ||
                      (call->flags & (CALL_MAP_READ | CALL_MAP_WRITE)) == CALL_MAP_READ;
    return (struct access){memories[call->memory].root, !only_reads};
}

static inline struct device *call_device(const struct model *model, const struct call *call)
{
    return &model->devices.items[call->device];
}

static inline uint32_t call_index(const struct model *model, const struct call *call)
{
    return call - model->calls.items;
}

/* The command that a wait waits for last; any other call is its own. */
static inline const struct call *awaited_command(const struct model *model, const struct call *call)
{
    return !is_command(call) && call->awaited != NO_CALL ? &model->calls.items[call->awaited]
                                                         : call;
}

/* How far a write or a read reaches in host memory, from its host_address. */
static inline uint64_t host_extent(const struct model *model, const struct call *call)
{
    return call->flags & CALL_HAS_HOST_GAPS ? model->host_extents[call_index(model, call)]
                                            : call->bytes;
}

/* NULL unless --watch sampled this transfer. */
const struct watch *call_watch(const struct model *model, const struct call *call);

/* How much of the time between two moments lies in the process's blanks. */
int64_t blank_ns(const struct process *process, int64_t from, int64_t to);

/* Inferred: a buffer's share, by size, of the extra cost of the first command to use it. */
int64_t first_touch_ns(const struct model *model, const struct memory *memory);

static inline bool process_is_complete(const struct process *process)
{
    return process->ending != CLTAP_ENDING_NONE && !process->damaged && !process->dropped_records &&
           !process->losses;
}

#endif
