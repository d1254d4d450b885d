#include "report/symbols/names.h"
#include "report/symbols/ownership.h"
#include "report/symbols/symbols.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/subject.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static struct symbols *symbols;
static struct location found[MAX_INLINED_LOCATIONS];
static uint64_t recorded_unix_ns = UINT64_MAX;

static size_t resolve_with(struct subject_call call, const struct symbol_options *options)
{
    struct trace_file file = {.header.start_unix_ns = recorded_unix_ns};
    symbols_close(symbols);
    symbols = symbols_open(&(struct trace){.files = {&file, 1}}, options);
    return symbols_resolve(symbols, &call.module, call.return_address, found);
}

static size_t resolve(struct subject_call call)
{
    return resolve_with(call, &(struct symbol_options){0});
}

static void expect_location(const struct location *location, const char *function, uint32_t line)
{
    assert_non_null(location->function);
    assert_string_equal(location->function, function);
    assert_int_equal(location->line, line);
    assert_false(location->is_binding);
    assert_int_equal(access(location->file, R_OK), 0);
    assert_string_equal(basename(location->file), "calls.cpp");
}

static void expect_no_line(const char *note)
{
    assert_null(found[0].file);
    assert_int_equal(found[0].line, 0);
    assert_non_null(strstr(symbols_note(symbols, 0), note));
    assert_null(symbols_note(symbols, 1));
}

static void every_build_gives_the_same_names_and_lines(void **state)
{
    (void)state;
    static const char *const builds[] = {"optimised.so", "unoptimised.so", "split.so", "linked.so",
                                         "no-id.so"};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        struct subject_call call = call_subject(builds[i], "call_plain");
        assert_int_equal(resolve(call), 1);
        expect_location(&found[0], "call_plain", call.line);
        assert_string_equal(found[0].module, builds[i]);
        assert_null(symbols_note(symbols, 0));

        resolve(call = call_subject(builds[i], "call_method"));
        expect_location(&found[0], "shapes::Grid::upload", call.line);
        resolve(call = call_subject(builds[i], "call_lambda"));
        expect_location(&found[0], "call_lambda::{lambda}", call.line);
        assert_int_equal(resolve(call = call_subject(builds[i], "call_inlined")), 2);
        expect_location(&found[0], "shapes::helper", call.line);
        assert_string_equal(found[1].function, "call_inlined");
    }
}

static void a_deep_nest_keeps_the_users_frame(void **state)
{
    (void)state;
    struct subject_call call = call_subject("optimised.so", "call_binding");
    assert_int_equal(resolve(call), MAX_INLINED_LOCATIONS);
    for (int i = 0; i < MAX_INLINED_LOCATIONS - 1; i++)
        assert_true(found[i].is_binding);
    expect_location(&found[MAX_INLINED_LOCATIONS - 1], "call_binding", call.line);
}

static void a_symbol_table_gives_the_function(void **state)
{
    (void)state;
    resolve(call_subject("names-only.so", "call_lambda"));
    assert_string_equal(found[0].function, "call_lambda::{lambda}");
    expect_no_line("build it with -g");
}

static void a_stripped_module_gives_its_address(void **state)
{
    (void)state;
    struct subject_call call = call_subject("stripped.so", "call_lambda");
    resolve(call);
    assert_string_equal(found[0].module, "stripped.so");
    assert_null(found[0].function);
    assert_int_equal(found[0].address, call.return_address - 1);
    expect_no_line("--symbols");
}

static void supplied_symbols_are_matched_by_build_id(void **state)
{
    (void)state;
    struct symbol_options options = {.folders = {(const char *[]){"."}, 1}};
    struct subject_call call = call_subject("stripped.so", "call_method");
    assert_false(mkdir("a", 0700) || mkdir("a/b", 0700) || symlink("..", "a/loop") ||
                 mkfifo("a/pipe", 0600) || symlink(subject_path("unoptimised.so"), "stripped.so") ||
                 symlink(subject_path("stripped.so"), "a/copy"));
    resolve_with(call, &options);
    expect_no_line("no debug file with build id");
    assert_int_equal(symlink(subject_path("stripped.debug"), "a/b/any name"), 0);
    resolve_with(call, &options);
    expect_location(&found[0], "shapes::Grid::upload", call.line);
}

static void a_rebuilt_module_gives_no_line(void **state)
{
    (void)state;
    struct subject_call call = call_subject("optimised.so", "call_plain");
    call.module.path = subject_path("unoptimised.so");
    resolve(call);
    assert_null(found[0].function);
    expect_no_line("has changed");

    recorded_unix_ns = 1;
    resolve(call_subject("no-id.so", "call_plain"));
    recorded_unix_ns = UINT64_MAX;
    expect_no_line("has changed");
}

static void a_pipe_is_never_opened(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int watch = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(watch, "pipe", IN_OPEN) >= 0);
    resolve((struct subject_call){.module.path = "pipe", .return_address = 16});
    expect_no_line("not found");
    char event[256];
    assert_int_equal(read(watch, event, sizeof event), -1);
    close(watch);
}

static void debuginfod_is_used_only_on_request(void **state)
{
    (void)state;
    if (!dlopen("libdebuginfod.so.1", RTLD_LAZY)) {
        print_message("skipped: libdebuginfod is not installed\n");
        skip();
    }
    struct subject_call call = call_subject("stripped.so", "call_plain");
    struct pool *pool = pool_create();
    const char *id = build_id_text(pool, call.module.build_id, call.module.build_id_size);
    assert_false(
        mkdir("buildid", 0700) || mkdir(pool_printf(pool, "buildid/%s", id), 0700) ||
        symlink(subject_path("stripped.debug"), pool_printf(pool, "buildid/%s/debuginfo", id)));
    char *here = get_current_dir_name();
    setenv("DEBUGINFOD_URLS", pool_printf(pool, "file://%s", here), 1);
    setenv("DEBUGINFOD_CACHE_PATH", pool_printf(pool, "%s/cache", here), 1);
    free(here);
    pool_destroy(pool);

    resolve(call);
    expect_no_line("--symbols");
    assert_int_not_equal(access("cache", F_OK), 0);
    resolve_with(call, &(struct symbol_options){.use_debuginfod = true});
    expect_location(&found[0], "call_plain", call.line);
}

static void names_are_short_and_stable(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"upload.constprop.0.isra.0", "upload"},
        {"main.cold", "main"},
        {"main.run", "main.run"},
        {"operators", "operators"},
        {"_ZN12_GLOBAL__N_14loadEi.part.0", "load"},
        {"_Z4sendIiESt6vectorIT_SaIS1_EES1_", "send"},
        {"_ZN4GridD2Ev", "Grid::~Grid"},
        {"_ZN4Grid4nameB5cxx11Ev", "Grid::name"},
        {"_ZNK4GridclEi", "Grid::operator()"},
        {"_ZN4GridlsIiEEvT_", "Grid::operator<<"},
        {"_ZNK4GridcvbEv", "Grid::operator bool"},
        {"_ZZNK4Grid3runEvENKUliE0_clEi", "Grid::run::{lambda}"},
        {"_ZZ4mainENK3$_1clEv", "main::{lambda}"},
        {"_ZN3app6upload17h0123456789abcdefE", "app::upload"},
        {"_Zbroken\033", "_Zbroken\\x1b"},
    };
    struct pool *pool = pool_create();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(short_function_name(pool, cases[i][0]), cases[i][1]);
    assert_string_equal(source_path(pool, "/src/build", "./../lib//a.c"), "/src/lib/a.c");
    assert_string_equal(source_path(pool, ".", "./lib/a.c"), "lib/a.c");
    pool_destroy(pool);
}

static void knows_plumbing(void **state)
{
    (void)state;
    static const struct {
        const char *module, *function, *file;
        bool expected;
    } cases[] = {
        {"app", "wait", "/usr/include/CL/cl2.hpp", true},
        {"app", "cl::CommandQueue::finish", NULL, true},
        {"app", "boost::compute::copy", NULL, true},
        {"app", "std::thread::_State_impl::_M_run", NULL, true},
        {"/site-packages/pyopencl/_cl.cpython-311-x86_64-linux-gnu.so", NULL, NULL, true},
        {"/usr/bin/python3.11", NULL, NULL, true},
        {"/lib/libffi.so.8", NULL, NULL, true},
        {"/lib/libc.so.6", NULL, NULL, true},
        {"/lib/libstdc++.so.6.0.30", NULL, NULL, true},
        {"/lib/libclblast.so.1", "clblast::Gemm", "/src/mycl.hpp", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct location location = {.module = basename(cases[i].module),
                                    .function = cases[i].function,
                                    .file = cases[i].file};
        assert_int_equal(native_ownership(cases[i].module, &location) == CODE_OF_BINDING,
                         cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_build_gives_the_same_names_and_lines),
        SCRATCH_TEST(a_deep_nest_keeps_the_users_frame),
        SCRATCH_TEST(a_symbol_table_gives_the_function),
        SCRATCH_TEST(a_stripped_module_gives_its_address),
        SCRATCH_TEST(supplied_symbols_are_matched_by_build_id),
        SCRATCH_TEST(a_rebuilt_module_gives_no_line),
        SCRATCH_TEST(a_pipe_is_never_opened),
        SCRATCH_TEST(debuginfod_is_used_only_on_request),
        SCRATCH_TEST(names_are_short_and_stable),
        SCRATCH_TEST(knows_plumbing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    symbols_close(symbols);
    return failures;
}
