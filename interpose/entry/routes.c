#include "interpose/entry/routes.h"

#include <dlfcn.h>
#include <string.h>

#include "interpose/base/locks.h"
#include "interpose/base/system.h"
#include "interpose/entry/libc.h"
#include "interpose/state/modules.h"

struct route routes[MAX_ROUTES];
static atomic_size_t route_count;

const char *const function_names[CLTAP_FUNCTION_COUNT] = {
#define CLTAP_FUNCTION(id, name, ...) [id] = #name,
#include "cltap/functions.def"
#undef CLTAP_FUNCTION
};

enum origin { ORIGIN_LOADER, ORIGIN_EXTENSION };

static const unsigned char origins[CLTAP_FUNCTION_COUNT] = {
#define CLTAP_FUNCTION(id, name, role, origin, ...) [id] = ORIGIN_##origin,
#include "cltap/functions.def"
#undef CLTAP_FUNCTION
};

static const enum cltap_function own_queries[] = {
    CLTAP_clGetPlatformInfo, CLTAP_clGetDeviceInfo,       CLTAP_clGetContextInfo,
    CLTAP_clGetKernelInfo,   CLTAP_clGetCommandQueueInfo, CLTAP_clGetMemObjectInfo,
    CLTAP_clGetImageInfo,    CLTAP_clGetEventInfo,        CLTAP_clGetEventProfilingInfo,
    CLTAP_clRetainEvent,     CLTAP_clReleaseEvent};

enum cltap_function function_named(const char *name)
{
    for (int function = 1; function < CLTAP_FUNCTION_COUNT; function++)
        if (strcmp(name, function_names[function]) == 0)
            return function;
    return 0;
}

bool function_is_extension(enum cltap_function function)
{
    return origins[function] == ORIGIN_EXTENSION;
}

static bool have_same_loader(const struct route *a, const struct route *b)
{
    for (int function = 1; function < CLTAP_FUNCTION_COUNT; function++)
        if (!function_is_extension(function) && PEEK(a->real[function]) != PEEK(b->real[function]))
            return false;
    return a->is_layer == b->is_layer;
}

/* Under LOCK_ROUTES. */
static struct route *append_copy(const struct route *route)
{
    if (route_count == MAX_ROUTES)
        return NULL;
    struct route *copy = &routes[route_count];
    for (int function = 1; function < CLTAP_FUNCTION_COUNT; function++)
        POKE(copy->real[function], function_is_extension(function) ? NULL : route->real[function]);
    copy->path = route->path;
    copy->is_layer = route->is_layer;
    copy->loader = route->loader ? route->loader : copy;
    route_count++;
    return copy;
}

/* A route to the same loader in which `function` is `real`, or can be made so. */
static struct route *find_or_append(const struct route *like, enum cltap_function function,
                                    void *real)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    struct route *route = NULL;
    lock(LOCK_ROUTES);
    for (size_t i = 0; i < route_count && !route; i++) {
        void *present = routes[i].real[function];
        if (have_same_loader(&routes[i], like) && (!present || present == real))
            route = &routes[i];
    }
    if (!route)
        route = append_copy(like);
    if (route)
        route->real[function] = real;
    unlock(LOCK_ROUTES);
    if (!route && !atomic_flag_test_and_set(&warned))
        say("this process has over %d OpenCL loaders, or drivers with one extension. Calls through "
            "the others are not recorded: hide those that it does not need.",
            MAX_ROUTES);
    return route;
}

/* Events that we hold outlive the program's dlclose, and so must the code that releases them. */
static const char *keep_loaded(const void *address)
{
    struct loaded_object object;
    if (!find_loaded_object(address, &object))
        return "";
    if (object.path[0])
        dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD);
    return object.path;
}

/* Stands in where a partial OpenCL lacks a function that we call ourselves. */
static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

struct route *route_add(struct route *route, const void *loader_address)
{
    route->path = keep_loaded(loader_address);
    keep_loaded(route->real[CLTAP_clGetEventInfo]);
    for (size_t i = 0; i < LENGTH(own_queries); i++)
        if (!route->real[own_queries[i]])
            route->real[own_queries[i]] = refuse;
    return find_or_append(route, CLTAP_clGetPlatformIDs, route->real[CLTAP_clGetPlatformIDs]);
}

struct route *route_for_extension(const struct route *route, enum cltap_function function,
                                  void *real)
{
    return find_or_append(route, function, real);
}

struct route *route_to_library(void *handle)
{
    struct route route = {.path = NULL};
    const void *first = NULL;
    for (int function = 1; function < CLTAP_FUNCTION_COUNT; function++) {
        if (function_is_extension(function))
            continue;
        void *real = real_dlsym(handle, function_names[function]);
        if (real && !is_in_this_library(real)) {
            route.real[function] = real;
            first = first ? first : real;
        }
    }
    struct route *added = first ? route_add(&route, first) : NULL;
    dlerror(); /* the program must not find our misses there */
    return added;
}

struct route *global_route(void)
{
    static _Atomic(struct route *) found;
    if (!found && real_dlsym(RTLD_NEXT, "clGetPlatformIDs"))
        found = route_to_library(RTLD_NEXT);
    else if (!found)
        dlerror();
    return found;
}

struct route *route_with(enum cltap_function function, const void *real)
{
    for (size_t i = 0; i < route_count; i++)
        if (!routes[i].is_layer && routes[i].real[function] == real)
            return &routes[i];
    return NULL;
}

static struct route *route_to_first_loaded_loader(void)
{
    struct route *route = NULL;
    struct loaded_object object;
    for (size_t i = 1; !route && nth_loaded_object(i, &object); i++) {
        void *real = symbol_seen_by(object.path, "clGetPlatformIDs");
        if (real && !is_in_this_library(real))
            route = route_seen_by(object.path);
    }
    return route;
}

struct route *any_route(void)
{
    for (size_t i = 0; i < route_count; i++)
        if (!routes[i].is_layer)
            return &routes[i];
    struct route *route = global_route();
    return route ? route : route_to_first_loaded_loader();
}

struct route *route_seen_by(const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    struct route *route = handle ? route_to_library(handle) : NULL;
    if (handle)
        real_dlclose(handle);
    dlerror();
    return route;
}

struct route *any_layer_route(void)
{
    for (size_t i = 0; i < route_count; i++)
        if (routes[i].is_layer)
            return &routes[i];
    return NULL;
}
