#include "report/cmd/run_folder.h"

#include "cltap/raw_exit.h"
#include "report/base/errors.h"
#include "report/cmd/output.h"
#include "report/trace/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOCK_TRIES_A_SECOND = 50 };

static int is_trace(const struct dirent *entry)
{
    return is_trace_name(entry->d_name);
}

void visit_traces(const char *folder, void (*visit)(const char *path, void *data), void *data)
{
    struct pool *pool = pool_create();
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_trace, alphasort);
    for (int i = 0; i < count; i++) {
        visit(pool_printf(pool, "%s/%s", folder, entries[i]->d_name), data);
        free(entries[i]);
    }
    free(entries);
    pool_destroy(pool);
}

static void count_trace(const char *path, void *count)
{
    (void)path;
    ++*(size_t *)count;
}

size_t count_traces(const char *folder)
{
    size_t count = 0;
    visit_traces(folder, count_trace, &count);
    return count;
}

bool read_trace_header(const char *path, struct cltap_header *header)
{
    const char *problem;
    int file = open_regular_file(path, &problem);
    bool was_read = file >= 0 && read(file, header, sizeof *header) == sizeof *header;
    if (file >= 0)
        close(file);
    return was_read;
}

const char *own_report_path(struct pool *pool, const char *trace_file)
{
    const char *name = basename(trace_file);
    return pool_printf(pool, "%.*sreport-%.*s.txt", (int)(name - trace_file), trace_file,
                       (int)(strlen(name) - strlen(CLTAP_FILE_SUFFIX)), name);
}

static void remove_trace(const char *path, void *pool)
{
    if (unlink(path) != 0)
        fail("cannot remove %s: %s", path, strerror(errno));
    unlink(own_report_path(pool, path));
}

void clear_run_folder(const char *folder)
{
    struct pool *pool = pool_create();
    if (count_traces(folder))
        unlink(pool_printf(pool, "%s/" REPORT_NAME, folder));
    unlink(pool_printf(pool, "%s/" REPORT_LOCK_NAME, folder));
    visit_traces(folder, remove_trace, pool);
    unlink(pool_printf(pool, "%s/" SAVED_SITES_NAME, folder));
    pool_destroy(pool);
}

bool take_turn(int lock, int seconds)
{
    for (int i = 0; i < seconds * LOCK_TRIES_A_SECOND; i++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        usleep(1000000 / LOCK_TRIES_A_SECOND);
    }
    return false;
}

static void note_exit_in(const char *path, void *data)
{
    const struct ending *ending = data;
    int file = open(path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (file >= 0) {
        if (ending->has_exited)
            cltap_note_raw_exit(file, ending->pid, ending->status, ending->start_time);
        cltap_note_failed_run(file, ending->status, ending->start_time);
        close(file);
    }
}

void note_ending(const char *folder, struct ending ending)
{
    if (ending.started)
        visit_traces(folder, note_exit_in, &ending);
}

void make_run_folder(const char *folder)
{
    /* The slash makes a plain file of that name an error. */
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%s/", folder);
    if (!make_folder(folder) || access(path, W_OK | X_OK) != 0)
        fail("cannot record into %s: %s; choose another folder with -o", folder, strerror(errno));
}

void print_report(const struct report *report, FILE *out, enum page_style style, enum detail detail)
{
    struct page page = page_open(out, style);
    render_page(report, &page, detail);
    page_close(&page);
}

void save_report(const struct report *report, const char *path)
{
    struct output output = output_open(path);
    print_report(report, output.stream, PAGE_TEXT, DETAIL_USUAL);
    output_close(&output);
}
