#include "report/export/export.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/cmd/analysis_options.h"
#include "report/cmd/same_file.h"

#include <string.h>
#include <sys/stat.h>

enum format { FORMAT_PERFETTO, FORMAT_SQLITE, FORMAT_CSV, NO_FORMAT };
static const char *const formats[] = {"perfetto", "sqlite", "csv", NULL};

static bool can_be_plain_file(const char *path)
{
    struct stat status;
    return path && strcmp(path, "-") != 0 && (lstat(path, &status) != 0 || S_ISREG(status.st_mode));
}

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
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        NARROWING_OPTIONS,
        SYMBOL_OPTIONS,
        {0},
    };
    struct report_options analysis = DEFAULT_REPORT_OPTIONS;
    const char *path = NULL, *format_name = NULL;
    for (int option; (option = next_option(&export_verb, argc, argv, "o:", options)) != -1;) {
        if (option == 'f')
            format_name = optarg;
        else if (option == 'o')
            path = optarg;
        else
            take_analysis_option(&analysis, option);
    }
    enum format format = choose_format(format_name, path, formats, NO_FORMAT);
    if (argc - optind != 1)
        fail_usage(&export_verb, "name one trace: a run's folder, a process's file or a pack");
    if (format == NO_FORMAT)
        fail_usage(&export_verb, "choose --format perfetto, sqlite or csv");
    if (format == FORMAT_SQLITE && !can_be_plain_file(path))
        fail_usage(&export_verb, "a database needs -o with a plain file, not a pipe or a link");
    protect_trace(argv[optind], path);
    struct report *report = report_build(argv[optind], &analysis);
    free_analysis_options(&analysis);
    if (!report)
        return STATUS_BAD_INPUT;
    write_export(report, format, path);
    tell_losses(report);
    report_free(report);
    return STATUS_OK;
}

const struct verb export_verb = {
    "export",
    "Write every command for Perfetto, SQLite or a spreadsheet",
    "Usage: cltap export TRACE [--format FORMAT] -o FILE [OPTION]...\n"
    "Writes every command of a run, with its times and call site, for other tools.\n\n"
    "  --format FORMAT        perfetto, sqlite or csv\n"
    "  -o, --output FILE      Write here; its ending sets the default format\n" NARROWING_HELP
        SYMBOL_HELP "\n"
    "Example:\n  cltap export trace --format perfetto -o timeline.json\n",
    run,
};
