/* The chunks of the trace file that are mapped, for writers to fill. */
#ifndef INTERPOSE_TRACE_CHUNKS_H
#define INTERPOSE_TRACE_CHUNKS_H

#include <sys/queue.h>

#include "interpose/trace/file.h"

/* Stays mapped while it is a writer's, and while a call's record in it is unfinished. */
struct mapped_chunk {
    char *start;
    size_t size;
    unsigned users;
    uint32_t generation;
    uint64_t offset;                /* in the file */
    LIST_ENTRY(mapped_chunk) links; /* under LOCK_FILE */
};

/* An empty chunk with one user and at least `needed` bytes, for a writer that has had `had` bytes
 * so far. NULL if the recording has had to stop.
 */
struct mapped_chunk *chunk_map(uint64_t had, size_t needed);

void chunk_unmap(struct mapped_chunk *chunk);

static inline void chunk_release(struct mapped_chunk *chunk)
{
    if (chunk && UNLIKELY(--chunk->users == 0))
        chunk_unmap(chunk);
}

/* Puts plain memory in its place, so that what is still written to it reaches no file. */
void chunk_detach(struct mapped_chunk *chunk);

/* If someone has cut the file short of this chunk, which may be NULL, ends the recording in time
 * to spare the program a SIGBUS.
 */
void chunks_check_file(const struct mapped_chunk *chunk);

void chunks_after_fork(void);

#endif
