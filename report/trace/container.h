/* A tar archive in one checksummed zstd frame, streamed a member at a time. */
#ifndef REPORT_TRACE_CONTAINER_H
#define REPORT_TRACE_CONTAINER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The most that a pack of this size may unfold to. */
uint64_t unfolding_limit(uint64_t packed_size);

/* Errors in writing are left on `out`, for ferror. */
struct container_writer *container_create(FILE *out);
void container_add(struct container_writer *writer, const char *name, const void *bytes,
                   size_t size);

/* Returns the file's size. Pads it, if need be, until its unfolding limit covers both the archive
 * and `decoded_size`, which its members decode to.
 */
uint64_t container_finish(struct container_writer *writer, uint64_t decoded_size);

enum container_fault {
    CONTAINER_SOUND,
    CONTAINER_CUT_OFF,
    CONTAINER_CORRUPT,
    CONTAINER_BOMB,         /* it unfolds past its limit */
    CONTAINER_LARGE_MEMBER, /* over the limit given for it */
    CONTAINER_ODD_MEMBER,   /* a link, a device, or a name that leads out of the archive */
};

struct container_reader *container_open(int descriptor, uint64_t unfolding_limit);

/* The next member's name; NULL at the end, once the checksum has been checked, or on a fault. */
const char *container_next(struct container_reader *reader);

/* The member's bytes and a NUL, for the caller to free; NULL on a fault. */
char *container_read(struct container_reader *reader, size_t limit, size_t *size);

enum container_fault container_close(struct container_reader *reader);

#endif
