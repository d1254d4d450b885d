/* Tells whether any other thread of the program has run. The driver's threads do not count: they
 * are those that appear during an OpenCL call, while no thread of the program runs that could have
 * started them. Call all but the first function under LOCK_WATCH.
 */
#ifndef INTERPOSE_HOST_OTHER_THREADS_H
#define INTERPOSE_HOST_OTHER_THREADS_H

#include "cltap/functions.h"
#include "interpose/base/base.h"

/* Whether to look for new threads around this call, with the next two functions. */
bool may_start_driver_threads(enum cltap_function function);
void threads_note_before_call(uint32_t tid);
void threads_note_after_call(uint32_t tid);
bool threads_await_call(uint32_t tid);

/* A number that differs from the last one given to this thread if another has run since. */
uint64_t others_activity(uint32_t tid);

#endif
