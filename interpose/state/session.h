/* A process's recording, from its first OpenCL call to its exit. */
#ifndef INTERPOSE_STATE_SESSION_H
#define INTERPOSE_STATE_SESSION_H

#include "interpose/state/thread.h"

/* For a thread's first call; the first of all creates the trace. NULL without memory. */
struct thread *session_join(void);

/* Call once a driver is in use. Exit handlers run newest first, so ours then precedes its own. */
void session_collect_before_driver_exits(void);

/* Reads the stamps that are ready. After it, a driver is only asked about a queue that the
 * program itself is using, as any other may be gone.
 */
void session_collect_last_stamps(void);

/* Both are safe in a signal handler, after vfork, and under any seccomp filter. */
void session_set_ending(enum cltap_ending ending);
void session_set_exit(enum cltap_ending ending, int status);

/* For a seccomp filter that forbids recording: from now on, calls are only passed on. */
void session_stand_down(bool is_recording);

/* Not 0 during a fork, and after session_stand_down. Each call must then ask session_goes_on before
 * it touches any state.
 */
extern INTERNAL atomic_uint session_alerts;
bool session_goes_on(void);

#endif
