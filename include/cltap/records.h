/* The records of a trace, as its readers see them. format.h says how they lie in a file.
 *
 * All is little-endian and 8-byte aligned. Host times are CLOCK_MONOTONIC nanoseconds. Id 0 means
 * none or unknown. Objects, events and sites are numbered apart, each densely from 1.
 */
#ifndef CLTAP_RECORDS_H
#define CLTAP_RECORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    CLTAP_MAX_RECORD_SIZE = 8192,
    CLTAP_MAX_WAITS = 1024,
    CLTAP_MAX_FRAMES = 64,
    CLTAP_MAX_BUILD_ID = 32,
};

enum cltap_record_kind {
    CLTAP_RECORD_THREAD = 1,
    CLTAP_RECORD_TEXT,
    CLTAP_RECORD_MODULE,
    CLTAP_RECORD_SITE,
    CLTAP_RECORD_DEVICE,
    CLTAP_RECORD_QUEUE,
    CLTAP_RECORD_MEMORY,
    CLTAP_RECORD_KERNEL,
    CLTAP_RECORD_STAMPS,
    CLTAP_RECORD_WIDE_STAMPS,
    CLTAP_RECORD_HASH,
    CLTAP_RECORD_SCOPE,
    CLTAP_RECORD_HOST_USE,
    CLTAP_RECORD_SWITCH,
    CLTAP_RECORD_MACHINE,
    CLTAP_RECORD_THREAD_TIME,
    CLTAP_RECORD_DEVICE_LIMITS,
    CLTAP_RECORD_PROGRAM,
    CLTAP_RECORD_HOST_EXTENT,
    /* From here on, each begins with a struct cltap_call. */
    CLTAP_RECORD_CALL = 32,
    CLTAP_RECORD_OBJECT_CALL,
    CLTAP_RECORD_ARGUMENT,
    CLTAP_RECORD_WAIT,
    CLTAP_RECORD_POLL,
    /* A struct cltap_argument that is no call: it restates what was set while nothing was kept. */
    CLTAP_RECORD_BOUND_ARGUMENT,
    /* From here on, each begins with a struct cltap_command. */
    CLTAP_RECORD_COMMAND = 64,
    CLTAP_RECORD_TRANSFER,
    CLTAP_RECORD_LAUNCH,
};

/* The head of every record. A reader skips a kind that it does not know. */
struct cltap_record {
    uint16_t size; /* of the whole record, a multiple of 8 */
    uint8_t kind;
    uint8_t detail; /* as each kind says */
};

/* Whether records of this kind describe a site, an object or the process, and no moment. */
static inline bool cltap_is_definition(unsigned kind)
{
    return (kind >= CLTAP_RECORD_TEXT && kind <= CLTAP_RECORD_KERNEL) ||
           kind == CLTAP_RECORD_DEVICE_LIMITS || kind == CLTAP_RECORD_PROGRAM;
}

/* The id that follows a record's head: what a definition describes, or the event of stamps. */
static inline uint32_t cltap_subject_of(const void *record)
{
    uint32_t id;
    memcpy(&id, (const char *)record + sizeof(struct cltap_record), sizeof id);
    return id;
}

/* Opens every chunk, and marks where another thread takes one over. */
struct cltap_thread {
    struct cltap_record record;
    uint32_t id;
    uint32_t tid;
    uint32_t reserved;
};

enum cltap_text_field {
    /* Of the process: subject 0. */
    CLTAP_TEXT_COMMAND_LINE = 1, /* arguments joined by spaces */
    CLTAP_TEXT_EXECUTABLE,
    CLTAP_TEXT_HOST,
    CLTAP_TEXT_SYSTEM,   /* kernel, machine and libc */
    CLTAP_TEXT_LOADER,   /* the path of the OpenCL loader */
    CLTAP_TEXT_VARIABLE, /* NAME=value, OpenCL-related only; repeats */
    CLTAP_TEXT_LIBRARY_VERSION,
    /* Of an object. */
    CLTAP_TEXT_MODULE_PATH = 16,
    CLTAP_TEXT_KERNEL_NAME,
    CLTAP_TEXT_BUILD_OPTIONS,
    CLTAP_TEXT_DEVICE_NAME,
    CLTAP_TEXT_DEVICE_VENDOR,
    CLTAP_TEXT_DEVICE_VERSION,
    CLTAP_TEXT_DRIVER_VERSION,
    CLTAP_TEXT_PLATFORM_NAME,
    CLTAP_TEXT_SCOPE_NAME,
    CLTAP_TEXT_SCRIPT_FILE,
    CLTAP_TEXT_SCRIPT_FUNCTION,
};

/* Every string of a trace is in one of these. `detail` is the enum cltap_text_field. */
struct cltap_text {
    struct cltap_record record;
    uint32_t subject;
    char text[]; /* ends with NUL */
};

/* `detail` is the length of the build id. */
struct cltap_module {
    struct cltap_record record;
    uint32_t id;
    uint8_t build_id[CLTAP_MAX_BUILD_ID];
};

/* A frame of native code has a module, and one of a script has a `script_function` instead: an
 * object whose texts give the function's name and file.
 */
struct cltap_frame {
    uint32_t module;
    uint32_t script_function;
    uint64_t address; /* a return address, less the module's load bias; in a script, the line */
};

/* `detail` is the number of frames, innermost first. */
struct cltap_site {
    struct cltap_record record;
    uint32_t id;
    struct cltap_frame frames[];
};

enum cltap_device_flag { CLTAP_DEVICE_SHARES_HOST_MEMORY = 1 << 0 };

/* `detail` holds enum cltap_device_flag. */
struct cltap_device {
    struct cltap_record record;
    uint32_t id;
    uint64_t type; /* cl_device_type */
    uint64_t memory_bytes;
    uint32_t compute_units;
    uint32_t timer_resolution_ns;
    uint32_t pcie_megatransfers; /* per lane and second, at the link's best; 0 if unknown */
    uint32_t pcie_lanes;
};

/* Follows a struct cltap_device, except in a trace of format 1. */
struct cltap_device_limits {
    struct cltap_record record;
    uint32_t id;
    uint32_t vendor_id; /* as on the PCI bus, for a device that is on one */
    uint32_t max_work_group_size;
};

enum cltap_queue_flag {
    CLTAP_QUEUE_PROFILING_FORCED = 1 << 0,
    /* Its driver is asked only about commands that the program has seen end. */
    CLTAP_QUEUE_ASKED_AFTER_WAITS = 1 << 1,
    /* With sampled timing: profiling stays on between the windows, which lack only events. */
    CLTAP_QUEUE_EVENTS_SAMPLED = 1 << 2,
};

/* `detail` holds enum cltap_queue_flag. */
struct cltap_queue {
    struct cltap_record record;
    uint32_t id;
    uint32_t device;
    uint32_t context;
    uint64_t properties; /* as the program asked */
};

enum cltap_memory_kind {
    CLTAP_MEMORY_BUFFER,
    CLTAP_MEMORY_SUB_BUFFER,
    CLTAP_MEMORY_IMAGE,
    CLTAP_MEMORY_PIPE,
    CLTAP_MEMORY_SVM,
    CLTAP_MEMORY_USM_HOST,
    CLTAP_MEMORY_USM_DEVICE,
    CLTAP_MEMORY_USM_SHARED,
};

/* `detail` is the enum cltap_memory_kind. */
struct cltap_memory {
    struct cltap_record record;
    uint32_t id;
    uint32_t device; /* the first of its context */
    uint32_t parent; /* of a sub-buffer, or of an image made from a buffer */
    uint64_t flags;  /* cl_mem_flags */
    uint64_t bytes;
    uint64_t origin;       /* within the parent */
    uint64_t host_address; /* host_ptr, or the address of an SVM or USM allocation */
    uint32_t context;
    uint32_t reserved;
};

enum cltap_program_origin {
    CLTAP_PROGRAM_SOURCE,
    CLTAP_PROGRAM_IL,
    CLTAP_PROGRAM_BINARY,
    CLTAP_PROGRAM_BUILT_IN,
    CLTAP_PROGRAM_LINKED,
};

/* `detail` is the enum cltap_program_origin. */
struct cltap_program {
    struct cltap_record record;
    uint32_t id;
    uint32_t context;
    uint32_t reserved;
    uint64_t
        hash; /* equal for programs of one process that were made from the same; 0 if unknown */
};

struct cltap_kernel {
    struct cltap_record record;
    uint32_t id;
    uint32_t program;
    uint32_t cloned_from;
};

enum cltap_stamps_status {
    CLTAP_STAMPS_READ,
    CLTAP_STAMPS_UNAVAILABLE, /* it completed, but the driver refused a stamp */
    CLTAP_STAMPS_FAILED,      /* it ended in an error, which `queued` holds, negated */
};

/* The driver's raw stamps for a command, in any thread's chunk. `detail` is the status. */
struct cltap_stamps {
    struct cltap_record record;
    uint32_t event;
    uint64_t queued;
    uint32_t submit_after; /* each less `queued` */
    uint32_t start_after;
    uint32_t end_after;
    uint32_t reserved;
};

/* For stamps whose differences do not fit the short form. */
struct cltap_wide_stamps {
    struct cltap_record record;
    uint32_t event;
    uint64_t queued, submit, start, end;
};

/* XXH3 of a transfer's host bytes; for a rectangle or image, seeded with its region. */
struct cltap_hash {
    struct cltap_record record;
    uint32_t event;
    uint64_t hash;
};

/* Of a rectangle or image whose rows have gaps between them in host memory: how far it reaches
 * from its host pointer. Any other transfer reaches as far as its `bytes`.
 */
struct cltap_host_extent {
    struct cltap_record record;
    uint32_t event;
    uint64_t bytes;
};

enum cltap_scope_kind {
    CLTAP_SCOPE_RANGE, /* of the thread; ranges nest */
    CLTAP_SCOPE_TEST,  /* of the whole process; one at a time */
};

/* From `at_ns` on, this is the innermost scope of its kind. `detail` is the enum cltap_scope_kind.
 * It gives the state and not the change, so a reader can begin anywhere in a ring.
 */
struct cltap_scope {
    struct cltap_record record;
    uint32_t name; /* an object with a CLTAP_TEXT_SCOPE_NAME, or 0 outside all scopes */
    uint64_t at_ns;
    uint32_t depth;      /* 1 for the outermost */
    uint32_t is_entered; /* 0 if it is resumed, because one inside it has ended */
};

/* A watch begins when the transfer is known to be complete: at the return of its own call if that
 * blocks, else of the wait that completes it. The "next wait" is the thread's next call that would
 * have completed it too, had that one not. To touch a read's or a map's data is to load or store
 * it; to touch a write's source is to change or free it.
 */
enum cltap_host_use_flag {
    CLTAP_HOST_WATCHED_TO_WAIT = 1 << 0, /* it is known which came first, a touch or that wait */
    CLTAP_HOST_TOUCHED_BEFORE_WAIT = 1 << 1,
    /* It is known whether a touch came before the data was read over or unmapped, or the exit. */
    CLTAP_HOST_WATCHED_TO_END = 1 << 2,
    CLTAP_HOST_TOUCHED_EVER = 1 << 3,
    CLTAP_HOST_WATCHED_IN_PART = 1 << 4, /* a touch could have been missed: see `obstacle` */
    CLTAP_HOST_TOUCH_UNSURE = 1 << 5,    /* the touch may have been of other data nearby */
    CLTAP_HOST_SENT_ON = 1 << 6,         /* a later command took a read's data as its source */
};

/* Why a watch saw less than all, ended early, or never began. */
enum cltap_watch_obstacle {
    CLTAP_OBSTACLE_NONE,
    CLTAP_OBSTACLE_NO_PAGE_MARKS,  /* the kernel does not tell which pages were used */
    CLTAP_OBSTACLE_SPECIAL_MEMORY, /* it does not for this memory: locked, shared or a driver's */
    CLTAP_OBSTACLE_NO_WATCHPOINTS, /* the processor's watchpoints cannot be had */
    CLTAP_OBSTACLE_SHARED_PAGE,    /* other data on the same page was used */
    CLTAP_OBSTACLE_OTHER_THREADS,  /* another thread ran, whose touches would not show */
    CLTAP_OBSTACLE_INTERRUPTED,    /* by a signal, a fork or a system call that we cannot follow */
    CLTAP_OBSTACLE_UNREADABLE,     /* the memory was freed, or the system refuses to read it */
    CLTAP_OBSTACLE_BEGAN_LATE,     /* the program may have known before us that it was complete */
};

/* What --watch saw the host do with a transfer's bytes: one record for each transfer that was
 * sampled. `detail` holds enum cltap_host_use_flag.
 *
 * When the next wait is itself to be removed, the flags do not suffice. Leaving the transfer to a
 * later wait is safe if that wait's call began before `untouched_until_ns`, and the watch was
 * whole.
 */
struct cltap_host_use {
    struct cltap_record record;
    uint32_t event;
    uint64_t from_ns;            /* 0 if the watch never began */
    uint64_t untouched_until_ns; /* no touch was seen before this */
    uint64_t touched_by_ns;      /* one came before this; 0 if none was seen */
    uint32_t waits_passed;       /* that would have completed it, before `untouched_until_ns` */
    uint32_t obstacle;           /* enum cltap_watch_obstacle */
};

enum cltap_switch_kind {
    CLTAP_SWITCH_RECORDING,
    CLTAP_SWITCH_DEVICE_TIMING,
};

/* Something was turned on or off at `at_ns`. `detail` is the enum cltap_switch_kind. */
struct cltap_switch {
    struct cltap_record record;
    uint32_t queue; /* or 0 for the whole process */
    uint64_t at_ns;
    uint32_t is_on;
    uint32_t reserved;
};

/* A sample of how busy the machine is. Times and counts are the process's totals so far. */
struct cltap_machine {
    struct cltap_record record;
    uint32_t runnable_tasks; /* on the whole machine, at this moment */
    uint64_t at_ns;
    uint64_t cpu_ns;
    uint64_t throttled_ns; /* by its cgroup's limit */
    uint64_t involuntary_switches;
    uint32_t load_thousandths;  /* the load average over a minute */
    uint32_t quota_thousandths; /* the CPUs that its cgroup may use; 0 if there is no limit */
    uint16_t online_cpus, allowed_cpus;
    uint32_t reserved;
};

/* A thread's totals so far, read where a long gap or a long call ends: they tell its sleep from its
 * work, and both from waiting for a core. It follows the record of that call.
 */
struct cltap_thread_time {
    struct cltap_record record;
    uint32_t reserved;
    uint64_t at_ns;
    uint64_t cpu_ns;
    uint64_t run_queue_ns; /* may lag by 2 ms; 0 if unknown */
};

/* Published before the driver is called and completed after. A call made from a callback may lie
 * inside another call of the same thread.
 */
struct cltap_call {
    struct cltap_record record;
    uint32_t site;
    uint64_t start_ns;
    uint64_t end_ns; /* 0 until the call returns; stored last */
    uint32_t own_ns; /* cltap's collecting and hashing since this thread's previous call */
    int16_t result;
    uint16_t function; /* the id in functions.def */
};

enum cltap_object_call_flag {
    CLTAP_OBJECT_DESTROYED = 1 << 0,
    CLTAP_OBJECT_IS_EVENT = 1 << 1, /* in a query, retain or release */
    CLTAP_OBJECT_QUERY = 1 << 2,
};

/* A call that creates, retains, releases, builds, flushes, finishes or asks about an object.
 * `detail` holds enum cltap_object_call_flag. For user events too, `object` is an event id.
 *
 * `value` is the status that a user event is set to. For a new context or sampler it is a hash of
 * what was asked for. For a query its low half is the parameter's name, and its high half a hash of
 * the rest of the question, so that two queries of one object with one `value` ask the same.
 */
struct cltap_object_call {
    struct cltap_call call;
    uint32_t object;
    int32_t value;
};

enum cltap_argument_kind {
    CLTAP_ARGUMENT_OPAQUE, /* local memory, a sampler, over 8 bytes, or redacted */
    CLTAP_ARGUMENT_SCALAR,
    CLTAP_ARGUMENT_MEMORY,       /* `value` is its id */
    CLTAP_ARGUMENT_HOST_POINTER, /* into no SVM or USM allocation: the kernel uses host memory */
    /* From clSetKernelExecInfo: the kernel may reach allocations that are not its arguments. Its
     * `index` is CLTAP_INDIRECT_INDEX, and it holds for the rest of the kernel's life.
     */
    CLTAP_ARGUMENT_REACHES_DEVICE, /* coarse-grained SVM or device USM */
    CLTAP_ARGUMENT_REACHES_HOST,   /* also memory that the host may use without a map */
};

enum { CLTAP_INDIRECT_INDEX = UINT16_MAX };

/* `detail` is the enum cltap_argument_kind. */
struct cltap_argument {
    struct cltap_call call;
    uint32_t kernel;
    uint16_t index;
    uint16_t size;
    uint64_t value;
};

/* clWaitForEvents. Of a longer list, the last CLTAP_MAX_WAITS are kept. */
struct cltap_wait {
    struct cltap_call call;
    uint32_t count;
    uint32_t events[];
};

/* A thread's unbroken run of status queries from one site, up to the first that answers
 * "complete". It grows in place: `call` spans the run, and `event` is the latest asked about.
 */
struct cltap_poll {
    struct cltap_call call;
    uint32_t event;
    int32_t status;
    uint64_t count;
    uint64_t inside_ns; /* the part spent in the driver */
};

enum cltap_command_flag {
    CLTAP_COMMAND_BLOCKING = 1 << 0,
    CLTAP_COMMAND_EVENT_ASKED = 1 << 1, /* by the program */
    CLTAP_COMMAND_WATCHED = 1 << 2,     /* it is timed: stamps should follow */
    CLTAP_COMMAND_WAITS_CUT = 1 << 3,
    CLTAP_COMMAND_PINNED = 1 << 4,
    CLTAP_COMMAND_REGION = 1 << 5, /* a rectangle or image region: `offset` is only its origin */
    CLTAP_COMMAND_MAP_READ = 1 << 6,
    CLTAP_COMMAND_MAP_WRITE = 1 << 7, /* an unmap repeats the flags and range of its map */
    CLTAP_COMMAND_MAP_INVALIDATE = 1 << 8,
    CLTAP_COMMAND_HAS_LOCAL_SIZE = 1 << 9,
    CLTAP_COMMAND_HAS_WORK_OFFSET = 1 << 10,
    CLTAP_COMMAND_LOOKS_CONSTANT = 1 << 11, /* samples of a write's source all held one value */
    CLTAP_COMMAND_NEW_PAGES = 1 << 12,      /* the host memory had never been touched */
    /* The host memory is a mapped buffer that only some drivers treat as pinned. */
    CLTAP_COMMAND_IN_HOST_PTR_MAP = 1 << 13, /* one made with CL_MEM_USE_HOST_PTR */
    CLTAP_COMMAND_IN_OTHER_MAP = 1 << 14,
};

/* The wait list, `wait_count` event ids padded to 8 bytes, follows the fields of each kind. */
struct cltap_command {
    struct cltap_call call;
    uint32_t event; /* every command has one, asked for or not */
    uint32_t queue;
    uint32_t object; /* the kernel, or the memory; of a copy, its destination */
    uint16_t flags;  /* enum cltap_command_flag */
    uint16_t wait_count;
};

enum cltap_direction {
    CLTAP_DIRECTION_NONE, /* fills, maps and unmaps */
    CLTAP_DIRECTION_TO_DEVICE,
    CLTAP_DIRECTION_TO_HOST,
    CLTAP_DIRECTION_ON_DEVICE,
    CLTAP_DIRECTION_ON_HOST,
};

/* `detail` is the enum cltap_direction. */
struct cltap_transfer {
    struct cltap_command command;
    uint64_t offset;
    uint64_t bytes;
    uint64_t other_side; /* the host pointer, or a copy's source offset */
    uint32_t source;     /* the memory that a copy reads */
    uint32_t reserved;
};

/* `detail` is the number of dimensions, 0 to 3. */
struct cltap_launch {
    struct cltap_command command;
    uint64_t sizes[]; /* global, then local and offset where flagged, each a word per dimension */
};

#endif
