/* One call of the program's, on its way through the applier.
 *
 * The entry point describes the call from the types of its arguments, takes the applier's one lock,
 * and runs tap_NAME. A tap either makes a change, or hands the call to pass_NAME, which is also the
 * tap of every function that has none of its own.
 *
 * The lock is let go around the program's own calls, around every wait, and around the dynamic
 * linker. It is held across the applier's own calls that do not wait, so that no thread finds a
 * change half made. Those cannot run the program's callbacks, as no change is made while one is
 * open. A function that "may unlock" leaves any earlier check out of date.
 */
#ifndef INTERPOSE_APPLY_CALL_H
#define INTERPOSE_APPLY_CALL_H

#include "cltap/scorecard.h"
#include "interpose/linker/targets.h"

enum object_kind { NO_OBJECT, QUEUE_OBJECT, MEMORY_OBJECT, KERNEL_OBJECT, PROGRAM_OBJECT };

struct call {
    const struct target *target;
    void *real;
    const struct site *site;
    enum cltap_function function;
    enum cltap_role role;
    int program_errno;
    bool is_tapped;   /* else it is only timed, and passed on */
    uint64_t idle_ns; /* before it, and left out of the scorecard's time */

    /* From the arguments. */
    cl_command_queue queue_handle;
    cl_mem memories[2]; /* a copy's source comes first */
    cl_kernel kernel;
    cl_program program;
    cl_event subject; /* the event that it asks about, keeps or releases */
    const cl_event *wait_list;
    cl_event *event;
    cl_uint wait_count;
    cl_uint first_number, last_number; /* the first is a blocking flag, or the name of a query */
    bool has_number, has_pointer;

    /* From the result. */
    enum object_kind made_kind;
    void *made;

    /* Of a command or a wait. */
    struct queue *queue;
    uint64_t number, covers; /* when it is complete, so are the queue's commands up to `covers` */
    bool is_entangled, was_refused;
};

#define REAL(call, name) ((name##_function *)(call)->real)

/* `target` is NULL for a linked call. False if there is no such function to go on to. */
bool call_enter(struct call *call, const struct target *target, enum cltap_function function,
                const void *caller);
void call_leave(struct call *call);

/* Around the driver, for a call that is not changed. The second gives the status to return. */
void call_before(struct call *call);
cl_int call_after(struct call *call, cl_int status);

/* Drivers allocate a buffer at its first command. True if that failed, and spares were given up. */
bool call_may_retry(const struct call *call, cl_int status);

/* Takes the lock at the start of a call or a callback. False in a forked child, and in a signal
 * handler that has interrupted the applier. The latter also stops all changes.
 */
bool applier_try_lock(void);

bool applier_is_in_call(void);

void applier_unlock(void);
/* After applier_unlock, within the same call. */
void applier_lock(void);

static inline bool is_command(const struct call *call)
{
    return call->role >= CLTAP_FIRST_COMMAND_ROLE;
}

static inline bool command_blocks(const struct call *call)
{
    bool has_flag = call->role == CLTAP_ROLE_WRITE || call->role == CLTAP_ROLE_READ ||
                    call->role == CLTAP_ROLE_MAP ||
                    (call->role == CLTAP_ROLE_COPY && call->has_pointer);
    return has_flag && call->first_number;
}

static inline bool is_wait(const struct call *call)
{
    return call->role == CLTAP_ROLE_FINISH || call->role == CLTAP_ROLE_WAIT || command_blocks(call);
}

#define CLTAP_FUNCTION(id, name, role, origin, wrapper, outcome, type, ...)                        \
    INTERNAL type tap_##name(struct call *call AND_PARAMETERS(__VA_ARGS__));                       \
    INTERNAL type pass_##name(struct call *call AND_PARAMETERS(__VA_ARGS__));
#include "cltap/functions.def"
#undef CLTAP_FUNCTION

#endif
