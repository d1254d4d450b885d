/* A *setting* is a record that holds until the next one for the same thing: a kernel's argument,
 * the current test, or a switch of device timing. One made before an excerpt's interval may still
 * hold inside it, so the last for each thing is *carried* into the interval:
 *
 *     set arg 0 to A, set arg 0 to B, [ launch ], set arg 0 to C, [ launch ]
 *                                     carries B                   carries C
 */
#ifndef REPORT_TRACE_CARRIED_H
#define REPORT_TRACE_CARRIED_H

#include "report/trace/ids.h"

union setting {
    struct cltap_record record;
    struct cltap_argument argument;
    struct cltap_scope scope;
    struct cltap_switch change;
};

/* A range is not one: it belongs to a thread, so excerpt.c keeps it among that thread's records. */
bool is_setting(const struct cltap_record *record);

/* Of a setting or a range. */
union setting copy_setting(const struct cltap_record *record);

/* The same, as a record that says what holds at `at_ns`, and not that anything happened then. */
union setting restate_setting(union setting setting, uint64_t at_ns);

struct carried_setting {
    size_t interval; /* that it is carried into */
    uint32_t number; /* in order of first sight */
    union setting setting;
};

/* Starts out zeroed, but for `objects`. */
struct carried {
    struct id_set *objects; /* only the settings of these, and of the process, are wanted */
    struct index keys;
    ARRAY(struct carried_setting) settings;
};

void carry(struct carried *carried, size_t interval, union setting setting);

/* Gives a cloned kernel the arguments that its source has been given so far, before the first
 * interval.
 */
void carry_to_clone(struct carried *carried, const struct cltap_kernel *clone);

/* Puts the settings in the order of their intervals. Nothing can be carried afterwards. */
void carried_close(struct carried *carried);

#endif
