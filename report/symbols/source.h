/* The text of a source line. */
#ifndef REPORT_SYMBOLS_SOURCE_H
#define REPORT_SYMBOLS_SOURCE_H

#include "report/symbols/symbols.h"

#include <sys/stat.h>

/* Printable, without its indent, and cut short if long. NULL unless the file is here and has not
 * changed since the code was built: the same line of another version would mislead.
 */
const char *source_line(struct pool *pool, const struct location *location);

/* In Unix time. An older file that is moved or copied into place may keep `written_ns`, but never
 * `placed_ns`.
 */
struct file_times {
    uint64_t written_ns, placed_ns;
};

struct file_times file_times_of(const struct stat *status);

#endif
