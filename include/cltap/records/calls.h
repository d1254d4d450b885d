/* Records of the program's calls. */
#ifndef CLTAP_RECORDS_CALLS_H
#define CLTAP_RECORDS_CALLS_H

#include "cltap/records/head.h"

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
    CLTAP_COMMAND_TIMED = 1 << 2,       /* its stamps should follow */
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
