/* How a program tells us of its scopes: through <cltap.h>, or without knowing, as pytest does. */
#include "interpose/scopes/scopes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "interpose/linker/libc.h"

EXPORTED void cltap_enter_range(const char *name)
{
    range_enter(name);
}

EXPORTED void cltap_leave_range(void)
{
    range_leave();
}

static struct {
    __typeof__(&setenv) setenv;
    __typeof__(&unsetenv) unsetenv;
} real;

/* Each wrapper calls this too, since another library's constructor may run before this one. */
__attribute__((constructor)) static void find_real_functions(void)
{
    if (real.unsetenv)
        return;
    real.setenv = real_dlsym(RTLD_NEXT, "setenv");
    real.unsetenv = real_dlsym(RTLD_NEXT, "unsetenv");
}

static int changed(int result, const char *name)
{
    if (result == 0 && strcmp(name, PYTEST_VARIABLE) == 0) {
        int saved_errno = errno;
        tests_note_pytest(getenv(name));
        errno = saved_errno;
    }
    return result;
}

EXPORTED int setenv(const char *name, const char *value, int replaces)
{
    find_real_functions();
    return changed(real.setenv(name, value, replaces), name);
}

EXPORTED int unsetenv(const char *name)
{
    find_real_functions();
    return changed(real.unsetenv(name), name);
}
