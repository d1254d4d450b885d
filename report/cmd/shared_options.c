#include "report/cmd/shared_options.h"

#include "report/base/errors.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RULES = 64 };

#define IN_ANALYSIS(field) offsetof(struct report_options, field)

/* To the rules, a size of 0 means that none was given. */
static void take_small_size(void *field, const char *option, const char *text)
{
    *(uint64_t *)field = MAX(option_quantity(option, text, QUANTITY_BYTES), 1);
}

static void require_rule(const char *pattern)
{
    const char *names[MAX_RULES + 1] = {0};
    for (size_t i = 0; i < MAX_RULES && (names[i] = rule_name(i)); i++)
        if (fnmatch(pattern, names[i], FNM_CASEFOLD) == 0)
            return;
    choose("the rule in --silence", pattern, names); /* it fails, and lists them */
}

static void take_silence(void *field, const char *option, const char *text)
{
    (void)option;
    struct rule_settings *rules = field;
    char *function = (char *)text;
    const char *rule = strsep(&function, ":");
    require_rule(rule);
    *APPEND(rules->silences) = (struct silence){rule, function};
}

static void take_bytes_per_item(void *field, const char *option, const char *text)
{
    struct summary_options *summary = field;
    char *equals = strrchr(text, '=');
    if (strcmp(text, "test") == 0) /* getopt reads --by as short for this option */
        fail("--by belongs to 'cltap baseline': a check is by test if its baseline is");
    if (!equals)
        fail("%s needs a kernel and a size, such as copy=8", option);
    *equals = '\0';
    *APPEND(summary->bytes_per_item) =
        (struct bytes_per_item){text, option_quantity(option, equals + 1, QUANTITY_BYTES)};
}

const struct verb_option judging_options[] = {
    {"--calibration", "FILE", take_text, IN_ANALYSIS(model.calibration_path),
     .help = "Use this result of 'cltap calibrate'"},
    {"--warning", "PERCENT", take_share, IN_ANALYSIS(rules.warning_share),
     .help = "The saving that makes a warning (default 5%)"},
    {"--critical", "PERCENT", take_share, IN_ANALYSIS(rules.critical_share),
     .help = "The saving that is critical (default 25%)"},
    {"--min-saving", "TIME", take_time, IN_ANALYSIS(rules.min_saving_ns),
     .help = "No warning for a smaller saving (default 1ms)"},
    {"--small", "SIZE", take_small_size, IN_ANALYSIS(rules.small_bytes),
     .help = "The largest small transfer (default: by the device)"},
    {"--silence", "RULE[:FUNC]", take_silence, IN_ANALYSIS(rules),
     .help = "Hide a rule, everywhere or in one function"},
    {"--bytes-per-item", "K=N", take_bytes_per_item, IN_ANALYSIS(summary),
     .help = "Kernel K moves N bytes per work-item"},
    {0},
};

const struct verb_option window_options[] = {
    {"--from", "TIME", take_typed_time, IN_ANALYSIS(model.narrowing.from),
     .help = "Leave out calls before TIME: 2s into the run, -30s\n"
             "before its end, 14:03:20, or '2031-05-17 14:03'"},
    {"--to", "TIME", take_typed_time, IN_ANALYSIS(model.narrowing.to),
     .help = "Leave out calls after it"},
    {0},
};

const struct verb_option narrowing_options[] = {
    {"--process", "PID", take_numbers, IN_ANALYSIS(model.narrowing.pids),
     .help = "Only this process; may be repeated"},
    {"--queue", "NUMBER", take_numbers, IN_ANALYSIS(model.narrowing.queues),
     .help = "Only this queue; may be repeated"},
    {"--scope", "NAME", take_texts, IN_ANALYSIS(model.narrowing.scopes),
     .help = "Only this range or test; takes *, and may be repeated"},
    {0},
};

const struct verb_option own_code_options[] = {
    {"--own-code", "PATTERN", take_texts, IN_ANALYSIS(model.symbols.own_code),
     .help = "Name lines in this folder, file, module or function"},
    {"--library-code", "PATTERN", take_texts, IN_ANALYSIS(model.symbols.library_code),
     .help = "Name the lines that call it instead"},
    {0},
};

const struct verb_option symbol_options[] = {
    {"--symbols", "DIR", take_texts, IN_ANALYSIS(model.symbols.folders),
     .help = "Look here for debug files, by build id"},
    {"--debuginfod", NULL, take_switch, IN_ANALYSIS(model.symbols.use_debuginfod),
     .help = "Also ask the servers in DEBUGINFOD_URLS"},
    {0},
};

void free_analysis_options(struct report_options *options)
{
    struct model_options *model = &options->model;
    FREE_ALL(model->symbols.folders.items, model->symbols.own_code.items,
             model->symbols.library_code.items, model->narrowing.pids.items,
             model->narrowing.queues.items, model->narrowing.scopes.items,
             options->rules.silences.items, options->summary.bytes_per_item.items);
}

const struct verb_option process_options[] = {
    {"--leave-out", "PATTERN", take_texts, offsetof(struct process_rules, left_out),
     .help = "Ignore this program or test"},
    {"--may-crash", "PATTERN", take_texts, offsetof(struct process_rules, may_crash),
     .help = "Judge its processes even if they crash or fail"},
    {0},
};

const struct verb_option driver_options[] = {
    {"--library", "FILE", take_text, offsetof(struct driver_choice, library),
     .help = "Use this loader, or a driver with none, such as\nlibmali.so"},
    {"--timeout", "TIME", take_timeout_or_ns, offsetof(struct driver_choice, timeout_ns),
     .help = "Give up on a driver that is silent for TIME\n(default 15s)"},
    {0},
};
