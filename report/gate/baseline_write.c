/* Writes a line for each function and site, so that a change shows as a few lines in a review. */
#include "report/gate/baseline.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Zeros are left out, but for the figures in the set `even_if_zero`. */
static json_t *with_counts(json_t *object, const struct counts *counts, uint32_t even_if_zero)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        json_int_t low = counts->of[figure].low, high = counts->of[figure].high;
        if (high || even_if_zero & FIGURE_BIT(figure))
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
        if (has_counts(&baseline->whole.functions[function]))
            *APPEND(used) = function;
    SORT(used, by_name);
    json_t *functions = json_object();
    EACH (function, used)
        json_object_set_new(functions, function_name(*function),
                            with_counts(json_object(), &baseline->whole.functions[*function], 0));
    free(used.items);
    return functions;
}

static json_t *site_json(const struct baseline_site *site, bool with_times)
{
    json_t *json =
        json_pack("{s:s, s:s, s:s*, s:s*, s:s, s:s*}", "file", site->name.file, "in",
                  site->name.function, "from", *site->name.callers ? site->name.callers : NULL,
                  "through", *site->name.through ? site->name.through : NULL, "function",
                  function_name(site->function), "shared", site->shared);
    with_counts(json, site->counts, 0);
    if (with_times)
        json_object_update_new(json, json_pack("{s:I, s:I}", "host_ns", (json_int_t)site->host_ns,
                                               "quiet_ns", (json_int_t)site->quiet_ns));
    return json;
}

static json_t *times_json(const struct baseline *baseline)
{
    json_t *kernels = json_object();
    json_t *json =
        json_pack("{s:s, s:s, s:s}", "device", baseline->conditions.device, "driver_version",
                  baseline->conditions.driver, "timing", baseline->conditions.timing);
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

/* Frees `object`, whose keys must need no escaping. */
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

static void write_sites(FILE *out, struct site_list sites, int indent, bool with_times)
{
    fputs("\"sites\": [", out);
    EACH (site, sites) {
        json_t *json = site_json(site, with_times);
        fprintf(out, "%s\n%*s", site == sites.items ? "" : ",", indent + 2, "");
        json_dumpf(json, out, 0);
        json_decref(json);
    }
    fprintf(out, "\n%*s]", indent, "");
}

static void write_tests(const struct baseline *baseline, FILE *out)
{
    fputs(",\n  \"tests\": {", out);
    EACH (test, baseline->tests) {
        json_t *name = json_string(test->name);
        write_line(out, test == baseline->tests.items, NULL, name);
        json_decref(name);
        fputs(": {", out);
        if (test->borrowed_builds)
            fprintf(out, "\"borrowed_builds\": %u, ", test->borrowed_builds);
        write_sites(out, test->sites, 4, false);
        fputc('}', out);
    }
    fputs("\n  }", out);
}

static void write_texts(FILE *out, const char *name, const char *const *texts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(texts[i]));
    if (count) {
        fprintf(out, ",\n  \"%s\": ", name);
        json_dumpf(list, out, 0);
    }
    json_decref(list);
}

void baseline_write(const struct baseline *baseline, FILE *out)
{
    const struct process_rules *rules = &baseline->processes;
    const char *keys[EXACT_FIGURES];
    size_t key_count = 0;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (baseline->figures & FIGURE_BIT(figure))
            keys[key_count++] = figure_key(figure);
    fprintf(out, "{\n  \"kind\": \"%s\",\n  \"schema\": %d", BASELINE_KIND, BASELINE_VERSION);
    write_texts(out, "counts", keys, key_count);
    write_texts(out, "leave_out", rules->left_out.items, rules->left_out.count);
    write_texts(out, "may_crash", rules->may_crash.items, rules->may_crash.count);
    if (baseline->by_test) {
        write_tests(baseline, out);
    } else {
        write_members(out, "totals",
                      with_counts(json_object(), &baseline->whole.total, baseline->figures));
        write_members(out, "functions", functions_json(baseline));
        fputs(",\n  ", out);
        write_sites(out, baseline->whole.sites, 2, baseline->timings.count);
    }
    if (baseline->timings.count)
        write_members(out, "time", times_json(baseline));
    fputs("\n}\n", out);
}
