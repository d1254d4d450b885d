#include "report/export/export.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"

enum format { FORMAT_PERFETTO, FORMAT_SQLITE, FORMAT_CSV, NO_FORMAT };
static const char *const formats[] = {"perfetto", "sqlite", "csv", NULL};

struct request {
    struct report_options analysis;
    const char *path, *format_name;
};

static void write_export(const struct report *report, enum format format, const char *path)
{
    struct output output = output_open(path);
    if (format == FORMAT_PERFETTO) {
        export_perfetto(report, output.stream);
    } else if (format == FORMAT_CSV) {
        export_csv(report, output.stream);
    } else {
        const char *problem = export_sqlite(report, output.partial_path);
        if (problem)
            fail("cannot write %s: %s", path, problem);
    }
    output_close(&output);
}

static void tell_losses(const struct report *report)
{
    EACH (loss, report->losses)
        complain("incomplete: %s", *loss);
    const struct tally *total = &report->model->total;
    if (total->timed_commands < total->commands)
        complain("no device times for %s of %s commands; 'cltap report' says why",
                 show_count(total->commands - total->timed_commands).text,
                 show_count(total->commands).text);
}

static int run(int argc, char **argv)
{
    struct request request = {.analysis = DEFAULT_REPORT_OPTIONS};
    read_options(&export_verb, argc, argv, &request);
    const char *path = request.path;
    enum format format = choose_format(request.format_name, path, formats, NO_FORMAT);
    if (argc - optind != 1)
        fail_usage(&export_verb, "name one trace: a run's folder, a process's file or a pack");
    if (format == NO_FORMAT)
        fail_usage(&export_verb, "choose --format perfetto, sqlite or csv");
    if (format == FORMAT_SQLITE && (means_stdout(path) || !is_plain_or_absent(path)))
        fail_usage(&export_verb, "a database needs -o with a plain file, not a pipe or a link");
    protect_trace(argv[optind], path);
    /* The other formats hold the verdict too. */
    struct report *report = format == FORMAT_CSV
                                ? report_open(argv[optind], &request.analysis.model)
                                : report_build(argv[optind], &request.analysis);
    free_analysis_options(&request.analysis);
    if (!report)
        return STATUS_BAD_INPUT;
    write_export(report, format, path);
    tell_losses(report);
    report_free(report);
    return STATUS_OK;
}

static const struct verb_option options[] = {
    {"--format", "FORMAT", take_text, IN_REQUEST(format_name), .help = "perfetto, sqlite or csv"},
    OUTPUT_OPTION(path),
    {0},
};

const struct verb export_verb = {
    .name = "export",
    .summary = "Write every command for Perfetto, SQLite or a spreadsheet",
    .usage = "Usage: cltap export TRACE [--format FORMAT] -o FILE [OPTION]...\n"
             "Writes every command of a run, with its times and call site, for other tools.\n",
    .groups = {{.options = options},
               {window_options, .offset = IN_REQUEST(analysis)},
               {narrowing_options, .offset = IN_REQUEST(analysis)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap export trace --format perfetto -o timeline.json",
    .run = run,
};
