/* The program may free an asynchronous read's bytes as soon as it knows that the read has ended.
 * While one thread makes every call and there are no callbacks, it can only learn that from a call
 * that we see, and so we get there first. Otherwise such reads have no hash.
 */
#include "interpose/state/hashing.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "interpose/base/locks.h"
#include "interpose/base/settings.h"

enum { MAX_UNHASHED_READS = 64 };

struct unhashed_read {
    struct host_bytes bytes;
    const struct target *target;
    cl_event event;          /* retained; NULL if there is none to ask */
    struct backlog *backlog; /* that knows when it may be asked about; NULL for at any time */
    uint64_t serial;
    uint32_t event_id;
    bool is_spoiled;
};

struct unhashed_reads {
    size_t count;
    struct unhashed_read reads[MAX_UNHASHED_READS];
};

static bool has_other_observer; /* under LOCK_HASHING */

uint64_t hash_bytes(const void *start, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(start, size, seed);
}

static uint64_t hash_region(const struct host_bytes *bytes)
{
    const uint64_t shape[] = {bytes->width, bytes->rows, bytes->slices};
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset_withSeed(&state, XXH3_64bits(shape, sizeof shape));
    for (size_t slice = 0; slice < bytes->slices; slice++)
        for (size_t row = 0; row < bytes->rows; row++)
            XXH3_64bits_update(&state,
                               bytes->start + slice * bytes->slice_pitch + row * bytes->row_pitch,
                               bytes->width);
    return XXH3_64bits_digest(&state);
}

static void record_hash(struct writer *writer, uint32_t event_id, const struct host_bytes *bytes)
{
    begin_own_time(writer);
    struct cltap_hash record = {
        .event = event_id,
        .hash = bytes->is_region ? hash_region(bytes) : XXH3_64bits(bytes->start, bytes->width),
    };
    writer_append(writer, CLTAP_RECORD_HASH, 0, &record, sizeof record);
}

static uintptr_t end_of(const struct host_bytes *bytes)
{
    return (uintptr_t)bytes->start + host_extent(bytes);
}

static bool overlap(const struct host_bytes *a, const struct host_bytes *b)
{
    return (uintptr_t)a->start < end_of(b) && (uintptr_t)b->start < end_of(a);
}

static bool awaits_a_read(const struct unhashed_reads *unhashed, const struct host_bytes *bytes)
{
    for (size_t i = 0; unhashed && i < unhashed->count; i++)
        if (overlap(&unhashed->reads[i].bytes, bytes))
            return true;
    return false;
}

static void spoil_overlapping(struct unhashed_reads *unhashed, const struct host_bytes *bytes)
{
    for (size_t i = 0; unhashed && i < unhashed->count; i++)
        unhashed->reads[i].is_spoiled |= overlap(&unhashed->reads[i].bytes, bytes);
}

void hash_blocking(struct thread *thread, uint32_t event_id, const struct host_bytes *bytes,
                   bool is_read)
{
    if (is_read)
        spoil_overlapping(thread->unhashed_reads, bytes);
    record_hash(&thread->writer, event_id, bytes);
}

void hash_queued_write(struct thread *thread, uint32_t event_id, const struct host_bytes *bytes)
{
    if (!awaits_a_read(thread->unhashed_reads, bytes))
        record_hash(&thread->writer, event_id, bytes);
}

/* Takes it off the list first: releasing an event may run a callback that comes back here. */
static void drop(struct unhashed_reads *unhashed, size_t index)
{
    struct unhashed_read read = unhashed->reads[index];
    unhashed->reads[index] = unhashed->reads[--unhashed->count];
    if (read.event)
        DRIVER(read.target, clReleaseEvent)(read.event);
}

void hash_queued_read(struct thread *thread, const struct target *target, cl_event event,
                      struct backlog *backlog, uint32_t event_id, const struct host_bytes *bytes)
{
    if (!thread->unhashed_reads)
        thread->unhashed_reads = calloc(1, sizeof *thread->unhashed_reads);
    struct unhashed_reads *unhashed = thread->unhashed_reads;
    if (!unhashed)
        return;
    spoil_overlapping(unhashed, bytes);
    while (unhashed->count == MAX_UNHASHED_READS)
        drop(unhashed, event_id % MAX_UNHASHED_READS);
    unhashed->reads[unhashed->count++] =
        (struct unhashed_read){*bytes,
                               target,
                               event,
                               backlog,
                               backlog ? backlog_serial(backlog) + 1 : 0,
                               event_id,
                               .is_spoiled = false};
    if (event)
        DRIVER(target, clRetainEvent)(event);
}

/* A read that cannot be asked about is given up at the first wait, as if it had failed. */
static cl_int status_of(struct thread *thread, const struct unhashed_read *read)
{
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo_function *query = DRIVER(read->target, clGetEventInfo);
    if (read->event && (!read->backlog || backlog_may_ask(thread, read->backlog, read->serial)))
        query(read->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* The lock makes a new observer wait until the bytes have been read. */
static void hash_if_unobserved(struct writer *writer, const struct unhashed_read *read)
{
    lock(LOCK_HASHING);
    if (!has_other_observer && !read->is_spoiled)
        record_hash(writer, read->event_id, &read->bytes);
    unlock(LOCK_HASHING);
}

void hash_finished_reads(struct thread *thread)
{
    struct unhashed_reads *unhashed = thread->unhashed_reads;
    for (size_t i = 0; unhashed && i < unhashed->count;) {
        begin_own_time(&thread->writer);
        struct unhashed_read read = unhashed->reads[i];
        cl_int status = status_of(thread, &read);
        if (status == CL_COMPLETE)
            hash_if_unobserved(&thread->writer, &read);
        if (status <= CL_COMPLETE && i < unhashed->count)
            drop(unhashed, i);
        else
            i++;
    }
}

void hashing_give_up_reads(struct thread *thread)
{
    struct unhashed_reads *unhashed = thread->unhashed_reads;
    for (size_t i = 0; unhashed && i < unhashed->count; i++)
        unhashed->reads[i].is_spoiled = true;
}

size_t hashing_references_to(const struct thread *thread, cl_event event)
{
    const struct unhashed_reads *unhashed = thread->unhashed_reads;
    size_t references = 0;
    for (size_t i = 0; unhashed && i < unhashed->count; i++)
        references += unhashed->reads[i].event == event;
    return references;
}

void hashing_note_other_observer(void)
{
    if (!settings.hash)
        return;
    lock(LOCK_HASHING);
    has_other_observer = true;
    unlock(LOCK_HASHING);
}
