#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/cmd/exercise.h"
#include "report/cmd/output.h"
#include "report/cmd/shared_options.h"
#include "report/render/checkup_text.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_WILL_NOT_WORK = 1 };

struct request {
    struct driver_choice driver;
};

static const char *check_library(struct checkup *checkup)
{
    const char *library = library_path();
    if (library && !strchr(library, ':')) {
        add_check(checkup, HEALTH_OK, "Library", NULL, "%s", library);
        return library;
    }
    if (library)
        add_check(checkup, HEALTH_PROBLEM, "Library", "Move cltap.",
                  "%s cannot be preloaded from a path with a colon", library);
    else
        add_check(checkup, HEALTH_PROBLEM, "Library", "Install cltap again.",
                  "libcltap.so is missing");
    return NULL;
}

/* A run makes the folders that are missing, so the nearest that exists is what counts. */
static void check_output(struct checkup *checkup)
{
    const char *stated = getenv("CLTAP_OUTPUT");
    bool is_stated = stated && *stated;
    char *folder = pool_printf(checkup->pool, "%s", is_stated ? stated : ".");
    while (access(folder, F_OK) != 0 && errno == ENOENT && strcmp(folder, ".") != 0)
        folder = dirname(folder);
    if (access(pool_printf(checkup->pool, "%s/.", folder), W_OK) != 0)
        add_check(checkup, HEALTH_WARNING, "Output",
                  "Name another folder with 'cltap run -o' or CLTAP_OUTPUT.",
                  "cannot write a trace in %s: %s", is_stated ? stated : "this folder",
                  strerror(errno));
}

static void check_machine(struct checkup *checkup, const char *opencl, const char *library)
{
    static struct discovery discovery;
    const char *problem = discover_devices(&discovery, opencl, checkup->timeout_ns);
    if (!*discovery.loader) {
        add_check(
            checkup, HEALTH_PROBLEM, "Loader",
            "Install one, such as ocl-icd-libopencl1, or add its folder to LD_LIBRARY_PATH. "
            "If the program brings its own, or a driver that needs none, name that with --library.",
            "%s", problem);
        return;
    }
    if (discovery.is_driver) {
        add_check(checkup, HEALTH_OK, "Driver", NULL,
                  "%s, which needs no loader, so --via layer will not work", discovery.loader);
    } else {
        add_check(checkup, HEALTH_OK, "Loader", NULL, "%s, %s", discovery.loader,
                  discovery.has_layers ? "with layers"
                                       : "without layers, so --via layer will not work");
        check_drivers(checkup, &discovery);
    }
    if (problem)
        add_check(checkup, HEALTH_PROBLEM, "Device",
                  "Remove the faulty driver, or choose another with OCL_ICD_VENDORS.",
                  "none can be listed: a driver %s", problem);
    else
        check_devices(checkup, &discovery, library);
}

static int run(int argc, char **argv)
{
    /* How this verb calls itself; not for users. */
    if (argc == 4 && strcmp(argv[1], EXERCISE_OPTION) == 0) {
        exercise_device(argv[2], strtoul(argv[3], NULL, 10));
        return STATUS_OK;
    }
    struct request request = {DEFAULT_DRIVER_CHOICE};
    read_options(&doctor_verb, argc, argv, &request);
    struct checkup checkup = {pool_create(), .timeout_ns = request.driver.timeout_ns};
    check_machine(&checkup, request.driver.library, check_library(&checkup));
    check_output(&checkup);
    if (optind < argc)
        check_program(&checkup, argv[optind]);
    struct output output = output_open(NULL);
    print_checkup(&checkup, output.stream);
    output_close(&output);
    free(checkup.checks.items);
    pool_destroy(checkup.pool);
    return checkup.worst == HEALTH_PROBLEM ? STATUS_WILL_NOT_WORK : STATUS_OK;
}

const struct verb doctor_verb = {
    .name = "doctor",
    .summary = "Say whether recording will work here, and if not, why",
    .usage = "Usage: cltap doctor [OPTION]... [PROGRAM]\n"
             "Checks the loader and drivers, and records a few transfers on each device.\n"
             "PROGRAM is examined, not run. The status is 1 if something stops recording.\n",
    .groups = {{driver_options, .offset = IN_REQUEST(driver)}},
    .example = "cltap doctor ./my-program",
    .takes_program = true,
    .run = run,
};
