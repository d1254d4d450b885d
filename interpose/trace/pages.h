/* Shared mappings of parts of the trace file. A part need not begin at a page's start, as a page
 * may be larger than a block.
 */
#ifndef INTERPOSE_TRACE_PAGES_H
#define INTERPOSE_TRACE_PAGES_H

#include "interpose/base/base.h"

/* NULL on failure, with errno set. */
void *pages_map(int file, uint64_t offset, size_t size);
void pages_unmap(void *start, size_t size);

/* Takes all the pages' faults now, in one system call. */
void pages_make_ready(void *start, size_t size);

/* False if the file now ends before their end, so that touching them would raise SIGBUS. Keeps
 * errno, and is safe in a signal handler.
 */
bool pages_exist(const void *start, size_t size);

/* Puts zeroed private memory in their place. */
void pages_detach(void *start, size_t size);

#endif
