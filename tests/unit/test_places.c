/* Which frame is named. The stacks are made of script frames, which need no debug information. */
#include "report/base/numbers.h"
#include "report/places/places.h"
#include "report/symbols/ownership.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static struct symbols *symbols;
static struct places *places;

static void open_places(const struct symbol_options *options)
{
    symbols = symbols_open(&(struct trace){0}, options);
    places = places_create(symbols);
}

static int close_places(void **state)
{
    (void)state;
    places_destroy(places);
    symbols_close(symbols);
    return 0;
}

/* `frames` holds FILE:FUNCTION:LINE for each, innermost first. Returns the caller's number. */
static uint32_t add(enum cltap_function function, const char *frames)
{
    struct recorded_frame recorded[CLTAP_MAX_FRAMES];
    size_t count = 0;
    char text[256], *rest = text;
    snprintf(text, sizeof text, "%s", frames);
    while (rest) {
        const char *file = strsep(&rest, ":"), *name = strsep(&rest, ":");
        recorded[count++] = (struct recorded_frame){symbols_script(symbols, file, name),
                                                    strtoul(strsep(&rest, " "), NULL, 10)};
    }
    return places_add_caller(places, places_add_stack(places, recorded, count), function, true);
}

/* Later callers count as commoner. */
static void name_sites(void)
{
    uint64_t calls[16];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = i;
    places_name_sites(places, calls);
}

static const struct call_site *site_of(uint32_t caller)
{
    return &places->sites.items[places->callers.items[caller].site];
}

static void a_helper_is_split_by_caller(void **state)
{
    (void)state;
    open_places(NULL);
    uint32_t first = add(CLTAP_clEnqueueWriteBuffer, "a:upload:2 a:step:40 a:main:50");
    uint32_t again = add(CLTAP_clEnqueueWriteBuffer, "a:upload:2 a:step:40 a:main:52");
    uint32_t other = add(CLTAP_clEnqueueWriteBuffer, "a:upload:2 a:step:41 a:main:52");
    uint32_t wait = add(CLTAP_clFinish, "a:upload:3 a:step:41 a:main:52");
    assert_int_equal(add(CLTAP_clFinish, "a:upload:3 a:step:41 a:main:52"), wait);
    name_sites();
    assert_int_equal(places->sites.count, 3);
    assert_ptr_equal(site_of(first), site_of(again));
    assert_int_equal(site_of(first)->location->line, 40);
    assert_int_equal(site_of(first)->callers[0], again);
    assert_int_equal(site_of(first)->stack.frames[2]->line, 52);
    assert_string_equal(site_of(first)->helper->function, "upload");
    assert_ptr_equal(site_of(other)->location, site_of(wait)->location);
    assert_int_equal(places->callers.items[first].old_site->line, 2);
}

static void a_stack_has_a_caller_for_each_function(void **state)
{
    (void)state;
    open_places(NULL);
    for (int round = 0; round < 3; round++) {
        assert_int_equal(add(CLTAP_clEnqueueWriteBuffer, "a:main:50"), 0);
        assert_int_equal(add(CLTAP_clFinish, "a:main:51"), 1);
        assert_int_equal(add(CLTAP_clFinish, "a:main:50"), 2);
        if (round == 1)
            name_sites();
    }
    assert_int_equal(add(CLTAP_clFlush, "a:main:51"), 0);
    assert_int_equal(places->callers.count, 3);
}

static void a_helper_may_choose_among_its_lines(void **state)
{
    (void)state;
    open_places(NULL);
    uint32_t write = add(CLTAP_clEnqueueWriteBuffer, "a:move:2 a:main:50");
    uint32_t read = add(CLTAP_clEnqueueReadBuffer, "a:move:4 a:main:51");
    name_sites();
    assert_int_equal(site_of(write)->location->line, 50);
    assert_int_equal(site_of(read)->location->line, 51);
}

static void one_caller_is_enough_only_in_a_file_of_helpers(void **state)
{
    (void)state;
    open_places(NULL);
    add(CLTAP_clEnqueueWriteBuffer, "util:upload:2 a:main:50");
    add(CLTAP_clEnqueueWriteBuffer, "util:upload:2 a:main:51");
    uint32_t beside_helper = add(CLTAP_clEnqueueReadBuffer, "util:download:8 a:main:52");
    uint32_t alone = add(CLTAP_clEnqueueNDRangeKernel, "solver:solve:20 a:main:53");
    name_sites();
    assert_int_equal(site_of(beside_helper)->location->line, 52);
    assert_int_equal(site_of(alone)->location->line, 20);
}

static void a_stack_ends_at_the_outermost_own_frame(void **state)
{
    (void)state;
    open_places(NULL);
    uint32_t test = add(CLTAP_clFinish, "/x/site-packages/pyopencl/a.py:get:1 t.py:test:7 "
                                        "/x/site-packages/pluggy/b.py:call:9 /x/bin/pytest:main:3");
    uint32_t tool = add(CLTAP_clFlush, "/x/site-packages/pyopencl/a.py:get:1 "
                                       "/x/site-packages/tool/c.py:run:5 /x/bin/tool:main:3");
    name_sites();
    assert_int_equal(site_of(test)->location->line, 7);
    assert_int_equal(site_of(test)->stack.count, 2);
    assert_null(site_of(test)->helper);
    assert_int_equal(site_of(tool)->location->line, 5);
}

static void a_folder_leaves_out_the_packages_in_it(void **state)
{
    (void)state;
    const char *own[] = {"/project/", "/project/env/site-packages/mine"};
    open_places(&(struct symbol_options){.own_code = {own, COUNT_OF(own)}});
    uint32_t theirs = add(CLTAP_clFinish, "/project/env/site-packages/theirs/a.py:f:1 "
                                          "/projects/b.py:g:2 /project/main.py:main:3");
    uint32_t mine =
        add(CLTAP_clFlush, "/project/env/site-packages/mine/a.py:f:1 /project/main.py:main:4");
    name_sites();
    assert_int_equal(site_of(theirs)->location->line, 3);
    assert_int_equal(site_of(mine)->location->line, 1);
    assert_null(symbols_note(symbols, 0));
}

static void code_is_ranked_by_where_it_lies(void **state)
{
    (void)state;
    static const struct {
        const char *module, *file, *function;
        enum ownership expected;
    } cases[] = {
        {"/home/a/app", "/home/a/main.c", "main", CODE_OF_USER},
        {"/home/a/app", NULL, "main", CODE_WITHOUT_LINES},
        {"/home/a/app", "/usr/include/viennacl/vector.hpp", "viennacl::copy", CODE_OF_LIBRARY},
        {"/home/a/app", "/home/a/gtest/gtest.cc", "testing::Test::Run", CODE_OF_LIBRARY},
        {"/usr/lib/libopencv_core.so", NULL, NULL, CODE_OF_LIBRARY},
        {"/home/a/app", "/home/a/CL/opencl.hpp", "cl::copy", CODE_OF_BINDING},
        {NULL, "/usr/lib/python3.11/threading.py", NULL, CODE_OF_BINDING},
        {NULL, "<frozen runpy>", NULL, CODE_OF_BINDING},
        {NULL, "/usr/lib/python3.11/site-packages/a/b.py", NULL, CODE_OF_LIBRARY},
        {NULL, "<string>", NULL, CODE_OF_USER},
        {NULL, "/home/a/pyopencl/test/test_array.py", NULL, CODE_OF_USER},
        {NULL, "/home/a/bin/run.py", NULL, CODE_OF_USER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *file = cases[i].file;
        struct location at = {.function = cases[i].function, .file = file, .line = file != NULL};
        if (cases[i].module) {
            assert_int_equal(native_ownership(cases[i].module, &at), cases[i].expected);
            continue;
        }
        char redacted[64];
        snprintf(redacted, sizeof redacted, "%sfile-1", script_folder_like(file));
        assert_int_equal(script_ownership(file), cases[i].expected);
        assert_int_equal(script_ownership(redacted), cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_helper_is_split_by_caller, close_places),
        cmocka_unit_test_teardown(a_stack_has_a_caller_for_each_function, close_places),
        cmocka_unit_test_teardown(a_helper_may_choose_among_its_lines, close_places),
        cmocka_unit_test_teardown(one_caller_is_enough_only_in_a_file_of_helpers, close_places),
        cmocka_unit_test_teardown(a_stack_ends_at_the_outermost_own_frame, close_places),
        cmocka_unit_test_teardown(a_folder_leaves_out_the_packages_in_it, close_places),
        cmocka_unit_test(code_is_ranked_by_where_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
