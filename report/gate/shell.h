/* Words for the commands that the gate offers, which a reader may paste into a shell. */
#ifndef REPORT_GATE_SHELL_H
#define REPORT_GATE_SHELL_H

#include "report/base/memory.h"

/* The text as one word, quoted if it needs that. It may be from a stranger's trace, so the
 * placeholder stands in for one that is long, or that some shell would not take literally in
 * quotes.
 */
const char *shell_word(struct pool *pool, const char *text, const char *placeholder);

/* The same, of a path, which must not be taken for an option. */
const char *shell_path(struct pool *pool, const char *path, const char *placeholder);

#endif
