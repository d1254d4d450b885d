#include "report/cmd/output.h"

#include "report/base/clock.h"
#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/numbers.h"
#include "report/cmd/option_values.h"

#include <elf.h>
#include <errno.h>
#include <libgen.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

int choose_format(const char *named, const char *path, const char *const *formats, int usual)
{
    /* No verb writes those with no format, but a user may hope so. */
    static const char *const endings[][2] = {
        {".html", "html"},   {".htm", "html"},      {".json", "json"}, {".md", "markdown"},
        {".sarif", "sarif"}, {".xml", "junit"},     {".csv", "csv"},   {".json", "perfetto"},
        {".db", "sqlite"},   {".sqlite", "sqlite"}, {".pdf", ""},      {".png", ""},
        {".jpg", ""},        {".svg", ""},          {".doc", ""},      {".docx", ""},
        {".xls", ""},        {".xlsx", ""},         {".yaml", ""},     {".yml", ""},
        {".gz", ""},         {".zip", ""}};
    if (named)
        return choose("--format", named, formats);
    const char *ending = path ? strrchr(path, '.') : NULL;
    bool names_a_format = false;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i][0]) != 0)
            continue;
        names_a_format = true;
        for (int format = 0; formats[format]; format++)
            if (strcmp(formats[format], endings[i][1]) == 0)
                return format;
    }
    if (names_a_format && formats[usual])
        complain("warning: %s will hold plain %s, as this command cannot write %s files; --help "
                 "lists its formats",
                 path, formats[usual], ending);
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

/* No output of cltap's begins as a program does, so this never refuses to replace an earlier one.
 */
static void protect_program(const char *path)
{
    struct stat status;
    char start[SELFMAG] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return;
    bool is_program = fread(start, sizeof start, 1, file) == 1 &&
                      (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
    fclose(file);
    if (is_program)
        fail("writing %s would replace a program or a library; choose another name", path);
}

void require_writable(const char *option, const char *path)
{
    struct stat status;
    if (means_stdout(path))
        return;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        fail("%s %s is a folder; name a file", option, path);
    protect_program(path);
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
    protect_program(path);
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
