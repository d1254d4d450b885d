/* A route is where calls go on to: a loader, or the next layer. A process may hold several, so
 * each has entry points of its own.
 */
#ifndef INTERPOSE_ENTRY_ROUTES_H
#define INTERPOSE_ENTRY_ROUTES_H

#include "interpose/base/base.h"
#include "interpose/base/opencl.h"

enum { MAX_ROUTES = 6 };

struct route {
    _Atomic(void *) real[CLTAP_FUNCTION_COUNT]; /* NULL where it lacks a function */
    const char *path;                           /* of the loader */
    const struct route *loader; /* the first route that differs from this only in extensions */
    bool is_layer;
};

/* A function of a route, for our own queries: nothing is recorded. */
#define DRIVER(route, name) ((name##_function *)PEEK((route)->real[CLTAP_##name]))

extern INTERNAL struct route routes[MAX_ROUTES];
extern INTERNAL const char *const function_names[CLTAP_FUNCTION_COUNT];

/* 0 if it has no row. */
enum cltap_function function_named(const char *name);
bool function_is_extension(enum cltap_function function);

/* Each of these gives NULL if there is no such route, or no room for another. */

/* To what the global scope holds behind this library. */
struct route *global_route(void);

/* To what a handle from dlopen holds. */
struct route *route_to_library(void *handle);

/* To what a loaded library and its dependencies hold. */
struct route *route_seen_by(const char *path);

/* To any loader in the process, for a caller that cannot be told. */
struct route *any_route(void);

/* The first that leads from our layer to the next. */
struct route *any_layer_route(void);

/* The one, of those already known, that leads to `real`. */
struct route *route_with(enum cltap_function function, const void *real);

/* Like `route`, but with this extension function, which differs from driver to driver. */
struct route *route_for_extension(const struct route *route, enum cltap_function function,
                                  void *real);

/* Keeps a copy of the route, and the library that holds `loader_address` loaded. */
struct route *route_add(struct route *route, const void *loader_address);

#endif
