#include "report/cmd/output.h"

#include "report/base/clock.h"
#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/numbers.h"
#include "report/cmd/option_values.h"

#include <errno.h>
#include <libgen.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

int choose_format(const char *named, const char *path, const char *const *formats, int usual)
{
    static const char *const endings[][2] = {
        {".html", "html"},   {".htm", "html"},     {".json", "json"}, {".md", "markdown"},
        {".sarif", "sarif"}, {".xml", "junit"},    {".csv", "csv"},   {".json", "perfetto"},
        {".db", "sqlite"},   {".sqlite", "sqlite"}};
    if (named)
        return choose("--format", named, formats);
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        for (int format = 0; formats[format]; format++)
            if (strcasecmp(ending, endings[i][0]) == 0 &&
                strcmp(formats[format], endings[i][1]) == 0)
                return format;
    return usual;
}

bool means_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

bool is_plain_or_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

void require_writable(const char *option, const char *path)
{
    struct stat status;
    if (means_stdout(path))
        return;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        fail("%s %s is a folder; name a file", option, path);
    if (is_plain_or_absent(path) ? access(dirname(strdupa(path)), W_OK) != 0
                                 : access(path, W_OK) != 0 && errno != ENOENT)
        fail("cannot write %s: %s; choose another place with %s", path, strerror(errno), option);
}

static char *unfinished_path;

static void remove_unfinished(void)
{
    if (unfinished_path)
        unlink(unfinished_path);
}

struct output output_open(const char *path)
{
    if (means_stdout(path))
        return (struct output){.stream = stdout, .path = "standard output"};
    struct output output = {.path = path};
    if (is_plain_or_absent(path)) {
        size_t size = strlen(path) + 32;
        output.partial_path = NEW_ARRAY(char, size);
        /* A container gives every run the same pid, and a killed run leaves its file behind. */
        snprintf(output.partial_path, size, "%s.%d-%x.partial", path, getpid(),
                 (unsigned)monotonic_ns());
        unfinished_path = output.partial_path;
        atexit(remove_unfinished);
    }
    output.stream = output.partial_path ? fopen(output.partial_path, "wxe") : fopen(path, "we");
    if (!output.stream)
        fail("cannot write %s: %s; choose another place with -o", path, strerror(errno));
    /* Once the analysis has started threads, stdio would lock for each of jansson's small writes.
     */
    __fsetlocking(output.stream, FSETLOCKING_BYCALLER);
    return output;
}

void output_close(struct output *output)
{
    int failed = ferror(output->stream);
    failed |= output->stream == stdout ? fflush(stdout) : fclose(output->stream);
    if (failed || (output->partial_path && rename(output->partial_path, output->path) != 0))
        fail("cannot write %s: %s", output->path, strerror(errno));
    if (unfinished_path == output->partial_path)
        unfinished_path = NULL;
    free(output->partial_path);
}
