/* A Go program ends with a bare system call, which the recorder cannot see. Its parent learns that
 * the exit was normal, and says so in the child's trace: `cltap run` does, and so does the library
 * in a shell or a test runner. The parent also adds the status of a quick_exit, whose handlers are
 * not told it.
 */
#ifndef CLTAP_RAW_EXIT_H
#define CLTAP_RAW_EXIT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cltap/format.h"

/* Reads the header of a trace that the parent may write to. A file that was last changed before the
 * parent started is of an older process.
 */
static inline bool cltap_read_recent_header(int file, time_t parent_start,
                                            struct cltap_header *header)
{
    struct stat status;
    struct rlimit size_limit; /* a write past it would raise SIGXFSZ */
    return pread(file, header, sizeof *header, 0) == sizeof *header &&
           memcmp(header->magic, CLTAP_MAGIC, sizeof header->magic) == 0 &&
           fstat(file, &status) == 0 && status.st_ctime >= parent_start &&
           getrlimit(RLIMIT_FSIZE, &size_limit) == 0 && size_limit.rlim_cur >= sizeof *header;
}

/* Does nothing unless the file is that child's and lacks its status. After an exec, the status is
 * another program's.
 */
static inline bool cltap_note_raw_exit(int file, pid_t child, int status, time_t parent_start)
{
    struct cltap_header header;
    if (!cltap_read_recent_header(file, parent_start, &header) || header.exit_status ||
        header.ending == CLTAP_ENDING_EXEC || header.pid != (uint32_t)child ||
        header.parent_pid != (uint32_t)getpid())
        return false;
    if (header.ending == CLTAP_ENDING_NONE) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        header.end_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
        header.ending = CLTAP_ENDING_QUICK_EXIT;
    }
    header.exit_status = cltap_status_field(status);
    return pwrite(file, &header, sizeof header, 0) == sizeof header;
}

/* A test runner that makes no OpenCL call has no trace, so its failure goes in those of its
 * workers. Only that field is written, as they may still be running.
 */
static inline bool cltap_note_failed_run(int file, int status, time_t run_start)
{
    struct cltap_header header;
    uint16_t field = cltap_status_field(status);
    return status != 0 && cltap_read_recent_header(file, run_start, &header) &&
           pwrite(file, &field, sizeof field, offsetof(struct cltap_header, run_status)) ==
               sizeof field;
}

#endif
