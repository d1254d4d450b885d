/* Runs a program again and again for `cltap try`: unseen, on the same input, and within a time. */
#ifndef REPORT_CMD_TRY_RUNS_H
#define REPORT_CMD_TRY_RUNS_H

#include "report/try/experiment.h"

struct runner {
    char **command;
    const char *check;  /* a shell command, or NULL */
    int64_t timeout_ns; /* 0 to choose one */
    struct pool *pool;

    const char *recorder, *applier;
    off_t input_offset;   /* where each run starts reading stdin; -1 if it gets none */
    int64_t first_run_ns; /* 0 until there has been one */
    struct last_words first_errors;
};

/* Each function fails, with the cause, if the program cannot be tried. */

/* Makes a folder for the runs' files, which is removed at the exit. */
void runner_start(struct runner *runner);

/* A struct program's `run`. */
struct run_result run_with_changes(void *runner, const struct tried_changes *changes,
                                   change_set set, bool is_timed, double done);

/* Returns the trace's folder. `variable` names a setting of the recorder's to turn on. */
const char *run_with_recorder(struct runner *runner, const char *variable);

/* On stderr. */
void show_last_words(const struct last_words *words);

#endif
