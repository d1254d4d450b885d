/* The folder that a run is recorded into, and the report that is left there. */
#ifndef REPORT_CMD_RUN_FOLDER_H
#define REPORT_CMD_RUN_FOLDER_H

#include "report/cmd/launch.h"
#include "report/render/formats.h"

#define REPORT_NAME "report.txt"
#define REPORT_LOCK_NAME ".report.lock"

void visit_traces(const char *folder, void (*visit)(const char *path, void *data), void *data);
size_t count_traces(const char *folder);

/* False if the file is too short or cannot be read. The header is not checked. */
bool read_trace_header(const char *path, struct cltap_header *header);

/* Where a report on one process goes. */
const char *own_report_path(struct pool *pool, const char *trace_file);

/* Adds to the traces what the library could not see of how the program ended. */
void note_ending(const char *folder, struct ending ending);

/* Makes the folder and its parents. Fails with the cause. */
void make_run_folder(const char *folder);

/* Removes traces, their saved sites and reports, and nothing else. */
void clear_run_folder(const char *folder);

/* Locks an open file. False if another process keeps it. Where there are no locks, each process
 * just goes ahead.
 */
bool take_turn(int lock, int seconds);

void print_report(const struct report *report, FILE *out, enum page_style style,
                  enum detail detail);
void save_report(const struct report *report, const char *path);

#endif
