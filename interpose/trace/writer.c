#include "interpose/trace/writer.h"

#include <sys/syscall.h>
#include <unistd.h>

/* A store to a file that has been cut short raises SIGBUS, and a handler for that would show. So a
 * thread that has been away for this long looks first, which costs it under 1%.
 */
enum { IDLE_BEFORE_CHECK_NS = ANCHOR_LIFE_NS };

uint64_t writer_ask_time(struct writer *writer)
{
    uint64_t before = writer->clock.latest_ns, now = clock_ask(&writer->clock);
    if (now - before >= IDLE_BEFORE_CHECK_NS)
        chunks_check_file(writer->chunk);
    return now;
}

static void name_thread(struct writer *writer)
{
    struct cltap_thread *record = (struct cltap_thread *)writer->cursor;
    writer_end_at(writer, (char *)(record + 1));
    record->id = writer->thread_id;
    record->tid = writer->tid;
    publish(record, CLTAP_RECORD_THREAD, 0, sizeof *record);
}

static bool start_chunk(struct writer *writer, size_t record_size)
{
    begin_own_time(writer);
    chunk_release(writer->chunk);
    writer->open_poll = NULL;
    size_t needed =
        sizeof(struct cltap_chunk) + sizeof(struct cltap_thread) + record_size + CLTAP_CHUNK_SLACK;
    writer->cursor = writer->limit = NULL;
    writer->chunk = chunk_map(writer->mapped_bytes, round_up(needed, CLTAP_BLOCK_SIZE));
    if (!writer->chunk)
        return false;
    writer->cursor = writer->chunk->start + sizeof(struct cltap_chunk);
    writer->limit = writer->chunk->start + writer->chunk->size - CLTAP_CHUNK_SLACK;
    writer->mapped_bytes += writer->chunk->size;
    writer->models = (struct cltap_models){0};
    name_thread(writer);
    partial_open_chunk(writer);
    return true;
}

void *writer_reserve_in_new_chunk(struct writer *writer, size_t size)
{
    /* A ring may fill the new chunk with definitions at once. */
    while (!writer_has_room(writer, size)) {
        if (!PEEK(trace_has_room) || !start_chunk(writer, size)) {
            trace_count_dropped();
            return writer->scratch;
        }
    }
    char *record = writer->cursor;
    writer_end_at(writer, record + size);
    return record;
}

void writer_end_call(struct writer *writer, struct cltap_call *call, uint64_t end_ns)
{
    if (UNLIKELY(PEEK(trace_is_partial)))
        partial_note_call(call, end_ns);
    struct cltap_record head = call->record;
    size_t size = 0;
    /* A run of status queries grows in place, so it can be neither a model nor short. */
    if ((char *)call + head.size == writer->cursor && head.kind != CLTAP_RECORD_POLL)
        size = cltap_shorten_call(&writer->models, writer->chunk->start, call, end_ns);
    if (size) {
        writer_end_at(writer, (char *)call + size);
        publish(call, CLTAP_SHORT_CALL, head.detail, size);
    } else {
        __atomic_store_n(&call->end_ns, end_ns, __ATOMIC_RELEASE);
    }
}

void writer_append_text(struct writer *writer, enum cltap_text_field field, uint32_t subject,
                        const char *text)
{
    size_t length = strnlen(text, CLTAP_MAX_RECORD_SIZE - sizeof(struct cltap_text) - 1);
    size_t size = round_up(sizeof(struct cltap_text) + length + 1, sizeof(uint64_t));
    uint64_t words[size / sizeof(uint64_t)];
    words[LENGTH(words) - 1] = 0;
    memcpy((char *)words + offsetof(struct cltap_text, subject), &subject, sizeof subject);
    memcpy((char *)words + offsetof(struct cltap_text, text), text, length);
    writer_append(writer, CLTAP_RECORD_TEXT, field, words, size);
}

void writer_take_over(struct writer *writer)
{
    writer->thread_id = trace_new_ids(ID_THREAD, 1);
    writer->tid = (uint32_t)syscall(SYS_gettid);
    writer->own_since = writer->own_ns = 0;
    writer->open_poll = NULL;
    writer->range.at_ns = 0;
    chunks_check_file(writer->chunk);
    /* A writer with no room opens a chunk for its next record, and that names the thread. So one
     * that is paused gives up its room, and threads that come and go in a pause write nothing.
     */
    if (writer->is_paused)
        writer->limit = writer->cursor;
    else if (writer_has_room(writer, sizeof(struct cltap_thread)))
        name_thread(writer);
}

void writer_detach(struct writer *writer)
{
    if (writer->chunk)
        chunk_detach(writer->chunk);
}
