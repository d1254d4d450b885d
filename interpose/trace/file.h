/* This process's trace file: its header, its ids, and the chunks that it hands out. */
#ifndef INTERPOSE_TRACE_FILE_H
#define INTERPOSE_TRACE_FILE_H

#include "cltap/format.h"
#include "interpose/base/base.h"

enum id_space { ID_THREAD, ID_OBJECT, ID_EVENT, ID_SITE, ID_SPACE_COUNT };

/* False until the file exists, and for good once it cannot grow: a trace with a hole in it would
 * refer to what it never defined.
 */
extern INTERNAL atomic_bool trace_has_room;

/* Counts forks. An id from another generation belongs to an ancestor's file. */
extern INTERNAL uint32_t trace_generation;

/* Says why, if it fails. */
void trace_create(const struct cltap_header *header);

/* NULL if this process has none. Safe in a signal handler and after vfork. */
const char *trace_path(void);

/* The first of `count` new ids. */
uint32_t trace_new_ids(enum id_space space, uint32_t count);

/* Maps a zeroed chunk with its header set, of `wanted` bytes if there is room, else of at least
 * `needed`. NULL ends the recording.
 */
struct cltap_chunk *trace_new_chunk(size_t wanted, size_t needed);

void trace_count_dropped(void);

/* A record, or a fact that one needed, was lost for want of memory. */
void trace_note_no_memory(void);

/* Stops the recording. */
void trace_stop(enum cltap_loss loss, int error);

/* Safe in a signal handler and after vfork. */
void trace_set_ending(enum cltap_ending ending);

void trace_after_fork(void);

#endif
