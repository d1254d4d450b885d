/* Reading memory that is not ours, through pointers that may be wrong. */
#ifndef INTERPOSE_BASE_READABLE_H
#define INTERPOSE_BASE_READABLE_H

#include <string.h>

#include "interpose/base/base.h"

/* No page is smaller. */
enum { SMALLEST_PAGE = 4096 };

/* Has the kernel read an aligned word of 4 bytes. Returns 0 if it could, EFAULT if reading it
 * ourselves would raise a signal, or another error if it may not be asked. May change errno.
 */
int error_from_reading(uintptr_t word);

/* Costs a system call for each page, and may change errno. */
bool is_readable(uintptr_t address, size_t size);

static inline const void *pointer_to(uintptr_t address)
{
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr): they come as numbers */
}

__attribute__((no_sanitize("address", "thread"))) static inline uintptr_t word_at(uintptr_t address)
{
    typedef uintptr_t any_word __attribute__((aligned(1), may_alias));
    return *(const any_word *)pointer_to(address);
}

/* 0 if it cannot be read. */
static inline uintptr_t word_if_readable(uintptr_t address)
{
    return is_readable(address, sizeof address) ? word_at(address) : 0;
}

#endif
