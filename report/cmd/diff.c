#include "report/base/errors.h"
#include "report/cmd/analysis_options.h"
#include "report/cmd/same_file.h"
#include "report/render/diff_formats.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_HTML };
static const char *const formats[] = {"text", "json", "markdown", "html", NULL};

struct request {
    struct report_options analysis;
    enum format format;
    enum detail detail;
    const char *path;
    struct typed_time second_from, second_to;
    bool is_of_parts;
};

static bool has_second_window(const struct request *request)
{
    return request->second_from.kind != TYPED_NOTHING || request->second_to.kind != TYPED_NOTHING;
}

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"all", no_argument, NULL, 'a'},
        {"second-from", required_argument, NULL, 'F'},
        {"second-to", required_argument, NULL, 'T'},
        SYMBOL_OPTIONS,
        NARROWING_OPTIONS,
        {0},
    };
    struct request request = {DEFAULT_REPORT_OPTIONS, .detail = DETAIL_USUAL};
    const char *format_name = NULL;
    for (int option; (option = next_option(&diff_verb, argc, argv, "o:", options)) != -1;) {
        if (option == 'f')
            format_name = optarg;
        else if (option == 'o')
            request.path = optarg;
        else if (option == 'a')
            request.detail = DETAIL_ALL;
        else if (option == 'F')
            request.second_from = option_typed_time("--second-from", optarg);
        else if (option == 'T')
            request.second_to = option_typed_time("--second-to", optarg);
        else
            take_analysis_option(&request.analysis, option);
    }
    request.format = choose_format(format_name, request.path, formats, FORMAT_TEXT);
    request.is_of_parts = argc - optind == 1 && has_second_window(&request);
    if (argc - optind != 2 && !request.is_of_parts)
        fail_usage(&diff_verb, "name two traces, each a run's folder, a process's file or a pack; "
                               "or one, with --second-from or --second-to");
    protect_trace(argv[optind], request.path);
    protect_trace(argv[argc - 1], request.path);
    return request;
}

static void write_diff(const struct diff *diff, const struct request *request)
{
    static const enum page_style styles[] = {
        [FORMAT_TEXT] = PAGE_TEXT, [FORMAT_MARKDOWN] = PAGE_MARKDOWN, [FORMAT_HTML] = PAGE_HTML};
    struct output output = output_open(request->path);
    if (request->format == FORMAT_JSON) {
        write_json(diff_json(diff), output.stream);
    } else {
        struct page page = page_open(output.stream, styles[request->format]);
        render_diff(diff, &page, request->detail);
        page_close(&page);
    }
    output_close(&output);
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct report *before = report_build(argv[optind], &request.analysis);
    if (has_second_window(&request)) {
        request.analysis.model.narrowing.from = request.second_from;
        request.analysis.model.narrowing.to = request.second_to;
    }
    struct report *after = before ? report_build(argv[argc - 1], &request.analysis) : NULL;
    free_analysis_options(&request.analysis);
    int status = after ? STATUS_OK : STATUS_BAD_INPUT;
    if (after) {
        struct diff *diff = diff_build(before, after, request.is_of_parts);
        write_diff(diff, &request);
        diff_free(diff);
        report_free(after);
    }
    if (before)
        report_free(before);
    return status;
}

const struct verb diff_verb = {
    "diff",
    "Explain the difference between two builds, machines or moments",
    "Usage: cltap diff TRACE [TRACE] [OPTION]...\n"
    "Ranks what makes the second run slower or faster than the first: more commands\n"
    "or slower ones, by kind, size, kernel and site. Options apply to both runs.\n"
    "Given one trace, compares two parts of it.\n\n"
    "  --format FORMAT        text (default), json, markdown or html\n"
    "  -o, --output FILE      Write here; its ending sets the default format\n"
    "  --all                  Cut no table or list short\n"
    "  --second-from TIME     In place of --from and --to for the second run, or the\n"
    "  --second-to TIME       second part of the one trace\n" NARROWING_HELP SYMBOL_HELP "\n"
    "Example:\n  cltap diff old-card.cltap new-card.cltap\n",
    run,
};
