/* Arrays that may be far larger than memory should be, such as one with an item for each call.
 *
 * The first few megabytes of them are plain memory. The rest are scratch files that are mapped, so
 * they are used like any array and their addresses never change. Whoever works through one calls
 * paged_trim now and then, which hands the touched pages back to the kernel's file cache.
 */
#ifndef REPORT_BASE_PAGED_H
#define REPORT_BASE_PAGED_H

#include <stddef.h>

/* Zeroed. Each of these exits with a message if the scratch folder has no room. */
void *paged_allocate(size_t count, size_t size);
#define PAGED_ARRAY(type, length) ((type *)paged_allocate(length, sizeof(type)))

/* For an array whose length is not known yet: only what paged_grow has covered may be used. */
void *paged_reserve(size_t most_bytes);
void paged_grow(void *array, size_t bytes);

/* Grows it to `end`, and touches each page from `begin` on, which must not be in use yet. The
 * kernel takes as long to clear new pages as it takes to fill them, so this is worth doing on
 * another thread.
 */
void paged_prepare(void *array, size_t begin, size_t end);

/* As APPEND, for an ARRAY whose items are paged. They move as it grows. */
#define PAGED_APPEND(array)                                                                        \
    ((array).items = paged_make_room((array).items, (array).count, sizeof *(array).items),         \
     &(array).items[(array).count++])
void *paged_make_room(void *items, size_t count, size_t size);

void paged_free(void *array);

/* Looks at how much has been touched, and hands back the pages of every paged array if that is too
 * much. It usually takes one quick system call, so a loop can afford it every thousand items or so,
 * however far apart they lie. Other threads may go on using the arrays meanwhile.
 */
void paged_trim(void);

#endif
