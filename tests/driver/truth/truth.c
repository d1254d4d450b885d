/* The driver does what README.md says. tests/cli/driver.bats runs this on the virtual clock. */
#include "tests/programs/support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { SIZE = 4900000, PINNED_NS = 700 + SIZE / 49, PAGEABLE_NS = 700 + SIZE / 6 };
enum { ENQUEUE_NS = 3000, LATENCY_NS = 8000, GAP_NS = 1500, WAKE_NS = 4000 };

/* Reading the clock moves it a little. */
#define assert_near(value, truth) assert_in_range(value, (truth)-200, (truth) + 200)

static cl_command_queue first, second;
static cl_mem buffer;
static void *pinned, *pageable;

struct stamps {
    int64_t queued, submitted, start, end;
};

static struct stamps stamps_of(cl_event event)
{
    int64_t stamps[4];
    CHECK(clWaitForEvents(1, &event));
    for (int i = 0; i < 4; i++)
        CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *stamps,
                                      &stamps[i], NULL));
    CHECK(clReleaseEvent(event));
    return (struct stamps){stamps[0], stamps[1], stamps[2], stamps[3]};
}

static cl_event send(cl_command_queue on, const void *from, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueWriteBuffer(on, buffer, CL_FALSE, 0, SIZE, from, after != NULL,
                               after ? &after : NULL, &event));
    return event;
}

static void a_transfer_has_the_stated_phases(void **unused)
{
    (void)unused;
    int64_t before = now_ns();
    cl_event event = send(first, pinned, NULL);
    assert_near(now_ns() - before, ENQUEUE_NS);
    CHECK(clWaitForEvents(1, &event));
    assert_near(now_ns() - before, ENQUEUE_NS + LATENCY_NS + PINNED_NS + WAKE_NS);
    struct stamps stamps = stamps_of(event);
    assert_int_equal(stamps.submitted - stamps.queued, ENQUEUE_NS);
    assert_int_equal(stamps.start - stamps.submitted, LATENCY_NS);
    assert_int_equal(stamps.end - stamps.start, PINNED_NS);
}

static void a_large_pageable_transfer_blocks_its_caller(void **unused)
{
    (void)unused;
    int64_t before = now_ns();
    cl_event event = send(first, pageable, NULL);
    assert_near(now_ns() - before, ENQUEUE_NS + LATENCY_NS + PAGEABLE_NS + WAKE_NS);
    stamps_of(event);
}

static void an_unaligned_pointer_is_slower(void **unused)
{
    (void)unused;
    struct stamps stamps = stamps_of(send(first, (char *)pinned + 1, NULL));
    assert_int_equal(stamps.end - stamps.start, 700 + 12 * SIZE / 49);
}

static void queues_overlap_unless_an_engine_or_an_event_joins_them(void **unused)
{
    (void)unused;
    cl_event kernel;
    LAUNCH(500, .queue = first, .done = &kernel);
    cl_event beside = send(second, pinned, NULL), behind = send(second, pinned, kernel);
    cl_event same_engine = send(first, pinned, NULL);
    struct stamps computed = stamps_of(kernel), sent = stamps_of(behind);
    assert_int_equal(computed.end - computed.start, 2000 + 4 * 500 * ROUNDS_PER_MICROSECOND);
    assert_true(stamps_of(beside).end < computed.end);
    assert_int_equal(sent.start, computed.end + GAP_NS);
    assert_int_equal(stamps_of(same_engine).start, sent.end + GAP_NS);
}

static void a_user_event_holds_a_command_and_its_data(void **unused)
{
    (void)unused;
    cl_uint seen;
    cl_event gate = clCreateUserEvent(context, NULL), held = send(first, pinned, gate);
    work_on_host(1000);
    *(cl_uint *)pinned = 42;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    struct stamps stamps = stamps_of(held);
    assert_near(stamps.start - stamps.submitted, 1000000 + LATENCY_NS);
    CHECK(clEnqueueReadBuffer(first, buffer, CL_TRUE, 0, sizeof seen, &seen, 0, NULL, NULL));
    assert_int_equal(seen, 42);
    CHECK(clReleaseEvent(gate));
}

static void fills_rectangles_and_copies_move_the_right_bytes(void **unused)
{
    (void)unused;
    const size_t origin[3] = {1, 1, 0}, zero[3] = {0}, region[3] = {2, 2, 1};
    char seen[13] = "";
    CHECK(clEnqueueFillBuffer(first, buffer, ".", 1, 0, 12, 0, NULL, NULL));
    CHECK(clEnqueueWriteBufferRect(first, buffer, CL_TRUE, origin, zero, region, 4, 0, 2, 0, "abcd",
                                   0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(first, buffer, buffer, 9, 0, 2, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(first, buffer, CL_TRUE, 0, 12, seen, 0, NULL, NULL));
    assert_string_equal(seen, "cd...ab..cd.");
    assert_int_equal(clEnqueueReadBuffer(first, buffer, CL_TRUE, SIZE, 1, seen, 0, NULL, NULL),
                     CL_INVALID_VALUE);
}

static void a_new_buffer_costs_at_its_first_use_and_its_release(void **unused)
{
    (void)unused;
    int64_t times[4] = {now_ns()};
    cl_mem fresh = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    times[1] = now_ns();
    CHECK(clEnqueueWriteBuffer(first, fresh, CL_TRUE, 0, 4, pinned, 0, NULL, NULL));
    times[2] = now_ns();
    CHECK(clReleaseMemObject(fresh));
    times[3] = now_ns();
    assert_near(times[1] - times[0], 5000);
    assert_near(times[2] - times[1], 15700 + 100000 + SIZE / 25);
    assert_near(times[3] - times[2], 50000);
}

int main(void)
{
    begin(NULL);
    first = new_queue(CL_QUEUE_PROFILING_ENABLE);
    second = new_queue(CL_QUEUE_PROFILING_ENABLE);
    buffer = new_buffer(CL_MEM_READ_WRITE, SIZE);
    pinned = pinned_memory(SIZE + 4);
    pageable = pageable_memory(SIZE);
    LAUNCH(1);
    CHECK(clFinish(queue));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transfer_has_the_stated_phases),
        cmocka_unit_test(a_large_pageable_transfer_blocks_its_caller),
        cmocka_unit_test(an_unaligned_pointer_is_slower),
        cmocka_unit_test(queues_overlap_unless_an_engine_or_an_event_joins_them),
        cmocka_unit_test(a_user_event_holds_a_command_and_its_data),
        cmocka_unit_test(fills_rectangles_and_copies_move_the_right_bytes),
        cmocka_unit_test(a_new_buffer_costs_at_its_first_use_and_its_release),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return end() + failed;
}
