/* Scopes name a part of the run: a range that the program marks, or a test of a known framework.
 *
 * Neither makes a process start a trace. What is open at a thread's first call is written then.
 */
#ifndef INTERPOSE_SCOPES_SCOPES_H
#define INTERPOSE_SCOPES_SCOPES_H

#include "interpose/state/thread.h"

/* ranges.c. Both keep errno. */
void range_enter(const char *name);
void range_leave(void);
void ranges_write_open(struct thread *thread);

/* tests.c */
extern INTERNAL atomic_bool tests_are_followed;
void tests_begin(const struct target *target);
void tests_write_change(struct writer *writer);

#define PYTEST_VARIABLE "PYTEST_CURRENT_TEST"
/* Takes the variable's new value, or NULL. */
void tests_note_pytest(const char *value);

static inline void scopes_call_enters(struct thread *thread, const struct target *target)
{
    if (UNLIKELY(!thread->has_scopes)) {
        ranges_write_open(thread);
        tests_begin(target);
    }
    if (UNLIKELY(PEEK(tests_are_followed)))
        tests_write_change(&thread->writer);
}

#endif
