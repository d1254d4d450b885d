/* The real versions of the libc functions that the library stands in front of. */
#ifndef INTERPOSE_ENTRY_LIBC_H
#define INTERPOSE_ENTRY_LIBC_H

#include <stdbool.h>

void *real_dlsym(void *handle, const char *name);
int real_dlclose(void *handle);

bool is_in_this_library(const void *address);

/* For dlsym.S. Returns the real dlsym to jump to, or NULL once it has set `answer`. */
void *filter_dlsym(void *handle, const char *name, const void *caller, void **answer);

#endif
