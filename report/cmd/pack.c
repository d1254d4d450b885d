#include "report/pack/pack.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/cmd/analysis_options.h"
#include "report/cmd/same_file.h"
#include "report/load/calibrations.h"
#include "report/pack/listing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
    const char *trace_path, *pack_path, *key_path, *calibration_path;
    struct symbol_options symbols;
    struct typed_time from, to;
    bool redact, list;
};

static bool is_stdout(const char *path)
{
    return strcmp(path, "-") == 0;
}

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
    if (!is_stdout(request->pack_path))
        return;
    if (request->list || isatty(STDOUT_FILENO))
        fail_usage(&pack_verb, "a pack is not text; give -o a file");
    if (request->redact && !request->key_path)
        fail_usage(&pack_verb, "with -o -, say where to keep the key with --key FILE");
}

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"redact", no_argument, NULL, 'r'},
        {"key", required_argument, NULL, 'k'},
        {"list", no_argument, NULL, 'l'},
        {"calibration", required_argument, NULL, OPTION_CALIBRATION},
        WINDOW_OPTIONS,
        SYMBOL_OPTIONS,
        {0},
    };
    struct request request = {0};
    for (int option; (option = next_option(&pack_verb, argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            request.pack_path = optarg;
        else if (option == 'k')
            request.key_path = optarg;
        else if (option == OPTION_FROM)
            request.from = option_typed_time("--from", optarg);
        else if (option == OPTION_TO)
            request.to = option_typed_time("--to", optarg);
        else if (option == OPTION_CALIBRATION)
            request.calibration_path = optarg;
        else if (option == OPTION_SYMBOLS)
            *APPEND(request.symbols.folders) = optarg;
        else if (option == OPTION_OWN_CODE)
            *APPEND(request.symbols.own_code) = optarg;
        else if (option == OPTION_LIBRARY_CODE)
            *APPEND(request.symbols.library_code) = optarg;
        request.symbols.use_debuginfod |= option == OPTION_DEBUGINFOD;
        request.redact |= option == 'r';
        request.list |= option == 'l';
    }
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
    if (is_stdout(request->pack_path))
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
    struct pack_options options = {.symbols = &request->symbols};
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

static bool write_listing(struct trace *trace, const struct request *request)
{
    (void)request;
    struct output output = output_open(NULL);
    list_contents(trace, output.stream);
    output_close(&output);
    return true;
}

static bool with_trace(const char *path, const struct request *request,
                       bool (*work)(struct trace *, const struct request *))
{
    struct trace *trace = trace_open(path);
    struct time_window window;
    bool is_cut = path == request->trace_path && (request->from.kind || request->to.kind);
    bool done = trace &&
                (!is_cut || (find_window(trace, request->from, request->to, &window) &&
                             cut_trace(trace, window))) &&
                work(trace, request);
    trace_close(trace);
    return done;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    bool done = !request.pack_path || with_trace(request.trace_path, &request, write_pack);
    if (done && request.list)
        done = with_trace(request.pack_path ? request.pack_path : request.trace_path, &request,
                          write_listing);
    free(request.symbols.folders.items);
    free(request.symbols.own_code.items);
    free(request.symbols.library_code.items);
    return done ? STATUS_OK : STATUS_BAD_INPUT;
}

const struct verb pack_verb = {
    .name = "pack",
    .summary = "Put a trace in one compressed file, to send",
    .help =
        "Usage: cltap pack TRACE -o FILE [OPTION]...\n"
        "   or: cltap pack --list TRACE\n"
        "Puts a run in one compressed, checksummed file, with its environment, its\n"
        "calibration and its call sites resolved. Every command reads a pack as it\n"
        "reads a folder. No trace holds buffer contents or kernel source.\n\n"
        "  -o, --output FILE      Write the pack here\n"
        "  --redact               Replace names and paths, and drop arguments and hashes\n"
        "  --key FILE             Keep the replaced names here (default: the pack's\n"
        "                         name and .key). Packs that share a key share names\n"
        "  --list                 Show every string in TRACE or, with -o, in the pack\n"
        "  --calibration FILE     Pack this result of 'cltap calibrate'\n" WINDOW_HELP SYMBOL_HELP
        "\n"
        "Example:\n"
        "  cltap pack trace -o slow.cltap --redact\n",
    .run = run,
};
