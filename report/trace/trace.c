#include "report/trace/trace.h"

#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/trace/files.h"
#include "report/trace/input_limits.h"
#include "report/trace/pack_format.h"
#include "report/trace/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each of these returns NULL, or why there is nothing to read. */

static const char *add_process(struct trace *trace, int descriptor, const char *name)
{
    struct trace_file file = {.name = printable_text(trace->pool, name), .resident.trace = trace};
    const char *problem = open_process_file(trace->pool, descriptor, &file);
    if (!problem)
        *APPEND(trace->files) = file;
    return problem;
}

static void add_loss(struct trace *trace, const char *name, const char *problem)
{
    *APPEND(trace->losses) = printable_text(
        trace->pool, pool_printf(trace->pool, "%s was left out: %s.", name, problem));
}

static void add_folder_entry(struct trace *trace, const char *name)
{
    const char *problem = NULL;
    int descriptor =
        open_regular_file(pool_printf(trace->pool, "%s/%s", trace->path, name), &problem);
    if (descriptor >= 0) {
        problem = add_process(trace, descriptor, name);
        close(descriptor);
    }
    if (problem)
        add_loss(trace, name, problem);
}

/* Of a file that a run's folder may hold beside its traces; NULL if there is none to use. */
static const char *read_companion(struct pool *pool, const char *folder, const char *name,
                                  size_t limit)
{
    const char *path = pool_printf(pool, "%s/%s", folder, name), *problem;
    if (access(path, F_OK) != 0)
        return NULL;
    const char *text = read_text_file(pool, path, limit, &problem);
    if (!text)
        complain("ignoring %s: %s", printable_text(pool, path), problem);
    return text;
}

/* macOS puts a "._" twin beside each file that it copies. */
bool is_trace_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcasecmp(suffix, CLTAP_FILE_SUFFIX) == 0 && strncmp(name, "._", 2) != 0;
}

static int is_trace(const struct dirent *entry)
{
    return is_trace_name(entry->d_name);
}

static bool holds_trace(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && !is_trace(entry))
        entry = readdir(folder);
    bool holds = entry != NULL;
    closedir(folder);
    return holds;
}

/* People name the folder above a run's, such as the one that they ran cltap in. */
static const char *explain_empty_folder(struct trace *trace)
{
    struct dirent **entries = NULL;
    int count = scandir(trace->path, &entries, NULL, alphasort);
    const char *run = NULL;
    for (int i = 0; i < count; i++) {
        const char *path = pool_printf(trace->pool, "%s/%s", trace->path, entries[i]->d_name);
        if (!run && entries[i]->d_name[0] != '.' && holds_trace(path))
            run = path;
        free(entries[i]);
    }
    free(entries);
    if (run)
        return pool_printf(trace->pool, "it is not a run's folder; name one inside it, such as %s",
                           printable_text(trace->pool, run));
    return "it holds no " CLTAP_FILE_SUFFIX " file, so no OpenCL calls were seen; if the "
           "program does use OpenCL, 'cltap doctor PROGRAM' says what hid them";
}

/* Copies of one file come together, the one that holds most first. */
static int compare_copies(const void *left, const void *right)
{
    const struct trace_file *a = left, *b = right;
    int order = memcmp(a->header.file_id, b->header.file_id, sizeof a->header.file_id);
    order = order ? order : COMPARE(!a->header.ending, !b->header.ending);
    order = order ? order : COMPARE(a->damaged, b->damaged);
    order = order ? order : COMPARE(b->size, a->size);
    order = order ? order : COMPARE(strlen(a->name), strlen(b->name));
    return order ? order : strcmp(a->name, b->name);
}

static bool is_copy_of(const struct trace_file *a, const struct trace_file *b)
{
    return (a->header.file_id[0] || a->header.file_id[1]) && a->header.pid == b->header.pid &&
           memcmp(a->header.file_id, b->header.file_id, sizeof a->header.file_id) == 0;
}

static void leave_out_copies(struct trace *trace)
{
    SORT(trace->files, compare_copies);
    size_t kept = 0;
    EACH (file, trace->files) {
        const struct trace_file *original = kept ? &trace->files.items[kept - 1] : NULL;
        if (original && is_copy_of(file, original)) {
            *APPEND(trace->notes) =
                pool_printf(trace->pool, "%s is a copy of %s, so that process is counted once.",
                            file->name, original->name);
            close_process_file(file);
        } else {
            trace->files.items[kept++] = *file;
        }
    }
    trace->files.count = kept;
}

static void note_lost_siblings(struct trace *trace)
{
    bool is_lost = false;
    EACH (file, trace->files)
        is_lost |= file->header.is_sibling_lost != 0;
    if (is_lost)
        *APPEND(trace->losses) = "A process of the run could not make its file, as when the disk "
                                 "is full, so none of its calls is here.";
}

static const char *open_folder(struct trace *trace)
{
    struct dirent **entries;
    int count = scandir(trace->path, &entries, is_trace, alphasort);
    if (count < 0)
        return pool_printf(trace->pool, "%s; check its permissions", strerror(errno));
    for (int i = 0; i < count; i++) {
        if (count <= MAX_PROCESSES)
            add_folder_entry(trace, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (count > MAX_PROCESSES)
        return pool_printf(trace->pool,
                           "it holds %d processes, over the limit of %d; split it into folders",
                           count, MAX_PROCESSES);
    if (count == 0)
        return explain_empty_folder(trace);
    if (trace->files.count == 0)
        return trace->losses.items[0];
    leave_out_copies(trace);
    note_lost_siblings(trace);
    trace->calibration =
        read_companion(trace->pool, trace->path, "calibration.json", MAX_CALIBRATION_BYTES);
    trace->saved_sites =
        read_companion(trace->pool, trace->path, SAVED_SITES_NAME, MAX_PACK_TEXT_BYTES);
    return NULL;
}

static const char *open_file(struct trace *trace)
{
    const char *problem;
    int descriptor = open_regular_file(trace->path, &problem);
    if (descriptor < 0)
        return pool_printf(trace->pool,
                           "%s; give a run's folder, or a " CLTAP_FILE_SUFFIX
                           " file or pack on disk that you may read",
                           problem);
    problem = looks_like_pack(descriptor) ? pack_read(trace, descriptor)
                                          : add_process(trace, descriptor, basename(trace->path));
    close(descriptor);
    if (!problem && !trace->packed_symbols)
        trace->saved_sites = read_companion(trace->pool, parent_folder(trace->pool, trace->path),
                                            SAVED_SITES_NAME, MAX_PACK_TEXT_BYTES);
    return problem;
}

static int compare_starts(const void *left, const void *right)
{
    const struct trace_file *a = left, *b = right;
    int order = COMPARE(a->header.start_unix_ns, b->header.start_unix_ns);
    return order ? order : strverscmp(a->name, b->name);
}

struct trace *trace_open(const char *path)
{
    struct trace *trace = NEW_ARRAY(struct trace, 1);
    trace->pool = pool_create();
    trace->path = pool_printf(trace->pool, "%s", path);
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const char *problem = is_folder ? open_folder(trace) : open_file(trace);
    if (problem) {
        complain("cannot read %s: %s", printable_text(trace->pool, path),
                 printable_text(trace->pool, problem));
        trace_close(trace);
        return NULL;
    }
    SORT(trace->files, compare_starts);
    return trace;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = trace->files.count; i-- > 0;)
        close_process_file(&trace->files.items[i]);
    free(trace->notes.items);
    free(trace->files.items);
    free(trace->losses.items);
    pool_destroy(trace->pool);
    free(trace);
}
