#include "report/trace/process.h"

#include "report/trace/excerpt.h"
#include "report/trace/files.h"
#include "report/trace/format1.h"
#include "report/trace/input_limits.h"
#include "report/trace/intervals.h"
#include "report/trace/live.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static bool read_proc_file(const char *path, char *text, size_t size)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return false;
    text[fread(text, 1, size - 1, in)] = '\0';
    fclose(in);
    return true;
}

static bool is_this_boot(const uint8_t boot_id[16])
{
    char actual[64], recorded[64];
    char *end = recorded;
    for (int i = 0; i < 16; i++)
        end += sprintf(end, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", boot_id[i]);
    return read_proc_file("/proc/sys/kernel/random/boot_id", actual, sizeof actual) &&
           strncmp(actual, recorded, end - recorded) == 0;
}

/* Fields are numbered as in proc(5). The second, the program's name, may hold any character. */
static const char *stat_field(const char *stat, int number)
{
    const char *field = strrchr(stat, ')');
    for (int i = 2; field && i < number; i++)
        field = strchr(field + 1, ' ');
    return field ? field + 1 : "";
}

bool process_is_running(const struct cltap_header *header)
{
    enum { STATE = 3, THREADS = 20, START_TICKS = 22 };
    char path[64], stat[1024];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/stat", header->pid);
    if (header->ending != CLTAP_ENDING_NONE || !is_this_boot(header->boot_id) ||
        !read_proc_file(path, stat, sizeof stat) ||
        strtoull(stat_field(stat, START_TICKS), NULL, 10) != header->start_ticks)
        return false;
    /* A process whose first thread has ended looks like a zombie while the others go on. */
    return !strchr("ZX", *stat_field(stat, STATE)) ||
           strtol(stat_field(stat, THREADS), NULL, 10) > 1;
}

bool adopt_written_file(struct trace_file *file, struct trace_writer *writer)
{
    struct cltap_header header = file->header;
    const unsigned char *bytes =
        writer_end(writer, &header) ? map_file(fileno(writer->out), writer->size) : NULL;
    if (!bytes)
        return false;
    if (file->bytes)
        unmap_file(file->bytes, file->size);
    file->header = header;
    file->bytes = bytes;
    file->size = writer->size;
    file->resident.begin = file->resident.end = 0;
    return true;
}

bool replace_with_copy(struct trace_file *file, file_copier *copy, void *context)
{
    FILE *scratch = open_scratch_file();
    if (!scratch)
        return false;
    struct trace_writer writer = writer_begin(scratch);
    copy(file, &writer, context);
    bool is_replaced = adopt_written_file(file, &writer);
    int cause = errno;
    fclose(scratch);
    errno = cause;
    return is_replaced;
}

/* A running ring may overtake the copy. Then it is tried again, and at worst holds less. */
static void copy_ring(struct trace_file *file, struct trace_writer *writer)
{
    enum { TRIES = 20 };
    struct ring_periods periods;
    for (int try = 1;; try++) {
        periods = read_ring_periods(file);
        copy_live_file(file, writer);
        if (keep_lasting_periods(&periods, file) || !file->running || try == TRIES)
            break;
        writer_restart(writer);
    }
    set_intervals_to_periods(file, periods);
}

static bool is_ring(const struct trace_file *file)
{
    return needs_excerpt(&file->header) && file->header.options & CLTAP_OPTION_RING;
}

static void copy_in_order(struct trace_file *file, struct trace_writer *writer, void *unused)
{
    (void)unused;
    if (file->header.version == 1)
        format1_copy_file(file, writer);
    else if (is_ring(file))
        copy_ring(file, writer);
    else
        copy_live_file(file, writer);
}

/* Returns NULL. If a copy cannot be made, returns why the file needs one, with errno set. */
static const char *make_plain(struct trace_file *file)
{
    const char *cause = file->header.version == 1 ? "it is in an older format"
                        : is_ring(file)           ? "it is a ring"
                        : file->running           ? "its process still runs"
                                                  : NULL;
    if (cause && !replace_with_copy(file, copy_in_order, NULL))
        return cause;
    limit_intervals_to_switches(file);
    if (needs_excerpt(&file->header) && !replace_with_copy(file, write_excerpt, NULL))
        return "it holds a part of its run";
    return NULL;
}

const char *header_problem(struct pool *pool, const struct cltap_header *header)
{
    if (memcmp(header->magic, CLTAP_MAGIC, sizeof header->magic) != 0)
        return "it is not a cltap trace; give a folder that 'cltap run' made, a " CLTAP_FILE_SUFFIX
               " file from one, or a pack";
    if (header->version > CLTAP_FORMAT_VERSION)
        return pool_printf(pool,
                           "it is in trace format %" PRIu32 ", and this cltap reads up to %d; "
                           "use a newer cltap",
                           header->version, CLTAP_FORMAT_VERSION);
    if (header->version < CLTAP_OLDEST_FORMAT_VERSION)
        return "its header is corrupt; copy or record it again";
    return NULL;
}

const char *open_process_file(struct pool *pool, int descriptor, struct trace_file *file)
{
    /* The header comes before the size, so that a growing file never seems cut off. */
    ssize_t header_size = pread(descriptor, &file->header, sizeof file->header, 0);
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (header_size < 0 || size < 0)
        return strerror(errno);
    if (header_size == 0)
        return "it is empty, as when its process found the disk full; copy or record it again";
    if ((size_t)header_size < FORMAT1_HEADER_SIZE &&
        memcmp(file->header.magic, CLTAP_MAGIC, MIN((size_t)header_size, strlen(CLTAP_MAGIC))) == 0)
        return "it is cut off inside its header; copy or record it again";
    const char *problem = header_problem(pool, &file->header);
    if (problem)
        return problem;
    if ((uint64_t)size > MAX_TRACE_FILE_BYTES)
        return pool_printf(pool, "it is over the limit of %llu GiB a process; record a shorter run",
                           MAX_TRACE_FILE_BYTES / GIBIBYTE);

    file->size = size;
    file->bytes = map_file(descriptor, size);
    if (!file->bytes)
        return pool_printf(pool, "it cannot be mapped: %s", strerror(errno));
    file->running = process_is_running(&file->header);
    file->damaged = file->size < MAX(file->header.used_bytes, (uint64_t)CLTAP_BLOCK_SIZE);
    problem = make_plain(file);
    if (!problem)
        return NULL;
    problem = pool_printf(
        pool, "%s, and a copy cannot be made in %s: %s; set TMPDIR to a folder with room", problem,
        scratch_folder(), strerror(errno));
    close_process_file(file);
    return problem;
}

void close_process_file(struct trace_file *file)
{
    unmap_file(file->bytes, file->size);
    free(file->intervals.items);
}
