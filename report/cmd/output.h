/* Where a verb writes its result, and in which format. */
#ifndef REPORT_CMD_OUTPUT_H
#define REPORT_CMD_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* The index in `formats` of the one that is `named`; with no name, of the one that the ending of
 * `path` stands for, or else `usual`, with a warning if the ending promises another. Both may be
 * NULL.
 */
int choose_format(const char *named, const char *path, const char *const *formats, int usual);

/* Whether the path is NULL or "-". */
bool means_stdout(const char *path);

/* Such a path is replaced by renaming. A link, a pipe or a device is written through instead. */
bool is_plain_or_absent(const char *path);

/* Fails if the file could not be written. It is for before long work, which would be lost. */
void require_writable(const char *option, const char *path);

/* An output file appears whole or not at all, so a failure leaves an older one as it was. */
struct output {
    FILE *stream;
    const char *path;
    char *partial_path; /* NULL for stdout, a pipe or a device */
};

/* Both fail with the cause. A program or a library is never replaced. */
struct output output_open(const char *path);
void output_close(struct output *output);

#endif
