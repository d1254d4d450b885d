#include "interpose/base/readable.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/base/sandbox.h"

/* It asks the kernel to move no waiters from one futex to another, which does nothing but read the
 * word. That needs no descriptor and, unlike mincore, also fails on a guard page.
 */
int error_from_reading(uintptr_t word)
{
    static int nowhere;
    if (!sandbox_allows(SYS_futex))
        return EPERM;
    bool was_read = syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &nowhere, 0) >= 0 ||
                    errno == EAGAIN;
    return was_read ? 0 : errno;
}

bool is_readable(uintptr_t address, size_t size)
{
    uintptr_t end = address + size;
    if (address < SMALLEST_PAGE || end < address)
        return false;
    for (uintptr_t page = address / SMALLEST_PAGE * SMALLEST_PAGE; page < end;
         page += SMALLEST_PAGE)
        if (error_from_reading(page))
            return false;
    return true;
}
