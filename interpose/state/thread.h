/* What the library keeps for each thread. An ended thread's state, with the rest of its chunk
 * and its event ids, goes to the next new thread.
 */
#ifndef INTERPOSE_STATE_THREAD_H
#define INTERPOSE_STATE_THREAD_H

#include <sys/queue.h>

#include "interpose/stacks/sites.h"
#include "interpose/state/areas.h"
#include "interpose/trace/writer.h"

enum { OBJECT_CACHE_BITS = 8, EVENT_ID_BLOCK = 64 };

/* For host/pace.h. */
struct pace {
    uint64_t last_ns;                      /* when the thread's latest call began or ended */
    uint64_t next_sample_ns;               /* when the end of a call next has work to do */
    struct cltap_thread_time after_gap;    /* yet to be written, unless its time is 0 */
    struct cltap_thread_time at_run_queue; /* when the time in the run queue was last read */
    uint32_t tid;                          /* whose that was */
};

enum { MAX_AWAITED = 16 };

/* The timed commands of a wait list. Of each in-order queue, only the latest is kept. */
struct awaited {
    size_t count;
    bool is_cut;
    uint32_t by; /* the event id of the command whose list it is */
    struct {
        struct backlog *backlog;
        uint64_t serial;
    } commands[MAX_AWAITED];
};

struct thread {
    _Alignas(CACHE_LINE) const struct target *target; /* of the innermost call; NULL outside any */
    const struct visit *visit;                        /* likewise */
    bool is_in_driver;                                /* and so not in our own code */
    struct backlog *locked_backlog, *collected_backlog; /* to free after a longjmp */
    bool has_scopes; /* the scopes that were open at its first call have been written */
    int *errno_location;
    uint32_t next_event_id, event_id_limit;
    uint64_t next_sweep_ns;
    struct pace pace;
    struct unhashed_reads *unhashed_reads;
    struct thread *stand_in; /* for the calls of a signal handler; see visit.h */
    bool is_stand_in;
    SLIST_ENTRY(thread) free_links;
    struct writer writer;
    struct object *objects[1 << OBJECT_CACHE_BITS];
    struct area_cache areas;
    struct recent_stacks stacks;
    struct awaited awaited; /* of its latest command that had a list */
};

/* NULL until the thread's first call. */
extern THREAD_LOCAL struct thread *current_thread;
/* The program's callback that this thread is running, if any. */
extern THREAD_LOCAL const void *current_callback;

/* Sets current_thread. NULL without memory. */
struct thread *thread_start(void);

void threads_after_fork(void);

static inline bool is_inside_call(void)
{
    return current_thread && current_thread->visit;
}

static inline uint32_t thread_new_event_id(struct thread *thread)
{
    if (UNLIKELY(thread->next_event_id == thread->event_id_limit)) {
        thread->next_event_id = trace_new_ids(ID_EVENT, EVENT_ID_BLOCK);
        thread->event_id_limit = thread->next_event_id + EVENT_ID_BLOCK;
    }
    return thread->next_event_id++;
}

#endif
