#include "interpose/trace/chunks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "interpose/base/locks.h"
#include "interpose/base/settings.h"
#include "interpose/trace/pages.h"
#include "interpose/trace/ring.h"

enum {
    SMALLEST_CHUNK = 16 << 10,
    /* Chunks double up to this size, since each costs a dozen system calls. */
    ECONOMIC_CHUNK = 128 << 10,
    /* Beyond that size, a chunk is at most a sixteenth of all that its writer has had. That bounds
     * the room left unused at the end.
     */
    GROWTH_DIVISOR = 16,
    /* All threads' chunks together, since they count as the program's resident memory. */
    RESIDENT_BUDGET = 8 << 20,
};

/* All under LOCK_FILE. */
static LIST_HEAD(, mapped_chunk) mapped;
static size_t resident_bytes;

static size_t wanted_size(uint64_t had)
{
    size_t size = SMALLEST_CHUNK;
    while (size < LARGEST_CHUNK && 2 * size <= had / (size < ECONOMIC_CHUNK ? 1 : GROWTH_DIVISOR) &&
           resident_bytes + 4 * size <= RESIDENT_BUDGET)
        size *= 2;
    return size;
}

static void detach_all(void)
{
    struct mapped_chunk *chunk;
    LIST_FOREACH (chunk, &mapped, links)
        chunk_detach(chunk);
}

/* Takes up to `wanted` bytes at the file's end if there is room, else `needed`. */
static bool append(int file, struct mapped_chunk *chunk, size_t wanted, size_t needed)
{
    chunk->offset = trace_size();
    if (chunk->offset + needed > settings.max_size) {
        trace_stop(CLTAP_LOSS_SIZE_CAP, 0);
        return false;
    }
    /* The kernel caches and maps a chunk in larger pieces if it is aligned to its size. */
    chunk->size = wanted - chunk->offset % wanted;
    if (chunk->size > needed && chunk->offset + chunk->size <= settings.max_size &&
        trace_begin_chunk(file, chunk->offset, chunk->size))
        return true;
    chunk->size = needed;
    return trace_begin_chunk(file, chunk->offset, needed);
}

/* A ring outgrows its size only by the chunks that threads hold. CLTAP_MAX_SIZE bounds those. */
static bool place_in_ring(int file, struct mapped_chunk *chunk)
{
    chunk->offset = ring_take_slot();
    chunk->size = ring_chunk_size - chunk->offset % ring_chunk_size;
    if (chunk->offset > 2 * settings.keep_last + settings.max_size) {
        trace_stop(CLTAP_LOSS_SIZE_CAP, 0);
        return false;
    }
    errno = ENOMEM;
    return chunk->offset && trace_begin_chunk(file, chunk->offset, chunk->size);
}

static bool place_and_map(struct mapped_chunk *chunk, uint64_t had, size_t needed)
{
    int file = trace_open_file();
    if (file >= 0 && (ring_chunk_size ? place_in_ring(file, chunk)
                                      : append(file, chunk, wanted_size(had), needed)))
        chunk->start = pages_map(file, chunk->offset, chunk->size);
    if (chunk->start) {
        resident_bytes += chunk->size;
        LIST_INSERT_HEAD(&mapped, chunk, links);
    } else if (errno == ESPIPE) {
        trace_give_up_cut_file();
        detach_all();
    } else {
        trace_stop(trace_loss_from(errno), errno);
    }
    trace_close_file(file);
    return chunk->start;
}

struct mapped_chunk *chunk_map(uint64_t had, size_t needed)
{
    struct mapped_chunk *chunk = malloc(sizeof *chunk);
    if (!chunk) {
        trace_stop(CLTAP_LOSS_MEMORY, ENOMEM);
        return NULL;
    }
    *chunk = (struct mapped_chunk){.users = 1, .generation = trace_generation};
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lock(LOCK_FILE);
    errno = 0;
    bool is_mapped = trace_has_room && place_and_map(chunk, had, needed);
    unlock(LOCK_FILE);
    pthread_setcancelstate(cancel_state, NULL);
    if (!is_mapped) {
        free(chunk);
        return NULL;
    }
    pages_make_ready(chunk->start, chunk->size);
    return chunk;
}

void chunk_unmap(struct mapped_chunk *chunk)
{
    if (chunk->generation == trace_generation) {
        lock(LOCK_FILE);
        resident_bytes -= chunk->size;
        LIST_REMOVE(chunk, links);
        if (ring_chunk_size)
            ring_return_slot(chunk->offset);
        unlock(LOCK_FILE);
    }
    pages_unmap(chunk->start, chunk->size);
    free(chunk);
}

void chunk_detach(struct mapped_chunk *chunk)
{
    pages_detach(chunk->start, chunk->size);
}

void chunks_check_file(const struct mapped_chunk *chunk)
{
    if (chunk ? pages_exist(chunk->start, chunk->size) : trace_header_exists())
        return;
    int saved_errno = errno;
    lock(LOCK_FILE);
    trace_give_up_cut_file();
    detach_all();
    unlock(LOCK_FILE);
    errno = saved_errno;
}

void chunks_after_fork(void)
{
    LIST_INIT(&mapped);
    resident_bytes = 0;
}
