#include "interpose/trace/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14; older ones refuse it, and fault page by page */
#endif

enum {
    SMALLEST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 2 << 20,
    /* Chunks double up to this size, since each costs half a dozen system calls. */
    ECONOMIC_CHUNK = 128 << 10,
    /* Past it, each is this small a part of what its writer has had, to bound the unused tail. */
    GROWTH_DIVISOR = 16,
    /* All threads' chunks together, since they count as the program's resident memory. */
    RESIDENT_BUDGET = 8 << 20,
};

static atomic_size_t resident_bytes;

struct pages {
    void *start;
    size_t size;
};

static struct pages pages_of(struct cltap_chunk *chunk)
{
    size_t lead = (uintptr_t)chunk % (size_t)getpagesize();
    return (struct pages){(char *)chunk - lead, lead + chunk->size};
}

void chunk_unmap(struct mapped_chunk *chunk)
{
    struct pages pages = pages_of(chunk->start);
    resident_bytes -= chunk->start->size;
    munmap(pages.start, pages.size);
    free(chunk);
}

static size_t next_chunk_size(const struct writer *writer)
{
    size_t size = SMALLEST_CHUNK;
    while (size < LARGEST_CHUNK &&
           2 * size <= writer->mapped_bytes / (size < ECONOMIC_CHUNK ? 1 : GROWTH_DIVISOR) &&
           resident_bytes + 4 * size <= RESIDENT_BUDGET)
        size *= 2;
    return size;
}

static void mark_thread(struct writer *writer)
{
    struct cltap_thread *record = (struct cltap_thread *)writer->cursor;
    writer->cursor += sizeof *record;
    record->id = writer->thread_id;
    record->tid = writer->tid;
    publish(record, CLTAP_RECORD_THREAD, 0, sizeof *record);
}

static struct mapped_chunk *map_chunk(size_t wanted, size_t needed)
{
    struct mapped_chunk *chunk = malloc(sizeof *chunk);
    if (!chunk) {
        trace_stop(CLTAP_LOSS_MEMORY, ENOMEM);
        return NULL;
    }
    *chunk = (struct mapped_chunk){trace_new_chunk(wanted, needed), .users = 1};
    if (!chunk->start) {
        free(chunk);
        return NULL;
    }
    resident_bytes += chunk->start->size;
    struct pages pages = pages_of(chunk->start);
    madvise(pages.start, pages.size, MADV_POPULATE_WRITE);
    return chunk;
}

static bool start_chunk(struct writer *writer, size_t record_size)
{
    begin_own_time(writer);
    chunk_release(writer->chunk);
    writer->open_poll = NULL;
    size_t needed = sizeof(struct cltap_chunk) + sizeof(struct cltap_thread) + record_size;
    writer->chunk = map_chunk(next_chunk_size(writer), round_up(needed, CLTAP_BLOCK_SIZE));
    writer->cursor = writer->limit = NULL;
    if (!writer->chunk)
        return false;
    struct cltap_chunk *start = writer->chunk->start;
    writer->cursor = (char *)(start + 1);
    writer->limit = (char *)start + start->size;
    writer->mapped_bytes += start->size;
    mark_thread(writer);
    return true;
}

void *writer_reserve_in_new_chunk(struct writer *writer, size_t size)
{
    if (!PEEK(trace_has_room) || !start_chunk(writer, size)) {
        trace_count_dropped();
        return writer->scratch;
    }
    void *record = writer->cursor;
    writer->cursor += size;
    return record;
}

void writer_append_text(struct writer *writer, enum cltap_text_field field, uint32_t subject,
                        const char *text)
{
    size_t length = strnlen(text, CLTAP_MAX_RECORD_SIZE - sizeof(struct cltap_text) - 1);
    size_t size = round_up(sizeof(struct cltap_text) + length + 1, sizeof(uint64_t));
    struct cltap_text *record = writer_reserve(writer, size);
    record->subject = subject;
    memcpy(record->text, text, length);
    publish(record, CLTAP_RECORD_TEXT, field, size);
}

void writer_take_over(struct writer *writer)
{
    writer->thread_id = trace_new_ids(ID_THREAD, 1);
    writer->tid = (uint32_t)syscall(SYS_gettid);
    writer->own_since = writer->own_ns = 0;
    writer->open_poll = NULL;
    /* With less room than this, the next record opens a chunk, which marks the thread. */
    if ((size_t)(writer->limit - writer->cursor) >= sizeof(struct cltap_thread) && trace_has_room)
        mark_thread(writer);
}

void writer_detach(struct writer *writer)
{
    if (!writer->chunk)
        return;
    struct cltap_chunk head = *writer->chunk->start;
    struct pages pages = pages_of(writer->chunk->start);
    if (mmap(pages.start, pages.size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        *writer->chunk->start = head;
}
