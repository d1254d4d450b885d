/* Paths as a code host knows them. */
#ifndef REPORT_GATE_REPOSITORY_H
#define REPORT_GATE_REPOSITORY_H

#include "report/base/memory.h"

/* `stated`, or else the checkout that holds the current folder, or else that folder. The result is
 * absolute and ends in a slash. Fails if there is no such folder.
 */
const char *repository_root(struct pool *pool, const char *stated);

/* Relative to the root, even if it was built in another checkout; as it was, if it is not ours. */
const char *repository_path(struct pool *pool, const char *root, const char *path);

#endif
