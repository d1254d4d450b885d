#include "report/gate/repository.h"

#include "report/base/errors.h"
#include "report/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *repository_root(struct pool *pool, const char *stated)
{
    char folder[PATH_MAX];
    if (!realpath(pool_printf(pool, "%s/.", text_or(stated, ".")), folder))
        fail("cannot use %s as the repository: %s", text_or(stated, "."), strerror(errno));
    const char *start = pool_printf(pool, "%s%s", folder, folder[1] ? "/" : "");
    for (int length = strlen(start); !stated && length > 0; length--)
        if (start[length - 1] == '/' &&
            access(pool_printf(pool, "%.*s.git", length, start), F_OK) == 0)
            return pool_printf(pool, "%.*s", length, start);
    return start;
}

/* NULL unless the file exists under the root. */
static const char *under_root(struct pool *pool, const char *root, const char *path)
{
    char real[PATH_MAX];
    bool is_under = realpath(path, real) && strncmp(real, root, strlen(root)) == 0;
    return is_under ? pool_printf(pool, "%s", real + strlen(root)) : NULL;
}

const char *repository_path(struct pool *pool, const char *root, const char *path)
{
    const char *found = under_root(pool, root, path);
    for (const char *tail = path; !found && *tail; tail = strchrnul(tail + 1, '/'))
        found = under_root(pool, root, pool_printf(pool, "%s%s", root, tail));
    if (found)
        return found;
    return strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}
