#include "report/base/installation.h"

#include "report/base/errors.h"
#include "report/base/numbers.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *library_path(void)
{
    /* In a build folder, and in an installed tree wherever it has been moved. */
    static const char *const places[] = {"libcltap.so", "../lib/cltap/libcltap.so"};
    static char found[PATH_MAX];
    char program[PATH_MAX] = "";
    const char *folder = dirname(realpath("/proc/self/exe", program));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char candidate[PATH_MAX + 32];
        snprintf(candidate, sizeof candidate, "%s/%s", folder, places[i]);
        if (realpath(candidate, found))
            return found;
    }
    complain("libcltap.so is in neither %s nor %s/../lib/cltap; install cltap again", folder,
             folder);
    return NULL;
}
