#include "interpose/trace/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "interpose/base/locks.h"
#include "interpose/base/system.h"
#include "interpose/trace/folder.h"
#include "interpose/trace/pages.h"

atomic_bool trace_has_room;
uint32_t trace_generation;

static const uint32_t no_request;
_Atomic(const uint32_t *) trace_request = &no_request;

/* The program may close or reuse any descriptor, and may count them. So the file is opened anew
 * for each chunk, unless that is about to be forbidden.
 */
static char path[PATH_MAX];
static int kept_file = -1;
static struct stat identity;
static pid_t owner;
static uint64_t file_size, chunk_count;
static _Atomic(struct cltap_header *) header;

/* All threads write to these, so they share a cache line with nothing that each call reads. */
static struct {
    _Alignas(CACHE_LINE) _Atomic uint32_t of[ID_SPACE_COUNT];
} last_ids;

/* Growing a file past `ulimit -f` raises SIGXFSZ, so the limit is asked for first. */
static uint64_t file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/* Reserving the blocks makes a full disk an error here, and not SIGBUS later. */
static bool reserve(int file, uint64_t offset, size_t size)
{
    int error = EFBIG;
    if (offset + size <= file_size_limit()) {
        do
            error = posix_fallocate(file, (off_t)offset, (off_t)size);
        while (error == EINTR);
    }
    errno = error;
    return !error;
}

static int create_unique_file(const char *folder)
{
    for (int n = 1;; n++) {
        if (!trace_file_path(path, folder, getpid(), n))
            return -1;
        int file = open_above_stdio(path, O_RDWR | O_CREAT | O_EXCL, 0666);
        /* An empty file tells the report that a process is missing, and takes no descriptor. */
        if (file < 0 && (errno == EMFILE || errno == ENFILE)) {
            int error = errno;
            errno = mknod(path, S_IFREG | 0666, 0) != 0 && errno == EEXIST ? EEXIST : error;
        }
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

static bool mark_sibling_lost_in(const char *sibling)
{
    const uint32_t is_lost = 1;
    struct cltap_header theirs;
    int file = open_above_stdio(sibling, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    if (file < 0)
        return false;
    bool is_marked = pread(file, &theirs, sizeof theirs, 0) == sizeof theirs &&
                     memcmp(theirs.magic, CLTAP_MAGIC, sizeof theirs.magic) == 0 &&
                     theirs.version == CLTAP_FORMAT_VERSION &&
                     pwrite(file, &is_lost, sizeof is_lost,
                            offsetof(struct cltap_header, is_sibling_lost)) == sizeof is_lost;
    close(file);
    return is_marked;
}

/* On a disk with no room even for an empty file, the loss can still be noted in the header of
 * another process of the run.
 */
static void tell_a_sibling(const char *folder)
{
    DIR *listing = file_size_limit() >= CLTAP_BLOCK_SIZE ? open_folder(folder) : NULL;
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("*" CLTAP_FILE_SUFFIX, entry->d_name, 0) == 0 &&
            format_path(path, "%s/%s", folder, entry->d_name) && mark_sibling_lost_in(path))
            break;
    closedir(listing);
}

void trace_create(const struct cltap_header *contents)
{
    const char *folder = run_folder();
    int file = create_unique_file(folder);
    struct cltap_header *mapped = NULL;
    if (file >= 0 && fstat(file, &identity) == 0 && reserve(file, 0, CLTAP_BLOCK_SIZE))
        mapped = pages_map(file, 0, CLTAP_BLOCK_SIZE);
    int error = errno == ENOENT && run_folder_error() ? run_folder_error() : errno;
    if (file >= 0)
        close(file);
    else
        tell_a_sibling(folder);
    if (!mapped) {
        say("cannot write a trace in %s: %s. %s The program runs unrecorded.", folder,
            strerror(error),
            error == EFBIG ? "Raise `ulimit -f`."
                           : "Set CLTAP_OUTPUT to a writable folder with free space.");
        return;
    }
    *mapped = *contents;
    mapped->used_bytes = file_size = CLTAP_BLOCK_SIZE;
    owner = getpid();
    header = mapped;
    trace_request = &mapped->request;
    trace_has_room = true;
}

bool trace_header_exists(void)
{
    struct cltap_header *mapped = header;
    return !mapped || pages_exist(mapped, CLTAP_BLOCK_SIZE);
}

/* A child of vfork shares our memory, but not our trace. */
static struct cltap_header *own_header(void)
{
    return header && owner == getpid() && trace_header_exists() ? header : NULL;
}

const char *trace_path(void)
{
    return own_header() ? path : NULL;
}

uint32_t trace_new_ids(enum id_space space, uint32_t count)
{
    /* After weeks the ids wrap round, and must step over 0. */
    uint32_t first;
    do
        first = atomic_fetch_add_explicit(&last_ids.of[space], count, memory_order_relaxed) + 1;
    while (UNLIKELY(first - 1 + count < count));
    return first;
}

uint32_t trace_last_id(enum id_space space)
{
    return PEEK(last_ids.of[space]);
}

void trace_ask_first_state(enum cltap_request request)
{
    uint32_t none = CLTAP_NOT_ASKED;
    __atomic_compare_exchange_n(&header->request, &none, request, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
}

void trace_add_option(enum cltap_option option)
{
    __atomic_fetch_or(&header->options, option, __ATOMIC_RELEASE);
}

struct cltap_period *trace_periods(void)
{
    return (struct cltap_period *)(header + 1);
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
    case CLTAP_LOSS_SANDBOX:
        return "Run the program without its sandbox";
    default:
        return "Keep the file in place and open to the program";
    }
}

void trace_stop(enum cltap_loss loss, int error)
{
    if (!atomic_exchange(&trace_has_room, false))
        return;
    __atomic_fetch_or(&header->losses, loss, __ATOMIC_RELAXED);
    if (loss == CLTAP_LOSS_SANDBOX)
        say("the program's seccomp filter forbids what recording needs, so %s ends here. Turn its "
            "sandbox off to record it all.",
            path);
    else
        say("%s cannot grow (%s), so later calls are only counted. %s to record them all.", path,
            loss == CLTAP_LOSS_SIZE_CAP ? "it has reached its size cap" : strerror(error),
            remedy_for(loss));
}

enum cltap_loss trace_loss_from(int error)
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

static bool is_our_file(int file, struct stat *status)
{
    return file >= 0 && fstat(file, status) == 0 && status->st_ino == identity.st_ino &&
           status->st_dev == identity.st_dev;
}

int trace_open_file(void)
{
    struct stat status;
    int file = kept_file;
    if (!is_our_file(file, &status)) {
        kept_file = -1;
        if ((file = open_above_stdio(path, O_RDWR, 0)) < 0)
            return -1;
        if (!is_our_file(file, &status)) {
            close(file);
            errno = ESTALE;
            return -1;
        }
    }
    if ((uint64_t)status.st_size >= file_size)
        return file;
    trace_close_file(file);
    errno = ESPIPE;
    return -1;
}

void trace_close_file(int file)
{
    if (file >= 0 && file != kept_file)
        close(file);
}

void trace_keep_open(void)
{
    int saved_errno = errno;
    lock(LOCK_FILE);
    if (trace_has_room && own_header())
        kept_file = trace_open_file();
    unlock(LOCK_FILE);
    errno = saved_errno;
}

uint64_t trace_size(void)
{
    return file_size;
}

/* Writing the zeros too lets the kernel cache the chunk in a few large pieces, which it then maps
 * two or three times faster than single pages.
 */
static bool write_empty_chunk(int file, uint64_t offset, size_t size)
{
    static char zeros[64 << 10];
    struct {
        struct cltap_chunk chunk;
        uint64_t first_head;
    } opening = {{CLTAP_CHUNK_MAGIC, (uint32_t)size, ++chunk_count}, CLTAP_END_MARK};
    struct iovec parts[1 + LARGEST_CHUNK / sizeof zeros] = {{&opening, sizeof opening}};
    size_t count = 1;
    for (size_t left = size - sizeof opening; left; left -= parts[count++].iov_len)
        parts[count] = (struct iovec){zeros, left < sizeof zeros ? left : sizeof zeros};
    errno = ENOSPC; /* if only a part is written */
    return pwritev(file, parts, (int)count, (off_t)offset) == (ssize_t)size;
}

bool trace_begin_chunk(int file, uint64_t offset, size_t size)
{
    if (!reserve(file, offset, size) || !write_empty_chunk(file, offset, size))
        return false;
    if (offset == file_size) {
        file_size += size;
        __atomic_store_n(&header->used_bytes, file_size, __ATOMIC_RELEASE);
    }
    return true;
}

void trace_give_up_cut_file(void)
{
    if (atomic_exchange(&trace_has_room, false))
        say("%s was cut short by something else, so the recording has stopped.", path);
    pages_detach(header, CLTAP_BLOCK_SIZE);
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

void trace_set_ending(enum cltap_ending ending, uint16_t exit_status)
{
    struct cltap_header *mapped = own_header();
    if (!mapped)
        return;
    __atomic_store_n(&mapped->end_ns, ending == CLTAP_ENDING_NONE ? 0 : now_ns(), __ATOMIC_RELAXED);
    __atomic_store_n(&mapped->exit_status, exit_status, __ATOMIC_RELAXED);
    __atomic_store_n(&mapped->ending, ending, __ATOMIC_RELEASE);
}

void trace_after_fork(void)
{
    struct stat status;
    if (is_our_file(kept_file, &status))
        close(kept_file);
    kept_file = -1;
    chunk_count = 0;
    header = NULL;
    trace_request = &no_request;
    trace_has_room = false;
    trace_generation++;
    for (int i = 0; i < ID_SPACE_COUNT; i++)
        last_ids.of[i] = 0;
}
