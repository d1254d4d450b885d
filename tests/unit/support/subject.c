#include "tests/unit/support/subject.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct subject_call latest;

const char *subject_path(const char *name)
{
    static struct pool *pool;
    pool = pool ? pool : pool_create();
    char *program = realpath("/proc/self/exe", NULL);
    const char *path =
        pool_printf(pool, "%.*ssubjects/%s", (int)(basename(program) - program), program, name);
    free(program);
    return path;
}

static void probe(int line)
{
    latest.return_address = (uintptr_t)__builtin_return_address(0);
    latest.line = line;
}

static void read_build_id(struct module_identity *module)
{
    int descriptor = open(module->path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > 0)
        memcpy(module->build_id, id, module->build_id_size = size);
    elf_end(elf);
    close(descriptor);
}

struct subject_call call_subject(const char *name, const char *function)
{
    latest = (struct subject_call){.module.path = subject_path(name)};
    void *library = dlopen(latest.module.path, RTLD_NOW);
    void (*call)(void (*)(int)) = library ? dlsym(library, function) : NULL;
    struct link_map *map;
    if (!call || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
        fprintf(stderr, "%s; run 'make test-tools'\n", dlerror());
        abort();
    }
    call(probe);
    latest.return_address -= map->l_addr;
    dlclose(library);
    read_build_id(&latest.module);
    return latest;
}
