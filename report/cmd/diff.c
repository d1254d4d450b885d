#include "report/base/errors.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"
#include "report/render/diff_formats.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_HTML };
static const char *const formats[] = {"text", "json", "markdown", "html", NULL};

struct request {
    struct report_options analysis;
    enum format format;
    const char *path, *format_name;
    struct typed_time second_from, second_to;
    bool shows_all, is_of_parts;
};

static bool has_second_window(const struct request *request)
{
    return request->second_from.kind != TYPED_NOTHING || request->second_to.kind != TYPED_NOTHING;
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.analysis = DEFAULT_REPORT_OPTIONS};
    read_options(&diff_verb, argc, argv, &request);
    request.format = choose_format(request.format_name, request.path, formats, FORMAT_TEXT);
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
        render_diff(diff, &page, request->shows_all ? DETAIL_ALL : DETAIL_USUAL);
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

static const struct verb_option options[] = {
    {"--format", "FORMAT", take_text, IN_REQUEST(format_name),
     .help = "text (default), json, markdown or html"},
    OUTPUT_OPTION(path),
    {"--all", NULL, take_switch, IN_REQUEST(shows_all), .help = "Cut no table or list short"},
    {"--second-from", "TIME", take_typed_time, IN_REQUEST(second_from),
     .help = "In place of --from, for the second run or part"},
    {"--second-to", "TIME", take_typed_time, IN_REQUEST(second_to),
     .help = "In place of --to, likewise"},
    {0},
};

const struct verb diff_verb = {
    .name = "diff",
    .summary = "Explain the difference between two builds, machines or moments",
    .usage = "Usage: cltap diff TRACE [TRACE] [OPTION]...\n"
             "Ranks what makes the second run slower or faster than the first: more commands\n"
             "or slower ones, by kind, size, kernel and site. Options apply to both runs.\n"
             "Given one trace, compares two parts of it.\n",
    .groups = {{.options = options},
               {window_options, .offset = IN_REQUEST(analysis)},
               {narrowing_options, .offset = IN_REQUEST(analysis)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap diff old-card.cltap new-card.cltap",
    .run = run,
};
