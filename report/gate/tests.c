/* Judges each test against its own part of a baseline, just as a whole run is judged. */
#include "report/base/units.h"
#include "report/gate/gates.h"
#include "report/gate/shared_setup.h"

#include <stdlib.h>
#include <string.h>

/* A test that is in both, without the set-up that it has taken over or is rid of. */
struct pair {
    const struct baseline_test *old, *test;
    struct site_list before, now; /* empty if it is unchanged */
    bool is_unchanged;
};

struct judge {
    struct verdict *verdict;
    const struct comparison *comparison;
    struct shared_setup setup;
    bool has_new_tests;
    struct work before, now;
    ARRAY(const char *) names[TEST_RESULT_COUNT];
    ARRAY(const char *) takers; /* the tests that took over some set-up */
};

static bool is_unchanged(struct site_list before, struct site_list now)
{
    bool is_same = before.count == now.count;
    for (size_t i = 0; is_same && i < now.count; i++)
        is_same = before.items[i].function == now.items[i].function &&
                  compare_line_names(&before.items[i].name, &now.items[i].name) == 0 &&
                  memcmp(before.items[i].counts, now.items[i].counts, sizeof(struct counts)) == 0;
    return is_same;
}

/* A new group of tests may bring set-up of its own, which lies outside all of them. */
static bool may_have_new_sites(const struct judge *judge, const struct baseline_test *test)
{
    return judge->has_new_tests && strstr(test->name, OUTSIDE_TESTS);
}

static void set_aside_setup(struct judge *judge, struct pair *pair)
{
    const struct baseline_test *test = pair->test;
    EACH (old, pair->old->sites)
        if (!is_rid_of_setup(&judge->setup, test, old))
            *APPEND(pair->before) = *old;
    struct line_match *matches = match_sites(pair->before, test->sites);
    bool has_taken_over = false;
    EACH (site, test->sites) {
        const struct line_match *match = &matches[site - test->sites.items];
        if (!match->is_certain && takes_over_setup(&judge->setup, test, site)) {
            has_taken_over = true;
        } else if (match->before != NO_LINE || !may_have_new_sites(judge, test)) {
            *APPEND(pair->now) = *site;
        }
    }
    if (has_taken_over)
        *APPEND(judge->takers) = test->name;
    free(matches);
}

/* `work` is reused from test to test, so only what the last one set is cleared. */
static void add_up(struct work *work, struct site_list sites)
{
    EACH (site, work->sites)
        work->functions[site->function] = no_counts;
    work->sites = sites;
    work->total = no_counts;
    EACH (site, sites) {
        add_counts(&work->total, site->counts);
        add_counts(&work->functions[site->function], site->counts);
    }
}

/* How many more builds the test is allowed: those of programs that it used to borrow from another
 * test, and that its process has not built yet. Below 0, it now borrows what it used to build.
 */
static int64_t extra_builds(const struct pair *pair, const struct line_match *matches)
{
    int64_t first_builds = 0;
    EACH (site, pair->now) {
        uint32_t old = matches[site - pair->now.items].before;
        int64_t before =
            old == NO_LINE ? 0 : pair->before.items[old].counts->of[FIGURE_BUILDS].high;
        first_builds +=
            site->repeats_build ? 0 : MAX(site->counts->of[FIGURE_BUILDS].high - before, 0);
    }
    return MIN((int64_t)pair->old->borrowed_builds - pair->test->test->borrowed_builds.low,
               first_builds);
}

static void judge_pair(struct judge *judge, const struct pair *pair)
{
    if (pair->is_unchanged) {
        EACH (site, pair->test->sites)
            count_evidence(judge->verdict, site->site, false, 1);
        return;
    }
    add_up(&judge->before, pair->before);
    add_up(&judge->now, pair->now);
    struct line_match *matches = match_sites(pair->before, pair->now);
    judge_counts(judge->verdict, judge->comparison,
                 &(struct versions){&judge->before, &judge->now, matches, pair->test->name,
                                    extra_builds(pair, matches)});
    free(matches);
}

static void add_test(struct judge *judge, const char *name, enum test_result result,
                     size_t first_outcome, bool has_improved)
{
    struct verdict *verdict = judge->verdict;
    *APPEND(verdict->tests) =
        (struct test_verdict){name, result, first_outcome, verdict->outcomes.count, has_improved};
    *APPEND(judge->names[result]) = name;
    verdict->test_counts[result]++;
}

/* One for each of today's tests. */
static struct pair *pair_tests(struct judge *judge)
{
    const struct comparison *comparison = judge->comparison;
    struct pair *pairs = NEW_ARRAY(struct pair, comparison->now->tests.count);
    EACH (test, comparison->now->tests) {
        struct pair *pair = &pairs[test - comparison->now->tests.items];
        pair->test = test;
        pair->old = find_test(comparison->before, test->name);
        pair->is_unchanged = pair->old && is_unchanged(pair->old->sites, test->sites);
        judge->has_new_tests |= !pair->old;
    }
    for (size_t i = 0; i < comparison->now->tests.count; i++)
        if (pairs[i].old && !pairs[i].is_unchanged)
            set_aside_setup(judge, &pairs[i]);
    return pairs;
}

static void add_notes(struct judge *judge)
{
    struct verdict *verdict = judge->verdict;
    struct pool *pool = verdict->job->pool;
    size_t added = verdict->test_counts[TEST_NEW], absent = verdict->test_counts[TEST_ABSENT];
    if (absent == judge->comparison->before->tests.count)
        ADD_TO_VERDICT(verdict, faults,
                       "None of the baseline's tests ran. It has %s; the run has %s.",
                       absent ? list_some(pool, judge->names[TEST_ABSENT].items, absent) : "none",
                       added ? list_some(pool, judge->names[TEST_NEW].items, added) : "none");
    if (added)
        ADD_TO_VERDICT(verdict, notes, "%s new test%s not judged: %s.", show_count(added).text,
                       added == 1 ? " is" : "s are",
                       list_some(pool, judge->names[TEST_NEW].items, added));
    if (absent)
        ADD_TO_VERDICT(
            verdict, notes, "%s of the baseline's tests did not run, or made no call: %s.",
            show_count(absent).text, list_some(pool, judge->names[TEST_ABSENT].items, absent));
    if (judge->takers.count)
        ADD_TO_VERDICT(verdict, notes,
                       "Set-up that tests share fell to %s, and is not held against %s.",
                       list_some(pool, judge->takers.items, judge->takers.count),
                       judge->takers.count == 1 ? "it" : "them");
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct test_verdict *)left)->name,
                  ((const struct test_verdict *)right)->name);
}

void judge_tests(struct verdict *verdict, const struct comparison *comparison)
{
    struct judge *judge = NEW_ARRAY(struct judge, 1);
    judge->verdict = verdict;
    judge->comparison = comparison;
    shared_setup_open(&judge->setup, comparison->before, comparison->now, verdict->job);
    struct pair *pairs = pair_tests(judge);
    for (const struct pair *pair = pairs; pair < pairs + comparison->now->tests.count; pair++) {
        size_t first = verdict->outcomes.count, improvements = verdict->improvements.count;
        if (pair->old)
            judge_pair(judge, pair);
        add_test(judge, pair->test->name,
                 !pair->old                        ? TEST_NEW
                 : verdict->outcomes.count > first ? TEST_FAILED
                                                   : TEST_PASSED,
                 first, verdict->improvements.count > improvements);
    }
    EACH (old, comparison->before->tests)
        if (!find_test(comparison->now, old->name))
            add_test(judge, old->name, TEST_ABSENT, verdict->outcomes.count, false);
    SORT(verdict->tests, by_name);
    add_notes(judge);
    for (size_t i = 0; i < comparison->now->tests.count; i++) {
        free(pairs[i].before.items);
        free(pairs[i].now.items);
    }
    for (int result = 0; result < TEST_RESULT_COUNT; result++)
        free(judge->names[result].items);
    free(judge->takers.items);
    free(pairs);
    shared_setup_close(&judge->setup);
    free(judge);
}
