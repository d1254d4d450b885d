/* The folder that a run is recorded into, and the report that is left there. */
#ifndef REPORT_CMD_RUN_FOLDER_H
#define REPORT_CMD_RUN_FOLDER_H

#include "report/render/formats.h"

size_t count_traces(const char *folder);

/* Makes the folder and its parents. Fails with the cause. */
void make_run_folder(const char *folder);

/* Removes traces and reports, and nothing else. */
void clear_run_folder(const char *folder);

void print_report(const struct report *report, FILE *out, enum page_style style,
                  enum detail detail);
void save_report(const struct report *report, const char *path);

/* What the library asks for when a process that has no launcher exits. Returns the exit status. */
int report_after_exit(const char *trace_file);

#endif
