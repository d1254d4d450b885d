/* What all enqueues share: a queue, a wait list, and an event whose stamps are read later. In
 * order:
 *
 *     command_reserve      finds the queue, and supplies an event if the program asks for none
 *     (the driver's call)
 *     command_accepted     completes the record
 *     command_hand_over    gives the event to the queue's backlog
 *
 * Objects are looked up before the driver is called, since another thread may release them while
 * the call blocks. The program's arrays are read only after the driver has accepted them.
 */
#ifndef INTERPOSE_API_COMMAND_H
#define INTERPOSE_API_COMMAND_H

#include "interpose/api/known.h"

struct command {
    struct call *call;
    cl_command_queue queue;
    cl_uint wait_count;
    unsigned flags; /* enum cltap_command_flag */
    const cl_event *waits;
    cl_event *event; /* the program's, until command_start supplies one */
    bool takes_no_event, is_write;
    bool follows_all;   /* a marker or barrier with no wait list */
    bool has_own_queue; /* the call names no queue, so its event must be asked for that */

    bool is_timed, is_queue_known, is_first_on_device, hides_profiling, waits_for_user_event;
    uint32_t id;
    struct backlog *backlog; /* of its queue, whether or not this command is timed */
    uint64_t serial_before;
    cl_event own_event;
};

/* The last three parameters of an enqueue, the command that they make, and what the driver gets. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define COMMAND(command_flags)                                                                     \
    {                                                                                              \
        .call = call, .queue = queue, .wait_count = wait_count, .flags = (command_flags),          \
        .waits = waits, .event = event                                                             \
    }
#define EVENT_ARGUMENTS(command) (command).wait_count, (command).waits, (command).event

static inline unsigned blocking_flag(cl_bool blocking)
{
    return blocking ? CLTAP_COMMAND_BLOCKING : 0;
}

static inline void *command_record(const struct command *command)
{
    return command->call->record;
}

/* Reserves a record with `size` bytes before its wait list. Returns its whole size. */
size_t command_reserve(struct command *command, size_t size);

/* Reserves and starts the record of a command that has no fields of its own. */
void command_start(struct command *command);

/* Completes the record, once the driver has accepted the command and its fields are filled in. */
void command_accepted(struct command *command);

/* Comes last: hands the event to the queue's backlog, and collects if the call blocked. */
void command_hand_over(struct command *command);

/* Valid from the driver's return until command_hand_over. NULL if there is none. */
static inline cl_event command_event(const struct command *command)
{
    return command->event ? *command->event : NULL;
}

/* All that follows the driver's return, for a record that is already filled in. */
cl_int command_returned(struct command *command, cl_int status);

#endif
