#include "report/base/errors.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"
#include "report/gate/budget.h"
#include "report/gate/gates.h"
#include "report/gate/hints.h"
#include "report/gate/input.h"
#include "report/gate/repository.h"
#include "report/gate/shell.h"
#include "report/render/check_formats.h"

#include <stdlib.h>
#include <string.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_JUNIT, FORMAT_SARIF };
static const char *const formats[] = {"text", "json", "markdown", "junit", "sarif", NULL};

static const double default_min_effect = 0.1;

struct request {
    struct report_options analysis;
    struct comparison comparison;
    struct process_rules processes;
    const char *budget_path, *output_path, *format_name, *root;
    enum format format;
    bool with_times, has_tolerance;
};

/* "5%", "commands=10" or "h2d_bytes=2%" */
static void take_tolerance(void *whole_request, const char *option, const char *text)
{
    struct request *request = whole_request;
    struct tolerance *tolerances = request->comparison.tolerances;
    const char *equals = strchr(text, '='), *value = equals ? equals + 1 : text;
    request->has_tolerance = true;
    if (!equals) {
        if (!strchr(value, '%'))
            fail_usage(&check_verb, "%s takes a percentage, or a name and an amount", option);
        for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
            tolerances[figure] =
                (struct tolerance){.share = option_quantity(option, value, QUANTITY_SHARE)};
        return;
    }
    struct name_search search = search_figures(strndupa(text, strcspn(text, " =")));
    if (!found_name(&search))
        fail("%s: a baseline has no '%s'; did you mean '%s'?", option, search.wanted,
             search.nearest);
    bool is_share = strchr(value, '%');
    double amount =
        option_quantity(option, value, is_share ? QUANTITY_SHARE : figure_kind(search.number));
    tolerances[search.number] =
        is_share ? (struct tolerance){.share = amount} : (struct tolerance){.amount = amount};
}

static void take_min_effect(void *whole_request, const char *option, const char *text)
{
    struct request *request = whole_request;
    take_share(&request->comparison.min_effect, option, text);
    request->with_times = true;
}

static struct request read_request(int argc, char **argv, struct pool *pool)
{
    struct request request = {.analysis = DEFAULT_REPORT_OPTIONS,
                              .comparison.min_effect = default_min_effect};
    read_options(&check_verb, argc, argv, &request);
    make_rules_printable(&request.processes, pool);
    request.format = choose_format(request.format_name, request.output_path, formats, FORMAT_TEXT);
    if (optind == argc)
        fail_usage(&check_verb, "name the trace to judge");
    if (!request.comparison.path && !request.budget_path)
        fail_usage(&check_verb, "there is nothing to judge by: give --baseline, --budget or both");
    if (!request.comparison.path && (request.with_times || request.has_tolerance))
        fail_usage(&check_verb, "%s needs --baseline",
                   request.with_times ? "--time" : "--tolerance");
    return request;
}

static bool load_baseline(struct baseline *baseline, struct pool *pool,
                          const struct request *request)
{
    const char *path = request->comparison.path;
    if (path && !baseline_load(baseline, pool, path))
        return false;
    if (!request->with_times || baseline->timings.count)
        return true;
    complain(
        "%s holds no times; write it from %d runs or more: cltap baseline --time TRACE... -o %s",
        path, LEAST_TIMED_RUNS, shell_path(pool, path, "FILE"));
    return false;
}

static void judge_whole_run(struct verdict *verdict, const struct comparison *comparison,
                            bool with_times)
{
    const struct work *before = &comparison->before->whole, *now = &comparison->now->whole;
    struct line_match *matches = match_sites(before->sites, now->sites);
    judge_counts(verdict, comparison, &(struct versions){before, now, .matches = matches});
    if (with_times)
        judge_times(verdict, comparison, matches);
    free(matches);
}

static void judge_baseline(struct verdict *verdict, const struct request *request,
                           const struct baseline *before)
{
    struct baseline now = {before->version, before->figures, .by_test = before->by_test};
    add_process_rules(&now.processes, &before->processes);
    baseline_of_job(&now, verdict->job, request->with_times);
    if (verdict->job->faults.count == 0) {
        struct comparison comparison = request->comparison;
        comparison.before = before;
        comparison.now = &now;
        if (before->by_test)
            judge_tests(verdict, &comparison);
        else
            judge_whole_run(verdict, &comparison, request->with_times);
        name_edited_lines(verdict);
    }
    baseline_free(&now);
}

static struct job_options job_options(const struct request *request, struct baseline *baseline,
                                      const struct budget *budget)
{
    add_process_rules(&baseline->processes, &request->processes);
    drop_left_out_tests(baseline);
    struct job_options options = {
        .analysis = &request->analysis,
        .processes = baseline->processes,
        .is_version_1 = baseline->version == 1,
        .by_test = baseline->by_test,
        .with_commands = request->with_times,
        .with_spans = request->with_times,
    };
    add_budget_needs(budget, &options);
    return options;
}

static void write_verdict(const struct verdict *verdict, const struct request *request)
{
    EACH (fault, verdict->faults)
        complain("%s", *fault);
    struct output output = output_open(request->output_path);
    bool is_file = output.stream != stdout, is_judged = verdict->result != RESULT_UNJUDGED;
    if (request->format == FORMAT_JSON)
        write_json(check_json(verdict), output.stream);
    else if (request->format == FORMAT_SARIF)
        write_json(check_sarif(verdict), output.stream);
    else if (request->format == FORMAT_JUNIT)
        write_check_junit(verdict, output.stream);
    else if (request->format == FORMAT_MARKDOWN)
        write_check_page(verdict, output.stream, PAGE_MARKDOWN);
    else if (is_file || is_judged)
        write_check_page(verdict, output.stream, PAGE_TEXT);
    output_close(&output);
    /* The job's log must say why it failed, or why a pass may mean little. */
    if (is_file && is_judged && (verdict->result == RESULT_FAILED || verdict->warning))
        write_check_page(verdict, stderr, PAGE_TEXT);
}

static void protect_inputs(const struct request *request, char **traces)
{
    const char *output = request->output_path;
    const char *limits[] = {request->comparison.path, request->budget_path};
    for (; *traces; traces++)
        protect_trace(*traces, output);
    for (size_t i = 0; output && i < COUNT_OF(limits); i++)
        if (limits[i] && is_same_file(limits[i], output))
            fail("-o would overwrite %s; name another file", limits[i]);
}

static int run(int argc, char **argv)
{
    static const int statuses[] = {STATUS_OK, STATUS_GATE_FAILED, STATUS_BAD_INPUT};
    struct pool *pool = pool_create();
    struct request request = read_request(argc, argv, pool);
    protect_inputs(&request, argv + optind);
    struct job job;
    struct verdict verdict = {
        .job = &job, .root = repository_root(pool, request.root), .result = RESULT_UNJUDGED};
    struct baseline baseline = {0};
    struct budget budget = {0};
    bool is_readable = !request.budget_path || budget_load(&budget, pool, request.budget_path);
    if (load_baseline(&baseline, pool, &request) && is_readable) {
        struct job_options options = job_options(&request, &baseline, &budget);
        job_load(&job, argv + optind, argc - optind, &options);
        if (request.comparison.path)
            judge_baseline(&verdict, &request, &baseline);
        if (job.faults.count == 0)
            judge_budget(&verdict, &budget);
        verdict_finish(&verdict);
        if (request.comparison.path)
            add_hints(&verdict, &baseline, request.comparison.path,
                      &request.analysis.model.symbols);
        write_verdict(&verdict, &request);
        verdict_free(&verdict);
        job_free(&job);
    }
    baseline_free(&baseline);
    free(budget.limits.items);
    free_process_rules(&request.processes);
    free_analysis_options(&request.analysis);
    pool_destroy(pool);
    return statuses[verdict.result];
}

static const struct verb_option options[] = {
    {"--baseline", "FILE", take_text, IN_REQUEST(comparison.path),
     .help = "Fail on a rise over this result of 'cltap baseline'"},
    {"--budget", "FILE", take_text, IN_REQUEST(budget_path),
     .help = "Fail above the limits in this INI file"},
    {"--format", "FORMAT", take_text, IN_REQUEST(format_name),
     .help = "text (default), json, markdown, junit or sarif"},
    OUTPUT_OPTION(output_path),
    {"--tolerance", "[NAME=]N", take_tolerance,
     .help = "Allow a rise: 5%, commands=10, h2d_bytes=1MiB"},
    {"--time", NULL, take_switch, IN_REQUEST(with_times),
     .help = "Compare times with the baseline too; 5 to 50 runs"},
    {"--min-effect", "PERCENT", take_min_effect,
     .help = "The slowdown that --time allows (default 10%)"},
    {"--root", "DIR", take_text, IN_REQUEST(root),
     .help = "Paths are relative to this (default: the checkout)"},
    {0},
};

const struct verb check_verb = {
    .name = "check",
    .summary = "Fail a build whose transfers exceed a baseline or a budget",
    .usage = "Usage: cltap check TRACE... [--baseline FILE] [--budget FILE] [OPTION]...\n"
             "The CI gate. Several traces are repeats of one job. The status is 0 if it\n"
             "passes, 1 if it fails, and 2 if it cannot be judged.\n",
    .groups = {{.options = options},
               {process_options, .offset = IN_REQUEST(processes)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)},
               {judging_options, IN_REQUEST(analysis), "For a budget's [rules]:"}},
    .example = "cltap check trace --baseline cltap-baseline.json --budget cltap-budget.ini",
    .run = run,
};
