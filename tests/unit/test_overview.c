#include "report/overview/overview.h"
#include "report/render/formats.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/trace_builder.h"

#include <CL/cl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ENQUEUE_NS = 3000, LATENCY_NS = 8000, WAKE_NS = 4000, MOST_QUEUES = 12 };

static struct trace_builder builder;
static uint32_t queues[MOST_QUEUES], buffer;
static struct report *report;
static struct overview overview;

static void begin_run(size_t queue_count, uint64_t properties)
{
    builder = builder_begin(".", 1);
    build_site(&builder, build_module(&builder, "/absent", "", 0), 0x1000);
    uint32_t device = build_device(&builder, "GPU");
    for (size_t i = 0; i < queue_count; i++)
        queues[i] = build_queue(&builder, device, properties);
    buffer = build_buffer(&builder, device, 0, 1 << 30);
}

/* A running time of 0 leaves the write with no stamps. */
static void add_write(uint32_t queue, uint64_t bytes, uint64_t running_ns, bool blocks)
{
    uint64_t queued = builder.now_ns + ENQUEUE_NS / 2, submit = builder.now_ns + ENQUEUE_NS;
    struct built_command command = {
        .call = {.function = CLTAP_clEnqueueWriteBuffer,
                 .host_ns = ENQUEUE_NS + (blocks ? LATENCY_NS + running_ns + WAKE_NS : 0)},
        .queue = queue,
        .object = buffer,
        .flags = CLTAP_COMMAND_TIMED | (blocks ? CLTAP_COMMAND_BLOCKING : 0),
    };
    uint32_t event = build_transfer(&builder, command, CLTAP_DIRECTION_TO_DEVICE, 0, bytes);
    if (running_ns)
        build_stamps(&builder, event, queued, submit, submit + LATENCY_NS,
                     submit + LATENCY_NS + running_ns);
}

static void end_run(struct overview_limits limits)
{
    builder_end(&builder);
    report = report_build(".", &(struct report_options)DEFAULT_REPORT_OPTIONS);
    assert_non_null(report);
    overview_build(&overview, report, &limits);
}

static void forget_run(void)
{
    overview_free(&overview);
    report_free(report);
}

static bool says(const char *words)
{
    EACH (sentence, overview.merges)
        if (strstr(*sentence, words))
            return true;
    return false;
}

static void add_slice(struct slice *sum, const struct slice *slice)
{
    sum->count += slice->count;
    sum->bytes += slice->bytes;
    sum->blocking += slice->blocking;
    sum->lost_ns += slice->lost_ns + slice->idle_ns;
    sum->activity_ns[ACTIVITY_WRITE] += slice->activity_ns[ACTIVITY_WRITE];
}

/* Returns the number of slices. */
static size_t expect_exact_totals_and_no_overlap(void)
{
    struct slice sums[2] = {0};
    size_t slices = 0;
    EACH (lane, overview.lanes.list) {
        for (size_t row = 0; row < MAX_LANE_ROWS; row++) {
            slices += lane->rows[row].count;
            EACH (slice, lane->rows[row]) {
                assert_true(slice == lane->rows[row].items || slice[-1].end <= slice->start);
                assert_in_range(slice->start, overview.lanes.whole.start, slice->end);
                assert_true(slice->end <= overview.lanes.whole.end);
                add_slice(&sums[lane->is_queue], slice);
            }
        }
    }
    const struct tally *total = &report->model->total;
    assert_int_equal(sums[0].count, total->commands);
    assert_int_equal(sums[0].bytes, total->bytes);
    assert_int_equal(sums[0].blocking, total->blocking);
    assert_int_equal(sums[0].activity_ns[ACTIVITY_WRITE], total->host_ns);
    assert_int_equal(sums[0].lost_ns, total->blocked_ns);
    assert_int_equal(sums[1].count, total->timed_commands);
    assert_int_equal(sums[1].activity_ns[ACTIVITY_WRITE], total->device_ns);
    return slices;
}

static void a_short_run_shows_each_call_and_gap(void **state)
{
    (void)state;
    begin_run(1, 0);
    for (int i = 0; i < 100; i++) {
        add_write(queues[0], 64, 1000, true);
        builder.now_ns += 50000;
    }
    end_run((struct overview_limits)PAGE_LIMITS);
    assert_int_equal(expect_exact_totals_and_no_overlap(), 200);
    assert_int_equal(overview.merges.count, 0);
    const struct slice *commands = overview.lanes.list.items[1].rows[0].items;
    assert_int_equal(commands[0].idle_ns, 0);
    assert_int_equal(commands[1].idle_ns, WAKE_NS + 50000 + ENQUEUE_NS + LATENCY_NS);
    /* The device's clock is placed only to within the enqueue call. */
    assert_in_range(unsent_ns(&commands[1]), WAKE_NS + 50000 - ENQUEUE_NS / 2,
                    WAKE_NS + 50000 + ENQUEUE_NS / 2);
    assert_int_equal(overview.buffers.count, 1);
    assert_int_equal(overview.buffers.items[0].written_bytes, 6400);
    assert_int_equal(overview.buffers.items[0].transfer_ns, 100000);
    forget_run();
}

static void a_gap_with_an_untimed_command_is_not_idle(void **state)
{
    (void)state;
    begin_run(1, 0);
    for (int i = 0; i < 4; i++)
        add_write(queues[0], 64, i == 2 ? 0 : 1000, true);
    end_run((struct overview_limits)PAGE_LIMITS);
    assert_int_equal(expect_exact_totals_and_no_overlap(), 7);
    const struct slice *commands = overview.lanes.list.items[1].rows[0].items;
    assert_true(commands[1].idle_ns > 0);
    assert_int_equal(commands[2].idle_ns, 0);
    assert_true(says("1 command can be shown only as the host's call"));
    forget_run();
}

static bool is_apart(uint32_t call)
{
    EACH (slice, overview.lanes.list.items[0].rows[0])
        if (slice->longest.call == call)
            return slice->count == 1;
    return false;
}

static void a_long_run_keeps_examples_and_long_calls_apart(void **state)
{
    (void)state;
    enum { WRITES = 20000, LONG_ONE = 12345 };
    begin_run(1, 0);
    for (int i = 0; i < WRITES; i++)
        add_write(queues[0], 64, i == LONG_ONE ? 50000000 : 1000, true);
    end_run((struct overview_limits){4, 2000, 320, 5, 100, 100});
    assert_in_range(expect_exact_totals_and_no_overlap(), 1000, 2000);
    assert_true(says("Aggregated"));
    assert_true(is_apart(0) && is_apart(LONG_ONE) && is_apart(WRITES - 1));
    assert_true(report->findings.list.count > 0);
    EACH (finding, report->findings.list)
        assert_true(finding->example == NO_CALL || is_apart(finding->example));
    /* Busy or idle, every moment from the queue's first command to its last is accounted for. */
    struct slice sum = {0};
    __auto_type row = overview.lanes.list.items[1].rows[0];
    EACH (slice, row)
        add_slice(&sum, slice);
    assert_int_equal(sum.lost_ns + sum.activity_ns[ACTIVITY_WRITE],
                     row.items[row.count - 1].end - row.items[0].start);
    forget_run();
}

static void any_run_fits_the_limits_and_loses_nothing(void **state)
{
    (void)state;
    const struct overview_limits limits = {4, 1500, 320, 5, 60, 100};
    for (unsigned round = 0; round < 12; round++) {
        unsigned seed = round;
        size_t queue_count = 1 + round % MOST_QUEUES, writes = 1 + rand_r(&seed) % 4000;
        begin_run(queue_count, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        for (size_t i = 0; i < writes; i++) {
            uint64_t bytes = 1 + rand_r(&seed) % (1 << rand_r(&seed) % 22);
            add_write(queues[i % queue_count], bytes, i % 97 ? 700 + bytes : 0, i % 16 == 0);
            builder.now_ns += rand_r(&seed) % (1 << rand_r(&seed) % 16);
        }
        end_run(limits);
        assert_true(expect_exact_totals_and_no_overlap() <= limits.slices);
        assert_int_equal(overview.lanes.list.count, 1 + MIN(queue_count, limits.lanes));
        assert_int_equal(says("share one lane"), queue_count > limits.lanes);
        uint64_t plotted = 0;
        assert_int_equal(overview.plots.count, 1);
        assert_true(overview.plots.items[0].points.count <= limits.points);
        EACH (point, overview.plots.items[0].points)
            plotted += point->count;
        assert_int_equal(plotted, overview.plots.items[0].transfers);
        assert_true(plotted >= report->model->total.timed_commands);
        forget_run();
        assert_int_equal(remove("test-1.cltrace"), 0);
    }
}

static void a_page_of_long_names_stays_under_ten_megabytes(void **state)
{
    (void)state;
    begin_run(1, 0);
    char name[600] = "";
    memset(name, '<', sizeof name - 1);
    for (int i = 0; i < 12000; i++) {
        name[snprintf(name, 16, "%d", i)] = '<';
        struct built_command launch = {
            .call = {.function = CLTAP_clEnqueueNDRangeKernel, .host_ns = ENQUEUE_NS},
            .queue = queues[0],
            .object = build_kernel(&builder, name)};
        build_launch(&builder, launch, 1);
    }
    end_run((struct overview_limits)PAGE_LIMITS);
    char *page;
    size_t size;
    FILE *out = open_memstream(&page, &size);
    write_html_report(report, out);
    fclose(out);
    assert_true(size < 10000000);
    assert_non_null(strstr(page, "\"lacks_names\":true"));
    assert_non_null(strstr(page, "],\"count\":12000}"));
    assert_null(strstr(page, "<<<"));
    free(page);
    forget_run();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_short_run_shows_each_call_and_gap),
        SCRATCH_TEST(a_gap_with_an_untimed_command_is_not_idle),
        SCRATCH_TEST(a_long_run_keeps_examples_and_long_calls_apart),
        SCRATCH_TEST(any_run_fits_the_limits_and_loses_nothing),
        SCRATCH_TEST(a_page_of_long_names_stays_under_ten_megabytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
