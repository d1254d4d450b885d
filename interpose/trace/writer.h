/* One thread's way of appending records: its own chunk of the file, so no lock is taken.
 *
 * The file must be sound after every store, since the process may be killed, or read while it runs.
 * So a record is written in three steps, and a reader stops at the first end mark:
 *
 *     earlier records | END                      before
 *     earlier records | END ...... | END         writer_reserve puts a second end mark behind it
 *     earlier records | END fields | END         the caller fills it in
 *     earlier records | head fields | END        publish stores its head over the first
 *
 * The writer also adds up *own time*: what cltap's slow work costs the thread. It goes into the
 * next call's record, so that the report does not take it for the program's.
 */
#ifndef INTERPOSE_TRACE_WRITER_H
#define INTERPOSE_TRACE_WRITER_H

#include "cltap/short_forms.h"
#include "interpose/trace/chunks.h"
#include "interpose/trace/clock.h"
#include "interpose/trace/partial.h"
#include "interpose/trace/ring.h"

struct writer {
    char *cursor, *limit; /* an end mark is at the cursor, and fits at the limit */
    struct mapped_chunk *chunk;
    uint64_t own_since;           /* when our present slow work began, or 0 */
    uint64_t own_ns;              /* not yet put in a call's record */
    struct cltap_poll *open_poll; /* in `chunk`, and not yet answered "complete" */
    bool is_paused, is_beginning_period;
    struct clock clock;
    uint64_t mapped_bytes;
    uint32_t thread_id, tid;
    struct cltap_scope range;   /* the thread's latest */
    struct cltap_models models; /* of `chunk` */
    /* Takes the records that are dropped or paused, so that no caller has to check. */
    _Alignas(uint64_t) char scratch[CLTAP_MAX_RECORD_SIZE];
};

uint64_t writer_ask_time(struct writer *writer);

/* Like now_ns, but quicker. If the thread has not read the time for a while, this also checks that
 * the file is still there to write to. So call it before touching a record.
 */
static inline uint64_t writer_now(struct writer *writer)
{
    uint64_t now = clock_estimate(&writer->clock);
    return UNLIKELY(!now) ? writer_ask_time(writer) : now;
}

/* Call before slow work, so that it is not taken for the program's. */
static inline void begin_own_time(struct writer *writer)
{
    if (!writer->own_since)
        writer->own_since = writer_now(writer);
}

static inline uint64_t own_time_until(const struct writer *writer, uint64_t now)
{
    return writer->own_since && now > writer->own_since ? now - writer->own_since : 0;
}

static inline void end_own_time(struct writer *writer)
{
    if (UNLIKELY(writer->own_since)) {
        writer->own_ns += own_time_until(writer, writer_now(writer));
        writer->own_since = 0;
    }
}

/* Returns the own time up to `now`, for a call's record, and starts the count again. */
static inline uint32_t take_own_time(struct writer *writer, uint64_t now)
{
    uint64_t own_ns = writer->own_ns + own_time_until(writer, now);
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

static inline void writer_end_at(struct writer *writer, char *end)
{
    __atomic_store_n((uint32_t *)end, CLTAP_END_MARK, __ATOMIC_RELAXED);
    writer->cursor = end;
}

static inline bool writer_has_room(const struct writer *writer, size_t size)
{
    return (size_t)(writer->limit - writer->cursor) >= size && PEEK(trace_has_room);
}

/* Room for a record, zeroed but for its head. `size` is a multiple of 8, at most
 * CLTAP_MAX_RECORD_SIZE.
 */
static inline void *writer_reserve(struct writer *writer, size_t size)
{
    if (UNLIKELY(!writer_has_room(writer, size)))
        return writer_reserve_in_new_chunk(writer, size);
    char *record = writer->cursor;
    writer_end_at(writer, record + size);
    return record;
}

/* A reader of a live or killed process sees the whole record or none of it. */
static inline void publish(void *record, unsigned kind, unsigned detail, size_t size)
{
    uint32_t head = (uint32_t)size | (uint32_t)kind << 16 | detail << 24;
    __atomic_store_n((uint32_t *)record, head, __ATOMIC_RELEASE);
}

/* Zeroed room for the record of a call that is not to be kept. */
static inline void *writer_scratch(struct writer *writer, size_t size)
{
    return memset(writer->scratch, 0, size);
}

/* Writes a copy of a finished record, whose own head is ignored, even in a pause. */
static inline void writer_put(struct writer *writer, enum cltap_record_kind kind, unsigned detail,
                              const void *record, size_t size)
{
    const size_t head = sizeof(struct cltap_record);
    char *copy = writer_reserve(writer, size);
    memcpy(copy + head, (const char *)record + head, size - head);
    publish(copy, kind, detail, size);
}

/* Writes any record but a call. One that later calls rely on is also copied, so that a ring or a
 * pause does not lose it.
 */
static inline void writer_append(struct writer *writer, enum cltap_record_kind kind,
                                 unsigned detail, const void *record, size_t size)
{
    struct cltap_record head = {(uint16_t)size, (uint8_t)kind, (uint8_t)detail};
    if (kind == CLTAP_RECORD_SCOPE && detail == CLTAP_SCOPE_RANGE)
        memcpy(&writer->range, record, sizeof writer->range);
    if (!UNLIKELY(PEEK(trace_is_partial)) || partial_admits(writer, head, record))
        writer_put(writer, kind, detail, record, size);
}

/* Of a command whose stamps were read, and whose differences fit 32 bits. */
static inline void writer_append_stamps(struct writer *writer, const struct cltap_stamps *stamps)
{
    int64_t device_ns = (int64_t)stamps->end_after - stamps->start_after;
    if (UNLIKELY(device_ns > 0 && (uint64_t)device_ns > PEEK(ring_slow_ns)))
        ring_note_slow_command(stamps->event, (uint64_t)device_ns);
    struct cltap_short_stamps *form = (struct cltap_short_stamps *)writer->cursor;
    if (writer_has_room(writer, sizeof *stamps) &&
        cltap_shorten_stamps(&writer->models, writer->chunk->start,
                             (uint32_t)(writer->cursor - writer->chunk->start), stamps, form)) {
        writer_end_at(writer, (char *)(form + 1));
        publish(form, CLTAP_SHORT_STAMPS, 0, sizeof *form);
    } else {
        writer_put(writer, CLTAP_RECORD_STAMPS, CLTAP_STAMPS_READ, stamps, sizeof *stamps);
    }
}

/* Gives a published call its end. The record may then shrink, and must not be touched again. */
void writer_end_call(struct writer *writer, struct cltap_call *call, uint64_t end_ns);

/* Text too long for a record is cut. */
void writer_append_text(struct writer *writer, enum cltap_text_field field, uint32_t subject,
                        const char *text);

/* Gives the writer, with what is left of its chunk, to the calling thread. */
void writer_take_over(struct writer *writer);

/* In a forked child: what an unfinished call still writes must not reach the parent's file. */
void writer_detach(struct writer *writer);

#endif
