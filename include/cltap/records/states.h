/* Records that hold until the next of their kind: whose thread this is, which scope is open, and
 * what is switched on.
 */
#ifndef CLTAP_RECORDS_STATES_H
#define CLTAP_RECORDS_STATES_H

#include "cltap/records/head.h"

/* Opens every chunk, and marks where another thread takes one over. */
struct cltap_thread {
    struct cltap_record record;
    uint32_t id;
    uint32_t tid;
    uint32_t reserved;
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

#endif
