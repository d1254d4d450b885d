/* Keeps an output from replacing the input. */
#ifndef REPORT_CMD_SAME_FILE_H
#define REPORT_CMD_SAME_FILE_H

#include <stdbool.h>

/* The file need not exist yet. */
bool is_same_file(const char *first, const char *second);

/* Fails if the output, which may be NULL, is the trace, one of its processes' files, or a source
 * file that its stacks name.
 */
void protect_trace(const char *trace_path, const char *output_path);

#endif
