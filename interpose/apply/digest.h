/* Hashes all that the program reads from the device, when `cltap try` compares results.
 *
 * A read that does not block is hashed once its event is complete. That is checked at the end of
 * every call, and the start of every callback, that could tell the program so: before it can change
 * or free the bytes.
 */
#ifndef INTERPOSE_APPLY_DIGEST_H
#define INTERPOSE_APPLY_DIGEST_H

#include <sys/queue.h>

#include "interpose/apply/call.h"

/* The host's side of a read: `slices` of `rows` of `row_size` bytes. */
struct read {
    LIST_ENTRY(read) links;
    const char *bytes;
    size_t row_size, rows, slices, row_pitch, slice_pitch;
    const struct target *target;
    cl_event own_event, *event;
};

static inline struct read read_of_bytes(const void *bytes, size_t size)
{
    return (struct read){.bytes = bytes, .row_size = size, .rows = 1, .slices = 1};
}

/* The place for the call's event: the program's, or one of the read's own. */
cl_event *read_event(struct read *read, cl_event *asked);

/* After the call, whose status it returns. */
cl_int digest_read(const struct call *call, const struct read *read, cl_int status);

void digest_bytes(const void *bytes, size_t size);
void digest_finished_reads(void);

/* The program has given up a map, perhaps without waiting for it. */
void digest_forget(const void *bytes);

#endif
