/* A library that links OpenCL. */
#define CL(name) name
#include "tests/recording/job.h"

#include <dlfcn.h>
#include <stdlib.h>

void plugin_job(void)
{
    run_job();
}

void *plugin_lookup(void *handle, const char *name)
{
    return dlsym(handle, name);
}

/* Loaded after the host's start, these run before cltap's constructor and after its destructor. */
__attribute__((constructor)) static void on_load(void)
{
    if (getenv("JOB_IN_CONSTRUCTOR"))
        run_job();
}

__attribute__((destructor)) static void on_unload(void)
{
    if (getenv("JOB_IN_DESTRUCTOR"))
        run_job();
}
