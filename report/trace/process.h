/* Checks one process's file, and makes it *plain*: unchanging, in order, and in today's format. A
 * file that is not so already is replaced by a copy in a scratch file.
 */
#ifndef REPORT_TRACE_PROCESS_H
#define REPORT_TRACE_PROCESS_H

#include "report/trace/trace.h"
#include "report/trace/writer.h"

/* NULL if the header can be read; else the cause and the fix. */
const char *header_problem(struct pool *pool, const struct cltap_header *header);

/* On this machine, as far as can be seen. */
bool process_is_running(const struct cltap_header *header);

/* Fills in `file`, whose name and trace are set. Returns NULL, or the cause and the fix. */
const char *open_process_file(struct pool *pool, int descriptor, struct trace_file *file);

void close_process_file(struct trace_file *file);

typedef void file_copier(struct trace_file *file, struct trace_writer *writer, void *context);

/* Puts what `copy` writes in the place of a file's bytes. False, with errno set, on failure. */
bool replace_with_copy(struct trace_file *file, file_copier *copy, void *context);

/* Ends a writer on a scratch file, and makes that the bytes of `file`. False, with errno set, on
 * failure. The caller closes the scratch file either way.
 */
bool adopt_written_file(struct trace_file *file, struct trace_writer *writer);

#endif
