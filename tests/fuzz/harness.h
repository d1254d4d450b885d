/* What the fuzz targets share. Each input is a plain file, so cltap itself can replay a failure. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "report/analysis/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

/* A path in this process's own folder, or in that of the seeds. The caller frees it. */
char *scratch_path(const char *name);
char *seed_path(const char *name);

void replace_file(const char *path, const void *bytes, size_t size);

/* Analyses a trace, and checks that its text and Markdown hold no control characters. Returns the
 * JSON report, or NULL if the trace was refused.
 */
struct json_t *checked_report(const char *path, const struct report_options *options);

/* Runs one of the other commands and formats, on a trace that is known to open. */
void run_another_command(const char *trace, unsigned choice);

/* Changes a few bytes, or sets one of the numbers to a value at the edge of some range. */
size_t mutate_text(uint8_t *data, size_t size, size_t max_size, unsigned *seed);

#endif
