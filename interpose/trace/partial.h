/* Keeping only a part of a run: in a ring, or between `cltap start` and `cltap stop`. */
#ifndef INTERPOSE_TRACE_PARTIAL_H
#define INTERPOSE_TRACE_PARTIAL_H

#include "interpose/trace/file.h"

struct writer;

/* Whether records must pass the functions below. False while a recording is plain. */
extern INTERNAL atomic_bool trace_is_partial;

/* Call once the file exists. */
void partial_begin(uint64_t start_ns);

/* Call before writing any record but a call or plain stamps. False if it must not be written. */
bool partial_admits(struct writer *writer, struct cltap_record head, const void *record);

/* Call when a call has ended, before its record may shrink to a short form. */
void partial_note_call(const struct cltap_call *call, uint64_t end_ns);

void partial_note_destroyed(uint32_t object);

/* Restates what a reader needs who begins at the writer's new chunk. */
void partial_open_chunk(struct writer *writer);

/* Pauses the writer or lets it go on, as the header asks. */
void partial_switch(struct writer *writer);

void partial_after_fork(void);

#endif
