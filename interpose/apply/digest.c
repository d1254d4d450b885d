#include "interpose/apply/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "interpose/apply/scorecard.h"

static LIST_HEAD(, read) unfinished;

cl_event *read_event(struct read *read, cl_event *asked)
{
    return read->event = asked || !scorecard_wants_digest() ? asked : &read->own_event;
}

static void hash(const struct read *read)
{
    uint64_t sum = 0;
    for (size_t slice = 0; slice < read->slices; slice++)
        for (size_t row = 0; row < read->rows; row++)
            sum = XXH3_64bits_withSeed(read->bytes + slice * read->slice_pitch +
                                           row * read->row_pitch,
                                       read->row_size, sum);
    scorecard_add_read(sum, read->row_size * read->rows * read->slices);
}

void digest_bytes(const void *bytes, size_t size)
{
    struct read read = read_of_bytes(bytes, size);
    if (scorecard_wants_digest())
        hash(&read);
}

cl_int digest_read(const struct call *call, const struct read *read, cl_int status)
{
    if (!scorecard_wants_digest() || status != CL_SUCCESS)
        return status;
    struct read *kept = read->bytes && !command_blocks(call) ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = *read;
        kept->target = call->target;
        kept->own_event = *read->event;
        DRIVER(call->target, clRetainEvent)(kept->own_event);
        LIST_INSERT_HEAD(&unfinished, kept, links);
    } else if (read->bytes && command_blocks(call)) {
        hash(read);
    }
    if (read->own_event)
        DRIVER(call->target, clReleaseEvent)(read->own_event);
    return status;
}

static void remove_read(struct read *read)
{
    LIST_REMOVE(read, links);
    DRIVER(read->target, clReleaseEvent)(read->own_event);
    free(read);
}

void digest_finished_reads(void)
{
    for (struct read *next, *read = LIST_FIRST(&unfinished); read; read = next) {
        next = LIST_NEXT(read, links);
        cl_int state = CL_INVALID_EVENT;
        clGetEventInfo_function *ask = DRIVER(read->target, clGetEventInfo);
        ask(read->own_event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state == CL_COMPLETE)
            hash(read);
        if (state <= CL_COMPLETE)
            remove_read(read);
    }
}

void digest_forget(const void *bytes)
{
    for (struct read *next, *read = LIST_FIRST(&unfinished); read; read = next) {
        next = LIST_NEXT(read, links);
        if (read->bytes == bytes)
            remove_read(read);
    }
}
