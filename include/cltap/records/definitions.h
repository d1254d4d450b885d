/* Records that describe the process, a site or an object. Other records refer to them by id. */
#ifndef CLTAP_RECORDS_DEFINITIONS_H
#define CLTAP_RECORDS_DEFINITIONS_H

#include "cltap/records/head.h"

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
    uint64_t hash; /* of its source or binary, comparable within one process; 0 if unknown */
};

struct cltap_kernel {
    struct cltap_record record;
    uint32_t id;
    uint32_t program;
    uint32_t cloned_from;
};

#endif
