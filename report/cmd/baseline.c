#include "report/gate/baseline.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/cmd/analysis_options.h"
#include "report/cmd/same_file.h"

static void save(const struct baseline *baseline, const struct job *job, const char *path)
{
    struct output output = output_open(path);
    bool is_file = output.stream != stdout;
    baseline_write(baseline, output.stream);
    output_close(&output);
    if (!is_file)
        return;
    fprintf(stderr, "Wrote %s: %zu call site%s, from %zu run%s.\n", path, baseline->sites.count,
            plural(baseline->sites.count), job->run_count, plural(job->run_count));
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (baseline->total.of[figure].low != baseline->total.of[figure].high)
            fprintf(stderr, "%s varies from %jd to %jd.\n", figure_key(figure),
                    baseline->total.of[figure].low, baseline->total.of[figure].high);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"time", no_argument, NULL, 't'},
        SYMBOL_OPTIONS,
        {0},
    };
    struct report_options analysis = DEFAULT_REPORT_OPTIONS;
    const char *path = NULL;
    bool with_times = false;
    for (int option; (option = next_option(&baseline_verb, argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            path = optarg;
        else if (option == 't')
            with_times = true;
        else
            take_analysis_option(&analysis, option);
    }
    if (optind == argc)
        fail_usage(&baseline_verb, "name the trace of a good run");
    if (!path)
        fail_usage(&baseline_verb, "name the file to write with -o");
    for (int i = optind; i < argc; i++)
        protect_trace(argv[i], path);

    struct job job;
    struct baseline baseline;
    job_load(&job, argv + optind, argc - optind, &analysis);
    baseline_of_job(&baseline, &job, with_times);
    EACH (fault, job.faults)
        complain("no baseline was written: %s", *fault);
    int status = job.faults.count ? STATUS_BAD_INPUT : STATUS_OK;
    if (status == STATUS_OK)
        save(&baseline, &job, path);
    baseline_free(&baseline);
    job_free(&job);
    free_analysis_options(&analysis);
    return status;
}

const struct verb baseline_verb = {
    "baseline",
    "Save what a good run transfers, for 'cltap check' to compare with",
    "Usage: cltap baseline TRACE... -o FILE [OPTION]...\n"
    "Writes a small JSON file to commit. Several traces are repeats of one job, and\n"
    "teach the range of a count that varies.\n\n"
    "  -o, --output FILE      Write here; - is stdout\n"
    "  --time                 Keep times too, for 'cltap check --time'; 5 to 50 runs\n" SYMBOL_HELP
    "\n"
    "Example:\n  cltap baseline trace -o cltap-baseline.json\n",
    run,
};
