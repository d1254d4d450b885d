#include "interpose/trace/pages.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "interpose/base/readable.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14; older ones refuse it, and fault page by page */
#endif

static size_t lead_of(uint64_t place)
{
    return place % (size_t)getpagesize();
}

void *pages_map(int file, uint64_t offset, size_t size)
{
    size_t lead = lead_of(offset);
    char *mapping =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)(offset - lead));
    return mapping == MAP_FAILED ? NULL : mapping + lead;
}

void pages_unmap(void *start, size_t size)
{
    size_t lead = lead_of((uintptr_t)start);
    munmap((char *)start - lead, lead + size);
}

void pages_make_ready(void *start, size_t size)
{
    size_t lead = lead_of((uintptr_t)start);
    madvise((char *)start - lead, lead + size, MADV_POPULATE_WRITE);
}

bool pages_exist(const void *start, size_t size)
{
    int saved_errno = errno;
    bool exist = error_from_reading((uintptr_t)start + size - sizeof(uint32_t)) != EFAULT;
    errno = saved_errno;
    return exist;
}

void pages_detach(void *start, size_t size)
{
    size_t lead = lead_of((uintptr_t)start);
    (void)mmap((char *)start - lead, lead + size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}
