#include "interpose/state/visit.h"

#include <errno.h>
#include <signal.h>

#include "interpose/base/locks.h"
#include "interpose/base/sandbox.h"
#include "interpose/state/backlog.h"

/* A handler's own stack may lie anywhere, so its depth says nothing. */
static bool is_on_signal_stack(void)
{
    stack_t stack;
    return sandbox_allows(SYS_sigaltstack) && sigaltstack(NULL, &stack) == 0 &&
           stack.ss_flags & SS_ONSTACK;
}

/* Whether the program has jumped out of the old visit. That means reading a stack frame that may be
 * gone, which AddressSanitizer would report.
 */
__attribute__((no_sanitize("address"))) static bool was_left(const struct visit *old,
                                                             const struct visit *new)
{
    if ((uintptr_t) new >= (uintptr_t)old)
        return !is_on_signal_stack();
    return old->seal != seal_of(old);
}

/* A jump out of our own code may have torn the state, so that is not used again. */
static void forget_left_visit(struct thread *thread)
{
    current_callback = NULL;
    thread->visit = NULL;
    thread->target = NULL;
    if (thread->is_in_driver)
        return;
    backlogs_forget_thread(thread);
    unlock_all_held();
    current_thread = NULL;
}

static struct thread *stand_in_for(struct thread *thread, struct visit *visit)
{
    if (holds_a_lock()) {
        trace_count_dropped();
        return NULL;
    }
    if (!thread->stand_in && !(thread->stand_in = session_join()))
        return NULL;
    thread->stand_in->target = thread->target;
    visit->interrupted = thread;
    return current_thread = thread->stand_in;
}

struct thread *visit_find_state(struct visit *visit)
{
    int saved_errno = errno;
    if (PEEK(session_alerts) && !session_goes_on())
        return NULL;
    if (current_thread && current_thread->visit && was_left(current_thread->visit, visit))
        forget_left_visit(current_thread);
    struct thread *thread = current_thread;
    if (!thread)
        thread = session_join();
    else if (thread->visit && !thread->is_in_driver)
        thread = stand_in_for(thread, visit);
    errno = saved_errno;
    return thread;
}
