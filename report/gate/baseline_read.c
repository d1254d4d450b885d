/* Nothing is skipped: a baseline that a merge or an edit has spoilt must not pass a build. */
#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/gate/baseline_file.h"
#include "report/gate/input.h"

#include <stdarg.h>
#include <string.h>

enum { MAX_FILE_BYTES = 4 << 20, MAX_TIMED_KERNELS = 10000 };

struct reader {
    struct baseline *baseline;
    struct pool *pool;
    const char *path, *place;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...)
{
    va_list values;
    va_start(values, format);
    const char *problem = printable_message(reader->pool, format, values);
    va_end(values);
    complain("cannot use the baseline %s: %s%s; 'cltap baseline' writes a new one", reader->path,
             reader->place, problem);
    return false;
}

static bool read_amount(const json_t *json, int64_t *amount)
{
    double value = json_number_value(json);
    *amount = json_is_integer(json) ? json_integer_value(json) : to_whole(value);
    return json_is_number(json) && value >= 0 && value < 0x1p60 && (double)*amount == value;
}

static bool read_range(const json_t *json, struct range_seen *range)
{
    bool is_pair = json_array_size(json) == 2;
    return read_amount(is_pair ? json_array_get(json, 0) : json, &range->low) &&
           read_amount(is_pair ? json_array_get(json, 1) : json, &range->high) &&
           range->low <= range->high;
}

static bool read_counts(struct reader *reader, json_t *json, struct counts *counts)
{
    if (!json_is_object(json))
        return refuse(reader, "it is missing, or no object");
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value) {
        struct name_search search = {.wanted = key};
        for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
            offer_name(&search, figure_key(figure), figure);
        if (!found_name(&search))
            return refuse(reader, "\"%s\" is unknown (the nearest is \"%s\")", key, search.nearest);
        if (!read_range(value, &counts->of[search.number]))
            return refuse(reader, "\"%s\" must be a whole number, or [lowest, highest]", key);
    }
    return true;
}

static bool read_function(struct reader *reader, const char *name, enum cltap_function *function)
{
    struct name_search search = search_functions(name);
    *function = search.number;
    return found_name(&search) ||
           refuse(reader, "%s is no OpenCL function (the nearest is %s)", name, search.nearest);
}

/* Each of these takes its key out of the object. */
static bool take_text(struct reader *reader, json_t *object, const char *key, const char **text)
{
    *text = printable_text(reader->pool, json_string_value(json_object_get(object, key)));
    json_object_del(object, key);
    return *text || refuse(reader, "\"%s\" is missing, or no string", key);
}

static bool take_time(struct reader *reader, json_t *object, const char *key, int64_t *ns)
{
    const json_t *json = json_object_get(object, key);
    bool is_valid = !json || read_amount(json, ns);
    json_object_del(object, key);
    return is_valid || refuse(reader, "\"%s\" must be a whole number", key);
}

static bool read_functions(struct reader *reader, json_t *functions)
{
    reader->place = "in \"functions\", ";
    if (!json_is_object(functions))
        return refuse(reader, "it is missing, or no object");
    const char *name;
    json_t *counts;
    json_object_foreach (functions, name, counts) {
        enum cltap_function function;
        if (!read_function(reader, name, &function) ||
            !read_counts(reader, counts, &reader->baseline->functions[function]))
            return false;
    }
    return true;
}

struct numbered_site {
    struct baseline_site site;
    size_t number;
};

static int by_caller_then_as_written(const void *left, const void *right)
{
    const struct numbered_site *a = left, *b = right;
    int order = compare_callers(&a->site, &b->site);
    return order ? order : COMPARE(a->number, b->number);
}

static bool read_sites(struct reader *reader, const json_t *list)
{
    size_t count = json_array_size(list);
    reader->place = "";
    if (count == 0 || count > MAX_BASELINE_SITES)
        return refuse(reader, "\"sites\" must list from 1 to %d call sites", MAX_BASELINE_SITES);
    struct numbered_site *sites = POOL_ARRAY(reader->pool, struct numbered_site, count);
    for (size_t i = 0; i < count; i++) {
        json_t *json = json_array_get(list, i);
        struct baseline_site *site = &sites[i].site;
        const char *function;
        sites[i].number = i;
        reader->place = pool_printf(reader->pool, "in site %zu, ", i + 1);
        if (!take_text(reader, json, "file", &site->file) ||
            !take_text(reader, json, "in", &site->caller) ||
            !take_text(reader, json, "function", &function) ||
            !take_time(reader, json, "host_ns", &site->host_ns) ||
            !take_time(reader, json, "quiet_ns", &site->quiet_ns) ||
            !read_function(reader, function, &site->function) ||
            !read_counts(reader, json, &site->counts))
            return false;
    }
    sort_items(sites, count, sizeof *sites, by_caller_then_as_written);
    for (size_t i = 0; i < count; i++)
        *APPEND(reader->baseline->sites) = sites[i].site;
    return true;
}

static bool read_timing(struct reader *reader, enum timing_kind kind, const char *key,
                        const json_t *runs)
{
    struct timing timing = {kind, kind == TIMING_KERNEL ? printable_text(reader->pool, key) : "",
                            POOL_ARRAY(reader->pool, int64_t, MOST_TIMED_RUNS),
                            json_array_size(runs)};
    bool is_valid = timing.count >= LEAST_TIMED_RUNS && timing.count <= MOST_TIMED_RUNS;
    for (size_t i = 0; is_valid && i < timing.count; i++)
        is_valid = read_amount(json_array_get(runs, i), &timing.runs[i]);
    if (is_valid)
        sort_values(timing.runs, timing.count);
    *APPEND(reader->baseline->timings) = timing;
    return is_valid || refuse(reader, "\"%s\" must list from %d to %d times", key, LEAST_TIMED_RUNS,
                              MOST_TIMED_RUNS);
}

static bool read_times(struct reader *reader, json_t *json)
{
    struct setup *setup = &reader->baseline->setup;
    json_t *transfers = json_object_get(json, "transfer_ns"),
           *kernels = json_object_get(json, "kernel_ns"), *runs;
    const char *name;
    reader->place = "in \"time\", ";
    if (!take_text(reader, json, "device", &setup->device) ||
        !take_text(reader, json, "driver_version", &setup->driver) ||
        !take_text(reader, json, "timing", &setup->timing) ||
        !read_timing(reader, TIMING_SPAN, "span_ns", json_object_get(json, "span_ns")) ||
        (transfers && !read_timing(reader, TIMING_TRANSFERS, "transfer_ns", transfers)))
        return false;
    if (!json_is_object(kernels) || json_object_size(kernels) > MAX_TIMED_KERNELS)
        return refuse(reader, "\"kernel_ns\" must be an object of at most %d", MAX_TIMED_KERNELS);
    json_object_foreach (kernels, name, runs) {
        if (!read_timing(reader, TIMING_KERNEL, name, runs))
            return false;
    }
    return true;
}

static bool read_root(struct reader *reader, const json_t *root)
{
    const char *kind = json_string_value(json_object_get(root, "kind"));
    json_t *times = json_object_get(root, "time");
    int64_t schema;
    if (!kind || strcmp(kind, BASELINE_KIND) != 0)
        return refuse(reader, "it is another kind of JSON file");
    if (!read_amount(json_object_get(root, "schema"), &schema) || schema == 0)
        return refuse(reader, "\"schema\" is missing, or no version number");
    if (schema > BASELINE_SCHEMA)
        return refuse(reader, "its schema %jd is from a newer cltap", schema);
    reader->place = "in \"totals\", ";
    return read_counts(reader, json_object_get(root, "totals"), &reader->baseline->total) &&
           read_functions(reader, json_object_get(root, "functions")) &&
           read_sites(reader, json_object_get(root, "sites")) &&
           (!times || read_times(reader, times));
}

bool baseline_load(struct baseline *baseline, struct pool *pool, const char *path)
{
    *baseline = (struct baseline){0};
    struct reader reader = {baseline, pool, path, ""};
    const char *text = read_input(pool, "baseline", path, MAX_FILE_BYTES);
    if (!text)
        return false;
    if (strstr(text, "\n<<<<<<< "))
        return refuse(&reader, "it holds a merge conflict");
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    bool is_valid = root ? read_root(&reader, root)
                         : refuse(&reader, "it is not JSON (line %d: %s)", error.line, error.text);
    json_decref(root);
    return is_valid;
}
