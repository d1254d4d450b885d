#include "interpose/stacks/module.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "interpose/base/registry.h"
#include "interpose/base/system.h"
#include "interpose/stacks/python.h"

enum { MAX_LOADED = 1024 };

static struct registry modules;
static _Atomic(struct module *) loaded[MAX_LOADED];
static atomic_size_t loaded_end; /* no slot from here on has been used */

static uint64_t key_of(const struct loaded_object *object)
{
    uint8_t id[CLTAP_MAX_BUILD_ID] = {0};
    uint64_t key = key_with(key_with(0, object->bias), (uintptr_t)object->segments);
    key = key_with_bytes(key, object->path, strlen(object->path));
    return key_with_bytes(key, id, read_build_id(object, id, sizeof id));
}

static struct module *examine(const struct loaded_object *object, uint64_t key)
{
    struct module *module = calloc(1, sizeof *module);
    char *path = strdup(object->path); /* the linker's copy does not outlast an unloading */
    if (!module || !path) {
        free(module);
        free(path);
        trace_note_no_memory();
        return NULL;
    }
    module->object = *object;
    module->object.path = path;
    module->has_build_id =
        read_build_id(object, (uint8_t[CLTAP_MAX_BUILD_ID]){0}, CLTAP_MAX_BUILD_ID);
    module->has_imports = find_opencl_imports(object, module->imports);
    module->is_driver = module->has_imports && exported_symbol(object, "clIcdGetPlatformIDsKHR");
    /* The name tells a loader from a plugin that has one linked in. */
    module->is_loader_or_layer =
        exported_symbol(object, "clInitLayer") || strstr(path, "libcltap") ||
        (strstr(path, "libOpenCL") && exported_symbol(object, "clGetPlatformIDs"));
    python_look_in(object);
    registry_add(&modules, &module->entry, key);
    return module;
}

static bool note_as_loaded(struct module *module)
{
    if (atomic_exchange(&module->is_loaded, true))
        return true;
    for (size_t i = 0; i < MAX_LOADED; i++) {
        if (!atomic_compare_exchange_strong(&loaded[i], &(struct module *){NULL}, module))
            continue;
        for (size_t end = loaded_end; end <= i;)
            atomic_compare_exchange_weak(&loaded_end, &end, i + 1);
        return true;
    }
    module->is_loaded = false;
    return false;
}

struct module *module_at(const void *address)
{
    struct loaded_object object;
    if (!find_loaded_object(address, &object))
        return NULL;
    uint64_t key = key_of(&object);
    struct module *module = registry_find(&modules, key);
    /* Without a build id, the file may have been rebuilt since it was unloaded. */
    if (!module || (!module->is_loaded && !module->has_build_id))
        module = examine(&object, key);
    return module && note_as_loaded(module) ? module : NULL;
}

static bool is_this_module(const struct loaded_object *object, void *data)
{
    const struct module *module = data;
    return object->segments == module->object.segments && key_of(object) == module->entry.key;
}

void modules_drop_unloaded(void (*forget)(struct module *))
{
    for (size_t i = 0; i < loaded_end; i++) {
        struct module *module = loaded[i];
        if (!module || each_loaded_object(is_this_module, module) ||
            !atomic_compare_exchange_strong(&loaded[i], &module, NULL))
            continue;
        forget(module);
        module->is_loaded = false;
    }
}

/* A module with no OpenCL imports was only returned to: its callee ended in a tail call. */
COLD const struct target *module_find_target(struct module *module)
{
    const struct target *target =
        module && module->has_imports ? target_bound_to(&module->object) : NULL;
    target = target ? target : any_target();
    if (module)
        module->target = target;
    return target;
}

/* In /proc/self/maps a line feed reads as \012, and so does a name that really holds those four
 * characters. If that file exists, it is meant.
 */
static void restore_line_feeds(char *path)
{
    static const char escaped[] = "\\012";
    if (!strstr(path, escaped) || access(path, F_OK) == 0)
        return;
    for (char *at = path; (at = strstr(at, escaped));) {
        const char *rest = at + strlen(escaped);
        *at++ = '\n';
        memmove(at, rest, strlen(rest) + 1);
    }
}

/* Finds the absolute path of a module that was loaded by a relative one, which a chdir since then
 * would have made wrong.
 */
static bool find_mapped_file(const void *address, char *path)
{
    int descriptor = open_above_stdio("/proc/self/maps", O_RDONLY, 0);
    FILE *maps = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!maps) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool found = false;
    while (!found && fgets(path, PATH_MAX, maps)) {
        char *rest, *name = strchr(path, '/');
        uintptr_t start = strtoull(path, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        found = name && start <= (uintptr_t)address && (uintptr_t)address < end;
        if (found) {
            name[strcspn(name, "\n")] = '\0';
            memmove(path, name, strlen(name) + 1);
            restore_line_feeds(path);
        }
    }
    fclose(maps);
    return found;
}

static void define(struct writer *writer, uint32_t id, const struct loaded_object *object)
{
    struct cltap_module record = {.id = id};
    size_t length = read_build_id(object, record.build_id, sizeof record.build_id);
    writer_append(writer, CLTAP_RECORD_MODULE, (unsigned)length, &record, sizeof record);

    char path[PATH_MAX];
    bool is_resolved = object->path[0] != '/' && find_mapped_file(object->segments, path);
    writer_append_text(writer, CLTAP_TEXT_MODULE_PATH, id, is_resolved ? path : object->path);
}

/* Threads that race here define it twice, which does no harm. */
uint32_t module_id(struct writer *writer, struct module *module)
{
    uint64_t defined_as = module->defined_as;
    if (defined_as && defined_as >> 32 == trace_generation)
        return (uint32_t)defined_as;
    uint32_t id = trace_new_ids(ID_OBJECT, 1);
    define(writer, id, &module->object);
    module->defined_as = (uint64_t)trace_generation << 32 | id;
    return id;
}
