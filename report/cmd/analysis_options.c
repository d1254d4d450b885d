#include "report/cmd/analysis_options.h"

#include "report/base/errors.h"
#include "report/base/quantity.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

double option_quantity(const char *option, const char *text, enum quantity_kind kind)
{
    double value;
    const char *fault = parse_quantity(text, kind, &value);
    if (fault)
        fail("%s: '%s' %s", option, text, fault);
    return value;
}

struct typed_time option_typed_time(const char *option, const char *text)
{
    struct typed_time typed;
    const char *fault = parse_typed_time(text, &typed);
    if (fault)
        fail("%s: '%s' %s", option, text, fault);
    return typed;
}

/* Nobody means nanoseconds by a bare number here. */
static int64_t time_with_unit(const char *option)
{
    double ns = option_quantity(option, optarg, QUANTITY_TIME);
    if (ns > 0 && strspn(optarg, "0123456789 ") == strlen(optarg))
        fail("%s: '%s' needs a unit of time: ns, us, ms, s, min or h", option, optarg);
    return ns;
}

static uint32_t number(const char *option)
{
    return MIN(option_quantity(option, optarg, QUANTITY_COUNT), UINT32_MAX);
}

static struct silence parse_silence(char *text)
{
    struct silence silence = {.rule = strsep(&text, ":")};
    silence.function = text;
    const char *names[32] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(names) && (names[i] = rule_name(i)); i++)
        if (fnmatch(silence.rule, names[i], FNM_CASEFOLD) == 0)
            return silence;
    choose("the rule in --silence", silence.rule, names);
    return silence;
}

static struct bytes_per_item parse_bytes_per_item(char *text)
{
    char *equals = strrchr(text, '=');
    if (!equals)
        fail("--bytes-per-item needs a kernel and a size, such as copy=8");
    *equals = '\0';
    return (struct bytes_per_item){text,
                                   option_quantity("--bytes-per-item", equals + 1, QUANTITY_BYTES)};
}

static void take_narrowing_option(struct narrowing *narrowing, int option)
{
    if (option == OPTION_FROM)
        narrowing->from = option_typed_time("--from", optarg);
    if (option == OPTION_TO)
        narrowing->to = option_typed_time("--to", optarg);
    if (option == OPTION_PROCESS)
        *APPEND(narrowing->pids) = number("--process");
    if (option == OPTION_QUEUE)
        *APPEND(narrowing->queues) = number("--queue");
    if (option == OPTION_SCOPE)
        *APPEND(narrowing->scopes) = optarg;
}

void take_analysis_option(struct report_options *options, int option)
{
    switch (option) {
    case OPTION_SYMBOLS:
        *APPEND(options->model.symbols.folders) = optarg;
        break;
    case OPTION_OWN_CODE:
        *APPEND(options->model.symbols.own_code) = optarg;
        break;
    case OPTION_LIBRARY_CODE:
        *APPEND(options->model.symbols.library_code) = optarg;
        break;
    case OPTION_DEBUGINFOD:
        options->model.symbols.use_debuginfod = true;
        break;
    case OPTION_CALIBRATION:
        options->model.calibration_path = optarg;
        break;
    case OPTION_WARNING:
        options->rules.warning_share = option_quantity("--warning", optarg, QUANTITY_SHARE);
        break;
    case OPTION_CRITICAL:
        options->rules.critical_share = option_quantity("--critical", optarg, QUANTITY_SHARE);
        break;
    case OPTION_MIN_SAVING:
        options->rules.min_saving_ns = time_with_unit("--min-saving");
        break;
    case OPTION_SMALL:
        options->rules.small_bytes = MAX(option_quantity("--small", optarg, QUANTITY_BYTES), 1);
        break;
    case OPTION_SILENCE:
        *APPEND(options->rules.silences) = parse_silence(optarg);
        break;
    case OPTION_BYTES_PER_ITEM:
        *APPEND(options->summary.bytes_per_item) = parse_bytes_per_item(optarg);
        break;
    default:
        take_narrowing_option(&options->model.narrowing, option);
    }
}

void free_analysis_options(struct report_options *options)
{
    free(options->model.symbols.folders.items);
    free(options->model.symbols.own_code.items);
    free(options->model.symbols.library_code.items);
    free(options->model.narrowing.pids.items);
    free(options->model.narrowing.queues.items);
    free(options->model.narrowing.scopes.items);
    free(options->rules.silences.items);
    free(options->summary.bytes_per_item.items);
}
