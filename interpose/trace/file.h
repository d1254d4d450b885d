/* This process's trace file: its header, its ids, and the room for its chunks. */
#ifndef INTERPOSE_TRACE_FILE_H
#define INTERPOSE_TRACE_FILE_H

#include "cltap/format.h"
#include "interpose/base/base.h"

enum { LARGEST_CHUNK = 2 << 20 };

enum id_space { ID_THREAD, ID_OBJECT, ID_EVENT, ID_SITE, ID_SPACE_COUNT };

/* False until the file exists, and for good once it cannot grow: a trace with a hole in it would
 * refer to what it never defined.
 */
extern INTERNAL atomic_bool trace_has_room;

/* Counts forks. An id from another generation belongs to an ancestor's file. */
extern INTERNAL uint32_t trace_generation;

/* Says why on stderr, if it fails. */
void trace_create(const struct cltap_header *header);

/* NULL if this process has none. Safe in a signal handler and after vfork. */
const char *trace_path(void);

/* The first of `count` new ids. */
uint32_t trace_new_ids(enum id_space space, uint32_t count);

uint32_t trace_last_id(enum id_space space);

/* The header's `request`, or a word that stays 0 if there is no file. */
extern INTERNAL _Atomic(const uint32_t *) trace_request;

static inline bool trace_is_asked_to_stop(void)
{
    return __atomic_load_n(PEEK(trace_request), __ATOMIC_RELAXED) == CLTAP_ASKED_TO_STOP;
}

/* These three need a file. The first sets the header's `request`, unless `cltap start` or `cltap
 * stop` has already done so.
 */
void trace_ask_first_state(enum cltap_request request);
void trace_add_option(enum cltap_option option);
struct cltap_period *trace_periods(void);

/* From here on one descriptor stays open, for a program that is about to lose the right to open. */
void trace_keep_open(void);

/* The next five are called under LOCK_FILE. */

/* -1 on failure, with errno set: to ESPIPE if someone has cut the file short. */
int trace_open_file(void);
void trace_close_file(int file);

/* Where the last chunk ends. */
uint64_t trace_size(void);

/* Writes an empty chunk, at the file's end or over an old one. On failure, false and errno. */
bool trace_begin_chunk(int file, uint64_t offset, size_t size);

/* Stops the recording, and writes nothing more to a file that is no longer ours. */
void trace_give_up_cut_file(void);

/* False if touching the header would raise SIGBUS. */
bool trace_header_exists(void);

void trace_count_dropped(void);

/* A record, or a fact that one needed, was lost for want of memory. */
void trace_note_no_memory(void);

enum cltap_loss trace_loss_from(int error);

/* Stops the recording. */
void trace_stop(enum cltap_loss loss, int error);

/* Safe in a signal handler and after vfork. `exit_status` is as in the header. */
void trace_set_ending(enum cltap_ending ending, uint16_t exit_status);

void trace_after_fork(void);

#endif
