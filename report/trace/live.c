/* A running process changes its file in three ways besides adding to it. A call gets its end. The
 * last record of a chunk may shrink to a short form. And a ring begins an old chunk afresh. So each
 * record and chunk is looked at again after it has been copied, and is kept only if it is the same.
 */
#include "report/trace/live.h"

#include "report/trace/input_limits.h"
#include "report/trace/records.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The library makes none larger. */
enum { LARGEST_CHUNK = 4 << 20 };

struct found_chunk {
    size_t offset, size;
    uint64_t sequence;
};

typedef ARRAY(struct found_chunk) chunk_list;

static void drop_pages(const struct trace_file *file, size_t offset, size_t size)
{
    const size_t reach = 64 << 10; /* Linux maps this much around a page that is touched */
    size_t begin = offset - offset % reach;
    begin -= MIN(begin, reach);
    madvise((void *)(file->bytes + begin), MIN(offset + size + reach, file->size) - begin,
            MADV_DONTNEED);
}

static int compare_sequences(const void *left, const void *right)
{
    const struct found_chunk *a = left, *b = right;
    return a->sequence != b->sequence ? COMPARE(a->sequence, b->sequence)
                                      : COMPARE(a->offset, b->offset);
}

static chunk_list find_chunks(struct trace_file *file)
{
    chunk_list chunks = {0};
    size_t offset = CLTAP_BLOCK_SIZE, last_end = offset, dropped = 0;
    while (offset + CHUNK_OPENING_SIZE <= MIN(file->size, last_end + MAX_GAP_BYTES)) {
        uint64_t opening[CHUNK_OPENING_SIZE / sizeof(uint64_t)];
        const struct cltap_chunk *chunk = memcpy(opening, file->bytes + offset, sizeof opening);
        size_t size = CLTAP_BLOCK_SIZE;
        if (opens_chunk(chunk) && chunk->size <= LARGEST_CHUNK) {
            size = MIN(chunk->size, file->size - offset);
            *APPEND(chunks) = (struct found_chunk){offset, size, chunk->sequence};
            last_end = offset + size;
        } else if (!file->running && offset < file->header.used_bytes) {
            file->damaged = true;
        }
        offset += size;
        if (offset - dropped >= LARGEST_CHUNK) {
            drop_pages(file, dropped, offset - dropped);
            dropped = offset;
        }
    }
    SORT(chunks, compare_sequences);
    return chunks;
}

static uint32_t load_head(const unsigned char *place)
{
    return __atomic_load_n((const uint32_t *)place, __ATOMIC_ACQUIRE);
}

/* A call's end is stored last, so it is read first: the copy never has an end without a result. */
static void copy_record(unsigned char *copy, const unsigned char *record, struct cltap_record head)
{
    const size_t end_offset = offsetof(struct cltap_call, end_ns);
    bool is_call = head.kind >= CLTAP_RECORD_CALL && head.kind < CLTAP_SHORT_CALL &&
                   head.size >= sizeof(struct cltap_call);
    uint64_t end_ns =
        is_call ? __atomic_load_n((const uint64_t *)(record + end_offset), __ATOMIC_ACQUIRE) : 0;
    memcpy(copy, record, head.size);
    if (is_call)
        memcpy(copy + end_offset, &end_ns, sizeof end_ns);
}

/* Returns the bytes of the copy, which ends as the chunk does: in an end mark, or in damage. */
static size_t copy_records(unsigned char *copy, const unsigned char *chunk, size_t size)
{
    size_t offset = sizeof(struct cltap_chunk);
    for (uint32_t head = load_head(chunk + offset), next;; head = next) {
        struct cltap_record record;
        memcpy(&record, &head, sizeof record);
        if (record.size == 0 || record.size % sizeof(uint64_t) ||
            offset + record.size + sizeof(uint64_t) > size) {
            memcpy(copy + offset, &head, sizeof head);
            return offset + sizeof(uint64_t);
        }
        copy_record(copy + offset, chunk + offset, record);
        next = load_head(chunk + offset + record.size);
        CLTAP_FENCE(__ATOMIC_ACQUIRE);
        uint32_t again = load_head(chunk + offset);
        if (again != head)
            next = again;
        else
            offset += record.size;
    }
}

static void copy_chunk(struct trace_file *file, struct found_chunk found, unsigned char *buffer,
                       struct trace_writer *writer)
{
    const struct cltap_chunk *chunk = (const void *)(file->bytes + found.offset);
    struct trace_file copy = {.bytes = buffer};
    copy.size = copy_records(buffer, (const unsigned char *)chunk, found.size);
    bool is_same = __atomic_load_n(&chunk->sequence, __ATOMIC_ACQUIRE) == found.sequence;
    drop_pages(file, found.offset, found.size);
    if (!is_same)
        return;
    struct record_walk walk = walk_between(&copy, sizeof *chunk, copy.size);
    for (const struct cltap_record *record; (record = next_record(&walk));)
        writer_add(writer, record);
    file->damaged |= copy.damaged;
}

void copy_live_file(struct trace_file *file, struct trace_writer *writer)
{
    chunk_list chunks = find_chunks(file);
    /* That search may have found a ring's new chunk, and missed one that was begun before it. */
    if (file->running && chunks.count) {
        uint64_t newest = chunks.items[chunks.count - 1].sequence;
        free(chunks.items);
        chunks = find_chunks(file);
        while (chunks.count && chunks.items[chunks.count - 1].sequence > newest)
            chunks.count--;
    }
    unsigned char *buffer = NEW_ARRAY(unsigned char, LARGEST_CHUNK);
    for (size_t i = 0; i < chunks.count && !writer->failed; i++)
        copy_chunk(file, chunks.items[i], buffer, writer);
    free(buffer);
    free(chunks.items);
}
