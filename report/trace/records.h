/* The shape of each kind of record. */
#ifndef REPORT_TRACE_RECORDS_H
#define REPORT_TRACE_RECORDS_H

#include "cltap/format.h"

#include <stdbool.h>
#include <stddef.h>

/* Room for any record. */
union record_buffer {
    struct cltap_record record;
    struct cltap_memory memory;
    struct cltap_call call;
    struct cltap_argument argument;
    struct cltap_command command;
    struct cltap_transfer transfer;
    uint64_t words[CLTAP_MAX_RECORD_SIZE / sizeof(uint64_t)];
};

/* The bytes that a record's fields, lists and text take, unpadded: 0 if its kind is unknown, and
 * more than its size if it is corrupt. Reads nothing beyond its size.
 */
size_t record_extent(const struct cltap_record *record);

/* Whether a chunk begins with these CHUNK_OPENING_SIZE bytes: its header, then its thread. */
enum { CHUNK_OPENING_SIZE = sizeof(struct cltap_chunk) + sizeof(uint64_t) };
bool opens_chunk(const void *bytes);

/* A copy of a text record, in `buffer`, that says something else. Text that is too long is cut. */
const struct cltap_record *replace_text(union record_buffer *buffer,
                                        const struct cltap_text *record, const char *text);

_Static_assert(offsetof(struct cltap_scope, at_ns) == offsetof(struct cltap_call, start_ns) &&
                   offsetof(struct cltap_switch, at_ns) == offsetof(struct cltap_call, start_ns) &&
                   offsetof(struct cltap_machine, at_ns) == offsetof(struct cltap_call, start_ns) &&
                   offsetof(struct cltap_thread_time, at_ns) ==
                       offsetof(struct cltap_call, start_ns),
               "every record of a moment has its time in one place");

/* Of a call, a scope, a switch or a sample. */
static inline uint64_t record_time(const struct cltap_record *record)
{
    uint64_t ns;
    memcpy(&ns, (const char *)record + offsetof(struct cltap_call, start_ns), sizeof ns);
    return ns;
}

_Static_assert(offsetof(struct cltap_wide_stamps, event) == offsetof(struct cltap_stamps, event) &&
                   offsetof(struct cltap_hash, event) == offsetof(struct cltap_stamps, event) &&
                   offsetof(struct cltap_host_use, event) == offsetof(struct cltap_stamps, event) &&
                   offsetof(struct cltap_host_extent, event) ==
                       offsetof(struct cltap_stamps, event),
               "every outcome has its event in one place");

static inline uint32_t outcome_event(const struct cltap_record *record)
{
    uint32_t event;
    memcpy(&event, (const char *)record + offsetof(struct cltap_stamps, event), sizeof event);
    return event;
}

static inline bool is_call_record(const struct cltap_record *record)
{
    return record->kind >= CLTAP_RECORD_CALL && record->kind != CLTAP_RECORD_BOUND_ARGUMENT;
}

static inline size_t padded_size(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

#endif
