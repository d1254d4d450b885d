/* A process's file, through the analysis and every format; and its pack must report the same. */
#include "report/pack/pack.h"
#include "report/trace/time_window.h"
#include "tests/fuzz/harness.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An input's options are kept in a header word that no analysis reads, so it is still a trace. */
struct variation {
    unsigned twin : 1; /* a second process with the same records */
    unsigned calibrated : 1;
    unsigned eager : 1; /* any saving is a warning */
    unsigned narrowing : 3;
    unsigned packing : 4;
    unsigned moment : 22;
};

enum { FROM_MOMENT = 1, TO_MOMENT, FIRST_QUEUE };
enum { PACK_PLAIN = 1, PACK_REDACTED, PACK_WINDOW };

static struct report_options options_for(struct variation variation)
{
    static uint32_t first_queue = 1;
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    struct narrowing *narrowing = &options.model.narrowing;
    if (variation.eager)
        options.rules.warning_share = options.rules.min_saving_ns = 0;
    narrowing->from_ns = variation.narrowing == FROM_MOMENT ? variation.moment * 16L : 0;
    narrowing->to_ns = variation.narrowing == TO_MOMENT ? variation.moment * 16L : 0;
    narrowing->queues.items = &first_queue;
    narrowing->queues.count = variation.narrowing == FIRST_QUEUE;
    return options;
}

/* Writes nothing, and returns false, if the variation asks for a window that holds no call. */
static bool pack(const char *folder, const char *path, struct variation variation)
{
    char *key_path = scratch_path("key");
    unlink(key_path);
    struct pack_options options = {.key = variation.packing == PACK_REDACTED ? key_open(key_path)
                                                                             : NULL};
    struct trace *trace = trace_open(folder);
    struct time_window window = {variation.moment * 16L, variation.moment * 48L};
    bool has_calls = variation.packing != PACK_WINDOW || cut_trace(trace, window);
    unlink(path);
    FILE *out = fopen(path, "we");
    REQUIRE(!has_calls || pack_write(trace, &options, out, &(struct pack_totals){0}));
    REQUIRE(!options.key || key_save(options.key));
    fclose(out);
    trace_close(trace);
    key_close(options.key);
    free(key_path);
    return has_calls;
}

/* A pack holds no source to quote. */
/* NOLINTNEXTLINE(misc-no-recursion): a report is only a few levels deep */
static void remove_source(json_t *json)
{
    const char *name;
    size_t index;
    json_t *member;
    json_object_del(json, "source");
    json_object_foreach (json, name, member)
        remove_source(member);
    json_array_foreach (json, index, member)
        remove_source(member);
}

static void require_same_from_pack(const char *folder, struct report_options options,
                                   json_t *report, struct variation variation)
{
    char *path = scratch_path("input.cltap"), *key_path = scratch_path("key");
    if (variation.packing == PACK_REDACTED && variation.moment % 2)
        options.model.key_path = key_path;
    json_t *packed = pack(folder, path, variation) ? checked_report(path, &options) : NULL;
    REQUIRE(packed || variation.packing == PACK_WINDOW);
    if (variation.packing == PACK_PLAIN) {
        remove_source(report);
        remove_source(packed);
        REQUIRE(json_equal(report, packed));
    }
    json_decref(packed);
    free(key_path);
    free(path);
}

static void write_twin(const char *path, const uint8_t *data, size_t size)
{
    uint8_t *twin = memcpy(NEW_ARRAY(uint8_t, size), data, size);
    twin[offsetof(struct cltap_header, pid)] ^= 1;
    replace_file(path, twin, size);
    free(twin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct variation variation = {0};
    if (size >= sizeof(struct cltap_header))
        memcpy(&variation, data + offsetof(struct cltap_header, request), sizeof variation);
    char *folder = scratch_path("run"), *calibration = seed_path("calibrations/simulated.json");
    char *first = scratch_path("run/1.cltrace"), *second = scratch_path("run/2.cltrace");
    mkdir(folder, 0700);
    replace_file(first, data, size);
    unlink(second);
    if (variation.twin)
        write_twin(second, data, size);

    struct report_options options = options_for(variation);
    options.model.calibration_path = variation.calibrated ? calibration : NULL;
    json_t *report = checked_report(folder, &options);
    if (report && variation.packing >= PACK_PLAIN && variation.packing <= PACK_WINDOW)
        require_same_from_pack(folder, options, report, variation);
    if (report)
        run_another_command(folder, variation.moment + size / CLTAP_BLOCK_SIZE);
    json_decref(report);
    free(first);
    free(second);
    free(calibration);
    free(folder);
    return 0;
}
