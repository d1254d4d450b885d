#include "report/cmd/run_folder.h"

#include "report/base/errors.h"
#include "report/cmd/verb.h"
#include "report/trace/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Each process that exits reads the whole folder again, so past this it reads only its own file. */
enum { MAX_MERGED_AT_EXIT = 16 };

static int is_trace(const struct dirent *entry)
{
    return is_trace_name(entry->d_name);
}

static const char *own_report_path(struct pool *pool, const char *folder, const char *trace_name)
{
    int stem = strlen(trace_name) - strlen(CLTAP_FILE_SUFFIX);
    return pool_printf(pool, "%s/report-%.*s.txt", folder, stem, trace_name);
}

static size_t visit_traces(const char *folder, bool removes)
{
    struct pool *pool = pool_create();
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_trace, NULL);
    for (int i = 0; i < count; i++) {
        const char *path = pool_printf(pool, "%s/%s", folder, entries[i]->d_name);
        if (removes && unlink(path) != 0)
            fail("cannot remove %s: %s", path, strerror(errno));
        if (removes)
            unlink(own_report_path(pool, folder, entries[i]->d_name));
        free(entries[i]);
    }
    if (removes && count > 0)
        unlink(pool_printf(pool, "%s/report.txt", folder));
    free(entries);
    pool_destroy(pool);
    return MAX(count, 0);
}

size_t count_traces(const char *folder)
{
    return visit_traces(folder, false);
}

void clear_run_folder(const char *folder)
{
    visit_traces(folder, true);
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

int report_after_exit(const char *trace_file)
{
    struct pool *pool = pool_create();
    const char *name = basename(trace_file);
    const char *folder = name == trace_file
                             ? "."
                             : pool_printf(pool, "%.*s", (int)(name - trace_file - 1), trace_file);
    bool merges = count_traces(folder) <= MAX_MERGED_AT_EXIT;
    /* In turn, so that the report that is written last has seen every process that has ended. */
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (merges)
        flock(lock, LOCK_EX);
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    struct report *report = report_build(merges ? folder : trace_file, &options);
    if (report) {
        const char *path = merges ? pool_printf(pool, "%s/report.txt", folder)
                                  : own_report_path(pool, folder, name);
        print_report(report, stderr, PAGE_TEXT, DETAIL_BRIEF);
        save_report(report, path);
        complain("the full report is %s", path);
        if (merges && report->model->processes.count > 1)
            complain("it adds up the %zu processes in that folder; to tell runs apart, give each "
                     "its own CLTAP_OUTPUT",
                     (size_t)report->model->processes.count);
        if (!merges)
            complain("it is of this process alone; for all of them, run: cltap report %s", folder);
        report_free(report);
    }
    close(lock);
    pool_destroy(pool);
    return report ? STATUS_OK : STATUS_BAD_INPUT;
}
