/* Plans as files, the test for noise, and the experiment on a program that is only played. */
#include "report/try/experiment.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void the_first_version_of_a_plan_opens(void **state)
{
    (void)state;
    static struct cltap_plan plan;
    assert_true(cltap_plan_load(&plan, "tests/fixtures/plan-v1.plan"));
    assert_int_equal(plan.module_count, 2);
    assert_int_equal(plan.modules[0].build_id_size, 20);
    assert_memory_equal(plan.modules[1].build_id, "\x00\xff\x10\xe7", 4);
    assert_string_equal(plan.modules[1].name, "libfilters.so.2");
    static const struct cltap_plan_change expected[] = {
        {CLTAP_MERGE_WRITES, 0, 0x14d2, 0},  {CLTAP_PUT_OFF_WAIT, 0, 0x1531, 0},
        {CLTAP_STAGE_WRITE, 1, 0x8a10, 0},   {CLTAP_SKIP_WRITE, 1, 0x8a10, 0},
        {CLTAP_REUSE_BUFFER, 1, 0, 0},       {CLTAP_UNBLOCK_READ, 1, 0x9c44, 1999},
        {CLTAP_UNBLOCK_WRITE, 1, 0x9d02, 59}};
    assert_int_equal(plan.change_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(plan.changes[i].action, expected[i].action);
        assert_int_equal(plan.changes[i].module, expected[i].module);
        assert_int_equal(plan.changes[i].address, expected[i].address);
        assert_int_equal(plan.changes[i].calls, expected[i].calls);
    }
}

#define DIFFERENCE(count, before, after) compare_times(before, after, count).difference
#define TIMES(...) ((int64_t[]){__VA_ARGS__})

static void a_difference_must_beat_the_noise(void **state)
{
    (void)state;
    assert_int_equal(DIFFERENCE(5, TIMES(100, 102, 98, 101, 99), TIMES(90, 91, 89, 92, 88)),
                     FASTER);
    assert_int_equal(DIFFERENCE(5, TIMES(90, 91, 89, 92, 88), TIMES(100, 102, 98, 101, 99)),
                     SLOWER);
    assert_int_equal(DIFFERENCE(5, TIMES(100, 130, 80, 120, 90), TIMES(85, 110, 70, 125, 88)),
                     NO_DIFFERENCE);
    assert_int_equal(DIFFERENCE(5, TIMES(100, 100, 100, 100, 100), TIMES(99, 99, 99, 99, 99)),
                     NO_DIFFERENCE);
    assert_int_equal(DIFFERENCE(5, TIMES(100, 102, 98, 101, 99), TIMES(50, 51, 49, 52, 500)),
                     FASTER);
    assert_int_equal(DIFFERENCE(3, TIMES(141, 142, 141), TIMES(129, 130, 131)), FASTER);
    assert_int_equal(DIFFERENCE(3, TIMES(141, 149, 137), TIMES(129, 130, 131)), NO_DIFFERENCE);
    assert_int_equal(DIFFERENCE(1, TIMES(100), TIMES(95)), NO_DIFFERENCE);
    assert_int_equal(DIFFERENCE(1, TIMES(100), TIMES(50)), FASTER);
}

enum { A = 1, B = 2 };

struct played {
    int64_t spans[4];      /* by set */
    change_set corrupting; /* any of these changes the data */
    change_set crashing_when_timed;
    bool is_random;
    uint64_t runs;
    change_set last_set;
};

static struct run_result play(void *state, const struct tried_changes *changes, change_set set,
                              bool is_timed, double done)
{
    (void)changes, (void)done;
    struct played *played = state;
    struct run_result result = {.span_ns = played->spans[set]};
    played->last_set = set;
    result.aspects[ASPECT_ENDING] = is_timed && set & played->crashing_when_timed;
    result.aspects[ASPECT_DATA] = played->is_random ? ++played->runs : set & played->corrupting;
    result.counts[0][CLTAP_MADE] = result.counts[1][CLTAP_MADE] = 1;
    return result;
}

static struct tried_change list[2];

static struct experiment try_two(struct played played, enum cltap_action second)
{
    list[0] = (struct tried_change){.action = CLTAP_PUT_OFF_WAIT};
    list[1] = (struct tried_change){.action = second};
    struct experiment experiment = {
        .program = {play, &played, false}, .repeats = 5, .changes.list = {list, 2}};
    run_experiment(&experiment);
    assert_int_equal(played.last_set, 0);
    return experiment;
}

static void a_slower_change_is_dropped_unless_it_helps_the_others(void **state)
{
    (void)state;
    struct experiment tried =
        try_two((struct played){.spans = {100, 60, 120, 80}}, CLTAP_STAGE_WRITE);
    assert_int_equal(list[1].fate, FATE_SLOWER);
    assert_int_equal(tried.span.after.median_ns, 60);
    assert_int_equal(tried.saved_set, A);

    tried = try_two((struct played){.spans = {100, 100, 120, 50}}, CLTAP_STAGE_WRITE);
    assert_int_equal(tried.result, TRY_FASTER);
    assert_int_equal(tried.saved_set, A | B);

    tried = try_two((struct played){.spans = {100, 110, 120, 130}}, CLTAP_STAGE_WRITE);
    assert_int_equal(tried.result, TRY_SLOWER);
    assert_int_equal(tried.saved_set, 0);
}

static void a_watched_change_is_measured_but_not_saved(void **state)
{
    (void)state;
    struct experiment tried =
        try_two((struct played){.spans = {100, 80, 70, 50}}, CLTAP_UNBLOCK_READ);
    assert_int_equal(tried.span.after.median_ns, 50);
    assert_int_equal(tried.saved_span.after.median_ns, 80);
    assert_int_equal(tried.saved_set, A);
}

static void the_change_that_alters_the_results_is_found(void **state)
{
    (void)state;
    struct played played = {.spans = {100, 80, 70, 50}, .corrupting = B};
    struct experiment tried = try_two(played, CLTAP_SKIP_WRITE);
    assert_int_equal(tried.result, TRY_RESULTS_DIFFER);
    assert_int_equal(changes_with_fate(&tried.changes, FATE_CHANGES_RESULT), B);
    assert_int_equal(tried.saved_set, 0);

    tried = try_two(played, CLTAP_UNBLOCK_READ);
    assert_int_equal(tried.result, TRY_FASTER);
    assert_int_equal(tried.timed_set, A);

    tried = try_two((struct played){.crashing_when_timed = B}, CLTAP_SKIP_WRITE);
    assert_int_equal(tried.result, TRY_RESULTS_DIFFER);
}

static void a_program_that_differs_from_itself_is_still_timed(void **state)
{
    (void)state;
    struct experiment tried =
        try_two((struct played){.spans = {100, 80, 70, 50}, .is_random = true}, CLTAP_SKIP_WRITE);
    assert_int_equal(tried.result, TRY_FASTER);
    assert_true(tried.is_unsteady[ASPECT_DATA] && !tried.is_unsteady[ASPECT_ENDING]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_version_of_a_plan_opens),
        cmocka_unit_test(a_difference_must_beat_the_noise),
        cmocka_unit_test(a_slower_change_is_dropped_unless_it_helps_the_others),
        cmocka_unit_test(a_watched_change_is_measured_but_not_saved),
        cmocka_unit_test(the_change_that_alters_the_results_is_found),
        cmocka_unit_test(a_program_that_differs_from_itself_is_still_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
