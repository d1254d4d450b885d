/* Every process that exits comes here, and yet the ranks of a job must make one report.
 *
 * So a process that has a peer still running leaves the work to it, and the last one does it all.
 * Several may find at once that they are the last. They take turns on a lock, and the first leaves
 * a note in the lock's file of which traces it covered, so that the others have nothing to do.
 */
#include "report/cmd/after_exit.h"

#include "report/base/errors.h"
#include "report/cmd/run_folder.h"
#include "report/cmd/saved_sites.h"
#include "report/trace/files.h"
#include "report/trace/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A thousand programs that run in turn must not each read all that went before. The folder is
     * read whole if it has at most this many traces for each that has not been reported on.
     */
    MAX_TRACES_FOR_EACH_NEW = 16,
    LOCK_SECONDS = 60,
};

/* We cannot see whether a rank on another host still runs. One whose trace has no ending is taken
 * to be running if it began within this long of ours.
 */
#define SAME_JOB_NS (600 * 1e9)

/* Stands for a set of traces: two sets with the same count and sum are taken to be the same. */
struct coverage {
    uint64_t count, sum_of_starts;
};

/* What an exiting process finds in its folder. */
struct neighbours {
    struct cltap_header own;
    const char *executable;
    struct coverage ended;
    bool has_running_peer;
};

static bool runs_executable(uint32_t pid, const char *executable)
{
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%u/exe", pid);
    return realpath(link, path) && strcmp(path, executable) == 0;
}

/* A peer is another rank, or another process of the same program. */
static bool is_running_peer(const struct neighbours *found, const struct cltap_header *other)
{
    const struct cltap_header *own = &found->own;
    bool are_ranks = own->rank >= 0 && other->rank >= 0;
    if (memcmp(own->boot_id, other->boot_id, sizeof own->boot_id) != 0)
        return are_ranks &&
               llabs((int64_t)(own->start_unix_ns - other->start_unix_ns)) < SAME_JOB_NS;
    return process_is_running(other) &&
           (are_ranks || runs_executable(other->pid, found->executable));
}

static void add_process(const char *path, void *data)
{
    struct neighbours *found = data;
    struct cltap_header header;
    if (!read_trace_header(path, &header))
        return;
    if (header.ending == CLTAP_ENDING_NONE && is_running_peer(found, &header)) {
        found->has_running_peer = true;
    } else if (!process_is_running(&header)) {
        found->ended.count++;
        found->ended.sum_of_starts += header.start_unix_ns;
    }
}

static struct neighbours look_around(const char *folder, const char *own, const char *executable)
{
    struct neighbours found = {.own.rank = -1, .executable = executable};
    read_trace_header(own, &found.own);
    visit_traces(folder, add_process, &found);
    return found;
}

/* The last peer may be killed, so the first to leave says where the report can be had. */
static void leave_to_peers(const char *folder, const char *path)
{
    FILE *out = fopen(path, "wxe");
    if (!out)
        return;
    fprintf(out,
            "The last process of this run to exit writes its report here.\n"
            "If that one was killed, run: cltap report %s\n",
            folder);
    fclose(out);
    complain("the last process of this run to exit will write %s", path);
}

static bool write_report(const char *trace, const char *path, const char *folder)
{
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    struct report *report = report_build(trace, &options);
    if (!report)
        return false;
    save_sites(report->model->symbols, folder);
    save_report(report, path);
    print_report(report, stderr, PAGE_TEXT, DETAIL_BRIEF);
    complain("the full report is %s", path);
    if (trace != folder)
        complain("it is of this process alone; for all of them, run: cltap report %s", folder);
    else if (report->model->processes.count > 1)
        complain("it adds up the %zu processes in that folder; to tell runs apart, give each its "
                 "own CLTAP_OUTPUT",
                 (size_t)report->model->processes.count);
    report_free(report);
    return true;
}

static bool report_in_turn(struct pool *pool, int lock, const char *folder, const char *trace_file,
                           struct coverage ended)
{
    const char *path = pool_printf(pool, "%s/" REPORT_NAME, folder);
    struct coverage before;
    if (pread(lock, &before, sizeof before, 0) != sizeof before || access(path, F_OK) != 0)
        before = (struct coverage){0};
    if (ended.count && memcmp(&before, &ended, sizeof ended) == 0)
        return true;
    uint64_t new_count = ended.count > before.count ? ended.count - before.count : 1;
    bool written = ended.count <= MAX_TRACES_FOR_EACH_NEW * new_count
                       ? write_report(folder, path, folder)
                       : write_report(trace_file, own_report_path(pool, trace_file), folder);
    return written && pwrite(lock, &ended, sizeof ended, 0) == sizeof ended;
}

int report_after_exit(const char *trace_file, const char *executable)
{
    struct pool *pool = pool_create();
    const char *folder = parent_folder(pool, trace_file);
    bool is_done = true;
    if (look_around(folder, trace_file, executable).has_running_peer) {
        leave_to_peers(folder, pool_printf(pool, "%s/" REPORT_NAME, folder));
    } else {
        int lock = open(pool_printf(pool, "%s/" REPORT_LOCK_NAME, folder),
                        O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if ((is_done = take_turn(lock, LOCK_SECONDS)))
            is_done = report_in_turn(pool, lock, folder, trace_file,
                                     look_around(folder, trace_file, executable).ended);
        else
            complain("another process has been writing the report for a minute; if it fails, run: "
                     "cltap report %s",
                     folder);
        close(lock);
    }
    pool_destroy(pool);
    return is_done ? STATUS_OK : STATUS_BAD_INPUT;
}
