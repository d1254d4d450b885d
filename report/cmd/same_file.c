#include "report/cmd/same_file.h"

#include "report/base/errors.h"
#include "report/trace/trace.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

void protect_trace(const char *trace_path, const char *output_path)
{
    char folder[PATH_MAX];
    if (output_path && (is_same_inode(output_path, trace_path) ||
                        (is_trace_name(basename(output_path)) &&
                         is_same_inode(folder_of(output_path, folder), trace_path))))
        fail("writing %s would spoil the trace; give -o another name", output_path);
}
