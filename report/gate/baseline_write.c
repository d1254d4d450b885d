/* A line for each function and site, so that a change shows as a few lines in a review. */
#include "report/gate/baseline_file.h"

#include <stdlib.h>
#include <string.h>

static json_t *with_counts(json_t *object, const struct counts *counts, bool keeps_zeros)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        json_int_t low = counts->of[figure].low, high = counts->of[figure].high;
        if (high || keeps_zeros)
            json_object_set_new(object, figure_key(figure),
                                low == high ? json_integer(high) : json_pack("[I, I]", low, high));
    }
    return object;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(function_name(*(const int *)a), function_name(*(const int *)b));
}

static json_t *functions_json(const struct baseline *baseline)
{
    ARRAY(int) used = {0};
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        if (has_counts(&baseline->functions[function]))
            *APPEND(used) = function;
    SORT(used, by_name);
    json_t *functions = json_object();
    EACH (function, used)
        json_object_set_new(functions, function_name(*function),
                            with_counts(json_object(), &baseline->functions[*function], false));
    free(used.items);
    return functions;
}

static json_t *site_json(const struct baseline_site *site, bool with_times)
{
    json_t *json = json_pack("{s:s, s:s, s:s}", "file", site->file, "in", site->caller, "function",
                             function_name(site->function));
    with_counts(json, &site->counts, false);
    if (with_times)
        json_object_update_new(json, json_pack("{s:I, s:I}", "host_ns", (json_int_t)site->host_ns,
                                               "quiet_ns", (json_int_t)site->quiet_ns));
    return json;
}

static json_t *times_json(const struct baseline *baseline)
{
    json_t *kernels = json_object();
    json_t *json = json_pack("{s:s, s:s, s:s}", "device", baseline->setup.device, "driver_version",
                             baseline->setup.driver, "timing", baseline->setup.timing);
    EACH (timing, baseline->timings) {
        if (!timing->runs)
            continue;
        json_t *runs = json_array();
        for (size_t i = 0; i < timing->count; i++)
            json_array_append_new(runs, json_integer(timing->runs[i]));
        if (timing->kind == TIMING_KERNEL)
            json_object_set_new(kernels, timing->kernel, runs);
        else
            json_object_set_new(json, timing->kind == TIMING_SPAN ? "span_ns" : "transfer_ns",
                                runs);
    }
    json_object_set_new(json, "kernel_ns", kernels);
    return json;
}

static void write_line(FILE *out, bool is_first, const char *key, const json_t *value)
{
    fputs(is_first ? "\n    " : ",\n    ", out);
    if (key)
        fprintf(out, "\"%s\": ", key);
    json_dumpf(value, out, JSON_ENCODE_ANY);
}

/* Drops the reference. Its keys need no escaping. */
static void write_members(FILE *out, const char *name, json_t *object)
{
    const char *key;
    json_t *value;
    size_t count = 0;
    fprintf(out, ",\n  \"%s\": {", name);
    json_object_foreach (object, key, value) {
        write_line(out, count++ == 0, key, value);
    }
    fputs("\n  }", out);
    json_decref(object);
}

void baseline_write(const struct baseline *baseline, FILE *out)
{
    fprintf(out, "{\n  \"kind\": \"%s\",\n  \"schema\": %d", BASELINE_KIND, BASELINE_SCHEMA);
    write_members(out, "totals", with_counts(json_object(), &baseline->total, true));
    write_members(out, "functions", functions_json(baseline));
    fputs(",\n  \"sites\": [", out);
    EACH (site, baseline->sites) {
        json_t *json = site_json(site, baseline->timings.count);
        write_line(out, site == baseline->sites.items, NULL, json);
        json_decref(json);
    }
    fputs("\n  ]", out);
    if (baseline->timings.count)
        write_members(out, "time", times_json(baseline));
    fputs("\n}\n", out);
}
