/* What the fuzz targets share. Every input is a real file: `cltap report` takes one that fails. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "report/analysis/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

/* In a folder of this process's own, or in that of the seeds. The caller frees each. */
char *scratch_path(const char *name);
char *seed_path(const char *name);

void replace_file(const char *path, const void *bytes, size_t size);

/* Analyses, and writes text and Markdown. Gives the JSON report, or NULL if the trace was refused.
 */
struct json_t *checked_report(const char *path, const struct report_options *options);

/* One of the other commands and formats, on a trace that is known to open. */
void run_another_command(const char *trace, unsigned choice);

/* Changes a few bytes, or sets one of the numbers to a value at the edge of some range. */
size_t mutate_text(uint8_t *data, size_t size, size_t max_size, unsigned *seed);

#endif
