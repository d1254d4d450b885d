#include "cltap/settings.h"
#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/base/text.h"
#include "report/cmd/launch.h"
#include "report/cmd/run_folder.h"
#include "report/cmd/saved_sites.h"
#include "report/cmd/shared_options.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct request {
    const char *folder;
    enum via via;
    bool force, append, quiet;
    struct report_options analysis;
};

/* Sets the variable that settings.def gives for the option, which the recorder reads. */
static void pass_to_recorder(void *unused, const char *option, const char *text)
{
    (void)unused;
    for (int i = 0; i < CLTAP_SETTING_COUNT; i++) {
        const struct cltap_setting *setting = cltap_setting(i);
        if (!setting->option || strcmp(setting->option, option + strlen("--")) != 0)
            continue;
        uint64_t value;
        const char *remedy = text ? cltap_read_setting(setting->kind, text, &value) : NULL;
        if (remedy)
            fail("%s '%s' is not understood: %s", option, text, remedy);
        setenv(setting->variable, text_or(text, "1"), 1);
    }
}

static void take_via(void *field, const char *option, const char *text)
{
    *(enum via *)field = choose(option, text, (const char *[]){"preload", "layer", NULL});
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.folder = getenv("CLTAP_OUTPUT"), .analysis = DEFAULT_REPORT_OPTIONS};
    read_options(&run_verb, argc, argv, &request);
    if (request.force && request.append)
        fail_usage(&run_verb, "--force replaces a trace and --append adds to it: choose one");
    if (*text_or(getenv("CLTAP_KEEP_SLOW"), "") && !*text_or(getenv("CLTAP_KEEP_LAST"), ""))
        fail_usage(&run_verb, "--keep-slow saves parts of a ring, so give --keep-last SIZE too");
    if (optind == argc)
        fail_usage(&run_verb, "name the program to run, as in 'cltap run -- ./app'");
    warn_of_late_options(&run_verb, argv + optind);
    return request;
}

static const char *default_folder(struct pool *pool, const char *program)
{
    char now[32];
    strftime(now, sizeof now, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    return pool_printf(pool, "cltap-%.64s-%s-%d", basename(program), now, getpid());
}

static void prepare_folder(const struct request *request)
{
    char absolute[PATH_MAX];
    if (count_traces(request->folder) && !request->force && !request->append)
        fail("%s already holds a trace; pass --force to replace it, or --append to add to it",
             request->folder);
    make_run_folder(request->folder);
    /* What `cltap stop` left there was meant for an earlier run. Sites whose traces are gone would
     * only travel with the folder.
     */
    snprintf(absolute, sizeof absolute, "%s/%s", request->folder,
             count_traces(request->folder) ? CLTAP_SWITCH_FILE : SAVED_SITES_NAME);
    unlink(absolute);
    if (request->force)
        clear_run_folder(request->folder);
    setenv("CLTAP_OUTPUT", realpath(request->folder, absolute) ? absolute : request->folder, 1);
}

static void report_on_run(const struct request *request, struct pool *pool)
{
    /* A closed or full stderr must not kill us: the file and the program's status would be lost. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct report *report = report_build(request->folder, &request->analysis);
    if (!report)
        return;
    save_sites(report->model->symbols, request->folder);
    save_report(report, pool_printf(pool, "%s/" REPORT_NAME, request->folder));
    if (!request->quiet) {
        print_report(report, stderr, PAGE_TEXT, DETAIL_USUAL);
        fputc('\n', stderr);
        complain("the trace and this report are in %s", request->folder);
    }
    report_free(report);
}

static int run(int argc, char **argv)
{
    set_failure_status(STATUS_RUN_FAILED);
    struct request request = read_request(argc, argv);
    char **command = argv + optind;
    const char *library = library_path(), *report_setting = getenv("CLTAP_REPORT");
    if (!library)
        exit(STATUS_RUN_FAILED);
    bool wants_report = !report_setting || cltap_switch_value(report_setting) != 0;
    struct pool *pool = pool_create();
    if (!request.folder || !*request.folder)
        request.folder = default_folder(pool, command[0]);
    bool is_new_folder = access(request.folder, F_OK) != 0;
    prepare_folder(&request);
    size_t traces_before = count_traces(request.folder);
    setenv("CLTAP_REPORT", "0", 1);
    inject_library(library, request.via);

    struct ending ending = launch_program(command);
    set_failure_status(ending.status);
    note_ending(request.folder, ending);
    bool recorded = count_traces(request.folder) > traces_before;
    if (recorded && wants_report)
        report_on_run(&request, pool);
    if (!recorded && ending.started)
        complain("no OpenCL calls were seen. If the program makes some, 'cltap doctor %s' says "
                 "what hides them%s",
                 command[0],
                 request.via == VIA_LAYER
                     ? "; this loader may have no layers, so try without --via layer"
                     : "");
    if (!recorded && is_new_folder)
        rmdir(request.folder);
    free_analysis_options(&request.analysis);
    pool_destroy(pool);
    return ending.status;
}

static const struct verb_option options[] = {
    {"--output", "DIR", take_text, IN_REQUEST(folder),
     .help = "Record here (default: a new cltap-PROGRAM-... folder)", .letter = 'o'},
    {"--force", NULL, take_switch, IN_REQUEST(force), .help = "Replace a trace that is in DIR"},
    {"--append", NULL, take_switch, IN_REQUEST(append), .help = "Add to it"},
    {"--timing", "device|sampled|host", pass_to_recorder,
     .help = "Device times for all commands (default), in short\n"
             "windows only, or for none"},
    {"--stacks", NULL, pass_to_recorder, .help = "Record deeper stacks: 64 frames, not 32"},
    {"--no-callers", NULL, pass_to_recorder,
     .help = "Record only the place of each call, not its stack"},
    {"--hash", NULL, pass_to_recorder,
     .help = "Hash transfers, to find data that is sent needlessly"},
    {"--watch", NULL, pass_to_recorder, .help = "Learn whether the host touches transferred data"},
    {"--keep-last", "SIZE", pass_to_recorder,
     .help = "Keep only the newest SIZE of each process's trace"},
    {"--keep-slow", "TIME", pass_to_recorder,
     .help = "Also keep, in SIZE more, what surrounds the slowest\n"
             "calls and commands that took over TIME"},
    {"--paused", NULL, pass_to_recorder, .help = "Record nothing until 'cltap start DIR'"},
    {"--via", "preload|layer", take_via, IN_REQUEST(via),
     .help = "layer: for a program that links the loader statically"},
    {"--quiet", NULL, take_switch, IN_REQUEST(quiet), .help = "Do not print the report",
     .letter = 'q'},
    {0},
};

const struct verb run_verb = {
    .name = "run",
    .summary = "Record a program, and print its report",
    .usage = "Usage: cltap run [OPTION]... -- PROGRAM [ARGUMENT]...\n"
             "Records the program and all that it starts, then prints the report on stderr.\n"
             "Ends as the program did; 125 is cltap's own failure.\n",
    .groups = {{.options = options},
               {own_code_options, .offset = IN_REQUEST(analysis)},
               {judging_options, .offset = IN_REQUEST(analysis)}},
    .example = "cltap run -o before -- ./my-program input.dat",
    .takes_program = true,
    .run = run,
};
