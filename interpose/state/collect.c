/* One look at a backlog. No lock may be held while the driver is called, so it goes in rounds:
 * choose a batch, ask about it, erase what is done, and only then release those events. A thread
 * that is torn away at any point may thus leak an event, but none is released twice.
 */
#include "interpose/state/backlog_inside.h"
#include "interpose/state/stamps.h"

enum { BATCH = 64 };

struct choice {
    struct entry entry;
    size_t index;
};

struct round {
    struct thread *thread;
    struct backlog *backlog;
    struct look look;
    uint64_t ended_serial, given_up_serial, last_serial; /* it asks about none after the last */
    bool has_ended;                                      /* all of this batch */
    bool found_other_ends;
    size_t count;
    struct choice batch[BATCH];
};

/* Takes the entries from `index` on, up to a serial. */
static void choose(struct round *round, size_t index, uint64_t up_to_serial, size_t most)
{
    const struct pending *pending = &round->backlog->pending;
    size_t count = round->count;
    for (; index < pending->end && count < most; index++) {
        const struct entry *entry = pending_at(pending, index);
        if (entry->serial > up_to_serial)
            break;
        if (entry->subject)
            round->batch[count++] = (struct choice){*entry, index};
    }
    round->count = count;
}

/* True if the entry is done with. */
static bool settle(struct round *round, struct entry *entry)
{
    const struct backlog *backlog = round->backlog;
    bool has_ended = round->has_ended || entry->serial <= round->ended_serial;
    if (UNLIKELY(entry->concurrent == ENTRY_IS_LINK)) {
        entry->id = has_ended ? entry->id : 0;
        return true;
    }
    bool may_be_polled = backlog_may_be_polled(backlog);
    if (!round->look.only_gives_up && (has_ended || may_be_polled) &&
        stamps_record(&round->thread->writer, backlog->target, entry->subject, entry->id,
                      has_ended))
        return true;
    return !may_be_polled || entry->serial <= round->given_up_serial;
}

static void follow_link(struct round *round, const struct entry *link)
{
    struct backlog *other = link->subject;
    uint64_t latest = backlog_serial(other);
    backlog_note_end(round->thread, other, latest - (uint32_t)(latest - link->id), CL_COMPLETE);
    round->found_other_ends |= other != round->backlog;
}

/* Drops the lock meanwhile. Returns how many were done, and empties the batch. */
static size_t deal_with_batch(struct round *round, bool stops_at_unfinished)
{
    struct backlog *backlog = round->backlog;
    struct choice *batch = round->batch;
    size_t done = 0;
    backlog_unlock(backlog);
    for (size_t i = 0; i < round->count; i++) {
        if (!settle(round, &batch[i].entry)) {
            if (stops_at_unfinished)
                break;
        } else if (done++ != i) {
            batch[done - 1] = batch[i];
        }
    }
    round->count = 0;
    backlog_lock(round->thread, backlog);
    if (!done)
        return 0;
    for (size_t i = 0; i < done; i++)
        pending_erase(&backlog->pending, batch[i].index);
    if (UNLIKELY(backlog->pending.holes))
        pending_tidy(&backlog->pending);
    backlog_unlock(backlog);

    clReleaseEvent_function *release = DRIVER(backlog->target, clReleaseEvent);
    for (size_t i = 0; i < done; i++) {
        if (batch[i].entry.concurrent != ENTRY_IS_LINK)
            release(batch[i].entry.subject);
        else if (batch[i].entry.id)
            follow_link(round, &batch[i].entry);
    }
    backlog_lock(round->thread, backlog);
    return done;
}

static void take_oldest(struct round *round, uint64_t up_to_serial)
{
    const struct pending *pending = &round->backlog->pending;
    for (size_t count = BATCH; count == BATCH;) {
        choose(round, pending->first, up_to_serial, BATCH);
        count = round->count;
        if (count && deal_with_batch(round, true) < count)
            break;
    }
}

/* Collects the commands in `ended_alone`. Following their links may add more to it. */
static void take_ended_alone(struct round *round)
{
    struct backlog *backlog = round->backlog;
    _Static_assert((int)MAX_AWAITED < BATCH, "a command and its links fit one batch");
    round->has_ended = true;
    while (backlog->ended_alone.count) {
        uint64_t serial = backlog->ended_alone.serials[--backlog->ended_alone.count];
        choose(round, pending_after(&backlog->pending, serial - 1), serial, BATCH);
        if (round->count)
            deal_with_batch(round, false);
    }
    round->has_ended = false;
}

/* Goes round the backlog from where the last look stopped, until too many commands were unfinished.
 * Each one that has ended allows one more miss, so the cost for each command stays constant.
 */
static void poll_out_of_order(struct round *round)
{
    struct backlog *backlog = round->backlog;
    size_t misses = round->look.misses, left = pending_count(&backlog->pending);
    while (left && misses) {
        size_t most = left < misses ? left : misses;
        choose(round, pending_after(&backlog->pending, backlog->polled_serial), round->last_serial,
               most < BATCH ? most : BATCH);
        size_t count = round->count;
        if (!count && !backlog->polled_serial)
            break;
        backlog->polled_serial = count ? round->batch[count - 1].entry.serial : 0;
        size_t done = count ? deal_with_batch(round, false) : 0;
        left -= count;
        misses = misses - (count - done) + done;
    }
}

static void look_once(struct round *round)
{
    struct backlog *backlog = round->backlog;
    uint64_t added = backlog_serial(backlog);
    round->ended_serial = PEEK(backlog->ended_serial);
    round->given_up_serial = PEEK(backlog->given_up_serial);
    round->last_serial = added > round->look.spared ? added - round->look.spared : 0;
    bool polls = backlog_may_be_polled(backlog), is_in_order = !backlog_is_out_of_order(backlog);
    if (!round->look.only_gives_up) {
        bool takes_all = (polls && is_in_order) || round->ended_serial > round->last_serial;
        take_oldest(round, takes_all ? round->last_serial : round->ended_serial);
        if (UNLIKELY(backlog->ended_alone.count) && !round->look.spared)
            take_ended_alone(round);
        if (UNLIKELY(polls && !is_in_order))
            poll_out_of_order(round);
    }
    if (UNLIKELY(round->given_up_serial))
        take_oldest(round, round->given_up_serial);
}

bool backlog_look(struct thread *thread, struct backlog *backlog, struct look look)
{
    /* The code that a stand-in has interrupted may be inside the driver, for a query of its own. */
    if (thread->is_stand_in || !backlog_lock(thread, backlog))
        return false;
    backlog->was_collected = true;
    backlog->is_wanted_again = backlog->collector;
    if (backlog->collector || backlog->pending.first == backlog->pending.end) {
        backlog_unlock(backlog);
        return false;
    }
    struct round round; /* not zeroed, for its size */
    round.thread = thread;
    round.backlog = backlog;
    round.look = look;
    round.count = 0;
    round.has_ended = round.found_other_ends = false;

    /* These queries may pass our own layer, which must take them for ours. */
    const struct target *outer_target = thread->target;
    thread->target = backlog->target;
    thread->collected_backlog = backlog;
    backlog->collector = thread;
    begin_own_time(&thread->writer);
    look_once(&round);
    if (backlog->is_wanted_again)
        look_once(&round);
    backlog->collector = NULL;
    backlog_unlock(backlog);
    thread->target = outer_target;
    return round.found_other_ends;
}

void backlog_collect(struct thread *thread, struct backlog *backlog)
{
    backlog_look(thread, backlog, (struct look){.misses = USUAL_MISSES});
}
