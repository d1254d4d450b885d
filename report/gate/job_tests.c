/* Names a run's tests, and adds up what each site did in each.
 *
 *     tests/test_fft.py::test_size[64]    in pytest, with its fixtures and its child processes
 *     test_vector: insert                 a case or a range, in the program test_vector
 *     test_vector (outside its tests)     what such a program does besides
 *     blur --radius 3                     a program that has no cases or ranges
 *
 * A test can have several instances: each process does the work outside tests again, and CTest may
 * run one case under several command lines. How many there are depends on how the suite is run, so
 * a site's count is that of its largest instance, and not their sum.
 */
#include "report/base/text.h"
#include "report/gate/gathering.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Where one of the model's test tallies belongs in the job. */
struct part {
    uint32_t test, site, instance, tally;
};

bool is_fixture(const struct scope *scope)
{
    return scope->kind == CLTAP_SCOPE_TEST &&
           fnmatch("*::* [(]@(setup|teardown)[)]", scope->name, FNM_EXTMATCH) == 0;
}

static bool is_of_pytest(const struct scope *scope)
{
    return scope->kind == CLTAP_SCOPE_TEST && strstr(scope->name, ".py::");
}

/* Replaces `name` where it stands in single quotes. */
static const char *replace_name(struct pool *pool, const char *text, const char *name,
                                const char *by)
{
    const char *found = name && *name ? strstr(text, pool_printf(pool, "'%s'", name)) : NULL;
    return found ? pool_printf(pool, "%.*s%s%s", (int)(found - text), text, by,
                               found + strlen(name) + 2)
                 : text;
}

/* pyopencl puts the device's name in each test's, and a baseline must hold on other machines. */
static const char *without_device(const struct model *model, const char *name)
{
    const struct device *only = NULL;
    EACH (device, model->devices) {
        if (device->commands && only)
            return name;
        only = device->commands ? device : only;
    }
    if (!only)
        return name;
    name = replace_name(model->pool, name, only->name, "DEVICE");
    return replace_name(model->pool, name, only->platform, "PLATFORM");
}

static const char *test_name(const struct model *model, const struct process *process,
                             const struct scope *scope, bool has_tests)
{
    const char *program = basename(text_or(process->executable, "a program"));
    if (is_fixture(scope))
        return without_device(model, pool_printf(model->pool, "%.*s",
                                                 (int)(strrchr(scope->name, ' ') - scope->name),
                                                 scope->name));
    if (is_of_pytest(scope))
        return without_device(model, scope->name);
    if (scope != model->scopes.items)
        return pool_printf(model->pool, "%s: %s", program, scope->name);
    return has_tests ? pool_printf(model->pool, "%s" OUTSIDE_TESTS, program)
                     : short_command(model->pool, process);
}

static uint32_t add_test(struct gathering *gathering, const struct test_tally *tally,
                         bool has_tests)
{
    const struct model *model = gathering->model;
    const char *name = test_name(model, &model->processes.items[tally->process],
                                 &model->scopes.items[tally->test], has_tests);
    uint32_t number = number_text(&gathering->tests, name);
    if (number == gathering->job->tests.count)
        *APPEND(gathering->job->tests) = (struct job_test){
            pool_printf(gathering->job->pool, "%s", name), .borrowed_builds.low = INT64_MAX};
    struct job_test *test = &gathering->job->tests.items[number];
    test->run_count += !test->run_count || test->last_run != gathering->run;
    test->last_run = gathering->run;
    return number;
}

static uint32_t instance_of(const struct model *model, const struct test_tally *tally,
                            bool has_tests, struct index *commands)
{
    if (!tally->test)
        return has_tests ? tally->process : 0;
    if (is_of_pytest(&model->scopes.items[tally->test]))
        return 0;
    return number_text(commands, text_or(model->processes.items[tally->process].command_line, ""));
}

static struct part *list_parts(struct gathering *gathering)
{
    const struct model *model = gathering->model;
    struct part *parts = NEW_ARRAY(struct part, model->test_tallies.count);
    bool *has_tests = POOL_ARRAY(model->pool, bool, model->processes.count);
    struct index commands = {0};
    EACH (tally, model->test_tallies)
        has_tests[tally->process] |= tally->test != 0;
    for (size_t i = 0; i < model->test_tallies.count; i++) {
        const struct test_tally *tally = &model->test_tallies.items[i];
        if (i && tally->test == tally[-1].test && tally->process == tally[-1].process) {
            parts[i] = parts[i - 1];
        } else {
            parts[i].test = add_test(gathering, tally, has_tests[tally->process]);
            parts[i].instance = instance_of(model, tally, has_tests[tally->process], &commands);
        }
        parts[i].site = gathering->site_of_caller[tally->caller];
        parts[i].tally = i;
    }
    index_free(&commands);
    return parts;
}

static int in_order(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    return COMPARE(a->test, b->test) ?: COMPARE(a->site, b->site) ?: COMPARE(a->instance, b->instance);
}

static void add_test_site(struct gathering *gathering, const struct part *part,
                          struct counts counts, struct sharing sharing)
{
    struct job *job = gathering->job;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (!repeats_exactly(job->sites.items[part->site].function, figure))
            counts.of[figure] = (struct range_seen){0};
    if (!has_counts(&counts))
        return;
    uint32_t key[] = {part->test, part->site};
    /* One run gives each pair only once, and the index would be large. */
    uint32_t number = job->run_count == 1 ? job->test_sites.count
                                          : index_add(&gathering->test_sites, key, sizeof key);
    if (number == job->test_sites.count)
        *APPEND(job->test_sites) = (struct job_test_site){
            part->test, part->site,
            .process = gathering->process_count +
                       gathering->model->test_tallies.items[part->tally].process};
    struct job_test_site *site = &job->test_sites.items[number];
    for (enum figure figure = 0; site->counts && figure < EXACT_FIGURES; figure++) {
        counts.of[figure].low = MIN(counts.of[figure].low, site->counts->of[figure].low);
        counts.of[figure].high = MAX(counts.of[figure].high, site->counts->of[figure].high);
    }
    site->counts = keep_counts(&gathering->copies, &counts);
    site->shared = text_or(site->shared, sharing.shared);
    site->repeats_build |= sharing.repeats_build;
    site->lasts |= sharing.lasts;
    site->run_count++;
}

/* Adds up the parts of each instance, and gives each test and site its largest instance. */
static void add_parts(struct gathering *gathering, struct part *parts,
                      const struct sharing *sharings)
{
    const struct model *model = gathering->model;
    size_t count = model->test_tallies.count;
    struct figures sum = {0};
    struct counts largest = {0};
    struct sharing sharing = {0};
    sort_items(parts, count, sizeof *parts, in_order);
    for (const struct part *part = parts; part < parts + count; part++) {
        add_tally(&sum, &model->test_tallies.items[part->tally].tally);
        sharing.shared = text_or(sharing.shared, sharings[part->tally].shared);
        sharing.repeats_build |= sharings[part->tally].repeats_build;
        sharing.lasts |= sharings[part->tally].lasts;
        bool ends_site =
            part + 1 == parts + count || part[1].test != part->test || part[1].site != part->site;
        if (!ends_site && part[1].instance == part->instance)
            continue;
        for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
            largest.of[figure].low = largest.of[figure].high =
                MAX(largest.of[figure].high, sum.of[figure]);
        sum = (struct figures){0};
        if (!ends_site)
            continue;
        add_test_site(gathering, part, largest, sharing);
        largest = (struct counts){0};
        sharing = (struct sharing){0};
    }
}

static int by_process_test_and_caller(const void *left, const void *right)
{
    const struct test_tally *a = left, *b = right;
    return COMPARE(a->process, b->process) ?: COMPARE(a->test, b->test) ?: COMPARE(a->caller, b->caller);
}

bool find_tally(const struct model *model, uint32_t process, uint32_t test, uint32_t caller,
                uint32_t *index)
{
    const struct test_tally *all = model->test_tallies.items,
                            key = {process, test, .caller = caller};
    const struct test_tally *found =
        all ? bsearch(&key, all, model->test_tallies.count, sizeof key, by_process_test_and_caller)
            : NULL;
    if (found)
        *index = found - all;
    return found;
}

static void take_out_pinning(struct model *model, const struct pinning *pinning)
{
    uint32_t number;
    EACH (call, pinning->calls) {
        if (!find_tally(model, call->process, call->test, call->caller, &number))
            continue;
        struct tally *tally = &model->test_tallies.items[number].tally;
#define COUNTER(name, type) tally->name -= call->tally.name;
#include "report/model/counters.def"
#undef COUNTER
    }
}

static void count_borrowed_builds(struct gathering *gathering, const uint32_t *test_of_tally,
                                  const struct sharing *sharings)
{
    const struct model *model = gathering->model;
    const struct test_tally *all = model->test_tallies.items;
    int64_t *sums = POOL_ARRAY(model->pool, int64_t, gathering->job->tests.count);
    for (size_t first = 0, end = 0; first < model->test_tallies.count; first = end) {
        for (; end < model->test_tallies.count && all[end].process == all[first].process; end++)
            sums[test_of_tally[end]] += sharings[end].borrowed_builds;
        for (size_t i = first; i < end; i++) {
            struct range_seen *range =
                &gathering->job->tests.items[test_of_tally[i]].borrowed_builds;
            range->low = MIN(range->low, sums[test_of_tally[i]]);
            range->high = MAX(range->high, sums[test_of_tally[i]]);
        }
        for (size_t i = first; i < end; i++)
            sums[test_of_tally[i]] = 0;
    }
}

void gather_tests(struct gathering *gathering, const struct pinning *pinning)
{
    struct model *model = gathering->model;
    SORT(model->test_tallies, by_process_test_and_caller);
    struct part *parts = list_parts(gathering);
    uint32_t *test_of_tally = POOL_ARRAY(model->pool, uint32_t, model->test_tallies.count);
    for (size_t i = 0; i < model->test_tallies.count; i++)
        test_of_tally[i] = parts[i].test;
    take_out_pinning(model, pinning);
    const struct sharing *sharings = find_sharing(gathering, test_of_tally);
    count_borrowed_builds(gathering, test_of_tally, sharings);
    add_parts(gathering, parts, sharings);
    free(parts);
}
