#include "interpose/state/events.h"

#include <stdlib.h>

#include "interpose/base/locks.h"

struct event {
    struct table_entry entry;
    struct event_facts facts;
    uint32_t references;
    uint32_t generation;
};

static struct {
    _Alignas(CACHE_LINE) struct table table;
    struct table_entry *unused; /* kept, as each allocation costs two system calls */
} shards[EVENT_SHARDS];

/* Chooses a shard by the high bits of the address. A thread's events come from its own malloc
 * arena, so threads seldom share a shard.
 */
static size_t lock_shard(cl_event event)
{
    size_t shard = slot_of((uintptr_t)event >> 20, EVENT_SHARD_BITS);
    lock(LOCK_FIRST_EVENT_SHARD + shard);
    return shard;
}

static void unlock_shard(size_t shard)
{
    unlock(LOCK_FIRST_EVENT_SHARD + shard);
}

static void recycle(size_t shard, struct event *event)
{
    event->entry.next = shards[shard].unused;
    atomic_signal_fence(memory_order_release);
    shards[shard].unused = &event->entry;
}

void event_add(cl_event handle, struct event_facts facts)
{
    size_t shard = lock_shard(handle);
    struct event *event = (struct event *)shards[shard].unused;
    if (event) {
        shards[shard].unused = event->entry.next;
    } else {
        unlock_shard(shard);
        if (!(event = malloc(sizeof *event))) {
            trace_note_no_memory();
            return;
        }
        lock_shard(handle);
    }
    atomic_signal_fence(memory_order_release);
    *event = (struct event){{.key = (uintptr_t)handle}, facts, 1, trace_generation};
    struct event *stale = table_put(&shards[shard].table, &event->entry);
    if (stale)
        recycle(shard, stale);
    unlock_shard(shard);
}

bool event_find(cl_event handle, struct event_facts *facts)
{
    size_t shard = lock_shard(handle);
    const struct event *event = table_find(&shards[shard].table, (uintptr_t)handle);
    if (event && event->generation == trace_generation)
        *facts = event->facts;
    else
        *facts = (struct event_facts){.hides_profiling = event && event->facts.hides_profiling};
    unlock_shard(shard);
    return event;
}

static uint32_t id_of(const struct event *event)
{
    return event && event->generation == trace_generation ? event->facts.id : 0;
}

uint32_t event_retain(cl_event handle)
{
    size_t shard = lock_shard(handle);
    struct event *event = table_find(&shards[shard].table, (uintptr_t)handle);
    uint32_t id = id_of(event);
    if (event)
        event->references++;
    unlock_shard(shard);
    return id;
}

uint32_t event_release(cl_event handle, bool *was_last)
{
    size_t shard = lock_shard(handle);
    struct event *event = table_find(&shards[shard].table, (uintptr_t)handle);
    uint32_t id = id_of(event);
    *was_last = event && --event->references == 0;
    if (*was_last)
        recycle(shard, table_remove(&shards[shard].table, (uintptr_t)handle));
    unlock_shard(shard);
    return id;
}

void events_after_fork(void)
{
    for (size_t i = 0; i < EVENT_SHARDS; i++)
        if (lock_was_held_at_fork(LOCK_FIRST_EVENT_SHARD + i))
            shards[i].table = (struct table){0};
}
