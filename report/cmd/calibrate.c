#include "report/base/clock.h"
#include "report/base/errors.h"
#include "report/base/numbers.h"
#include "report/base/text.h"
#include "report/cmd/calibration_tables.h"
#include "report/cmd/output.h"
#include "report/cmd/shared_options.h"
#include "report/probe/measure.h"
#include "report/probe/opencl.h"
#include "report/trace/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* For all devices together. The help promises 20 s, which leaves room for a driver to overrun. */
#define BUDGET_NS INT64_C(14000000000)

struct request {
    const char *path, *device;
    struct driver_choice driver;
};

static struct request read_request(int argc, char **argv)
{
    struct request request = {.device = "", .driver = DEFAULT_DRIVER_CHOICE};
    read_options(&calibrate_verb, argc, argv, &request);
    if (optind < argc)
        fail_usage(&calibrate_verb, "unexpected '%s': name the output with -o", argv[optind]);
    return request;
}

static void refuse_to_be_profiled(void)
{
    static const char *const variables[] = {"LD_PRELOAD", "OPENCL_LAYERS"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (strstr(text_or(getenv(variables[i]), ""), "libcltap.so"))
            fail("libcltap.so would distort the measurements; take it out of %s", variables[i]);
}

/* The cache keeps the devices of other machines, which may share this home folder. */
static const char *open_cache(struct calibration *calibration, struct pool *pool)
{
    const char *path = calibration_default_path(pool);
    if (!path)
        fail("HOME is not set, so there is no place to save the result; name a file with -o");
    make_folder(strndupa(path, basename(path) - path));
    if (access(path, F_OK) == 0 && !calibration_load(calibration, pool, path))
        complain("making a new one now");
    return path;
}

/* Of identical devices only the first is measured, as a calibration cannot tell them apart. */
static bool is_wanted(const struct discovery *discovery, size_t index, const char *pattern)
{
    const struct discovered_device *device = &discovery->devices[index];
    for (const struct discovered_device *twin = discovery->devices; twin < device; twin++)
        if (strcmp(twin->name, device->name) == 0 &&
            strcmp(twin->driver_version, device->driver_version) == 0)
            return false;
    return strcasestr(device->name, pattern);
}

static size_t find_devices(struct discovery *discovery, const struct request *request)
{
    const char *problem =
        discover_devices(discovery, request->driver.library, request->driver.timeout_ns);
    if (problem)
        fail("cannot start OpenCL: %s; 'cltap doctor' says more", problem);
    if (discovery->device_count == 0)
        fail("there is no OpenCL device to measure; 'cltap doctor' says more");
    size_t wanted = 0;
    for (size_t i = 0; i < discovery->device_count; i++)
        wanted += is_wanted(discovery, i, request->device);
    if (!wanted)
        fail("no device has '%s' in its name; 'cltap doctor' lists them", request->device);
    return wanted;
}

static bool measure(struct measurement *measurement, const struct discovered_device *device,
                    struct pool *pool, int64_t timeout_ns)
{
    const char *name = printable_text(pool, device->name);
    struct child_job job = {.work = measure_device,
                            .data = measurement,
                            .size = sizeof *measurement,
                            .timeout_ns = timeout_ns,
                            .task = pool_printf(pool, "Measuring %.50s", name)};
    if (!run_in_child(&job)) {
        complain("cannot measure %s: its driver %s", name, job.problem);
        return false;
    }
    measurement->result.name = name;
    measurement->result.driver_version = printable_text(pool, device->driver_version);
    measurement->result.pcie_megatransfers = device->pcie_megatransfers;
    measurement->result.pcie_lanes = device->pcie_lanes;
    return true;
}

static int run(int argc, char **argv)
{
    static struct discovery discovery;
    struct request request = read_request(argc, argv);
    refuse_to_be_profiled();
    int64_t deadline = monotonic_ns() + BUDGET_NS;
    struct pool *pool = pool_create();
    struct calibration calibration = {0};
    const char *path = request.path ? request.path : open_cache(&calibration, pool);
    require_writable("-o", path);
    bool prints_tables = !means_stdout(path), measured_any = false;

    for (size_t left = find_devices(&discovery, &request), i = 0; left > 0; i++) {
        if (!is_wanted(&discovery, i, request.device))
            continue;
        int64_t time_left = deadline - monotonic_ns();
        int64_t share_ns = MAX(time_left, BUDGET_NS / 10) / (int64_t)left--;
        struct measurement measurement = {discovery.loader, i, .budget_ns = share_ns};
        if (!measure(&measurement, &discovery.devices[i], pool, request.driver.timeout_ns))
            continue;
        measured_any = true;
        calibration_put(&calibration, &measurement.result);
        if (prints_tables)
            print_calibration(&measurement.result);
    }
    if (!measured_any)
        fail("no device could be measured, so nothing was saved");
    struct output output = output_open(path);
    calibration_write(&calibration, output.stream);
    output_close(&output);
    if (prints_tables)
        printf("Saved in %s.\n%s\n", path,
               request.path ? "Name it with --calibration to use it."
                            : "Reports will use it for these devices and drivers.");
    free(calibration.devices.items);
    pool_destroy(pool);
    return STATUS_OK;
}

static const struct verb_option options[] = {
    {"--output", "FILE", take_text, IN_REQUEST(path),
     .help = "Save here, and not in ~/.cache/cltap/calibration.json", .letter = 'o'},
    {"--device", "TEXT", take_text, IN_REQUEST(device),
     .help = "Only the devices with TEXT in their names"},
    {0},
};

const struct verb calibrate_verb = {
    .name = "calibrate",
    .summary = "Measure this machine's devices, for better estimates",
    .usage = "Usage: cltap calibrate [OPTION]...\n"
             "Measures what transfers, launches and profiling cost on each device, in under\n"
             "20 seconds. Run it while the machine is idle. Later reports use the result for\n"
             "traces from the same device and driver.\n",
    .groups = {{.options = options}, {driver_options, .offset = IN_REQUEST(driver)}},
    .example = "cltap calibrate --device nvidia -o gpu.json",
    .run = run,
};
