/* Reads a baseline, whose form docs/ci.md gives. A faulty entry is an error and is never skipped,
 * because a baseline that a merge or an edit has spoilt must not pass a build.
 */
#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/gate/baseline.h"
#include "report/gate/input.h"
#include "report/gate/json_walk.h"
#include "report/gate/shell.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reader {
    struct baseline *baseline;
    struct pool *pool, *scratch;
    struct copies copies;
    const char *path;
    const char *place; /* for messages: "in \"totals\", " */
    const char *test;  /* that is being read, or NULL */
    size_t site;       /* the number of the one that is being read, or 0 */
    size_t site_count; /* of all tests */
    uint32_t figures;  /* the set that its counts use */
};

/* What is at the path already may be something else, which the command must not overwrite. */
static const char *remedy(const struct reader *reader)
{
    bool is_free = access(reader->path, F_OK) != 0;
    return pool_printf(reader->pool, "to write one from a good run: cltap baseline TRACE -o %s",
                       is_free ? shell_path(reader->pool, reader->path, "FILE") : "FILE");
}

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...)
{
    va_list values;
    va_start(values, format);
    const char *problem = printable_message(reader->pool, format, values);
    va_end(values);
    complain("cannot use the baseline %s: %s%s%s%s; %s", reader->path, reader->place,
             reader->test ? pool_printf(reader->pool, "in the test \"%s\", ", reader->test) : "",
             reader->site ? pool_printf(reader->pool, "in site %zu, ", reader->site) : "", problem,
             remedy(reader));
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

static bool read_figure(struct reader *reader, const char *key, enum figure *figure)
{
    struct name_search search = search_figures(key);
    *figure = search.number;
    return found_name(&search) ||
           refuse(reader, "\"%s\" is unknown (the nearest is \"%s\")", key, search.nearest);
}

static bool read_counts(struct reader *reader, json_t *json, struct counts *counts)
{
    if (!json_is_object(json))
        return refuse(reader, "it is missing, or no object");
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value) {
        enum figure figure;
        if (!read_figure(reader, key, &figure))
            return false;
        if (!read_range(value, &counts->of[figure]))
            return refuse(reader, "\"%s\" must be a whole number, or [lowest, highest]", key);
        reader->figures |= FIGURE_BIT(figure);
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

static const char *keep_printable(struct reader *reader, const char *raw)
{
    void *start = pool_zeroed(reader->scratch, 1, 1);
    const char *text = keep_text(&reader->copies, printable_text(reader->scratch, raw));
    obstack_free(&reader->scratch->stack, start);
    return text;
}

/* Each take_ function removes its key from the object, so that only the counts are left. */
static bool take_text(struct reader *reader, json_t *object, const char *key, const char **text)
{
    *text = keep_printable(reader, json_string_value(json_object_get(object, key)));
    json_object_del(object, key);
    return *text || refuse(reader, "\"%s\" is missing, or no string", key);
}

static bool take_optional_text(struct reader *reader, json_t *object, const char *key,
                               const char **text)
{
    return !json_object_get(object, key) || take_text(reader, object, key, text);
}

static bool take_amount(struct reader *reader, json_t *object, const char *key, int64_t *amount)
{
    const json_t *json = json_object_get(object, key);
    bool is_valid = !json || read_amount(json, amount);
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
            !read_counts(reader, counts, &reader->baseline->whole.functions[function]))
            return false;
    }
    return true;
}

static bool read_site(struct reader *reader, json_t *json, struct site_list *sites)
{
    if (++reader->site_count > MAX_BASELINE_SITES)
        return refuse(reader, "it holds more than %d call sites", MAX_BASELINE_SITES);
    struct baseline_site *site = APPEND(*sites);
    struct counts counts = {0};
    const char *function;
    site->name.callers = site->name.through = "";
    reader->site = sites->count;
    if (!take_text(reader, json, "file", &site->name.file) ||
        !take_text(reader, json, "in", &site->name.function) ||
        !take_optional_text(reader, json, "from", &site->name.callers) ||
        !take_optional_text(reader, json, "through", &site->name.through) ||
        !take_optional_text(reader, json, "shared", &site->shared) ||
        !take_text(reader, json, "function", &function) ||
        !take_amount(reader, json, "host_ns", &site->host_ns) ||
        !take_amount(reader, json, "quiet_ns", &site->quiet_ns) ||
        !read_function(reader, function, &site->function) || !read_counts(reader, json, &counts))
        return false;
    site->counts = keep_counts(&reader->copies, &counts);
    reader->site = 0;
    return true;
}

struct numbered_site {
    struct baseline_site site;
    size_t number;
};

static int by_name_then_as_written(const void *left, const void *right)
{
    const struct numbered_site *a = left, *b = right;
    return compare_line_names(&a->site.name, &b->site.name) ?: COMPARE(a->number, b->number);
}

static void sort_sites(struct site_list *sites)
{
    struct numbered_site *numbered = NEW_ARRAY(struct numbered_site, sites->count);
    for (size_t i = 0; i < sites->count; i++)
        numbered[i] = (struct numbered_site){sites->items[i], i};
    sort_items(numbered, sites->count, sizeof *numbered, by_name_then_as_written);
    for (size_t i = 0; i < sites->count; i++)
        sites->items[i] = numbered[i].site;
    free(numbered);
}

static bool read_test(struct reader *reader, const char *name, json_t *json)
{
    struct baseline_test *test = APPEND(reader->baseline->tests);
    json_t *sites = json_object_get(json, "sites");
    int64_t borrowed = 0;
    reader->test = test->name = printable_text(reader->pool, name);
    if (!take_amount(reader, json, "borrowed_builds", &borrowed))
        return false;
    if (!json_is_array(sites) || json_object_size(json) != 1)
        return refuse(reader, "there must be a list \"sites\", and else only \"borrowed_builds\"");
    test->borrowed_builds = MIN(borrowed, UINT32_MAX);
    for (size_t i = 0; i < json_array_size(sites); i++)
        if (!read_site(reader, json_array_get(sites, i), &test->sites))
            return false;
    sort_sites(&test->sites);
    reader->test = NULL;
    return true;
}

static bool read_item(void *state, const char *list, const char *name, json_t *json)
{
    struct reader *reader = state;
    if (strcmp(list, "tests") == 0)
        return name ? read_test(reader, name, json) : refuse(reader, "\"tests\" is no object");
    return name ? refuse(reader, "\"sites\" is no list")
                : read_site(reader, json, &reader->baseline->whole.sites);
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
    struct conditions *conditions = &reader->baseline->conditions;
    json_t *transfers = json_object_get(json, "transfer_ns"),
           *kernels = json_object_get(json, "kernel_ns"), *runs;
    const char *name;
    reader->place = "in \"time\", ";
    if (!take_text(reader, json, "device", &conditions->device) ||
        !take_text(reader, json, "driver_version", &conditions->driver) ||
        !take_text(reader, json, "timing", &conditions->timing) ||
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

static bool read_version(struct reader *reader, const json_t *root)
{
    const char *kind = json_string_value(json_object_get(root, "kind"));
    int64_t schema;
    if (!kind || strcmp(kind, BASELINE_KIND) != 0)
        return refuse(reader, "it is another kind of JSON file");
    if (!read_amount(json_object_get(root, "schema"), &schema) || schema == 0)
        return refuse(reader, "\"schema\" is missing, or no version number");
    if (schema > BASELINE_VERSION)
        return refuse(reader, "its schema %jd is from a newer cltap", schema);
    reader->baseline->version = schema;
    reader->baseline->figures = schema == 1 ? VERSION_1_FIGURES : 0;
    return true;
}

static bool is_list_of_texts(struct reader *reader, const json_t *root, const char *key)
{
    const json_t *list = json_object_get(root, key);
    bool is_valid = !list || json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        is_valid &= json_is_string(json_array_get(list, i));
    return is_valid || refuse(reader, "\"%s\" must list strings", key);
}

static const char *text_at(struct reader *reader, const json_t *list, size_t index)
{
    return keep_printable(reader, json_string_value(json_array_get(list, index)));
}

static bool read_settings(struct reader *reader, const json_t *root)
{
    struct baseline *baseline = reader->baseline;
    const json_t *counts = json_object_get(root, "counts"),
                 *left_out = json_object_get(root, "leave_out"),
                 *may_crash = json_object_get(root, "may_crash");
    if (!is_list_of_texts(reader, root, "counts") || !is_list_of_texts(reader, root, "leave_out") ||
        !is_list_of_texts(reader, root, "may_crash"))
        return false;
    for (size_t i = 0; i < json_array_size(left_out); i++)
        *APPEND(baseline->processes.left_out) = text_at(reader, left_out, i);
    for (size_t i = 0; i < json_array_size(may_crash); i++)
        *APPEND(baseline->processes.may_crash) = text_at(reader, may_crash, i);
    reader->place = "in \"counts\", ";
    for (size_t i = 0; i < json_array_size(counts); i++) {
        enum figure figure;
        if (!read_figure(reader, text_at(reader, counts, i), &figure))
            return false;
        baseline->figures |= FIGURE_BIT(figure);
    }
    reader->place = "";
    baseline->by_test = json_object_get(root, "tests");
    return baseline->figures || refuse(reader, "\"counts\" must list the counts that it holds");
}

static bool read_whole(struct reader *reader, const json_t *root)
{
    struct work *whole = &reader->baseline->whole;
    json_t *times = json_object_get(root, "time");
    reader->place = "in \"totals\", ";
    if (!read_counts(reader, json_object_get(root, "totals"), &whole->total) ||
        !read_functions(reader, json_object_get(root, "functions")))
        return false;
    reader->place = "";
    sort_sites(&whole->sites);
    if (whole->sites.count == 0)
        return refuse(reader, "\"sites\" must list from 1 to %d call sites", MAX_BASELINE_SITES);
    return !times || read_times(reader, times);
}

static bool check_tests(struct reader *reader, const json_t *root)
{
    struct baseline *baseline = reader->baseline;
    if (json_object_get(root, "sites") || json_object_get(root, "time"))
        return refuse(reader, "it has \"tests\", and so cannot have \"sites\" or \"time\"");
    SORT(baseline->tests, compare_tests);
    EACH (test, baseline->tests)
        if (test > baseline->tests.items && compare_tests(test - 1, test) == 0)
            return refuse(reader, "it lists the test \"%s\" twice", test->name);
    return baseline->tests.count || refuse(reader, "\"tests\" must hold at least one test");
}

static bool check_figures(struct reader *reader)
{
    uint32_t others = reader->figures & ~reader->baseline->figures;
    reader->place = "";
    return !others || refuse(reader, "it gives \"%s\", which is not among the counts that it holds",
                             figure_key(__builtin_ctz(others)));
}

static bool read_contents(struct reader *reader, struct json_walk *walk, const json_t *root)
{
    const struct baseline *baseline = reader->baseline;
    if (!read_version(reader, root) || (baseline->version > 1 && !read_settings(reader, root)))
        return false;
    bool is_valid =
        baseline->by_test
            ? json_walk_list(walk, "tests", read_item, reader) && check_tests(reader, root)
            : json_walk_list(walk, "sites", read_item, reader) && read_whole(reader, root);
    return is_valid && check_figures(reader);
}

static bool read_text(struct reader *reader, const char *text)
{
    static const char *const long_lists[] = {"tests", "sites", NULL};
    if (strstr(text, "\n<<<<<<< "))
        return refuse(reader, "it holds a merge conflict");
    if (text[0] == '[' && isalpha((unsigned char)text[1])) {
        complain("%s is an INI file, but a baseline is JSON; a budget goes with --budget",
                 reader->path);
        return false;
    }
    struct json_walk walk;
    json_t *root = json_walk(&walk, text, long_lists);
    if (!root)
        return refuse(reader, "it is not JSON (line %d: %s)", walk.error.line, walk.error.text);
    bool is_valid = read_contents(reader, &walk, root);
    json_decref(root);
    return is_valid;
}

bool baseline_load(struct baseline *baseline, struct pool *pool, const char *path)
{
    *baseline = (struct baseline){0};
    struct reader reader = {baseline, pool, pool_create(), {.pool = pool}, path, .place = ""};
    const char *text =
        read_input(reader.scratch, "baseline", path, MAX_BASELINE_BYTES, remedy(&reader));
    bool is_valid = text && read_text(&reader, text);
    copies_free(&reader.copies);
    pool_destroy(reader.scratch);
    return is_valid;
}
