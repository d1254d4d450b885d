/* The events that the program holds. Those that only we asked for are never here. */
#ifndef INTERPOSE_STATE_EVENTS_H
#define INTERPOSE_STATE_EVENTS_H

#include "interpose/state/backlog.h"

struct event_facts {
    struct backlog *backlog; /* that holds a reference to it, or NULL */
    uint64_t serial;         /* of its command in that backlog */
    uint32_t id;
    bool is_user_event;
    bool hides_profiling; /* its queue has profiling only because we forced it */
};

/* With one reference. */
void event_add(cl_event event, struct event_facts facts);

/* If it is unknown, false, and the facts are zero. */
bool event_find(cl_event event, struct event_facts *facts);

/* These count the program's references, and return the event's id. Call event_release before the
 * driver gets the release, as it may reuse the handle at once.
 */
uint32_t event_retain(cl_event event);
uint32_t event_release(cl_event event, bool *was_last);

void events_after_fork(void);

#endif
