/* A calibration must survive being written again, and any that is accepted must be usable. */
#include "tests/fuzz/harness.h"

#include <jansson.h>
#include <stdlib.h>

static void require_rewritable(const struct calibration *calibration, struct pool *pool)
{
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    calibration_write(calibration, out);
    fclose(out);
    struct calibration again = {0};
    REQUIRE(calibration_parse(&again, pool, text, "again"));
    REQUIRE(again.devices.count == calibration->devices.count);
    free(again.devices.items);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = scratch_path("calibration.json"), *trace = seed_path("calibrated.cltrace");
    replace_file(path, data, size);
    struct pool *pool = pool_create();
    struct calibration calibration = {0};
    if (calibration_load(&calibration, pool, path)) {
        require_rewritable(&calibration, pool);
        struct report_options options = DEFAULT_REPORT_OPTIONS;
        options.model.calibration_path = path;
        json_t *report = checked_report(trace, &options);
        REQUIRE(report);
        json_decref(report);
    }
    free(calibration.devices.items);
    pool_destroy(pool);
    free(trace);
    free(path);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text(data, size, max_size, &seed);
}
