/* Small dealings with the system that leave the program's stdio and signals alone. */
#ifndef INTERPOSE_BASE_SYSTEM_H
#define INTERPOSE_BASE_SYSTEM_H

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Blocks every signal that can wait, and returns the mask to restore. */
sigset_t hold_signals(void);
void restore_signals(const sigset_t *before);

/* Like open, but closed on exec and never numbered 0, 1 or 2: a program that has closed those may
 * still write to them. Open every file with this.
 */
int open_above_stdio(const char *path, int flags, mode_t mode);

/* Like opendir, through the above. */
DIR *open_folder(const char *path);

/* False once the program has closed descriptor 2, or put a file of its own there. */
bool stderr_is_original(void);

/* One line on stderr, while that is the original. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* Fills a buffer of PATH_MAX. False, with errno set, if the path does not fit. */
__attribute__((format(printf, 2, 3))) bool format_path(char *path, const char *format, ...);

/* Reads the start of a file and ends it with NUL. Returns its length: 0 if unreadable. */
__attribute__((format(printf, 3, 4))) size_t read_file(char *text, size_t size,
                                                       const char *path_format, ...);

struct process_status {
    pid_t parent;
    uint64_t start_ticks;
};

/* Zeroes if /proc does not tell. */
struct process_status process_status(pid_t pid);

/* Whether an entry of the environment, NAME=value, has that name. */
bool sets_variable(const char *entry, const char *name);

bool is_under_valgrind(void);

/* Replaces all but letters, digits, '.', '_' and '-', to make a part of a file name. */
void make_plain(char *name);

#endif
