#include "report/cmd/exercise.h"

#include "report/base/text.h"
#include "report/cmd/launch.h"
#include "report/cmd/run_folder.h"
#include "report/model/profiles.h"
#include "report/trace/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Large enough that a rate which no hardware reaches shows as such. */
enum { EXERCISE_BYTES = 1 << 20, EXERCISE_ROUNDS = 8, EXERCISE_COMMANDS = 2 * EXERCISE_ROUNDS };

struct exercise {
    size_t device;
    const char *opencl;           /* the loader */
    const char *library, *folder; /* to record with, and into */
};

void exercise_device(const char *opencl, size_t index)
{
    static _Alignas(64) char data[EXERCISE_BYTES];
    cl_device_id device = open_discovered_device(opencl, index);
    cl_context context = MAKE(CreateContext, NULL, 1, &device, NULL, NULL);
    cl_command_queue queue = MAKE(CreateCommandQueue, context, device, 0);
    cl_mem buffer = MAKE(CreateBuffer, context, CL_MEM_READ_WRITE, sizeof data, NULL);
    for (int round = 0; round < EXERCISE_ROUNDS; round++) {
        CALL(EnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
        CALL(EnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
    }
    CALL(Finish, queue);
    CALL(ReleaseMemObject, buffer);
    CALL(ReleaseCommandQueue, queue);
    CALL(ReleaseContext, context);
}

static void try_alone(void *data)
{
    const struct exercise *exercise = data;
    exercise_device(exercise->opencl, exercise->device);
}

static void try_recorded(void *data)
{
    const struct exercise *exercise = data;
    char device[24];
    snprintf(device, sizeof device, "%zu", exercise->device);
#define CLTAP_SETTING(field, variable, option, kind, usual) unsetenv(variable);
#include "cltap/settings.def"
#undef CLTAP_SETTING
    setenv("CLTAP_OUTPUT", exercise->folder, 1);
    setenv("CLTAP_REPORT", "0", 1);
    inject_library(exercise->library, VIA_PRELOAD);
    execl("/proc/self/exe", "cltap", "doctor", EXERCISE_OPTION, exercise->opencl, device, NULL);
    child_fail("could not start: %s", strerror(errno));
}

/* The result's `problem` is empty if all went well. */
static struct child_job attempt(const struct checkup *checkup, void (*work)(void *),
                                struct exercise *exercise)
{
    struct child_job job = {.work = work,
                            .data = exercise,
                            .size = sizeof *exercise,
                            .timeout_ns = checkup->timeout_ns};
    run_in_child(&job);
    return job;
}

static void check_stamps(struct checkup *checkup, const struct report *report)
{
    uint64_t untimed = report->model->total.commands - report->model->total.timed_commands;
    const char *fault = NULL;
    EACH (finding, report->findings.list)
        if (strcmp(finding->rule, "bad-timestamps") == 0)
            fault = finding->pattern;
    if (untimed == 0)
        add_check(checkup, HEALTH_OK, "Recording", NULL, "works, and timestamps are usable");
    else
        add_check(checkup, HEALTH_WARNING, "Recording",
                  "Counts stay exact, and reports fall back on host times. Try a newer driver, or "
                  "record with --timing host.",
                  "works, but %ju of %d commands had bad timestamps (%s)", untimed,
                  EXERCISE_COMMANDS, text_or(fault, "missing"));
}

static void check_trace(struct checkup *checkup, const char *folder)
{
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    struct report *report = count_traces(folder) ? report_build(folder, &options) : NULL;
    uint64_t seen = report ? report->model->total.commands : 0;
    if (report && !report->complete)
        add_check(checkup, HEALTH_PROBLEM, "Recording", NULL, "is incomplete. %s",
                  report->losses.items[0]);
    else if (seen != EXERCISE_COMMANDS)
        add_check(checkup, HEALTH_PROBLEM, "Recording",
                  "See any message above. Take other tools out of LD_PRELOAD and OPENCL_LAYERS, "
                  "and check that cltap and libcltap.so are of one version.",
                  "caught %ju of %d commands", seen, EXERCISE_COMMANDS);
    else
        check_stamps(checkup, report);
    if (report)
        report_free(report);
}

static void check_recording(struct checkup *checkup, struct exercise exercise)
{
    char *folder = pool_printf(checkup->pool, "%s/cltap-doctor-XXXXXX", scratch_folder());
    exercise.folder = mkdtemp(folder);
    if (!exercise.folder) {
        add_check(checkup, HEALTH_PROBLEM, "Recording",
                  "Set TMPDIR to a folder that you can write in.",
                  "was not tried: cannot write in %s: %s", scratch_folder(), strerror(errno));
        return;
    }
    struct child_job job = attempt(checkup, try_recorded, &exercise);
    if (job.killed_by == SIGSYS)
        add_check(checkup, HEALTH_PROBLEM, "Recording",
                  "Have the container or service refuse unknown system calls with an error, as "
                  "SystemCallErrorNumber=EPERM does in systemd, or record outside it.",
                  "a seccomp filter that this process inherited kills a program at one of cltap's "
                  "system calls");
    else if (*job.problem)
        add_check(checkup, HEALTH_PROBLEM, "Recording",
                  "Try 'cltap run --timing host', and report this as a bug in cltap.",
                  "a short program that works alone %s when recorded", job.problem);
    else
        check_trace(checkup, folder);
    clear_run_folder(folder);
    rmdir(folder);
}

static void check_profile(struct checkup *checkup, const struct discovered_device *device)
{
    const struct device_profile *profile = device_profile(NULL, device->platform, device->type);
    if (profile->name)
        add_check(checkup, HEALTH_OK, "Model", NULL, "of %s, %s", profile->name, profile->evidence);
    if (profile->profiling_waits)
        add_check(
            checkup, HEALTH_WARNING, "Timing",
            "A stream of short commands runs slower under cltap, and its savings are overstated. "
            "Compare with 'cltap run --timing host'.",
            "with profiling on, this driver waits for each command before it sends the next");
}

void check_devices(struct checkup *checkup, const struct discovery *discovery, const char *library)
{
    size_t working = 0;
    for (size_t i = 0; i < discovery->device_count; i++) {
        const struct discovered_device *device = &discovery->devices[i];
        struct exercise exercise = {.device = i, .opencl = discovery->loader, .library = library};
        struct child_job job = attempt(checkup, try_alone, &exercise);
        const char *link = device->pcie_lanes ? pool_printf(checkup->pool, ", PCIe %g GT/s x%u",
                                                            device->pcie_megatransfers / 1000.0,
                                                            device->pcie_lanes)
                                              : "";
        if (*job.problem) {
            add_check(checkup, HEALTH_WARNING, "Device",
                      "It fails without cltap too: repair the driver, or use another device.",
                      "%s: its driver %s", device->name, job.problem);
            continue;
        }
        add_check(checkup, HEALTH_OK, "Device", NULL, "%s (%s, driver %s%s%s)", device->name,
                  device->platform, device->driver_version, link,
                  device->shares_host_memory ? ", shares the host's memory" : "");
        working++;
        check_profile(checkup, device);
        if (library)
            check_recording(checkup, exercise);
    }
    if (working == 0)
        add_check(checkup, HEALTH_PROBLEM, "Device",
                  "Install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU. A "
                  "driver that no loader knows of can be named with --library.",
                  discovery->device_count ? "none works" : "none was found");
}
