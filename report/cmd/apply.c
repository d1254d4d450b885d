#include "cltap/plan.h"
#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/cmd/launch.h"
#include "report/cmd/verb.h"

#include <limits.h>
#include <sys/stat.h>

/* Checks the plan, and tells the library where it is. */
static void name_plan(const char *path)
{
    static struct cltap_plan plan;
    char absolute[PATH_MAX];
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        fail("%s is not a file. Each of the program's processes reads the plan, so save it in one",
             path);
    if (!cltap_plan_load(&plan, path))
        fail("cannot use the plan %s: %s", path, plan.problem);
    if (!plan.change_count)
        complain("%s holds no change", path);
    setenv("CLTAP_PLAN", realpath(path, absolute) ? absolute : path, 1);
}

static int run(int argc, char **argv)
{
    set_failure_status(STATUS_RUN_FAILED);
    read_options(&apply_verb, argc, argv, NULL);
    char **command = argv + optind + 1;
    if (optind < argc && *command && strcmp(*command, "--") == 0)
        command++;
    if (optind == argc || !*command || strcmp(argv[optind - 1], "--") == 0)
        fail_usage(&apply_verb, "name a plan and then the program, as in "
                                "'cltap apply app.plan -- ./app'");
    name_plan(argv[optind]);
    const char *library = applier_path();
    if (!library)
        return STATUS_RUN_FAILED;
    inject_library(library, VIA_PRELOAD);
    return become_program(command);
}

const struct verb apply_verb = {
    .name = "apply",
    .summary = "Run a program with a saved plan of changes",
    .usage = "Usage: cltap apply PLAN -- PROGRAM [ARGUMENT]...\n"
             "Runs the program with the changes that 'cltap try --save-plan' put in PLAN.\n"
             "On another build of the program it changes nothing, and says so.\n"
             "Ends as the program does; 125 is cltap's own failure.\n",
    .example = "cltap apply app.plan -- ./my-program input.dat",
    .takes_program = true,
    .run = run,
};
