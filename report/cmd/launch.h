/* Runs a program as a shell would, with our library loaded into it. */
#ifndef REPORT_CMD_LAUNCH_H
#define REPORT_CMD_LAUNCH_H

#include <stdbool.h>
#include <sys/types.h>

/* cltap's own failure, in a verb that otherwise ends with its program's status. */
enum { STATUS_RUN_FAILED = 125 };

enum via { VIA_PRELOAD, VIA_LAYER };

/* Fails if the library's path cannot stand in a list such as LD_PRELOAD. */
void require_preloadable(const char *library);

/* Changes this process's environment, keeping what is already preloaded or layered. */
void inject_library(const char *library, enum via via);

struct ending {
    bool started;
    int status;      /* 128 + the signal if it was killed; 126 or 127 if it did not start */
    bool has_exited; /* and was not killed */
    pid_t pid;
    time_t start_time;
};

/* Waits for it, and passes on the signals that are sent to this process alone. */
struct ending launch_program(char **command);

/* Replaces this process. Returns 126 or 127, after complaining, if it cannot. */
int become_program(char **command);

#endif
