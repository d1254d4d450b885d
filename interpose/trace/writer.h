/* One thread's way of appending records: its own chunk of the file, so no lock is taken. */
#ifndef INTERPOSE_TRACE_WRITER_H
#define INTERPOSE_TRACE_WRITER_H

#include <string.h>

#include "interpose/trace/file.h"

/* Stays mapped while it is the writer's, and while a call's record in it is unfinished. */
struct mapped_chunk {
    struct cltap_chunk *start;
    unsigned users;
};

struct writer {
    char *cursor, *limit;
    struct mapped_chunk *chunk;
    uint64_t own_since;           /* when our present slow work began, or 0 */
    uint64_t own_ns;              /* not yet put in a call's record */
    struct cltap_poll *open_poll; /* in `chunk`, and not yet answered "complete" */
    uint64_t mapped_bytes;
    uint32_t thread_id, tid;
    /* Takes the records that are dropped, so that no caller has to check. Never read it back. */
    _Alignas(uint64_t) char scratch[CLTAP_MAX_RECORD_SIZE];
};

/* Call before slow work, so that it is not taken for the program's. */
static inline void begin_own_time(struct writer *writer)
{
    if (!writer->own_since)
        writer->own_since = now_ns();
}

static inline void end_own_time(struct writer *writer)
{
    if (UNLIKELY(writer->own_since)) {
        writer->own_ns += now_ns() - writer->own_since;
        writer->own_since = 0;
    }
}

/* All of it up to `now`, for a call's record. */
static inline uint32_t take_own_time(struct writer *writer, uint64_t now)
{
    uint64_t own_ns = writer->own_ns + (writer->own_since ? now - writer->own_since : 0);
    writer->own_ns = writer->own_since = 0;
    return own_ns < UINT32_MAX ? (uint32_t)own_ns : UINT32_MAX;
}

/* The run of status queries that the next one may join: nothing has been written after it. */
static inline struct cltap_poll *writer_open_poll(const struct writer *writer)
{
    struct cltap_poll *poll = writer->open_poll;
    return poll && (char *)(poll + 1) == writer->cursor ? poll : NULL;
}

void *writer_reserve_in_new_chunk(struct writer *writer, size_t size);

/* Zeroed room for a record. `size` is a multiple of 8, at most CLTAP_MAX_RECORD_SIZE. */
static inline void *writer_reserve(struct writer *writer, size_t size)
{
    if (UNLIKELY((size_t)(writer->limit - writer->cursor) < size || !PEEK(trace_has_room)))
        return writer_reserve_in_new_chunk(writer, size);
    void *record = writer->cursor;
    writer->cursor += size;
    return record;
}

/* A reader of a live or killed process sees the whole record or none of it. */
static inline void publish(void *record, enum cltap_record_kind kind, unsigned detail, size_t size)
{
    uint32_t head = (uint32_t)size | (uint32_t)kind << 16 | detail << 24;
    __atomic_store_n((uint32_t *)record, head, __ATOMIC_RELEASE);
}

/* Appends a copy of a finished record, whose own head is ignored. */
static inline void writer_append(struct writer *writer, enum cltap_record_kind kind,
                                 unsigned detail, const void *record, size_t size)
{
    const size_t head = sizeof(struct cltap_record);
    char *copy = writer_reserve(writer, size);
    memcpy(copy + head, (const char *)record + head, size - head);
    publish(copy, kind, detail, size);
}

/* Text too long for a record is cut. */
void writer_append_text(struct writer *writer, enum cltap_text_field field, uint32_t subject,
                        const char *text);

/* Gives the writer, with what is left of its chunk, to the calling thread. */
void writer_take_over(struct writer *writer);

void chunk_unmap(struct mapped_chunk *chunk);

static inline void chunk_release(struct mapped_chunk *chunk)
{
    if (chunk && UNLIKELY(--chunk->users == 0))
        chunk_unmap(chunk);
}

/* In a forked child: what an unfinished call still writes must not reach the parent's file. */
void writer_detach(struct writer *writer);

#endif
