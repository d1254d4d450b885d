/* Runs that are legitimate but hard to bring about with a driver. */
#include "report/analysis/report.h"
#include "tests/unit/support/sample_run.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/trace_builder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define US INT64_C(1000)
#define MS (1000 * US)

enum { MIB = 1 << 20, ENQUEUE_NS = 3 * US };

static struct trace_builder builder;
static uint32_t module, device, queue, buffer;

static void begin_process(uint32_t pid)
{
    builder = builder_begin(".", pid);
    module = build_module(&builder, "/absent", "", 0);
    build_site(&builder, module, 0x1000);
    device = build_device(&builder, "GPU");
    queue = build_queue(&builder, device, 0);
    buffer = build_buffer(&builder, device, 0, MIB);
}

/* It starts on the device as its call returns. */
static void add_marker(uint64_t call_ns, uint64_t running_ns)
{
    uint64_t queued = builder.now_ns, start = queued + call_ns;
    struct built_command marker = {{CLTAP_clEnqueueMarkerWithWaitList, call_ns, 0, false},
                                   queue,
                                   .flags = CLTAP_COMMAND_TIMED};
    build_stamps(&builder, build_command(&builder, marker), queued, start, start,
                 start + running_ns);
}

static void add_object_call(enum cltap_function function, uint64_t host_ns, uint32_t object)
{
    build_object_call(&builder, (struct built_call){function, .host_ns = host_ns}, object);
}

static struct report *analyse(const char *path, struct narrowing narrowing)
{
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    options.model.narrowing = narrowing;
    struct report *report = report_build(path, &options);
    assert_non_null(report);
    return report;
}

static uint64_t timed_with_finish_after(uint64_t delay_ns)
{
    begin_process(1);
    uint64_t start = builder.now_ns;
    add_marker(100 * US, 10 * MS);
    build_thread(&builder, 2);
    builder.now_ns = start + delay_ns;
    add_object_call(CLTAP_clFinish, 10 * US, queue);
    builder_end(&builder);
    struct report *report = analyse(".", (struct narrowing){0});
    uint64_t timed = report->model->total.timed_commands;
    report_free(report);
    return timed;
}

static void a_finish_need_not_cover_an_enqueue_that_it_overlaps(void **state)
{
    (void)state;
    assert_int_equal(timed_with_finish_after(50 * US), 1);
    assert_int_equal(timed_with_finish_after(150 * US), 0);
}

static void a_pack_keeps_many_threads_of_one_command_each(void **state)
{
    (void)state;
    enum { THREADS = 500, IDS_AT_A_TIME = 64 };
    begin_process(1);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        build_thread(&builder, thread + 1);
        builder.last_event = thread * IDS_AT_A_TIME;
        add_marker(ENQUEUE_NS, 1);
    }
    builder_end(&builder);
    struct trace *trace = trace_open(".");
    assert_true(pack_trace(trace, "sent", NULL));
    trace_close(trace);
    struct report *report = analyse("sent", (struct narrowing){0});
    assert_true(report->complete);
    assert_int_equal(report->model->total.timed_commands, THREADS);
    report_free(report);
}

static void a_user_event_is_on_no_queue_whatever_its_id(void **state)
{
    (void)state;
    begin_process(1);
    add_object_call(CLTAP_clCreateUserEvent, US, queue);
    add_object_call(CLTAP_clSetUserEventStatus, US, queue);
    builder_end(&builder);
    struct report *report = analyse(".", (struct narrowing){0});
    assert_int_equal(report->model->calls.count, 2);
    EACH (call, report->model->calls)
        assert_int_equal(call->queue, 0);
    report_free(report);
}

static void a_process_outside_the_range_adds_no_time(void **state)
{
    (void)state;
    begin_process(1);
    add_marker(ENQUEUE_NS, US);
    builder_end(&builder);
    begin_process(2);
    builder.now_ns += 100 * MS;
    add_marker(ENQUEUE_NS, US);
    builder_end(&builder);
    struct report *report = analyse(".", (struct narrowing){.from_ns = 50 * MS});
    assert_in_range(report->summary.wall_ns, ENQUEUE_NS + US, ENQUEUE_NS + 2 * US);
    report_free(report);
}

static void add_copies(uint32_t source, int count, uint64_t running_ns)
{
    build_site(&builder, module, running_ns);
    while (count--) {
        uint64_t start = builder.now_ns;
        struct cltap_transfer copy = {
            .command = {.call = {.record = {.kind = CLTAP_RECORD_TRANSFER,
                                            .detail = CLTAP_DIRECTION_ON_DEVICE},
                                 .site = builder.site,
                                 .start_ns = start,
                                 .end_ns = start + ENQUEUE_NS,
                                 .function = CLTAP_clEnqueueCopyBuffer},
                        .event = ++builder.last_event,
                        .queue = queue,
                        .object = buffer},
            .source = source,
            .bytes = MIB,
        };
        build_record(&builder, &copy, sizeof copy);
        builder.now_ns += ENQUEUE_NS;
        build_stamps(&builder, builder.last_event, start, start, builder.now_ns,
                     builder.now_ns + running_ns);
        add_object_call(CLTAP_clFinish, running_ns + US, queue);
    }
}

static size_t findings_with_source(int number)
{
    begin_process(1);
    uint32_t source = 0;
    while (number--)
        source = build_buffer(&builder, device, 0, MIB);
    add_copies(source, 5, 10 * US);
    add_copies(source, 50, 200 * US);
    builder_end(&builder);
    struct report *report = analyse(".", (struct narrowing){0});
    size_t count = report->findings.list.count;
    report_free(report);
    return count;
}

static void findings_do_not_depend_on_which_buffer_a_copy_reads(void **state)
{
    (void)state;
    size_t expected = findings_with_source(1);
    for (int number = 2; number <= 20; number++)
        assert_int_equal(findings_with_source(number), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_finish_need_not_cover_an_enqueue_that_it_overlaps),
        SCRATCH_TEST(a_pack_keeps_many_threads_of_one_command_each),
        SCRATCH_TEST(a_user_event_is_on_no_queue_whatever_its_id),
        SCRATCH_TEST(a_process_outside_the_range_adds_no_time),
        SCRATCH_TEST(findings_do_not_depend_on_which_buffer_a_copy_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
