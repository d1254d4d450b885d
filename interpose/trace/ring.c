/* A ring cuts its file into equal slots, each for one chunk, and forgets time a period at once.
 *
 * A period is a sixteenth of the ring. Each opens with all the definitions that are still needed,
 * so any run of periods can be read by itself. The header lists the periods that are whole. A chunk
 * is needed while it is mapped, and while a listed period is among those in which it was.
 *
 * Say that periods 20 to 35 are listed, and a chunk is wanted. Period 20 is struck off, and the
 * chunks that were last used in it are free. One that an idle thread has held since period 3 is
 * not. But if a call in period 20 took over --keep-slow, the period is set apart instead, and the
 * file grows by its size. Once those set apart fill a second ring, the least slow is struck off.
 */
#include "interpose/trace/ring.h"

#include <stdlib.h>
#include <string.h>

#include "interpose/base/locks.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"

enum {
    SMALLEST_RING = 64 << 10,
    SMALLEST_SLOT = 16 << 10,
    LARGEST_SLOT = 256 << 10,
    /* Each thread holds a slot of its own, so a ring should have many. */
    WANTED_SLOTS = 256,
    PERIODS_PER_RING = 16,
    /* The one being filled may be nearly empty, so the one before it stays too. */
    FEWEST_RECENT_PERIODS = 2,
};

#define STILL_MAPPED UINT64_MAX

struct slot {
    uint64_t first_period, last_period;
    bool is_free;
};

struct period {
    uint64_t number;
    uint64_t slowest_ns; /* of the slow calls and commands in or beside it, or 0 */
    uint32_t first_event;
    struct cltap_period *listing; /* in the header; NULL until its definitions are written */
};

size_t ring_chunk_size;
_Atomic uint64_t ring_slow_ns = UINT64_MAX;

/* Under LOCK_FILE. */
static struct {
    struct slot *slots;
    size_t slot_count, capacity;
    size_t free_slots, next_to_try;
    size_t slots_apart; /* needed only by periods that are set apart */

    struct period periods[CLTAP_MAX_PERIODS]; /* oldest first; those set apart lead */
    size_t period_count, periods_apart;
    size_t taken, period_length; /* slots, in the newest period */
    uint64_t next_slowest_ns;
} ring;

static atomic_bool is_period_full;

static struct period *newest(void)
{
    return &ring.periods[ring.period_count - 1];
}

static void list_newest(uint64_t begin_ns)
{
    struct cltap_period *listing = trace_periods();
    while (listing->begin_ns)
        listing++;
    listing->end_ns = UINT64_MAX;
    __atomic_store_n(&listing->begin_ns, begin_ns, __ATOMIC_RELEASE);
    newest()->listing = listing;
}

static size_t usual_period_length(void)
{
    return (ring.capacity + PERIODS_PER_RING - 1) / PERIODS_PER_RING;
}

void ring_begin(uint64_t start_ns)
{
    if (settings.keep_slow && !settings.keep_last)
        say("CLTAP_KEEP_SLOW is ignored: it needs CLTAP_KEEP_LAST, the size of the ring.");
    if (!settings.keep_last || !trace_has_room)
        return;
    if (settings.keep_last < SMALLEST_RING)
        say("CLTAP_KEEP_LAST is too small for a ring. Using %dK.", SMALLEST_RING >> 10);
    uint64_t size = settings.keep_last < SMALLEST_RING ? SMALLEST_RING : settings.keep_last;
    ring_chunk_size = SMALLEST_SLOT;
    while (ring_chunk_size < LARGEST_SLOT && 2 * ring_chunk_size * WANTED_SLOTS <= size)
        ring_chunk_size *= 2;
    ring.capacity = size / ring_chunk_size;
    ring.period_length = usual_period_length();
    ring.period_count = 1;
    list_newest(start_ns);
    ring_slow_ns = settings.keep_slow ? settings.keep_slow : UINT64_MAX;
}

static bool was_mapped_in(const struct slot *slot, size_t from, size_t to)
{
    for (const struct period *period = &ring.periods[from]; period < &ring.periods[to]; period++)
        if (slot->first_period <= period->number && period->number <= slot->last_period)
            return true;
    return false;
}

/* Works out which slots are free. Returns how many the periods set apart need, whether or not
 * recent periods need them too.
 */
static size_t recount_slots(void)
{
    size_t needed_apart = 0;
    ring.free_slots = ring.slots_apart = 0;
    for (struct slot *slot = ring.slots; slot < ring.slots + ring.slot_count; slot++) {
        bool is_recent = was_mapped_in(slot, ring.periods_apart, ring.period_count);
        bool is_apart = was_mapped_in(slot, 0, ring.periods_apart);
        slot->is_free = !is_recent && !is_apart;
        ring.free_slots += slot->is_free;
        ring.slots_apart += is_apart && !is_recent;
        needed_apart += is_apart;
    }
    return needed_apart;
}

/* It is struck off the header before any of its chunks is begun afresh. */
static void forget(struct period *period)
{
    __atomic_store_n(&period->listing->begin_ns, 0, __ATOMIC_RELEASE);
    memmove(period, period + 1, (size_t)(newest() - period) * sizeof *period);
    ring.period_count--;
}

/* Of two equally slow periods the later goes, since the first time that something went wrong tells
 * most.
 */
static void forget_least_slow(void)
{
    struct period *least = ring.periods;
    for (struct period *period = least; period < ring.periods + ring.periods_apart; period++)
        if (period->slowest_ns <= least->slowest_ns)
            least = period;
    forget(least);
    ring.periods_apart--;
}

static void retire_oldest_recent(void)
{
    struct period *oldest = &ring.periods[ring.periods_apart];
    if (oldest->slowest_ns)
        ring.periods_apart++;
    else
        forget(oldest);
    /* One period stays apart even if the threads' chunks alone make it too large. */
    while (recount_slots() > ring.capacity ? ring.periods_apart > 1
                                           : ring.periods_apart > CLTAP_MAX_PERIODS / 2)
        forget_least_slow();
}

static bool can_retire(void)
{
    return ring.period_count - ring.periods_apart >
           (size_t)FEWEST_RECENT_PERIODS + !newest()->listing;
}

static struct slot *add_slot(void)
{
    size_t count = ring.slot_count;
    if ((count & (count - 1)) == 0) {
        struct slot *slots = realloc(ring.slots, (count ? 2 * count : 1) * sizeof *slots);
        if (!slots)
            return NULL;
        ring.slots = slots;
    }
    return &ring.slots[ring.slot_count++];
}

static struct slot *take_free_slot(void)
{
    while (!ring.slots[ring.next_to_try % ring.slot_count].is_free)
        ring.next_to_try++;
    ring.free_slots--;
    return &ring.slots[ring.next_to_try % ring.slot_count];
}

uint64_t ring_take_slot(void)
{
    while (!ring.free_slots && ring.slot_count >= ring.capacity + ring.slots_apart && can_retire())
        retire_oldest_recent();
    struct slot *slot = ring.free_slots ? take_free_slot() : add_slot();
    if (!slot)
        return 0;
    /* Until the newest period is listed, calls still belong to the one before. */
    *slot = (struct slot){newest()->number - !newest()->listing, STILL_MAPPED, false};
    if (++ring.taken > ring.period_length)
        POKE(is_period_full, true);
    return slot == ring.slots ? CLTAP_BLOCK_SIZE : (uint64_t)(slot - ring.slots) * ring_chunk_size;
}

void ring_return_slot(uint64_t offset)
{
    ring.slots[offset / ring_chunk_size].last_period = newest()->number;
}

bool ring_needs_new_period(void)
{
    return PEEK(is_period_full);
}

void ring_add_period(void)
{
    lock(LOCK_FILE);
    while (ring.period_count == CLTAP_MAX_PERIODS)
        retire_oldest_recent();
    ring.periods[ring.period_count] = (struct period){
        .number = newest()->number + 1,
        .slowest_ns = ring.next_slowest_ns,
        .first_event = trace_last_id(ID_EVENT) + 1,
    };
    ring.period_count++;
    ring.next_slowest_ns = 0;
    ring.taken = 1;
    if (settings.keep_slow)
        POKE(ring_slow_ns, settings.keep_slow);
    unlock(LOCK_FILE);
}

/* The period is made long enough that its definitions take no more than a third of it. */
void ring_list_period(uint64_t begin_ns)
{
    lock(LOCK_FILE);
    list_newest(begin_ns);
    __atomic_store_n(&newest()[-1].listing->end_ns, begin_ns, __ATOMIC_RELEASE);
    size_t least = 3 * (ring.taken - 1), usual = usual_period_length();
    ring.period_length = usual > least ? usual : least;
    POKE(is_period_full, false);
    unlock(LOCK_FILE);
}

static void raise_to(uint64_t *slowest_ns, uint64_t duration_ns)
{
    if (*slowest_ns < duration_ns)
        *slowest_ns = duration_ns;
}

/* A slow call or command began in `first`, and ended in the newest period. Both are ranked by its
 * duration, and their neighbours just below that.
 */
static void rank_surroundings(struct period *first, uint64_t duration_ns)
{
    struct period *oldest_recent = &ring.periods[ring.periods_apart];
    raise_to(&first->slowest_ns, duration_ns);
    raise_to(&newest()->slowest_ns, duration_ns);
    if (first > oldest_recent)
        raise_to(&first[-1].slowest_ns, duration_ns - 1);
    if (first < newest())
        raise_to(&newest()[-1].slowest_ns, duration_ns - !!newest()->listing);
    raise_to(&ring.next_slowest_ns, duration_ns - 1);
    /* A quicker call cannot raise this period's rank any more. Raising the threshold spares such
     * calls the lock, which matters with a low --keep-slow.
     */
    if (first == newest() && duration_ns > PEEK(ring_slow_ns))
        POKE(ring_slow_ns, duration_ns);
}

void ring_note_slow_call(uint64_t start_ns, uint64_t duration_ns)
{
    lock(LOCK_FILE);
    struct period *first = newest();
    while (first > &ring.periods[ring.periods_apart] &&
           (!first->listing || first->listing->begin_ns > start_ns))
        first--;
    rank_surroundings(first, duration_ns);
    unlock(LOCK_FILE);
}

void ring_note_slow_command(uint32_t event, uint64_t duration_ns)
{
    lock(LOCK_FILE);
    struct period *first = newest();
    while (first > &ring.periods[ring.periods_apart] && (int32_t)(event - first->first_event) < 0)
        first--;
    rank_surroundings(first, duration_ns);
    unlock(LOCK_FILE);
}

void ring_after_fork(void)
{
    if (!lock_was_held_at_fork(LOCK_FILE))
        free(ring.slots);
    memset(&ring, 0, sizeof ring);
    ring_chunk_size = 0;
    ring_slow_ns = UINT64_MAX;
    is_period_full = false;
}
