#include "report/probe/checkup.h"

#include "report/base/text.h"
#include "report/trace/files.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUBJECT "Driver"

struct driver {
    char library[PATH_MAX];
    cl_uint platforms;
};

static void start_driver(void *data)
{
    struct driver *driver = data;
    void *library = dlopen(driver->library, RTLD_LAZY);
    if (!library)
        child_fail("cannot be opened: %s", dlerror());
    void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    typeof(clGetPlatformIDs) *list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (!list)
        child_fail("is no OpenCL driver");
    list(0, NULL, &driver->platforms);
}

/* `origin` is the file or variable that names the library. */
static void check_library(struct checkup *checkup, const char *library, const char *origin)
{
    struct driver driver = {0};
    snprintf(driver.library, sizeof driver.library, "%s", library);
    struct child_job job = {.work = start_driver,
                            .data = &driver,
                            .size = sizeof driver,
                            .timeout_ns = checkup->timeout_ns};
    if (!run_in_child(&job))
        add_check(checkup, HEALTH_WARNING, SUBJECT,
                  pool_printf(checkup->pool, "Install it again, or take it out of %s.", origin),
                  "%s %s", library, job.problem);
    else if (!driver.platforms)
        add_check(checkup, HEALTH_WARNING, SUBJECT,
                  "If its hardware is here, check that its kernel module is loaded and that you "
                  "may open its files in /dev.",
                  "%s, from %s, offers no platform", library, origin);
    else
        add_check(checkup, HEALTH_OK, SUBJECT, NULL, "%s, from %s", library, origin);
}

static void check_icd_file(struct checkup *checkup, const char *path)
{
    const char *problem = "it names no library";
    char *library = read_text_file(checkup->pool, path, PATH_MAX, &problem);
    if (library)
        library[strcspn(library, "\n")] = '\0';
    if (library && *library)
        check_library(checkup, library, path);
    else
        add_check(checkup, HEALTH_WARNING, SUBJECT, "Install the driver again.",
                  "cannot use %s: %s", path, problem);
}

static void check_folder(struct checkup *checkup, const char *folder)
{
    glob_t files = {0};
    glob(pool_printf(checkup->pool, "%s/*.icd", folder), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        check_icd_file(checkup, files.gl_pathv[i]);
    globfree(&files);
}

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* The Khronos loader takes a list of libraries and a folder; ocl-icd a folder, file or library. */
void check_drivers(struct checkup *checkup, const struct discovery *discovery)
{
    struct pool *pool = checkup->pool;
    size_t checks_before = checkup->checks.count;
    const char *folder = "/etc/OpenCL/vendors";
    if (discovery->is_khronos_loader) {
        char *names = pool_printf(pool, "%s", variable_or("OCL_ICD_FILENAMES", ""));
        for (char *name; (name = strsep(&names, ":"));)
            if (*name)
                check_library(checkup, name, "OCL_ICD_FILENAMES");
    } else {
        folder = variable_or("OPENCL_VENDOR_PATH", folder);
    }
    const char *choice = variable_or("OCL_ICD_VENDORS", folder);
    const char *in_folder = pool_printf(pool, "%s/%s", folder, choice);
    struct stat status;
    if (choice == folder || discovery->is_khronos_loader ||
        (stat(choice, &status) == 0 && S_ISDIR(status.st_mode)))
        check_folder(checkup, choice);
    else if (strcmp(text_or(strrchr(choice, '.'), ""), ".icd") != 0)
        check_library(checkup, choice, "OCL_ICD_VENDORS");
    else
        check_icd_file(checkup,
                       !strchr(choice, '/') && access(in_folder, F_OK) == 0 ? in_folder : choice);
    if (checkup->checks.count == checks_before)
        add_check(checkup, HEALTH_WARNING, SUBJECT, NULL, "no .icd file in %s names one", choice);
}
