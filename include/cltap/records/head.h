/* What all records share: their kinds, their head and their limits. */
#ifndef CLTAP_RECORDS_HEAD_H
#define CLTAP_RECORDS_HEAD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    CLTAP_MAX_RECORD_SIZE = 8192,
    CLTAP_MAX_WAITS = 1024,
    CLTAP_MAX_FRAMES = 64,
    CLTAP_MAX_BUILD_ID = 32,
};

enum cltap_record_kind {
    CLTAP_RECORD_THREAD = 1,
    CLTAP_RECORD_TEXT,
    CLTAP_RECORD_MODULE,
    CLTAP_RECORD_SITE,
    CLTAP_RECORD_DEVICE,
    CLTAP_RECORD_QUEUE,
    CLTAP_RECORD_MEMORY,
    CLTAP_RECORD_KERNEL,
    CLTAP_RECORD_STAMPS,
    CLTAP_RECORD_WIDE_STAMPS,
    CLTAP_RECORD_HASH,
    CLTAP_RECORD_SCOPE,
    CLTAP_RECORD_HOST_USE,
    CLTAP_RECORD_SWITCH,
    CLTAP_RECORD_MACHINE,
    CLTAP_RECORD_THREAD_TIME,
    CLTAP_RECORD_DEVICE_LIMITS,
    CLTAP_RECORD_PROGRAM,
    CLTAP_RECORD_HOST_EXTENT,
    /* From here on, each begins with a struct cltap_call. */
    CLTAP_RECORD_CALL = 32,
    CLTAP_RECORD_OBJECT_CALL,
    CLTAP_RECORD_ARGUMENT,
    CLTAP_RECORD_WAIT,
    CLTAP_RECORD_POLL,
    /* A struct cltap_argument that is no call: it restates what was set while nothing was kept. */
    CLTAP_RECORD_BOUND_ARGUMENT,
    /* From here on, each begins with a struct cltap_command. */
    CLTAP_RECORD_COMMAND = 64,
    CLTAP_RECORD_TRANSFER,
    CLTAP_RECORD_LAUNCH,
};

/* The head of every record. A reader skips a kind that it does not know. */
struct cltap_record {
    uint16_t size; /* of the whole record, a multiple of 8 */
    uint8_t kind;
    uint8_t detail; /* as each kind says */
};

/* Whether records of this kind describe a site, an object or the process, and no moment. */
static inline bool cltap_is_definition(unsigned kind)
{
    return (kind >= CLTAP_RECORD_TEXT && kind <= CLTAP_RECORD_KERNEL) ||
           kind == CLTAP_RECORD_DEVICE_LIMITS || kind == CLTAP_RECORD_PROGRAM;
}

/* The id that follows a record's head: what a definition describes, or the event of stamps. */
static inline uint32_t cltap_subject_of(const void *record)
{
    uint32_t id;
    memcpy(&id, (const char *)record + sizeof(struct cltap_record), sizeof id);
    return id;
}

#endif
