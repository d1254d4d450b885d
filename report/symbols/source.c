#include "report/symbols/source.h"

#include "report/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LONGEST_LINE = 160, LARGEST_FILE = 16 << 20 };

uint64_t changed_unix_ns(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
}

/* Runs of white space become one space, and none is left at either end. */
static void squeeze(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++) {
        if (!isspace((unsigned char)*from))
            *to++ = *from;
        else if (to > line && from[1] && !isspace((unsigned char)from[1]))
            *to++ = ' ';
    }
    *to = '\0';
}

static const char *cut_short(struct pool *pool, const char *line)
{
    int length = strnlen(line, LONGEST_LINE);
    /* Half a character of UTF-8 would be shown as an invalid byte. */
    while (length > 0 && (line[length] & 0xc0) == 0x80)
        length--;
    return line[length] ? pool_printf(pool, "%.*s...", length, line) : line;
}

const char *source_line(struct pool *pool, const struct location *location)
{
    uint64_t changed_ns = location->file && location->line ? changed_unix_ns(location->file) : 0;
    FILE *file =
        changed_ns && changed_ns <= location->built_unix_ns ? fopen(location->file, "re") : NULL;
    if (!file)
        return NULL;
    char *line = NULL;
    size_t size = 0;
    uint32_t number = 0;
    while (number < location->line && ftell(file) < LARGEST_FILE && getline(&line, &size, file) > 0)
        number++;
    fclose(file);
    const char *text = NULL;
    if (number == location->line) {
        char *start = line + byte_order_mark_length(line);
        squeeze(start);
        text = printable_text(pool, cut_short(pool, start));
    }
    free(line);
    return text && *text ? text : NULL;
}
