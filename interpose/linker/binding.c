/* Works out the dynamic linker's answer without asking it, which could deadlock: see modules.h.
 *
 * The linker looks first in the global scope, which begins with all that was loaded at the start,
 * and then in the module's own dependencies. For a Python extension, say, we search the preloads
 * behind ours and libc, then the extension, and then the copy of libOpenCL that its package brings.
 *
 * One thing cannot be read from outside: whether a library loaded later joined the global scope.
 * That matters only if several loaders came later, and only then do we ask.
 */
#include "interpose/linker/binding.h"

#include <stdlib.h>
#include <string.h>

#include "interpose/linker/libc.h"

struct library {
    struct loaded_object object;
    const char *soname;
    bool is_ours, is_queued;
    struct library *next_queued;
};

struct search {
    const struct loaded_object *module; /* or NULL for any loader */
    struct library *libraries;
    size_t count, capacity;
    struct target target;
    const void *first_found;
    bool is_in_doubt;
};

static bool count_library(const struct loaded_object *object, void *search)
{
    (void)object;
    ((struct search *)search)->capacity++;
    return false;
}

static bool list_library(const struct loaded_object *object, void *data)
{
    struct search *search = data;
    search->libraries[search->count++] = (struct library){
        .object = *object,
        .soname = dynamic_text(object, DT_SONAME, 0),
        .is_ours = object_holds(object, targets, 1),
    };
    return search->count == search->capacity;
}

static struct library *library_named(const struct search *search, const char *name)
{
    for (struct library *each = search->libraries; each < search->libraries + search->count; each++)
        if ((each->soname && strcmp(each->soname, name) == 0) ||
            strcmp(basename(each->object.path), basename(name)) == 0)
            return each;
    return NULL;
}

/* The program, its preloads and all that those need come first in the list. */
static struct library *first_loaded_later(const struct search *search)
{
    struct library *end = search->libraries + 1;
    for (const struct library *each = search->libraries; each < end; each++) {
        const char *name;
        for (size_t i = 0; (name = dynamic_text(&each->object, DT_NEEDED, i)); i++) {
            struct library *needed = library_named(search, name);
            if (needed && needed >= end)
                end = needed + 1;
        }
    }
    return end;
}

static void take_functions(struct search *search, const struct library *library)
{
    for (int function = 1; !library->is_ours && function < CLTAP_FUNCTION_COUNT; function++) {
        if (function_is_extension(function) || PEEK(search->target.real[function]))
            continue;
        void *real = exported_address(&library->object, function_names[function]);
        POKE(search->target.real[function], real);
        search->first_found = search->first_found ? search->first_found : real;
    }
}

/* Breadth first, as the linker goes. */
static void take_with_dependencies(struct search *search, struct library *root)
{
    root->is_queued = true;
    for (struct library *each = root, *last = root; each; each = each->next_queued) {
        take_functions(search, each);
        const char *name;
        for (size_t i = 0; (name = dynamic_text(&each->object, DT_NEEDED, i)); i++) {
            struct library *needed = library_named(search, name);
            if (needed && !needed->is_queued) {
                needed->is_queued = true;
                last = last->next_queued = needed;
            }
        }
    }
}

static bool is_loader(const struct library *library)
{
    return exported_symbol(&library->object, "clGetPlatformIDs") &&
           !exported_symbol(&library->object, "clTapJoinLoader");
}

static void search_libraries(struct search *search)
{
    struct library *later = first_loaded_later(search), *end = search->libraries + search->count;
    bool is_behind_us = false;
    for (const struct library *each = search->libraries; each < later; each++) {
        if (is_behind_us)
            take_functions(search, each);
        is_behind_us |= each->is_ours;
    }
    if (PEEK(search->target.real[CLTAP_clGetPlatformIDs]))
        return;

    struct library *root = NULL, *first_loader = NULL;
    size_t loaders = 0;
    for (struct library *each = search->libraries; each < end; each++) {
        if (search->module && each->object.bias == search->module->bias)
            root = each;
        if (each < later || !is_loader(each))
            continue;
        first_loader = first_loader ? first_loader : each;
        loaders += !exported_symbol(&each->object, "clIcdGetPlatformIDsKHR");
    }
    search->is_in_doubt = loaders > 1;
    root = search->module ? root : first_loader;
    if (root)
        take_with_dependencies(search, root);
}

/* Runs the whole search inside a visit of the first object, since nothing can be unloaded during a
 * visit.
 */
static bool search_while_listed(const struct loaded_object *first, void *data)
{
    (void)first;
    struct search *search = data;
    each_loaded_object(count_library, search);
    search->libraries = calloc(search->capacity, sizeof *search->libraries);
    search->is_in_doubt = !search->libraries;
    if (search->libraries) {
        each_loaded_object(list_library, search);
        search_libraries(search);
    }
    free(search->libraries);
    return true;
}

struct target *target_bound_to(const struct loaded_object *module)
{
    struct search search = {.module = module};
    each_loaded_object(search_while_listed, &search);
    struct target *global = search.is_in_doubt ? global_target() : NULL;
    if (global || !search.first_found)
        return global;
    const void *loader = PEEK(search.target.real[CLTAP_clGetPlatformIDs]);
    return target_add(&search.target, loader ? loader : search.first_found);
}

struct target *any_target(void)
{
    struct target *target = first_target();
    return target ? target : target_bound_to(NULL);
}
