#include "interpose/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "interpose/base/locks.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"
#include "interpose/trace/folder.h"

atomic_bool trace_has_room;
uint32_t trace_generation;

/* The program may close or reuse any descriptor, so the file is opened anew for each chunk. */
static char path[PATH_MAX];
static ino_t inode;
static _Atomic(struct cltap_header *) header;
static _Atomic uint32_t last_ids[ID_SPACE_COUNT];

/* Growing a file past `ulimit -f` raises SIGXFSZ, so the limit is asked for first. */
static uint64_t file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/* Reserving the blocks makes a full disk an error here, and not SIGBUS later. */
static void *extend_and_map(int file, uint64_t offset, size_t size)
{
    int error = EFBIG;
    if (offset + size <= file_size_limit()) {
        do
            error = posix_fallocate(file, (off_t)offset, (off_t)size);
        while (error == EINTR);
    }
    if (error) {
        errno = error;
        return NULL;
    }
    size_t lead = offset % (size_t)getpagesize(); /* a page may be larger than a block */
    char *mapping =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)(offset - lead));
    return mapping == MAP_FAILED ? NULL : mapping + lead;
}

/* An exec keeps the pid, and hosts may share the folder. */
static int create_unique_file(const char *folder)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    make_plain(host);
    for (int n = 1;; n++) {
        if (!format_path(path, "%s/%s-%d-%d" CLTAP_FILE_SUFFIX, folder, host, getpid(), n))
            return -1;
        int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

static struct cltap_header *map_header(int file)
{
    struct stat status;
    void *mapping = fstat(file, &status) == 0 ? extend_and_map(file, 0, CLTAP_BLOCK_SIZE) : NULL;
    int error = errno;
    if (mapping)
        inode = status.st_ino;
    else
        unlink(path);
    close(file);
    errno = error;
    return mapping;
}

void trace_create(const struct cltap_header *contents)
{
    const char *folder = run_folder();
    int file = create_unique_file(folder);
    struct cltap_header *mapped = file >= 0 ? map_header(file) : NULL;
    if (!mapped) {
        say("cannot write a trace in %s: %s. %s The program runs unrecorded.", folder,
            strerror(errno),
            errno == EFBIG ? "Raise `ulimit -f`."
                           : "Set CLTAP_OUTPUT to a writable folder with free space.");
        return;
    }
    *mapped = *contents;
    mapped->used_bytes = CLTAP_BLOCK_SIZE;
    header = mapped;
    trace_has_room = true;
}

/* A child of vfork shares our memory, but not our trace. */
static struct cltap_header *own_header(void)
{
    struct cltap_header *mapped = header;
    return mapped && mapped->pid == (uint32_t)getpid() ? mapped : NULL;
}

const char *trace_path(void)
{
    return own_header() ? path : NULL;
}

uint32_t trace_new_ids(enum id_space space, uint32_t count)
{
    return atomic_fetch_add_explicit(&last_ids[space], count, memory_order_relaxed) + 1;
}

static const char *remedy_for(enum cltap_loss loss)
{
    switch (loss) {
    case CLTAP_LOSS_SIZE_CAP:
        return "Raise CLTAP_MAX_SIZE";
    case CLTAP_LOSS_FILE_LIMIT:
        return "Raise `ulimit -f`";
    case CLTAP_LOSS_MEMORY:
        return "Give the program more memory";
    case CLTAP_LOSS_DISK_FULL:
        return "Free some space, or set CLTAP_OUTPUT to another disk,";
    default:
        return "Keep the file in place and open to the program";
    }
}

void trace_stop(enum cltap_loss loss, int error)
{
    if (!atomic_exchange(&trace_has_room, false))
        return;
    __atomic_fetch_or(&header->losses, loss, __ATOMIC_RELAXED);
    say("%s cannot grow (%s), so later calls are only counted. %s to record them all.", path,
        loss == CLTAP_LOSS_SIZE_CAP ? "it has reached its size cap" : strerror(error),
        remedy_for(loss));
}

static enum cltap_loss loss_from(int error)
{
    switch (error) {
    case ENOSPC:
    case EDQUOT:
        return CLTAP_LOSS_DISK_FULL;
    case EFBIG:
        return CLTAP_LOSS_FILE_LIMIT;
    case ENOMEM:
        return CLTAP_LOSS_MEMORY;
    default:
        return CLTAP_LOSS_FILE_ERROR;
    }
}

static struct cltap_chunk *append_chunk_to(int file, size_t size)
{
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_ino != inode) {
        errno = ESTALE;
        return NULL;
    }
    struct cltap_chunk *chunk = extend_and_map(file, header->used_bytes, size);
    if (chunk) {
        *chunk = (struct cltap_chunk){CLTAP_CHUNK_MAGIC, (uint32_t)size};
        __atomic_store_n(&header->used_bytes, header->used_bytes + size, __ATOMIC_RELEASE);
    }
    return chunk;
}

static struct cltap_chunk *append_chunk(size_t wanted, size_t needed)
{
    if (header->used_bytes + wanted > settings.max_size)
        wanted = needed;
    if (header->used_bytes + wanted > settings.max_size) {
        trace_stop(CLTAP_LOSS_SIZE_CAP, 0);
        return NULL;
    }
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct cltap_chunk *chunk = file >= 0 ? append_chunk_to(file, wanted) : NULL;
    if (!chunk && file >= 0)
        chunk = append_chunk_to(file, needed);
    if (!chunk)
        trace_stop(loss_from(errno), errno);
    if (file >= 0)
        close(file);
    return chunk;
}

struct cltap_chunk *trace_new_chunk(size_t wanted, size_t needed)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lock(LOCK_FILE);
    struct cltap_chunk *chunk = trace_has_room ? append_chunk(wanted, needed) : NULL;
    unlock(LOCK_FILE);
    pthread_setcancelstate(cancel_state, NULL);
    return chunk;
}

void trace_count_dropped(void)
{
    struct cltap_header *mapped = header;
    if (mapped)
        __atomic_fetch_add(&mapped->dropped_records, 1, __ATOMIC_RELAXED);
}

void trace_note_no_memory(void)
{
    struct cltap_header *mapped = header;
    if (mapped)
        __atomic_fetch_or(&mapped->losses, CLTAP_LOSS_MEMORY, __ATOMIC_RELAXED);
    trace_count_dropped();
}

void trace_set_ending(enum cltap_ending ending)
{
    struct cltap_header *mapped = own_header();
    if (!mapped)
        return;
    __atomic_store_n(&mapped->end_ns, ending == CLTAP_ENDING_NONE ? 0 : now_ns(), __ATOMIC_RELAXED);
    __atomic_store_n(&mapped->ending, ending, __ATOMIC_RELEASE);
}

void trace_after_fork(void)
{
    header = NULL;
    trace_has_room = false;
    trace_generation++;
    for (int i = 0; i < ID_SPACE_COUNT; i++)
        last_ids[i] = 0;
}
