/* The moments at which the taps let us look at the host's memory. */
#ifndef INTERPOSE_API_HOST_H
#define INTERPOSE_API_HOST_H

#include "interpose/api/transfer.h"
#include "interpose/base/settings.h"
#include "interpose/host/glance.h"
#include "interpose/host/watch.h"

/* Whether an option wants to hear of every transfer. */
static inline bool host_is_followed(void)
{
    return settings.hash || settings.watch;
}

/* A call from a callback or a signal handler counts as part of what it interrupts. */
static inline bool host_is_watched(const struct call *call)
{
    return UNLIKELY(settings.watch) && call_may_collect(call) && !call->visit.interrupted;
}

static inline void host_call_enters(struct call *call)
{
    if (host_is_watched(call))
        watch_call_enters(call->thread, call->function, call);
}

static inline void host_call_leaves(struct call *call)
{
    if (host_is_watched(call))
        watch_call_leaves(call->thread, call->function, call);
}

/* Both are for a transfer that has, or may turn out to have, LARGE_TRANSFER_BYTES or more. The
 * first comes before the driver is called, and the second before the record is completed. `region`
 * is NULL for a plain run of bytes.
 */
void host_before_large(struct command *command, struct transfer *transfer);
void host_judge_large(struct command *command, const struct transfer *transfer,
                      const struct host_bytes *region);

void host_transfer_accepted(struct command *command, const struct transfer *transfer,
                            const struct host_bytes *region);

/* The program has learned that commands have ended. After a failure, pass no queue or events. */
void host_queue_finished(struct call *call, cl_command_queue queue);
void host_events_ended(struct call *call, cl_uint count, const cl_event *events);

#endif
