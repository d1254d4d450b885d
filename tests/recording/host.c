/* A program that does not link OpenCL. Each pair of arguments is a step: a verb and a library. */
#include <dlfcn.h>
#include <err.h>
#include <string.h>

static void *library;
#define CL(name) ((__typeof__(&(name)))dlsym(library, #name))
#include "tests/recording/job.h"

static void *load(const char *path, int flags)
{
    void *handle = dlopen(path, RTLD_NOW | flags);
    if (!handle)
        errx(1, "%s", dlerror());
    return handle;
}

static void run_plugin(const char *path, int flags)
{
    library = load(path, flags);
    ((void (*)(void))dlsym(library, "plugin_job"))();
}

static void show_owner(const char *how, const char *name, const void *address)
{
    const char *error = dlerror();
    Dl_info owner;
    printf("%s %s: %s, %s\n", how, name,
           !address                                    ? "missing"
           : name[0] != 'c' && dladdr(address, &owner) ? basename(owner.dli_fname)
                                                       : "found",
           error ? "an error" : "no error");
}

/* What RTLD_NEXT and RTLD_DEFAULT find depends on who asks. */
static void show_lookups(const char *plugin)
{
    static const char *const names[] = {"puts", "plugin_job", "clFinish", "clNothing",
                                        "clHostMemAllocINTEL"};
    void *(*ask_in_plugin)(void *, const char *) = NULL, *self = load(NULL, 0);
    if (*plugin)
        ask_in_plugin = dlsym(load(plugin, 0), "plugin_lookup");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        show_owner("default", names[i], dlsym(RTLD_DEFAULT, names[i]));
        show_owner("next", names[i], dlsym(RTLD_NEXT, names[i]));
        show_owner("self", names[i], dlsym(self, names[i]));
        if (!ask_in_plugin)
            continue;
        show_owner("plugin's default", names[i], ask_in_plugin(RTLD_DEFAULT, names[i]));
        show_owner("plugin's next", names[i], ask_in_plugin(RTLD_NEXT, names[i]));
    }
}

/* A job through dlsym in `scope`, once the library is loaded. */
static void run_in_scope(const char *path, void *scope)
{
    load(path, RTLD_GLOBAL);
    library = scope;
    run_job();
}

static void take_step(const char *verb, const char *path)
{
    if (strcmp(verb, "dlsym") == 0) {
        library = load(path, 0);
        run_job();
    } else if (strcmp(verb, "default") == 0 || strcmp(verb, "next") == 0) {
        run_in_scope(path, verb[0] == 'd' ? RTLD_DEFAULT : RTLD_NEXT);
    } else if (strcmp(verb, "plugin") == 0 || strcmp(verb, "deepbind") == 0) {
        run_plugin(path, verb[0] == 'd' ? RTLD_DEEPBIND : 0);
    } else if (strcmp(verb, "close") == 0) {
        dlclose(library);
    } else if (strcmp(verb, "lookups") == 0) {
        show_lookups(path);
    } else {
        errx(2, "no such step: %s", verb);
    }
}

/* Loaders do not free what they find. */
int __lsan_is_turned_off(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        take_step(argv[i], argv[i + 1]);
    return 0;
}
