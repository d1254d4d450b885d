/* Every call of a run, for other tools. Each format is written record by record. docs/export.md
 * describes them.
 */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include "report/analysis/report.h"

#include <stdio.h>

enum { EXPORT_SCHEMA = 1 };

void export_perfetto(const struct report *report, FILE *out);
void export_csv(const struct report *report, FILE *out);

/* Fills an empty file. Returns NULL, or what went wrong. */
const char *export_sqlite(const struct report *report, const char *path);

#endif
