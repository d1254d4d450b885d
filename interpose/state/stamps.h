/* Reads one command's device stamps into the trace. */
#ifndef INTERPOSE_STATE_STAMPS_H
#define INTERPOSE_STATE_STAMPS_H

#include "interpose/linker/targets.h"
#include "interpose/trace/writer.h"

/* False if the command has not ended yet. With `should_be_complete`, the stamps are tried first,
 * which usually saves the query of its status.
 */
bool stamps_record(struct writer *writer, const struct target *target, cl_event event, uint32_t id,
                   bool should_be_complete);

#endif
