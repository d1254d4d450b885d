#include "report/symbols/ownership.h"

#include "report/base/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool matches_any(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

/* cltap 0.1 passed over these too, so adding one changes what its baselines mean. */
static bool is_binding_code(const char *module_path, const struct location *location)
{
    static const char *const module_paths[] = {"*/pyopencl/*", NULL};
    static const char *const modules[] = {
        "python",      "python[23]*",   "libpython[23]*", "_ctypes.*",    "_cffi_backend.*",
        "libffi[.-]*", "libc.so*",      "libc-2.*",       "libpthread*",  "ld-linux*",
        "libgcc_s.*",  "libstdc++.so*", "libc++.so*",     "libgomp[.-]*", NULL};
    static const char *const files[] = {"*/opencl.hpp",      "*/cl2.hpp",       "*/cl.hpp",
                                        "*/boost/compute/*", "*/include/c++/*", NULL};
    static const char *const functions[] = {
        "cl::*",  "boost::compute::*", "pyopencl::*", "pybind11::*", "nanobind::*",
        "std::*", "__gnu_cxx::*",      "_start",      NULL};
    return matches_any(module_path, module_paths) || matches_any(location->module, modules) ||
           matches_any(location->file, files) || matches_any(location->function, functions);
}

/* conda puts a list of its packages beside each environment's lib and include. */
static bool is_in_conda_environment(const char *path)
{
    static const char *const folders[] = {"/lib/", "/include/", NULL};
    bool is_inside = false;
    for (const char *const *folder = folders; path && *folder && !is_inside; folder++) {
        const char *found = strstr(path, *folder);
        char list[PATH_MAX];
        is_inside = found &&
                    snprintf(list, sizeof list, "%.*s/conda-meta", (int)(found - path), path) <
                        (int)sizeof list &&
                    access(list, F_OK) == 0;
    }
    return is_inside;
}

enum ownership native_ownership(const char *module_path, const struct location *location)
{
    static const char *const module_paths[] = {"/usr/lib*", "/lib*/*",         "/usr/bin/*",
                                               "/bin/*",    "/usr/local/lib*", "*/site-packages/*",
                                               NULL};
    static const char *const files[] = {
        "/usr/include/*",      "/usr/local/include/*", "/rustc/*",  "*/.cargo/registry/*",
        "*/vcpkg_installed/*", "*/.conan*/*",          "*/_deps/*", NULL};
    /* Test frameworks are often copied into the project, or built with it. */
    static const char *const functions[] = {"testing::*", "Catch::*", "boost::*", NULL};
    if (is_binding_code(module_path, location))
        return CODE_OF_BINDING;
    if (matches_any(module_path, module_paths) || matches_any(location->file, files) ||
        matches_any(location->function, functions) || is_in_conda_environment(module_path) ||
        is_in_conda_environment(location->file))
        return CODE_OF_LIBRARY;
    return location->line ? CODE_OF_USER : CODE_WITHOUT_LINES;
}

enum ownership script_ownership(const char *file)
{
    static const char *const bindings[] = {"*-packages/pyopencl/*", "*-packages/pytools/*", NULL};
    static const char *const typed[] = {"<string>", "<stdin>", "<*python-input-*>", NULL};
    static const char *const libraries[] = {"*/site-packages/*", "*/dist-packages/*", NULL};
    static const char *const runtime[] = {"*/lib*/python3.*/*", "<*>*", NULL};
    if (matches_any(file, bindings))
        return CODE_OF_BINDING;
    /* An installed program is started by a stub in bin, which has no suffix. */
    if (matches_any(file, libraries) ||
        (fnmatch("*/bin/*", file, 0) == 0 && fnmatch("*.py", file, 0) != 0))
        return CODE_OF_LIBRARY;
    return matches_any(file, runtime) && !matches_any(file, typed) ? CODE_OF_BINDING : CODE_OF_USER;
}

const char *script_folder_like(const char *file)
{
    enum ownership ownership = script_ownership(file);
    return ownership == CODE_OF_BINDING   ? "/lib/python3.x/"
           : ownership == CODE_OF_LIBRARY ? "/site-packages/"
                                          : "";
}

/* A pattern matches whole parts of a path: "src/gpu" is any such folder, with all that it holds. */
static bool matches_path(const char *pattern, const char *path)
{
    for (const char *part = path; part; part = *pattern == '/' ? NULL : strchr(part, '/')) {
        part += *pattern != '/' && *part == '/';
        if (fnmatch(pattern, part, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

static bool matches_code(const char *pattern, const char *module_path,
                         const struct location *location)
{
    return matches_path(pattern, location->file ? location->file : module_path) ||
           (location->module && fnmatch(pattern, location->module, 0) == 0) ||
           (location->function && fnmatch(pattern, location->function, 0) == 0);
}

/* Whether the code is a package's that merely lies somewhere below the folder. If the folder is
 * itself within the package, the user means that package.
 */
static bool lies_in_package_below(const char *folder, const char *module_path,
                                  const struct location *location)
{
    const char *path = location->file ? location->file : text_or(module_path, "");
    const char *packages = strstr(path, "-packages/");
    if (strlen(folder) >= strlen(path))
        return false;
    return packages ? packages > path + strlen(folder) : location->ownership == CODE_OF_BINDING;
}

enum ownership chosen_ownership(const struct symbol_options *options, const char *module_path,
                                const struct location *location, bool *used)
{
    enum ownership ownership = location->ownership;
    EACH (pattern, options->own_code) {
        bool matches = matches_code(*pattern, module_path, location);
        /* A project's folder may also hold its virtualenv, or its copy of a binding. */
        if (matches && (**pattern != '/' || location->ownership >= CODE_WITHOUT_LINES ||
                        !lies_in_package_below(*pattern, module_path, location)))
            ownership = CODE_CHOSEN;
        *used++ |= matches;
    }
    EACH (pattern, options->library_code) {
        bool matches = matches_code(*pattern, module_path, location);
        if (matches)
            ownership = location->ownership == CODE_OF_BINDING ? CODE_OF_BINDING : CODE_OF_LIBRARY;
        *used++ |= matches;
    }
    return ownership;
}
