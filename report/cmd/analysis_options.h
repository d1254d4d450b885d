/* The options that say how a trace is read and judged, for every verb that does so. */
#ifndef REPORT_CMD_ANALYSIS_OPTIONS_H
#define REPORT_CMD_ANALYSIS_OPTIONS_H

#include "report/analysis/report.h"
#include "report/base/quantity.h"
#include "report/cmd/verb.h"

enum {
    OPTION_SYMBOLS = 1000,
    OPTION_DEBUGINFOD,
    OPTION_OWN_CODE,
    OPTION_LIBRARY_CODE,
    OPTION_FROM,
    OPTION_TO,
    OPTION_PROCESS,
    OPTION_QUEUE,
    OPTION_SCOPE,
    OPTION_CALIBRATION,
    OPTION_WARNING,
    OPTION_CRITICAL,
    OPTION_MIN_SAVING,
    OPTION_SMALL,
    OPTION_SILENCE,
    OPTION_BYTES_PER_ITEM,
};

/* clang-format off */
#define OWN_CODE_OPTIONS \
    {"own-code", required_argument, NULL, OPTION_OWN_CODE}, \
    {"library-code", required_argument, NULL, OPTION_LIBRARY_CODE}
#define OWN_CODE_HELP \
    "  --own-code PATTERN     Name lines in this folder, file, module or function\n" \
    "  --library-code PATTERN  Name the lines that call it instead\n"

#define SYMBOL_OPTIONS \
    OWN_CODE_OPTIONS, \
    {"symbols", required_argument, NULL, OPTION_SYMBOLS}, \
    {"debuginfod", no_argument, NULL, OPTION_DEBUGINFOD}
#define SYMBOL_HELP \
    OWN_CODE_HELP \
    "  --symbols DIR          Look here for debug files, by build id\n" \
    "  --debuginfod           Also ask the servers in DEBUGINFOD_URLS\n"

#define WINDOW_OPTIONS \
    {"from", required_argument, NULL, OPTION_FROM}, \
    {"to", required_argument, NULL, OPTION_TO}
#define WINDOW_HELP \
    "  --from TIME            Leave out calls before TIME: 2s into the run, -30s\n" \
    "                         before its end, 14:03:20, or '2031-05-17 14:03'\n" \
    "  --to TIME              Leave out calls after it\n"

#define NARROWING_OPTIONS \
    WINDOW_OPTIONS, \
    {"process", required_argument, NULL, OPTION_PROCESS}, \
    {"queue", required_argument, NULL, OPTION_QUEUE}, \
    {"scope", required_argument, NULL, OPTION_SCOPE}
#define NARROWING_HELP \
    WINDOW_HELP \
    "  --process PID          Only this process; may be repeated\n" \
    "  --queue NUMBER         Only this queue; may be repeated\n" \
    "  --scope NAME           Only this range or test; takes *, and may be repeated\n"

#define JUDGING_OPTIONS \
    {"calibration", required_argument, NULL, OPTION_CALIBRATION}, \
    {"warning", required_argument, NULL, OPTION_WARNING}, \
    {"critical", required_argument, NULL, OPTION_CRITICAL}, \
    {"min-saving", required_argument, NULL, OPTION_MIN_SAVING}, \
    {"small", required_argument, NULL, OPTION_SMALL}, \
    {"silence", required_argument, NULL, OPTION_SILENCE}, \
    {"bytes-per-item", required_argument, NULL, OPTION_BYTES_PER_ITEM}
#define JUDGING_HELP \
    "  --calibration FILE     Use this result of 'cltap calibrate'\n" \
    "  --warning PERCENT      The saving that makes a warning (default 5%)\n" \
    "  --critical PERCENT     The saving that is critical (default 25%)\n" \
    "  --min-saving TIME      No warning for a smaller saving (default 1ms)\n" \
    "  --small SIZE           The largest small transfer (default: by the device)\n" \
    "  --silence RULE[:FUNC]  Hide a rule, everywhere or in one function\n" \
    "  --bytes-per-item K=N   Kernel K moves N bytes per work-item\n"
/* clang-format on */

/* Each fails on a bad value, naming the option. */
double option_quantity(const char *option, const char *text, enum quantity_kind kind);
struct typed_time option_typed_time(const char *option, const char *text);

/* Takes one of the options above, with its optarg; fails on a bad value. */
void take_analysis_option(struct report_options *options, int option);
void free_analysis_options(struct report_options *options);

#endif
