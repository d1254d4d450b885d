#include "report/symbols/source.h"

#include "report/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_LINE = 160, LARGEST_FILE = 16 << 20 };

struct file_times file_times_of(const struct stat *status)
{
    return (struct file_times){
        status->st_mtim.tv_sec * UINT64_C(1000000000) + status->st_mtim.tv_nsec,
        status->st_ctim.tv_sec * UINT64_C(1000000000) + status->st_ctim.tv_nsec};
}

static bool is_source_that_ran(const struct location *location)
{
    struct stat status;
    if (!location->source_limits || !location->file || stat(location->file, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    struct file_times times = file_times_of(&status);
    return times.written_ns <= location->source_limits->written_ns &&
           times.placed_ns <= location->source_limits->placed_ns;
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
    FILE *file =
        location->line && is_source_that_ran(location) ? fopen(location->file, "re") : NULL;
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
