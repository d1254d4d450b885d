#include "report/cmd/saved_sites.h"

#include "report/base/clock.h"
#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/cmd/run_folder.h"
#include "report/trace/files.h"
#include "report/trace/input_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* After this long the holder is taken to be stopped, and the table is saved all the same. */
enum { LOCK_SECONDS = 2 };

/* Readers see the earlier table or the new one, whole. Returns 0, or the error's number. */
static int replace_table(struct pool *pool, struct symbols *symbols, const char *path)
{
    const char *problem, *earlier = read_text_file(pool, path, MAX_PACK_TEXT_BYTES, &problem);
    const char *partial =
        pool_printf(pool, "%s.%d-%x.partial", path, getpid(), (unsigned)monotonic_ns());
    FILE *out = fopen(partial, "wxe");
    if (!out)
        return errno;
    symbols_write_table(symbols, text_or(earlier, ""), out);
    int error = ferror(out) ? errno : ftell(out) > (long)MAX_PACK_TEXT_BYTES ? EFBIG : 0;
    if (fclose(out) != 0 || (!error && rename(partial, path) != 0))
        error = errno;
    if (error)
        unlink(partial);
    return error;
}

/* Runs that share a folder may end at once. Each adds to the table as it finds it in its turn. */
void save_sites(struct symbols *symbols, const char *folder)
{
    struct pool *pool = pool_create();
    const char *path = pool_printf(pool, "%s/" SAVED_SITES_NAME, folder);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    take_turn(lock, LOCK_SECONDS);
    int error = replace_table(pool, symbols, path);
    if (lock >= 0)
        close(lock);
    if (error)
        complain("cannot write %s: %s; to keep the trace's lines, pack it before you rebuild", path,
                 strerror(error));
    pool_destroy(pool);
}
