/* A target is where calls go on to: a loader, or the next layer. A process may hold several, so
 * each has entry points of its own.
 */
#ifndef INTERPOSE_LINKER_TARGETS_H
#define INTERPOSE_LINKER_TARGETS_H

#include "interpose/base/functions.h"

enum { MAX_TARGETS = 6 };

struct target {
    _Atomic(void *) real[CLTAP_FUNCTION_COUNT]; /* NULL where it lacks a function */
    const char *path;                           /* of the loader */
    const struct target *loader; /* the first target that differs from this only in extensions */
    const void *address;         /* within the loader */
    bool is_layer;
    atomic_bool is_kept_loaded;
};

/* A function of a target, for our own queries: nothing is recorded. */
#define DRIVER(target, name) ((name##_function *)PEEK((target)->real[CLTAP_##name]))

extern INTERNAL struct target targets[MAX_TARGETS];

/* Each of these gives NULL if there is no such target, or no room for another. */

/* What the global scope holds behind this library. This and the next ask the dynamic linker; for an
 * OpenCL call, use binding.h.
 */
struct target *global_target(void);

/* What a handle from dlopen holds. */
struct target *target_in_library(void *handle);

/* The first, of those already known, that is a loader. */
struct target *first_target(void);

/* The one, of those already known, that leads to `real`. */
struct target *target_with(enum cltap_function function, const void *real);

/* Like `target`, but with this extension function, which differs from driver to driver. */
struct target *target_for_extension(const struct target *target, enum cltap_function function,
                                    void *real);

/* Keeps a copy of the target, whose loader holds `loader_address`. */
struct target *target_add(struct target *target, const void *loader_address);

/* Keeps each target's loader from being unloaded: events that we hold outlive the program's
 * dlclose, and so must the code that releases them. This takes the dynamic linker's lock, so call
 * it only where the program is about to take that too.
 */
void targets_keep_loaded(void);

#endif
