#include "report/cmd/same_file.h"

#include "report/base/errors.h"
#include "report/load/load.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_inode(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static const char *folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", (int)(basename(path) - path), path);
    return folder;
}

bool is_same_file(const char *first, const char *second)
{
    char a[PATH_MAX], b[PATH_MAX];
    return is_same_inode(first, second) ||
           (strcmp(basename(first), basename(second)) == 0 &&
            is_same_inode(folder_of(first, a), folder_of(second, b)));
}

static bool has_ending_of_source(const char *path)
{
    static const char *const endings[] = {".c",   ".h",   ".cc",  ".cpp", ".cxx", ".c++", ".hh",
                                          ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".cu",
                                          ".py",  ".pyx", ".f",   ".for", ".f90", ".f95", ".f03",
                                          ".f08", ".rs",  ".go",  ".d",   ".zig"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static bool is_among_sources(const struct places *places, const char *path)
{
    EACH (caller, places->callers)
        for (size_t i = 0; i < caller->stack.count; i++)
            if (caller->stack.frames[i]->file && is_same_inode(caller->stack.frames[i]->file, path))
                return true;
    return false;
}

/* This reads the whole trace, so the name is asked first: replacing a report costs nothing. */
static void protect_sources(const char *trace_path, const char *output_path)
{
    if (!has_ending_of_source(output_path) || access(output_path, F_OK) != 0)
        return;
    struct model *model = model_load(trace_path, &(struct model_options){0});
    if (!model)
        return;
    bool is_source = is_among_sources(model->places, output_path);
    model_free(model);
    if (is_source)
        fail("writing %s would replace a source file of the program; choose another name",
             output_path);
}

void protect_trace(const char *trace_path, const char *output_path)
{
    char folder[PATH_MAX];
    if (!output_path)
        return;
    if (is_same_inode(output_path, trace_path) ||
        (is_trace_name(basename(output_path)) &&
         is_same_inode(folder_of(output_path, folder), trace_path)))
        fail("writing %s would spoil the trace; give -o another name", output_path);
    protect_sources(trace_path, output_path);
}
