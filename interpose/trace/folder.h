/* Which folder a run's traces go to. */
#ifndef INTERPOSE_TRACE_FOLDER_H
#define INTERPOSE_TRACE_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>

/* Fills a buffer of PATH_MAX with the name of a process's nth trace. An exec keeps the pid, and
 * hosts may share the folder. False if it does not fit.
 */
bool trace_file_path(char *path, const char *in_folder, pid_t pid, int number);

/* Its absolute path, made if it can be. A failure shows when a file is created there. */
const char *run_folder(void);

/* The errno with which making it failed, or 0. */
int run_folder_error(void);

#endif
