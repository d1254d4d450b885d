/* Lays a stream of records out as a trace file. */
#ifndef REPORT_TRACE_WRITER_H
#define REPORT_TRACE_WRITER_H

#include "cltap/format.h"

#include <stdbool.h>
#include <stdio.h>

struct trace_writer {
    FILE *out;
    uint64_t size;
    uint64_t chunk_begin;       /* 0 before the first chunk */
    struct cltap_thread thread; /* the latest */
    bool failed;
};

/* `out` is an empty file that can seek. */
struct trace_writer writer_begin(FILE *out);

/* The first record must be a thread. */
void writer_add(struct trace_writer *writer, const struct cltap_record *record);

/* Sets the header's `used_bytes`, writes it and flushes. False on failure, with errno set. */
bool writer_end(struct trace_writer *writer, struct cltap_header *header);

#endif
