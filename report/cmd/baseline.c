#include "report/gate/baseline.h"

#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/cmd/output.h"
#include "report/cmd/same_file.h"
#include "report/cmd/shared_options.h"

#include <stdlib.h>

enum unit { BY_RUN, BY_TEST, BY_UNSTATED };

struct request {
    struct report_options analysis;
    struct process_rules processes;
    struct update update;
    const char *path;
    enum unit by;
    bool with_times, updates;
};

static void take_unit(void *field, const char *option, const char *text)
{
    *(enum unit *)field = choose(option, text, (const char *[]){"run", "test", NULL});
}

static struct request read_request(int argc, char **argv, struct pool *pool)
{
    struct request request = {DEFAULT_REPORT_OPTIONS, .by = BY_UNSTATED};
    read_options(&baseline_verb, argc, argv, &request);
    make_rules_printable(&request.processes, pool);
    request.updates |= request.update.accepted.count || request.update.prunes;
    if (optind == argc)
        fail_usage(&baseline_verb, "name the trace of a good run");
    if (!request.path)
        fail_usage(&baseline_verb, "name the file to write with -o");
    if (request.updates && request.by == BY_RUN)
        fail_usage(&baseline_verb, "only a baseline by test can be updated");
    if (request.with_times && (request.updates || request.by == BY_TEST))
        fail_usage(&baseline_verb,
                   "--time is for a whole run; keep times in a baseline of their own");
    for (int i = optind; i < argc; i++)
        protect_trace(argv[i], request.path);
    return request;
}

static bool load_older(struct baseline *older, struct pool *pool, const char *path)
{
    if (!baseline_load(older, pool, path))
        return false;
    if (!older->by_test)
        complain("%s is of a whole run, and cannot be updated; write it anew with --by test", path);
    return older->by_test;
}

static void describe(const struct baseline *baseline, const struct job *job,
                     const struct request *request)
{
    size_t sites = count_baseline_sites(baseline), tests = baseline->tests.count;
    const struct update *update = &request->update;
    fprintf(stderr, "Wrote %s: ", request->path);
    if (baseline->by_test)
        fprintf(stderr, "%zu test%s with ", tests, plural(tests));
    fprintf(stderr, "%zu call site%s, from %zu run%s.\n", sites, plural(sites), job->run_count,
            plural(job->run_count));
    if (request->updates)
        fprintf(stderr, "%zu added, %zu written anew, %zu dropped.\n", update->added_count,
                update->accepted_count, update->dropped_count);
    if (update->absent_count)
        fprintf(stderr, "%zu did not run; --prune drops them.\n", update->absent_count);
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        struct range_seen range = baseline->whole.total.of[figure];
        if (range.low != range.high)
            fprintf(stderr, "%s varies from %jd to %jd.\n", figure_key(figure), range.low,
                    range.high);
    }
}

static bool save(const struct baseline *baseline, const struct job *job,
                 const struct request *request)
{
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (memory)
        baseline_write(baseline, memory);
    if (!memory || fclose(memory) != 0)
        fail("out of memory");
    bool fits = size <= MAX_BASELINE_BYTES && count_baseline_sites(baseline) <= MAX_BASELINE_SITES;
    if (fits) {
        struct output output = output_open(request->path);
        bool is_file = output.stream != stdout;
        fwrite(text, 1, size, output.stream);
        output_close(&output);
        if (is_file)
            describe(baseline, job, request);
    } else {
        complain("no baseline was written: it would pass the limit of %s or %s call sites; record "
                 "the suite in parts, each with a baseline",
                 show_bytes(MAX_BASELINE_BYTES).text, show_count(MAX_BASELINE_SITES).text);
    }
    free(text);
    return fits;
}

static void warn(const struct job *job)
{
    if (job->failure)
        complain("warning: this baseline is of a run that failed. %s %s", job->failure,
                 FAILURE_REMEDY);
    if (job->excusing_option)
        complain("if that status is meant, add %s", job->excusing_option);
    if (!has_nameless_sites(job))
        return;
    complain("warning: some calls have no names in this baseline, so a check cannot tell which of "
             "their lines changed.");
    EACH (note, job->notes)
        complain("%s", *note);
}

/* `older` is empty unless it is updated. */
static bool write_baseline(struct request *request, struct baseline *older, char **traces,
                           size_t count)
{
    add_process_rules(&older->processes, &request->processes);
    drop_left_out_tests(older);
    struct baseline baseline = {BASELINE_VERSION, request->updates ? older->figures : ALL_FIGURES,
                                .by_test = request->updates || request->by == BY_TEST};
    add_process_rules(&baseline.processes, &older->processes);
    struct job job;
    job_load(&job, traces, count,
             &(struct job_options){
                 &request->analysis, baseline.processes, .by_test = baseline.by_test,
                 .with_commands = request->with_times, .with_spans = request->with_times});
    baseline_of_job(&baseline, &job, request->with_times);
    const char *unused = request->updates && !job.faults.count
                             ? update_baseline(older, &baseline, &request->update)
                             : NULL;
    if (unused)
        *APPEND(job.faults) = pool_printf(job.pool,
                                          "--accept '%s' matches no test of the run; give a whole "
                                          "name as 'cltap check' prints it, or use *.",
                                          printable_text(job.pool, unused));
    EACH (fault, job.faults)
        complain("no baseline was written: %s", *fault);
    bool is_written =
        !job.faults.count && save(request->updates ? older : &baseline, &job, request);
    if (is_written)
        warn(&job);
    baseline_free(&baseline);
    job_free(&job);
    return is_written;
}

static int run(int argc, char **argv)
{
    struct pool *pool = pool_create();
    struct request request = read_request(argc, argv, pool);
    struct baseline older = {0};
    bool is_written = (!request.updates || load_older(&older, pool, request.path)) &&
                      write_baseline(&request, &older, argv + optind, argc - optind);
    baseline_free(&older);
    free(request.update.accepted.items);
    free_process_rules(&request.processes);
    free_analysis_options(&request.analysis);
    pool_destroy(pool);
    return is_written ? STATUS_OK : STATUS_BAD_INPUT;
}

static const struct verb_option options[] = {
    {"--output", "FILE", take_text, IN_REQUEST(path), .help = "Write here; - is stdout",
     .letter = 'o'},
    {"--by", "run|test", take_unit, IN_REQUEST(by),
     .help = "Limits for the whole run (default), or for each test"},
    {"--update", NULL, take_switch, IN_REQUEST(updates),
     .help = "Add new tests to FILE, and leave the others alone"},
    {"--accept", "PATTERN", take_texts, IN_REQUEST(update.accepted),
     .help = "Update, and write these tests anew"},
    {"--prune", NULL, take_switch, IN_REQUEST(update.prunes),
     .help = "Update, and drop the tests that did not run"},
    {"--time", NULL, take_switch, IN_REQUEST(with_times),
     .help = "Keep times too, for 'cltap check --time'; 5 to 50 runs"},
    {0},
};

const struct verb baseline_verb = {
    .name = "baseline",
    .summary = "Save what a good run transfers, for 'cltap check' to compare with",
    .usage = "Usage: cltap baseline TRACE... -o FILE [OPTION]...\n"
             "Writes a JSON file to commit. Several traces are repeats of one job, and teach\n"
             "the range of a count that varies.\n",
    .groups = {{.options = options},
               {process_options, .offset = IN_REQUEST(processes)},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {symbol_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap baseline --by test trace -o cltap-baseline.json",
    .run = run,
};
