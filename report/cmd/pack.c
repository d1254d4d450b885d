#include "report/pack/pack.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"
#include "report/load/calibrations.h"
#include "report/pack/listing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
    const char *trace_path, *pack_path, *key_path, *calibration_path;
    struct report_options analysis; /* only its symbols and its window are used */
    bool redact, list;
};

static void check_request(const struct request *request)
{
    if (!request->pack_path && (!request->list || request->redact))
        fail_usage(&pack_verb, "name the pack with -o FILE");
    if (request->key_path && !request->redact)
        fail_usage(&pack_verb, "--key is only for --redact");
    if (!request->pack_path)
        return;
    protect_trace(request->trace_path, request->pack_path);
    if (request->key_path && is_same_file(request->key_path, request->pack_path))
        fail_usage(&pack_verb, "the pack would replace its key; give --key another name");
    if (!means_stdout(request->pack_path))
        return;
    if (request->list || isatty(STDOUT_FILENO))
        fail_usage(&pack_verb, "a pack is not text; give -o a file");
    if (request->redact && !request->key_path)
        fail_usage(&pack_verb, "with -o -, say where to keep the key with --key FILE");
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {0};
    read_options(&pack_verb, argc, argv, &request);
    if (argc - optind != 1)
        fail_usage(&pack_verb, "give one trace");
    request.trace_path = argv[optind];
    check_request(&request);
    return request;
}

static void tell_result(struct trace *trace, const struct request *request, const char *key_path,
                        struct pack_totals totals)
{
    EACH (loss, trace->losses)
        complain("%s", *loss);
    if (means_stdout(request->pack_path))
        return;
    printf("Packed %s command%s of %zu process%s into %s (%s).\n", show_count(totals.commands).text,
           plural(totals.commands), trace->files.count, trace->files.count == 1 ? "" : "es",
           request->pack_path, show_bytes(totals.bytes).text);
    if (request->redact)
        printf("Keep %s to yourself: it holds the names that were replaced.\n", key_path);
    if (request->list)
        putchar('\n');
    else
        printf("To see what it holds: cltap pack --list %s\n", request->pack_path);
}

/* The key is saved first, so that there is never a redacted pack without one. */
static bool write_pack(struct trace *trace, const struct request *request)
{
    const char *key_path = request->key_path
                               ? request->key_path
                               : pool_printf(trace->pool, "%s.key", request->pack_path);
    struct pack_options options = {.symbols = &request->analysis.model.symbols};
    struct pack_totals totals;
    bool written =
        choose_calibration(&options.calibration, trace->pool, trace, request->calibration_path) &&
        (!request->redact || (options.key = key_open(key_path)));
    if (written) {
        struct output output = output_open(request->pack_path);
        written = pack_write(trace, &options, output.stream, &totals) &&
                  (!options.key || key_save(options.key));
        if (written) {
            output_close(&output);
            tell_result(trace, request, key_path, totals);
        }
    }
    key_close(options.key);
    free(options.calibration.devices.items);
    return written;
}

/* Opens the trace, without what lies outside --from and --to. NULL after complaining. */
static struct trace *open_cut_trace(const struct request *request)
{
    const struct narrowing *narrowing = &request->analysis.model.narrowing;
    struct trace *trace = trace_open(request->trace_path);
    struct time_window window;
    if (!trace || (narrowing->from.kind == TYPED_NOTHING && narrowing->to.kind == TYPED_NOTHING))
        return trace;
    if (find_window(trace, narrowing->from, narrowing->to, &window) && cut_trace(trace, window))
        return trace;
    trace_close(trace);
    return NULL;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct trace *trace = open_cut_trace(&request);
    bool is_done = trace && (!request.pack_path || write_pack(trace, &request));
    if (is_done && request.list && request.pack_path) {
        trace_close(trace);
        trace = trace_open(request.pack_path);
        is_done = trace;
    }
    if (is_done && request.list) {
        struct output output = output_open(NULL);
        list_contents(trace, output.stream);
        output_close(&output);
    }
    trace_close(trace);
    free_analysis_options(&request.analysis);
    return is_done ? STATUS_OK : STATUS_BAD_INPUT;
}

static const struct verb_option options[] = {
    {"--output", "FILE", take_text, IN_REQUEST(pack_path), .help = "Write the pack here",
     .letter = 'o'},
    {"--redact", NULL, take_switch, IN_REQUEST(redact),
     .help = "Replace names and paths, and drop arguments and hashes"},
    {"--key", "FILE", take_text, IN_REQUEST(key_path),
     .help = "Keep the replaced names here (default: the pack's\n"
             "name and .key). Packs that share a key share names"},
    {"--list", NULL, take_switch, IN_REQUEST(list),
     .help = "Show every string in TRACE or, with -o, in the pack"},
    {"--calibration", "FILE", take_text, IN_REQUEST(calibration_path),
     .help = "Pack this result of 'cltap calibrate'"},
    {0},
};

const struct verb pack_verb = {
    .name = "pack",
    .summary = "Put a trace in one compressed file, to send",
    .usage = "Usage: cltap pack TRACE -o FILE [OPTION]...\n"
             "   or: cltap pack --list TRACE\n"
             "Puts a run in one compressed, checksummed file, with its environment, its\n"
             "calibration and its call sites resolved. Every command reads a pack as it\n"
             "reads a folder. No trace holds buffer contents or kernel source.\n",
    .groups = {{.options = options},
               {window_options, .offset = IN_REQUEST(analysis)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap pack trace -o slow.cltap --redact",
    .run = run,
};
