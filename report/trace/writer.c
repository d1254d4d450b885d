#include "report/trace/writer.h"

#include <sys/param.h>

/* A chunk ends at the first thread record past the usual size, so that records stay as given.
 * Only one that would outgrow its size field is split, by repeating its thread.
 */
enum { USUAL_CHUNK_SIZE = 1 << 18, LARGEST_CHUNK_SIZE = 1 << 30 };

static void put(struct trace_writer *writer, const void *bytes, size_t size)
{
    writer->failed |= fwrite_unlocked(bytes, 1, size, writer->out) != size;
    writer->size += size;
}

static void put_zeros(struct trace_writer *writer, size_t size)
{
    static const char zeros[CLTAP_BLOCK_SIZE];
    put(writer, zeros, size);
}

static void overwrite(struct trace_writer *writer, uint64_t offset, const void *bytes, size_t size)
{
    writer->failed |= fseeko(writer->out, offset, SEEK_SET) != 0 ||
                      fwrite(bytes, size, 1, writer->out) != 1 ||
                      fseeko(writer->out, writer->size, SEEK_SET) != 0;
}

static void close_chunk(struct trace_writer *writer)
{
    if (!writer->chunk_begin)
        return;
    put_zeros(writer, roundup(writer->size, CLTAP_BLOCK_SIZE) - writer->size);
    struct cltap_chunk chunk = {CLTAP_CHUNK_MAGIC, writer->size - writer->chunk_begin};
    overwrite(writer, writer->chunk_begin, &chunk, sizeof chunk);
}

static void open_chunk(struct trace_writer *writer)
{
    close_chunk(writer);
    writer->chunk_begin = writer->size;
    put_zeros(writer, sizeof(struct cltap_chunk));
}

struct trace_writer writer_begin(FILE *out)
{
    struct trace_writer writer = {.out = out};
    put_zeros(&writer, CLTAP_BLOCK_SIZE);
    return writer;
}

void writer_add(struct trace_writer *writer, const struct cltap_record *record)
{
    uint64_t filled = writer->size - writer->chunk_begin;
    if (record->kind == CLTAP_RECORD_THREAD) {
        writer->thread = *(const struct cltap_thread *)record;
        writer->thread.record.size = sizeof writer->thread;
        if (!writer->chunk_begin || filled >= USUAL_CHUNK_SIZE)
            open_chunk(writer);
    } else if (filled >= LARGEST_CHUNK_SIZE) {
        open_chunk(writer);
        put(writer, &writer->thread, sizeof writer->thread);
    }
    put(writer, record, record->size);
}

bool writer_end(struct trace_writer *writer, struct cltap_header *header)
{
    close_chunk(writer);
    header->used_bytes = writer->size;
    overwrite(writer, 0, header, sizeof *header);
    return fflush(writer->out) == 0 && !writer->failed;
}
