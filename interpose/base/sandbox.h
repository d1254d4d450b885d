/* What the program's own seccomp filters would do to our system calls.
 *
 * A filter may kill the process for a call that only we make. There is no safe way to try one, so
 * the filter is read as the program installs it. A filter that was inherited is not seen.
 */
#ifndef INTERPOSE_BASE_SANDBOX_H
#define INTERPOSE_BASE_SANDBOX_H

#include <linux/filter.h>
#include <sys/syscall.h>

#include "interpose/base/base.h"

/* Adds to the filters so far. NULL stands for strict mode, which allows us nothing. */
void sandbox_add_filter(const struct sock_fprog *filter);

bool sandbox_has_filter(void);

/* True if no filter can kill the process for this system call, such as SYS_openat, whatever its
 * arguments. The call may still be refused with an error.
 */
bool sandbox_allows(long call);

/* False if any filter forbids outright a call that recording cannot do without. */
bool sandbox_allows_recording(void);

#endif
