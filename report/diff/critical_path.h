/* The chain of calls, commands and host code that each process's end had to wait for. Work that is
 * hidden behind other work is not on it, and its parts add up to the processes' times.
 */
#ifndef REPORT_DIFF_CRITICAL_PATH_H
#define REPORT_DIFF_CRITICAL_PATH_H

#include "report/model/model.h"

struct critical_path {
    int64_t *call_ns;      /* by call; for a command, with its lags and its time on the device */
    int64_t *host_code_ns; /* by the site of the next call; one more entry for the end */
    int64_t profiler_ns;
    int64_t untimed_ns; /* waiting for commands that have no device times to tell them apart */
};

struct critical_path critical_path_find(const struct model *model);
void critical_path_free(struct critical_path *path);

#endif
