#include "report/base/errors.h"
#include "report/base/progress.h"
#include "report/base/text.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"
#include "report/cmd/try_runs.h"
#include "report/render/try_formats.h"
#include "report/try/plan_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* The first run, the profile, the watch, the comparison of results and the last run. */
enum { UNTIMED_RUNS = 5 };
enum { DEFAULT_REPEATS = 5, MAX_REPEATS = 1000, MAX_STATUS = 255, STATUS_RESULTS_DIFFER = 1 };

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
static const char *const formats[] = {"text", "json", "markdown", NULL};

struct request {
    struct runner runner;
    struct report_options analysis;
    size_t repeats;
    int expected_status;
    enum format format;
    const char *path, *format_name, *plan_path;
};

static void take_repeats(void *field, const char *option, const char *text)
{
    double repeats = option_quantity(option, text, QUANTITY_COUNT);
    if (repeats < 1 || repeats > MAX_REPEATS || repeats != (double)(size_t)repeats)
        fail_usage(&try_verb, "%s takes a whole number from 1 to %d", option, MAX_REPEATS);
    *(size_t *)field = (size_t)repeats;
}

static void take_status(void *field, const char *option, const char *text)
{
    double status = option_quantity(option, text, QUANTITY_COUNT);
    if (status > MAX_STATUS)
        fail_usage(&try_verb, "%s takes an exit status, from 0 to %d", option, MAX_STATUS);
    *(int *)field = (int)status;
}

static void check_output(const char *option, const char *path, char **command)
{
    struct stat status;
    require_writable(option, path);
    if (means_stdout(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    for (char **word = command; *word; word++)
        if (is_same_file(path, *word))
            fail("%s %s would replace the program or its input; choose another name", option, path);
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.analysis = DEFAULT_REPORT_OPTIONS, .repeats = DEFAULT_REPEATS};
    read_options(&try_verb, argc, argv, &request);
    request.format = choose_format(request.format_name, request.path, formats, FORMAT_TEXT);
    if (optind == argc)
        fail_usage(&try_verb, "name the program to try, as in 'cltap try -- ./app'");
    request.runner.command = argv + optind;
    warn_of_late_options(&try_verb, request.runner.command);
    check_output("-o", request.path, request.runner.command);
    check_output("--save-plan", request.plan_path, request.runner.command);
    if (request.plan_path && is_same_file(request.plan_path, text_or(request.path, "-")))
        fail_usage(&try_verb, "the plan and the output each need a file of their own");
    return request;
}

static void save_plan(const struct experiment *experiment, const char *path)
{
    struct output output = output_open(path);
    write_plan(output.stream, &experiment->changes, experiment->saved_set, NULL);
    output_close(&output);
}

static void write_outcome(const struct experiment *experiment, const struct request *request)
{
    struct try_words words = word_experiment(request->runner.pool, experiment, request->plan_path);
    struct output output = output_open(request->path);
    if (request->format == FORMAT_JSON) {
        write_json(try_json(experiment, &words), output.stream);
    } else {
        struct page page =
            page_open(output.stream, request->format == FORMAT_TEXT ? PAGE_TEXT : PAGE_MARKDOWN);
        render_try(experiment, &words, &page);
        page_close(&page);
    }
    output_close(&output);
    free(words.notes.items);
}

static struct watched watch(struct request *request, const struct model *profile)
{
    struct watched watched = {0};
    if (!is_worth_watching(profile))
        return watched;
    struct model *model =
        model_load(run_with_recorder(&request->runner, "CLTAP_WATCH"), &request->analysis.model);
    if (model) {
        watched = read_watched(model);
        model_free(model);
    }
    return watched;
}

/* Some programs always end with a status other than 0, so the experiment goes on. The warning lets
 * the user stop it.
 */
static void note_failure(struct experiment *experiment, const struct request *request)
{
    int status = (int)experiment->unchanged.aspects[ASPECT_ENDING];
    experiment->has_failed = WEXITSTATUS(status) != request->expected_status;
    if (!experiment->has_failed)
        return;
    experiment->errors = request->runner.first_errors;
    progress_clear();
    if (!means_stdout(request->path) || request->format != FORMAT_TEXT)
        show_last_words(&experiment->errors);
    complain("warning: %s %s with no change made; trying it all the same",
             request->runner.command[0], experiment->unchanged.ending);
}

static int run(int argc, char **argv)
{
    static struct request request;
    request = read_request(argc, argv);
    struct runner *runner = &request.runner;
    runner->pool = pool_create();
    runner_start(runner);
    complain("%s will be run many times, with its output hidden: about %zu, and %zu more for each "
             "change. It must be safe to repeat",
             runner->command[0], request.repeats + UNTIMED_RUNS, request.repeats);

    /* The first run also fills the driver's caches, so that the profile is of a usual run. */
    struct experiment experiment = {.program = {run_with_changes, runner, runner->check},
                                    .repeats = request.repeats};
    experiment.unchanged = run_with_changes(runner, &experiment.changes, 0, false, 0);
    note_failure(&experiment, &request);
    const char *profile = run_with_recorder(runner, "CLTAP_HASH");
    protect_trace(profile, request.path);
    protect_trace(profile, request.plan_path);
    struct report *report = report_build(profile, &request.analysis);
    if (!report)
        return STATUS_BAD_INPUT;
    experiment.report = report;
    struct watched watched = watch(&request, report->model);
    experiment.changes = choose_changes(report, &watched);
    free_watched(&watched);
    run_experiment(&experiment);
    progress_clear();

    if (request.plan_path && experiment.saved_set)
        save_plan(&experiment, request.plan_path);
    write_outcome(&experiment, &request);
    free_changes(&experiment.changes);
    report_free(report);
    free_analysis_options(&request.analysis);
    pool_destroy(runner->pool);
    return experiment.result == TRY_RESULTS_DIFFER ? STATUS_RESULTS_DIFFER : STATUS_OK;
}

static const struct verb_option options[] = {
    {"--repeats", "N", take_repeats, IN_REQUEST(repeats),
     .help = "Timed runs of each kind (default 5)"},
    {"--check", "COMMAND", take_text, IN_REQUEST(runner.check),
     .help = "Also compare this shell command's status and output; it\n"
             "runs after the program, and reads the program's output"},
    {"--save-plan", "FILE", take_text, IN_REQUEST(plan_path),
     .help = "Save the changes, for 'cltap apply'"},
    {"--expect-status", "N", take_status, IN_REQUEST(expected_status),
     .help = "The program's normal exit status (default 0)"},
    {"--timeout", "TIME", take_timeout, IN_REQUEST(runner.timeout_ns),
     .help = "Give up on a run after TIME (default 10 minutes)"},
    {"--format", "FORMAT", take_text, IN_REQUEST(format_name),
     .help = "text (default), json or markdown"},
    OUTPUT_OPTION(path),
    {0},
};

const struct verb try_verb = {
    .name = "try",
    .summary = "Make the fixes in flight, and measure what they save",
    .usage = "Usage: cltap try [OPTION]... -- PROGRAM [ARGUMENT]...\n"
             "Profiles the program, then runs it many times with and without the fixes that\n"
             "can be made to it unmodified. Compares the results, and prints the times.\n"
             "Ends with 0, or with 1 if the results differ.\n",
    .groups = {{.options = options}, {judging_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap try --save-plan app.plan -- ./my-program input.dat",
    .takes_program = true,
    .run = run,
};
