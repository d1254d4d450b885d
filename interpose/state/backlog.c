/* Adding to a backlog, and noting what has ended. */
#include <stdlib.h>

#include "interpose/base/system.h"
#include "interpose/state/backlog_inside.h"

enum {
    /* If the program never waits, we collect each time that it has added this many commands. */
    CROWD = 1024,
    /* On a driver that may not be polled, the oldest commands beyond this many are given up, as
     * each event costs the driver memory.
     */
    MOST_UNASKED = 128 * CROWD,
};

struct backlog *backlog_create(const struct target *target, const struct driver_habits *habits,
                               bool out_of_order)
{
    struct backlog *backlog = take_unused_backlog();
    if (!backlog) {
        backlog = aligned_alloc(CACHE_LINE, sizeof *backlog);
        if (!backlog) {
            trace_note_no_memory();
            return NULL;
        }
        memset(backlog, 0, sizeof *backlog);
    }
    quick_lock(&backlog->lock);
    backlog->target = target;
    backlog->habits = habits;
    POKE(backlog->may_be_polled, habits->may_be_polled);
    POKE(backlog->out_of_order, out_of_order);
    POKE(backlog->is_released, false);
    backlog->is_abandoned = false;
    backlog_unlock(backlog);
    return backlog;
}

void backlog_set_out_of_order(struct backlog *backlog, bool out_of_order)
{
    POKE(backlog->out_of_order, out_of_order);
}

bool backlog_is_out_of_order(const struct backlog *backlog)
{
    return PEEK(backlog->out_of_order);
}

bool backlog_may_be_polled(const struct backlog *backlog)
{
    return PEEK(backlog->may_be_polled);
}

void backlog_note_release(struct backlog *backlog)
{
    POKE(backlog->is_released, true);
}

void backlog_abandon(struct backlog *backlog)
{
    if (!quick_lock(&backlog->lock))
        return;
    backlog->is_abandoned = true;
    if (!backlog_may_be_polled(backlog))
        POKE(backlog->given_up_serial, backlog_serial(backlog));
    bool is_listed = backlog->is_listed;
    backlog_unlock(backlog);
    if (!is_listed)
        recycle_backlog(backlog);
}

uint64_t backlog_serial(const struct backlog *backlog)
{
    return PEEK(backlog->added);
}

static void add_links(struct backlog *backlog, const struct awaited *awaited, uint64_t serial)
{
    for (size_t i = 0; i < awaited->count; i++)
        if (awaited->commands[i].backlog != backlog || backlog_is_out_of_order(backlog))
            pending_append(&backlog->pending,
                           (struct entry){awaited->commands[i].backlog, serial,
                                          (uint32_t)awaited->commands[i].serial, ENTRY_IS_LINK});
}

/* Keeps a backlog from growing without end. The newest commands are not asked about: we may be in a
 * callback, where the driver may have them locked.
 */
COLD static void thin_out(struct thread *thread, struct backlog *backlog, uint64_t serial)
{
    if (!backlog_may_be_polled(backlog) && serial > PEEK(backlog->given_up_serial) + MOST_UNASKED)
        POKE(backlog->given_up_serial, serial - MOST_UNASKED);
    backlog_look(thread, backlog, (struct look){.misses = CROWD, .spared = CROWD / 2});
}

uint64_t backlog_add(struct thread *thread, struct backlog *backlog,
                     const struct addition *addition)
{
    if (!backlog_lock(thread, backlog))
        return 0;
    uint64_t serial = backlog_serial(backlog) + 1,
             concurrent = serial - 1 - addition->serial_before;
    POKE(backlog->added, serial);
    if (UNLIKELY(addition->awaited) && !backlog_may_be_polled(backlog))
        add_links(backlog, addition->awaited, serial);
    bool is_ordered =
        (addition->follows_all || !backlog_is_out_of_order(backlog)) && concurrent < ENTRY_IS_LINK;
    bool is_added = pending_append(&backlog->pending,
                                   (struct entry){addition->event, serial, addition->id,
                                                  is_ordered ? concurrent : ENTRY_IS_UNORDERED});
    bool is_crowded = serial % CROWD == 0 && pending_count(&backlog->pending) >= CROWD;
    bool was_listed = backlog->is_listed;
    backlog->is_listed = true;
    backlog_unlock(backlog);

    if (UNLIKELY(!was_listed))
        list_for_sweeps(backlog);
    if (UNLIKELY(is_crowded))
        thin_out(thread, backlog, serial);
    if (UNLIKELY(!is_added))
        trace_note_no_memory();
    return is_added ? serial : 0;
}

bool backlog_holds(struct thread *thread, struct backlog *backlog, uint64_t serial)
{
    if (!backlog_lock(thread, backlog))
        return false;
    bool holds = pending_find(&backlog->pending, serial);
    backlog_unlock(backlog);
    return holds;
}

/* A command that is no longer held, and was not given up, has been collected, and so has ended. */
bool backlog_may_ask(struct thread *thread, struct backlog *backlog, uint64_t serial)
{
    return backlog_may_be_polled(backlog) || serial <= PEEK(backlog->ended_serial) ||
           (serial > PEEK(backlog->given_up_serial) && !backlog_holds(thread, backlog, serial));
}

/* Of two threads that race here, the lower serial may win, which only puts off some collecting. */
void backlog_note_all_ended(struct backlog *backlog, uint64_t up_to_serial)
{
    if (up_to_serial > PEEK(backlog->ended_serial))
        POKE(backlog->ended_serial, up_to_serial);
}

COLD static bool grow_ended_alone(struct backlog *backlog)
{
    sigset_t signals = hold_signals();
    size_t capacity = 2 * backlog->ended_alone.capacity + 16;
    uint64_t *serials = realloc(backlog->ended_alone.serials, capacity * sizeof *serials);
    if (serials) {
        backlog->ended_alone.serials = serials;
        backlog->ended_alone.capacity = capacity;
    }
    restore_signals(&signals);
    return serials;
}

static void note_ended_alone(struct backlog *backlog, uint64_t serial)
{
    size_t count = backlog->ended_alone.count;
    if (count == backlog->ended_alone.capacity && !grow_ended_alone(backlog))
        return;
    backlog->ended_alone.serials[count] = serial;
    backlog->ended_alone.count = count + 1;
}

/* A command can fail before those that it waits for have ended, so its links then prove nothing. */
COLD static void cut_links(struct pending *pending, uint64_t serial)
{
    for (size_t i = pending_after(pending, serial - 1); i < pending_after(pending, serial); i++)
        if (pending_at(pending, i)->concurrent == ENTRY_IS_LINK)
            pending_at(pending, i)->id = 0;
}

void backlog_note_end(struct thread *thread, struct backlog *backlog, uint64_t serial,
                      cl_int status)
{
    if (serial <= PEEK(backlog->ended_serial) || !backlog_lock(thread, backlog))
        return;
    const struct entry *entry = pending_find(&backlog->pending, serial);
    if (entry) {
        bool is_ordered = status == CL_COMPLETE && entry->concurrent != ENTRY_IS_UNORDERED;
        if (is_ordered)
            backlog_note_all_ended(backlog,
                                   entry->concurrent ? serial - 1 - entry->concurrent : serial);
        if (!is_ordered || entry->concurrent)
            note_ended_alone(backlog, serial);
        if (status != CL_COMPLETE)
            cut_links(&backlog->pending, serial);
    }
    backlog_unlock(backlog);
}

void backlogs_forget_thread(struct thread *thread)
{
    if (thread->locked_backlog && quick_lock_is_held(&thread->locked_backlog->lock))
        backlog_unlock(thread->locked_backlog);
    struct backlog *backlog = thread->collected_backlog;
    if (backlog && backlog_lock(thread, backlog)) {
        if (backlog->collector == thread)
            backlog->collector = NULL;
        backlog_unlock(backlog);
    }
}
