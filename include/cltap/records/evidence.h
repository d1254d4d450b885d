/* Records of what was measured: a command's stamps, a transfer's bytes on the host, and the
 * machine.
 */
#ifndef CLTAP_RECORDS_EVIDENCE_H
#define CLTAP_RECORDS_EVIDENCE_H

#include "cltap/records/head.h"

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

/* For stamps whose differences do not fit the 32 bits of a struct cltap_stamps. */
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

#endif
