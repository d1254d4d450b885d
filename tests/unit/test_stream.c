/* The graph, the replay and the stream's blocks, on traces that are built to order. */
#include "report/analysis/report.h"
#include "report/model/graph.h"
#include "report/model/replay.h"
#include "report/model/stream.h"
#include "report/timeline/recorded.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/trace_builder.h"

#include <CL/cl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define US INT64_C(1000)

enum { ENQUEUE_NS = 2 * US, ISSUE_NS = 5 * US, WAKE_NS = 3 * US };

static struct trace_builder builder;
static uint32_t module, device, queue, buffer, kernel;
static uint64_t busy_until;

static void begin_process(uint32_t pid)
{
    builder = builder_begin(".", pid);
    module = build_module(&builder, "/absent", "", 0);
    build_site(&builder, module, 0x1000);
    device = build_device(&builder, "GPU");
    queue = build_queue(&builder, device, 0);
    buffer = build_buffer(&builder, device, 0, 1 << 24);
    kernel = build_kernel(&builder, "step");
    build_argument(&builder, kernel, 0, CLTAP_ARGUMENT_MEMORY, buffer);
    busy_until = 0;
}

/* The device runs one command at a time. Returns when this one starts. */
static uint64_t occupy_device(uint64_t running_ns)
{
    uint64_t start = MAX(builder.now_ns + ISSUE_NS, busy_until);
    busy_until = start + running_ns;
    return start;
}

static uint32_t add_launch(uint32_t on, uint64_t running_ns, bool is_timed)
{
    uint64_t queued = builder.now_ns, start = occupy_device(running_ns);
    struct built_command launch = {{CLTAP_clEnqueueNDRangeKernel, .host_ns = ENQUEUE_NS},
                                   on,
                                   kernel,
                                   .flags = is_timed ? CLTAP_COMMAND_TIMED : 0};
    uint32_t event = build_launch(&builder, launch, 1 << 20);
    if (is_timed)
        build_stamps(&builder, event, queued, queued, start, busy_until);
    return event;
}

static void add_blocking(uint32_t on, enum cltap_direction direction, uint64_t offset,
                         uint64_t bytes, uint64_t late_ns)
{
    uint64_t queued = builder.now_ns, start = occupy_device(US);
    struct built_command transfer = {{direction == CLTAP_DIRECTION_TO_HOST
                                          ? CLTAP_clEnqueueReadBuffer
                                          : CLTAP_clEnqueueWriteBuffer,
                                      .host_ns = busy_until + WAKE_NS + late_ns - queued},
                                     on,
                                     buffer,
                                     .flags = CLTAP_COMMAND_BLOCKING | CLTAP_COMMAND_TIMED};
    build_stamps(&builder, build_transfer(&builder, transfer, direction, offset, bytes), queued,
                 queued, start, busy_until);
}

static void add_finish(uint32_t on)
{
    uint64_t host_ns = MAX(busy_until, builder.now_ns) + WAKE_NS - builder.now_ns;
    build_object_call(&builder, (struct built_call){CLTAP_clFinish, .host_ns = host_ns}, on);
}

static struct model *load(struct narrowing narrowing)
{
    builder_end(&builder);
    struct model *model = model_load(".", &(struct model_options){.narrowing = narrowing});
    assert_non_null(model);
    return model;
}

static bool has_edge(const struct model *model, size_t from, enum edge_kind kind, size_t to)
{
    EACH (edge, call_edges(model, call_at(model, from)))
        if (edge->kind == kind && edge_source(call_at(model, from), edge) == call_at(model, to))
            return true;
    return false;
}

static struct replayed replayed_in(const struct model *model, enum replay_mode mode)
{
    struct trial trial = {.mode = mode};
    replay_trials(model, &trial, 1);
    return trial.result;
}

static void remove_call(struct changing *changing, const struct call *call, struct step *step)
{
    (void)changing;
    step_stop_waiting(step, call);
}

static void a_wait_that_orders_two_queues_leaves_a_buffer_edge(void **state)
{
    (void)state;
    begin_process(1);
    uint32_t other = build_queue(&builder, device, 0);
    add_launch(queue, 100 * US, true);
    add_launch(queue, 100 * US, true);
    build_site(&builder, module, 0x2000);
    add_finish(queue);
    build_site(&builder, module, 0x3000);
    add_blocking(other, CLTAP_DIRECTION_TO_HOST, 0, 4, 0);
    struct model *model = load((struct narrowing){0});

    assert_true(has_edge(model, 1, EDGE_THREAD, 0) && has_edge(model, 1, EDGE_QUEUE, 0));
    assert_true(has_edge(model, 2, EDGE_WHOLE_QUEUE, 1) && has_edge(model, 3, EDGE_BUFFER, 1));
    assert_false(has_edge(model, 1, EDGE_BUFFER, 0));
    const uint32_t completed_by[] = {2, 2, NO_CALL, 3}, awaited[] = {NO_CALL, 0, 1, NO_CALL};
    for (size_t i = 0; i < COUNT_OF(awaited); i++) {
        assert_int_equal(call_at(model, i)->completed_by, completed_by[i]);
        assert_int_equal(call_at(model, i)->awaited, awaited[i]);
    }
    struct change no_finish = {.site = call_at(model, 2)->site, .apply = remove_call};
    struct trial trial = {.changes = &no_finish, .change_count = 1};
    replay_trials(model, &trial, 1);
    assert_in_range(recorded_times(model).span_ns - trial.result.span_ns, 1, ISSUE_NS + WAKE_NS);
    model_free(model);
}

static void an_event_wait_completes_only_what_the_event_depends_on(void **state)
{
    (void)state;
    begin_process(1);
    uint32_t unordered = build_queue(&builder, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    add_launch(unordered, US, true);
    uint32_t event = add_launch(unordered, US, true);
    build_wait(&builder, (struct built_call){CLTAP_clWaitForEvents, .host_ns = 20 * US}, &event, 1);
    add_finish(unordered);
    struct model *model = load((struct narrowing){0});
    assert_int_equal(call_at(model, 0)->completed_by, 3);
    assert_int_equal(call_at(model, 1)->completed_by, 2);
    model_free(model);
}

static void edges_longer_than_a_pass_remembers_still_hold(void **state)
{
    (void)state;
    enum { QUEUES = NEAR_CALLS + 100 };
    begin_process(1);
    uint32_t queues[QUEUES];
    for (size_t i = 0; i < QUEUES; i++)
        queues[i] = build_queue(&builder, device, 0);
    for (size_t i = 0; i < 3 * (size_t)QUEUES; i++)
        add_launch(queues[i % QUEUES], 10 * US, true);
    for (size_t i = 0; i < QUEUES; i++)
        add_finish(queues[QUEUES - 1 - i]);
    struct model *model = load((struct narrowing){0});
    assert_true(has_edge(model, QUEUES, EDGE_QUEUE, 0));
    assert_int_equal(replayed_in(model, REPLAY_AS_RECORDED).span_ns, recorded_times(model).span_ns);
    model_free(model);
}

static void untimed_commands_share_a_wait_that_is_many_blocks_away(void **state)
{
    (void)state;
    enum { LAUNCHES = 3 * RECORDED_BLOCK_CALLS, RUNNING_NS = 10 * US };
    begin_process(1);
    for (int i = 0; i < LAUNCHES; i++)
        add_launch(queue, RUNNING_NS, false);
    add_finish(queue);
    struct model *model = load((struct narrowing){0});
    assert_int_equal(call_at(model, 0)->completed_by, LAUNCHES);
    assert_in_range(device_ns(call_at(model, 0)), 0.99 * RUNNING_NS, 1.01 * RUNNING_NS);
    assert_in_range(device_ns(call_at(model, LAUNCHES - 1)), 0.99 * RUNNING_NS, 1.01 * RUNNING_NS);
    model_free(model);
}

static void the_model_check_fails_with_wrong_lags(void **state)
{
    (void)state;
    begin_process(1);
    for (int i = 0; i < 100; i++)
        add_blocking(queue, CLTAP_DIRECTION_TO_DEVICE, 0, 4, 0);
    struct model *model = load((struct narrowing){0});
    int64_t span_ns = recorded_times(model).span_ns;
    assert_in_range(replayed_in(model, REPLAY_MODELLED).span_ns, 0.98 * span_ns, 1.02 * span_ns);
    EACH (known, model->devices)
        for (enum tiny_command kind = 0; kind < TINY_COUNT; kind++)
            known->lags[kind].issue_ns = known->lags[kind].wake_ns = 780000 * US;
    assert_true(replayed_in(model, REPLAY_MODELLED).span_ns > 100 * span_ns);
    model_free(model);
}

static void a_saving_of_stray_delays_is_unexplained(void **state)
{
    (void)state;
    enum { STRAY_NS = 5000 * US };
    begin_process(1);
    for (int i = 0; i < 100; i++)
        add_blocking(queue, CLTAP_DIRECTION_TO_DEVICE, 0, 4, i % 10 == 5 ? STRAY_NS : 0);
    struct model *model = load((struct narrowing){0});
    struct change unblock = {.site = call_at(model, 0)->site, .apply = remove_call};
    struct trial trial = {.changes = &unblock, .change_count = 1};
    replay_trials(model, &trial, 1);
    assert_int_equal(trial.result.unexplained_ns, 10 * STRAY_NS);
    assert_true(replayed_in(model, REPLAY_MODELLED).span_ns < STRAY_NS);
    model_free(model);
}

static void one_slow_start_is_not_the_latency(void **state)
{
    (void)state;
    begin_process(1);
    add_blocking(queue, CLTAP_DIRECTION_TO_DEVICE, 0, 4, 4600 * US);
    for (int i = 0; i < 50; i++) {
        add_launch(queue, 20 * US, true);
        add_blocking(queue, CLTAP_DIRECTION_TO_DEVICE, 0, 4, 0);
    }
    struct model *model = load((struct narrowing){0});
    for (size_t i = 0; i < COUNT_OF(model->devices.items[1].costs); i++)
        assert_in_range(model->devices.items[1].costs[i].latency_ns, 1, 20 * US);
    model_free(model);
}

static void a_window_invents_no_first_launch(void **state)
{
    (void)state;
    begin_process(1);
    for (int i = 0; i < 10; i++) {
        add_launch(queue, 100 * US, true);
        add_finish(queue);
    }
    struct model *model = load((struct narrowing){.from_ns = 500 * US});
    assert_in_range(model->total.commands, 4, 6);
    EACH_CALL (call, model)
        assert_false(is_first_use(call));
    model_free(model);
}

struct seen {
    size_t calls, begun, ended;
    const struct process *process;
};

static void see_in_order(void *state, const struct call *call)
{
    struct seen *seen = state;
    (void)call;
    seen->calls += seen->calls >= seen->process->first_call && seen->begun == seen->ended + 1;
}

static void see_begin(void *state, const struct process *process)
{
    ((struct seen *)state)->begun++;
    ((struct seen *)state)->process = process;
}

static void see_end(void *state, const struct process *process)
{
    struct seen *seen = state;
    seen->ended += seen->calls == process->end_call;
}

static void a_pass_shows_each_process_and_call_once(void **state)
{
    (void)state;
    /* Some end exactly where a block does, and some have no calls. */
    const int lengths[] = {0, 8192, 0, 1, CALLS_BETWEEN_TRIMS - 1, 0};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        begin_process(i + 1);
        for (int launches = 0; launches < lengths[i]; launches++)
            add_launch(queue, US, true);
        if (i + 1 < COUNT_OF(lengths))
            builder_end(&builder);
    }
    struct model *model = load((struct narrowing){0});
    struct seen seen = {0};
    visit_calls(
        model,
        &(struct visitor){see_in_order, &seen, .begin_process = see_begin, .end_process = see_end},
        1);
    assert_int_equal(seen.calls, 8192 + CALLS_BETWEEN_TRIMS);
    assert_int_equal(seen.ended, COUNT_OF(lengths));
    model_free(model);
}

/* Returns how many lines are warned of, each by itself. */
static size_t warned_lines_of_six(int rounds)
{
    enum { LINES = 6, WRITES = 64 };
    begin_process(1);
    uint32_t sites[LINES];
    for (size_t line = 0; line < LINES; line++)
        sites[line] = build_site(&builder, module, 0x2000 + 16 * line);
    while (rounds--) {
        for (size_t i = 0; i < LINES * (size_t)WRITES; i++) {
            builder.site = sites[i / WRITES];
            add_blocking(queue, CLTAP_DIRECTION_TO_DEVICE, 4 * i, 4, 0);
        }
        builder.site = 1;
        add_launch(queue, US, true);
    }
    builder_end(&builder);
    struct report *report = report_build(".", &(struct report_options)DEFAULT_REPORT_OPTIONS);
    assert_non_null(report);
    size_t count = 0;
    EACH (finding, report->findings.list)
        count += strcmp(finding->rule, "small-transfers") == 0 &&
                 finding->severity > SEVERITY_INFO && finding->edits.count == 1;
    report_free(report);
    return count;
}

/* The longer trace is too large for plain memory, so it goes through the scratch file. */
static void findings_do_not_depend_on_the_length_of_the_trace(void **state)
{
    (void)state;
    assert_int_equal(warned_lines_of_six(10), 6);
    assert_int_equal(warned_lines_of_six(1100), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_wait_that_orders_two_queues_leaves_a_buffer_edge),
        SCRATCH_TEST(an_event_wait_completes_only_what_the_event_depends_on),
        SCRATCH_TEST(edges_longer_than_a_pass_remembers_still_hold),
        SCRATCH_TEST(untimed_commands_share_a_wait_that_is_many_blocks_away),
        SCRATCH_TEST(the_model_check_fails_with_wrong_lags),
        SCRATCH_TEST(a_saving_of_stray_delays_is_unexplained),
        SCRATCH_TEST(one_slow_start_is_not_the_latency),
        SCRATCH_TEST(a_window_invents_no_first_launch),
        SCRATCH_TEST(a_pass_shows_each_process_and_call_once),
        SCRATCH_TEST(findings_do_not_depend_on_the_length_of_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
