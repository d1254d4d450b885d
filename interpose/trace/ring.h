/* Which part of the file a new chunk takes, under --keep-last. */
#ifndef INTERPOSE_TRACE_RING_H
#define INTERPOSE_TRACE_RING_H

#include "interpose/trace/file.h"

/* Call once the file exists. */
void ring_begin(uint64_t start_ns);

/* The size of a slot, and so of a chunk; the first shares its slot with the header. 0 if the file
 * is no ring.
 */
extern INTERNAL size_t ring_chunk_size;

/* Under LOCK_FILE. The offset of an old chunk that is no longer needed, or else of the file's end.
 * 0 without memory.
 */
uint64_t ring_take_slot(void);
void ring_return_slot(uint64_t offset);

/* True from when a period is full until the next has begun. */
bool ring_needs_new_period(void);

/* Call these in turn, under LOCK_PERIOD. Between the two, restate all definitions as they were at
 * `begin_ns`.
 */
void ring_add_period(void);
void ring_list_period(uint64_t begin_ns);

/* Calls and commands that take longer than this must be passed to the two functions below.
 * UINT64_MAX without --keep-slow.
 */
extern INTERNAL _Atomic uint64_t ring_slow_ns;

void ring_note_slow_call(uint64_t start_ns, uint64_t duration_ns);
void ring_note_slow_command(uint32_t event, uint64_t duration_ns);

void ring_after_fork(void);

#endif
