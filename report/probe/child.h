/* Drivers are met only in child processes, so that one that crashes or hangs can be reported. */
#ifndef REPORT_PROBE_CHILD_H
#define REPORT_PROBE_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct child_job {
    void (*work)(void *data);
    void *data; /* copied to the child and back, so results in it hold no pointers */
    size_t size;
    int64_t timeout_ns; /* between steps */
    const char *task;   /* for a progress line; NULL for none */
    /* Set by run_in_child: */
    char problem[512]; /* "crashed (Segmentation fault)"; empty if all went well */
    int killed_by;     /* the signal, or 0 */
};

/* What the child prints goes to stderr. */
bool run_in_child(struct child_job *job);

/* In the child: */
void child_step(double fraction_done);
__attribute__((format(printf, 1, 2), noreturn)) void child_fail(const char *format, ...);

#endif
