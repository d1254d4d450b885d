/* Opens a run's folder, one process's file or a pack, and walks its records. Trusts no byte. */
#ifndef REPORT_TRACE_TRACE_H
#define REPORT_TRACE_TRACE_H

#include "cltap/format.h"
#include "report/base/memory.h"

#include <stdbool.h>

/* On the file's own clock, as its records are. */
struct held_interval {
    uint64_t from_ns, to_ns;
};

struct trace_file {
    const char *name;           /* printable */
    struct cltap_header header; /* a copy, so that it holds still while the process runs */
    const unsigned char *bytes; /* the whole file, mapped; a still copy if the process runs */
    size_t size;
    bool running;
    bool damaged; /* cut off or corrupt: set on opening, or by a walk that meets the place */

    /* It was a ring, was paused, or was cut to a part of its run: only its intervals were kept. */
    bool is_partial;
    ARRAY(struct held_interval) intervals; /* in order; none unless it is partial */

    struct resident_pages {
        struct trace *trace; /* whose allowance they count against; NULL to keep them all */
        size_t begin, end;   /* bound all that walks have touched since the pages were let go */
    } resident;
};

/* Several threads may meet the damage at once. */
static inline void note_damage(struct trace_file *file)
{
    __atomic_store_n(&file->damaged, true, __ATOMIC_RELAXED);
}

#define SAVED_SITES_NAME "cltap-sites.tsv"

struct trace {
    struct pool *pool;
    const char *path;
    ARRAY(struct trace_file) files; /* by start time */
    ARRAY(const char *) losses;     /* a printable sentence for each file that could not be read */
    ARRAY(const char *) notes;      /* the same, for each that was only a copy of another */
    const char *calibration;        /* the JSON text of calibration.json in the folder or pack */
    const char *packed_symbols;     /* a pack's resolved call sites, for symbols.h */
    const char *saved_sites;        /* the same, as the run left them in its folder */
    const char *key_id;             /* of the key that a pack was redacted with, if it says */
    size_t resident_bytes;          /* of all its files */
};

/* NULL, after complaining with the cause and the fix, if there is nothing to read. */
struct trace *trace_open(const char *path);
void trace_close(struct trace *trace);

/* Whether a file of this name, in a run's folder, is read as one of its processes. */
bool is_trace_name(const char *name);

/* Walks the records between two offsets of a file, and lets go of the pages behind it. Different
 * walks may run on different threads.
 */
struct record_walk {
    struct trace_file *file;
    size_t record_offset; /* of the record that was last given */
    size_t offset;        /* of the next */
    size_t end;
    size_t chunk_end;
    size_t released;
    bool expects_end_mark;
    uint64_t expanded[CLTAP_MAX_SHORTENED_SIZE / sizeof(uint64_t)];
};

struct record_walk walk_file(struct trace_file *file);

/* A walk of whole chunks, of about `bytes` in all, so that threads can share a file. `begin` is 0
 * for the first, and then the `end` of the one before, until that is the file's size.
 */
struct record_walk walk_chunks(struct trace_file *file, size_t begin, size_t bytes);

/* `begin` and `end` bound records that a walk of the file gave from one chunk. */
struct record_walk walk_between(struct trace_file *file, size_t begin, size_t end);

/* NULL at the end. The record is of a known kind, and its fields, lists and text lie within its
 * size; its ids and values may still be anything. Damage is skipped, up to the next chunk.
 * A call or stamps may lie in the walk, until its next record. Others last as long as the trace.
 */
const struct cltap_record *next_record(struct record_walk *walk);

/* An *outcome* is a record that says more of a command, which it names by its event: stamps, a
 * hash, or what the host did with the data. These two skip the other records without checking them.
 */
const struct cltap_record *next_outcome(struct record_walk *walk);
const struct cltap_record *next_but_outcomes(struct record_walk *walk);

/* The stamps that a walk found at that `record_offset`; false if the file has changed since. No
 * other thread may be walking the file.
 */
bool stamps_at(struct trace_file *file, size_t offset, struct cltap_wide_stamps *stamps);

const uint32_t *command_wait_list(const struct cltap_command *command);

#endif
