/* What a trace says of its process. */
#ifndef INTERPOSE_TRACE_PROCESS_H
#define INTERPOSE_TRACE_PROCESS_H

#include "interpose/trace/writer.h"

struct cltap_header process_header(uint64_t start_ns);

/* The command line, host, system and OpenCL-related variables. */
void process_describe(struct writer *writer);

#endif
