/* Copies of the records that later calls rely on: sites, live objects, their names, and the
 * arguments of kernels. A ring restates them in each period, and a pause holds them back until the
 * recording goes on. A plain recording keeps none.
 */
#ifndef INTERPOSE_TRACE_DEFINITIONS_H
#define INTERPOSE_TRACE_DEFINITIONS_H

#include "interpose/trace/file.h"

/* Copies a definition, a switch or a test's scope, or an argument that was accepted. It takes the
 * place of an earlier one of the same thing. Call these under LOCK_DEFINITIONS.
 */
void definitions_keep(struct cltap_record head, const void *record);

/* The object is destroyed. Its copies are dropped as soon as no live object depends on it, as a
 * kernel does on its program.
 */
void definitions_forget(uint32_t object);

/* All the records, one after another, for the caller to free. NULL without memory. */
char *definitions_copy(size_t *size);

void definitions_clear(void);
void definitions_after_fork(void);

#endif
