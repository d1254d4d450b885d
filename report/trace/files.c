#include "report/trace/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int open_regular_file(const char *path, const char **problem)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        *problem = S_ISDIR(status.st_mode)    ? "it is a folder"
                   : S_ISFIFO(status.st_mode) ? "it is a pipe, not a file"
                                              : "it is a device or socket, not a file";
        return -1;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        *problem = strerror(errno);
    return descriptor;
}

char *read_text_file(struct pool *pool, const char *path, size_t limit, const char **problem)
{
    int descriptor = open_regular_file(path, problem);
    if (descriptor < 0)
        return NULL;
    char *text = NULL;
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < 0 || (size_t)size > limit) {
        *problem = pool_printf(pool, "it is over the limit of %zu MiB", limit >> 20);
    } else {
        text = POOL_ARRAY(pool, char, size + 1);
        if (pread(descriptor, text, size, 0) < 0) {
            *problem = strerror(errno);
            text = NULL;
        }
    }
    close(descriptor);
    return text;
}

struct mapping {
    const unsigned char *bytes;
    size_t size;
};

static ARRAY(struct mapping) mappings;
static struct sigaction earlier_action;
static size_t page_size;

/* Reading past the end of a mapped file raises SIGBUS. Zeros in its place end the walk instead. */
static void replace_lost_page(int number, siginfo_t *info, void *context)
{
    (void)context;
    unsigned char *page = info->si_addr;
    page -= (uintptr_t)page % page_size;
    EACH (mapping, mappings) {
        size_t offset = (uintptr_t)page - (uintptr_t)mapping->bytes;
        if (offset < mapping->size &&
            mmap(page, mapping->size - offset, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                 -1, 0) != MAP_FAILED)
            return;
    }
    sigaction(number, &earlier_action, NULL);
    raise(number);
}

const unsigned char *map_file(int descriptor, size_t size)
{
    const unsigned char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    if (mappings.count == 0) {
        page_size = sysconf(_SC_PAGESIZE);
        struct sigaction action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
        sigaction(SIGBUS, &action, &earlier_action);
    }
    *APPEND(mappings) = (struct mapping){bytes, size};
    return bytes;
}

void unmap_file(const unsigned char *bytes, size_t size)
{
    munmap((void *)bytes, size);
    for (size_t i = mappings.count; i-- > 0;) {
        if (mappings.items[i].bytes == bytes) {
            mappings.items[i] = mappings.items[--mappings.count];
            break;
        }
    }
    if (mappings.count == 0)
        sigaction(SIGBUS, &earlier_action, NULL);
}

const char *parent_folder(struct pool *pool, const char *path)
{
    return dirname(pool_printf(pool, "%s", path));
}

bool make_folder(const char *path)
{
    char *parent = strdupa(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}
