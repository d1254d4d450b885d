#include "report/base/errors.h"
#include "report/cmd/after_exit.h"
#include "report/cmd/output.h"
#include "report/cmd/run_folder.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"

#include <string.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_HTML };
static const char *const formats[] = {"text", "json", "markdown", "html", NULL};

struct request {
    struct report_options analysis;
    const char *path, *format_name;
    bool shows_all;
};

static void write_report(const struct report *report, enum format format, enum detail detail,
                         FILE *out)
{
    if (format == FORMAT_JSON)
        write_json(report_json(report, FINDINGS_BY_SAVING), out);
    else if (format == FORMAT_HTML)
        write_html_report(report, out);
    else
        print_report(report, out, format == FORMAT_TEXT ? PAGE_TEXT : PAGE_MARKDOWN, detail);
}

static int run(int argc, char **argv)
{
    /* How the library calls this program; not for users. */
    if (argc == 4 && strcmp(argv[1], "--post-run") == 0)
        return report_after_exit(argv[2], argv[3]);
    struct request request = {.analysis = DEFAULT_REPORT_OPTIONS};
    read_options(&report_verb, argc, argv, &request);
    enum format format = choose_format(request.format_name, request.path, formats, FORMAT_TEXT);
    if (argc - optind != 1)
        fail_usage(&report_verb, "name one trace: a run's folder, a process's file or a pack");
    protect_trace(argv[optind], request.path);
    struct report *report = report_build(argv[optind], &request.analysis);
    free_analysis_options(&request.analysis);
    if (!report)
        return STATUS_BAD_INPUT;
    struct output output = output_open(request.path);
    write_report(report, format, request.shows_all ? DETAIL_ALL : DETAIL_USUAL, output.stream);
    output_close(&output);
    report_free(report);
    return STATUS_OK;
}

static const struct verb_option options[] = {
    {"--format", "FORMAT", take_text, IN_REQUEST(format_name),
     .help = "text (default), json, markdown or html"},
    OUTPUT_OPTION(path),
    {"--all", NULL, take_switch, IN_REQUEST(shows_all), .help = "Cut no table or list short"},
    {"--key", "FILE", take_text, IN_REQUEST(analysis.model.key_path),
     .help = "Show a redacted pack's real names, by its key"},
    {0},
};

const struct verb report_verb = {
    .name = "report",
    .summary = "Say where a recorded run lost time, and what to change",
    .usage = "Usage: cltap report TRACE [OPTION]...\n"
             "Analyses a run's folder, one process's file, or a pack.\n",
    .groups = {{.options = options},
               {judging_options, .offset = IN_REQUEST(analysis)},
               {window_options, .offset = IN_REQUEST(analysis)},
               {narrowing_options, .offset = IN_REQUEST(analysis)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap report before --from 2s --silence first-use",
    .run = run,
};
