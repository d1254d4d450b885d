/* Opening and mapping files that may be anything, and may shrink while they are read. */
#ifndef REPORT_TRACE_FILES_H
#define REPORT_TRACE_FILES_H

#include "report/base/memory.h"
#include "report/base/scratch.h"

#include <stdbool.h>
#include <stdio.h>

/* A descriptor, or -1 with the cause in `problem`. Never opens a FIFO or a device. */
int open_regular_file(const char *path, const char **problem);

/* The text of a regular file of at most `limit` bytes, or NULL with the cause in `problem`. */
char *read_text_file(struct pool *pool, const char *path, size_t limit, const char **problem);

/* NULL on failure, with errno set. Pages that the file later loses read as zeros. */
const unsigned char *map_file(int descriptor, size_t size);
void unmap_file(const unsigned char *bytes, size_t size);

/* The folder that holds a file; "." if the path names none. */
const char *parent_folder(struct pool *pool, const char *path);

/* With its parents, unless the name is taken. False on failure, with errno set. */
bool make_folder(const char *path);

#endif
