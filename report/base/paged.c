#include "report/base/paged.h"

#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/scratch.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Of all arrays together. A short trace thus needs no scratch folder. */
    PLAIN_BYTES = 48 << 20,
    GROWTH_BYTES = 8 << 20,
    /* Of mapped pages that have been touched since they were last handed back. */
    RESIDENT_BYTES = 32 << 20,
    /* One fault maps at most 2 MiB, so this many cannot overshoot that by much. */
    FAULTS_BETWEEN_LOOKS = 8,
};

struct paged {
    LIST_ENTRY(paged) link;
    void *items;
    size_t most_bytes, grown_bytes;
    FILE *file; /* NULL for plain memory */
};

static LIST_HEAD(, paged) arrays;
static size_t plain_bytes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

_Noreturn static void fail_for_room(int cause)
{
    fail("a long trace is worked through in a scratch file, and %s cannot hold it: %s; set TMPDIR "
         "to a folder with room",
         scratch_folder(), strerror(cause));
}

/* Mapping a file again in the same place drops its resident pages, and their page tables too. */
static void map_scratch_file(struct paged *array)
{
    array->items = mmap(array->items, array->most_bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | (array->items ? MAP_FIXED : 0), fileno(array->file), 0);
    if (array->items == MAP_FAILED)
        fail_for_room(errno);
    /* Where the file system has large pages, this saves most of the faults. */
    madvise(array->items, array->most_bytes, MADV_HUGEPAGE);
}

void *paged_reserve(size_t most_bytes)
{
    struct paged *array = NEW_ARRAY(struct paged, 1);
    array->most_bytes = most_bytes;
    pthread_mutex_lock(&lock);
    if (most_bytes <= PLAIN_BYTES - plain_bytes) {
        plain_bytes += most_bytes;
        array->items = allocate_zeroed(most_bytes, 1);
    } else if ((array->file = open_scratch_file())) {
        map_scratch_file(array);
    } else {
        fail_for_room(errno);
    }
    LIST_INSERT_HEAD(&arrays, array, link);
    pthread_mutex_unlock(&lock);
    return array->items;
}

static struct paged *find_array(const void *items)
{
    struct paged *array;
    pthread_mutex_lock(&lock);
    LIST_FOREACH (array, &arrays, link)
        if (array->items == items)
            break;
    pthread_mutex_unlock(&lock);
    assert(array);
    return array;
}

void paged_grow(void *items, size_t bytes)
{
    struct paged *array = find_array(items);
    assert(bytes <= array->most_bytes);
    if (!array->file || bytes <= array->grown_bytes)
        return;
    /* Reserving the blocks makes a full disk an error here, and not SIGBUS later. */
    bytes = MIN(roundup(bytes, GROWTH_BYTES), array->most_bytes);
    int cause =
        posix_fallocate(fileno(array->file), array->grown_bytes, bytes - array->grown_bytes);
    if (cause)
        fail_for_room(cause);
    array->grown_bytes = bytes;
}

void paged_prepare(void *items, size_t begin, size_t end)
{
    paged_grow(items, end);
    for (size_t at = begin; at < end; at += getpagesize())
        ((volatile char *)items)[at] = 0;
}

void *paged_allocate(size_t count, size_t size)
{
    void *items = paged_reserve(count * size);
    paged_grow(items, count * size);
    return items;
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *paged_make_room(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    char *larger = paged_allocate(MAX(2 * count, 1), size);
    for (size_t at = 0; at < count * size; at += GROWTH_BYTES) {
        memcpy(larger + at, (char *)items + at, MIN(count * size - at, GROWTH_BYTES));
        paged_trim();
    }
    paged_free(items);
    return larger;
}

void paged_free(void *items)
{
    if (!items)
        return;
    struct paged *array = find_array(items);
    pthread_mutex_lock(&lock);
    LIST_REMOVE(array, link);
    plain_bytes -= array->file ? 0 : array->most_bytes;
    pthread_mutex_unlock(&lock);
    if (array->file) {
        munmap(items, array->most_bytes);
        fclose(array->file);
    } else {
        free(items);
    }
    free(array);
}

/* Of all files that the process has mapped; -1 without /proc. */
static long resident_file_bytes(void)
{
    long pages = -1;
    FILE *statm = fopen("/proc/self/statm", "re");
    if (statm && fscanf(statm, "%*s %*s %ld", &pages) != 1) /* NOLINT(cert-err34-c) */
        pages = -1;
    if (statm)
        fclose(statm);
    return pages < 0 ? -1 : pages * getpagesize();
}

void paged_trim(void)
{
    static _Thread_local long faults_at_last_look;
    static long bytes_after_trim;
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    long faults = usage.ru_minflt + usage.ru_majflt;
    if (faults < faults_at_last_look + FAULTS_BETWEEN_LOOKS)
        return;
    faults_at_last_look = faults;
    pthread_mutex_lock(&lock);
    long bytes = resident_file_bytes();
    if (bytes < 0 || bytes > bytes_after_trim + RESIDENT_BYTES) {
        struct paged *array;
        LIST_FOREACH (array, &arrays, link)
            if (array->file)
                map_scratch_file(array);
        bytes_after_trim = resident_file_bytes();
    }
    pthread_mutex_unlock(&lock);
}
