/* Cuts some intervals of time out of a file, as a file that can be read by itself. */
#ifndef REPORT_TRACE_EXCERPT_H
#define REPORT_TRACE_EXCERPT_H

#include "report/trace/trace.h"
#include "report/trace/writer.h"

/* Whether a file is as a ring or a pause left it. It then repeats definitions, and may hold calls
 * from times that it does not hold whole.
 */
bool needs_excerpt(const struct cltap_header *header);

/* A file_copier. Adds the calls that overlap the file's `intervals`, and all that they need. Then
 * it narrows the intervals to those calls, and marks the file as partial if any call was left out.
 */
void write_excerpt(struct trace_file *file, struct trace_writer *writer, void *unused);

#endif
