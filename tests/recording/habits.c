/* Awkward ways to use OpenCL and the system. The argument says how many commands to make. */
#include "tests/recording/scenario.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>

static cl_event new_gate(void)
{
    return MADE(clCreateUserEvent(device.context, &status));
}

static void write_and_say_so(void)
{
    write_blocking((int)count_argument());
    puts("done");
}

static void only_poll(void)
{
    for (long i = count_argument(); i > 0; i--) {
        cl_event event = write_after(lane.queue, NULL);
        while (status_of(event) != CL_COMPLETE)
            continue;
        CHECK(clReleaseEvent(event));
    }
    _exit(0); /* with no last chance to collect */
}

static atomic_long left;

/* Each command is made in the callback of the one before, behind a gate that it then opens. */
static void continue_chain(cl_event done, cl_int status, void *unused)
{
    CHECK(status);
    if (done)
        CHECK(clReleaseEvent(done));
    if (--left == 0)
        return;
    cl_event gate = new_gate();
    CHECK(clSetEventCallback(write_after(lane.queue, gate), CL_COMPLETE, continue_chain, unused));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
}

static void only_callbacks(void)
{
    left = count_argument() + 1;
    continue_chain(NULL, CL_COMPLETE, NULL);
    while (left)
        usleep(100);
}

static void write_in_callback(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    write_after(lane.queue, NULL);
    left--;
}

/* The event is complete, so a driver may call back inside the call that sets the callback. */
static void immediate_callbacks(void)
{
    cl_event event = write_after(lane.queue, NULL);
    CHECK(clFinish(lane.queue));
    left = count_argument() - 1;
    for (long i = count_argument() - 1; i > 0; i--)
        CHECK(clSetEventCallback(event, CL_COMPLETE, write_in_callback, NULL));
    while (left)
        usleep(100);
    CHECK(clFinish(lane.queue));
}

static void never_wait_or_release(void)
{
    for (long i = count_argument(); i > 0; i--)
        write_after(lane.queue, NULL);
    CHECK(clFlush(lane.queue));
    usleep(50000);
}

/* One more command than asked for never starts, and those behind it overtake it. */
static void never_complete(void)
{
    lane.queue = queue_open(&device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    write_after(lane.queue, new_gate());
    for (long i = count_argument(); i > 0; i--) {
        cl_event event = write_after(lane.queue, NULL);
        CHECK(clWaitForEvents(1, &event));
    }
}

static void failing_command(void)
{
    cl_event gate = new_gate(), event = write_after(lane.queue, gate);
    CHECK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    printf("%d", clWaitForEvents(1, &event));
    printf(" %d\n", status_of(event));
    lane.queue = queue_open(&device, 0);
    write_blocking((int)count_argument());
}

/* As a daemon does; the files that it then opens must hold only what it wrote. */
static void close_descriptors(void)
{
    write_blocking(1);
    for (int file = 0; file < 256; file++)
        close(file);
    for (int file = 0; file < 8; file++)
        open("own-file", O_WRONLY | O_CREAT | O_APPEND, 0666);
    write_blocking((int)count_argument() - 1);
}

/* For a while, no file can be opened. */
static void run_out_of_descriptors(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    write_and_say_so();
    setrlimit(RLIMIT_NOFILE, &usual);
}

static void change_folder(void)
{
    if (mkdir("elsewhere", 0777) != 0 || chdir("elsewhere") != 0)
        err(1, "elsewhere");
    write_and_say_so();
}

static void long_wait_list(void)
{
    long count = count_argument();
    cl_event *events = calloc(count, sizeof(cl_event));
    for (long i = 0; i < count; i++)
        events[i] = write_after(lane.queue, NULL);
    CHECK(clEnqueueMarkerWithWaitList(lane.queue, count, events, NULL));
    CHECK(clWaitForEvents(count, events));
    CHECK(clFinish(lane.queue));
    free(events);
}

static void call_helper_from_two_lines(void)
{
    write_blocking(1);                         /* the rare caller */
    write_blocking((int)count_argument() - 1); /* the frequent caller */
}

const struct scenario scenarios[] = {
    {"write", write_and_say_so},
    {"poll", only_poll},
    {"callbacks", only_callbacks},
    {"immediate-callbacks", immediate_callbacks},
    {"never-wait", never_wait_or_release},
    {"never-complete", never_complete},
    {"failing-command", failing_command},
    {"close", close_descriptors},
    {"no-descriptors", run_out_of_descriptors},
    {"chdir", change_folder},
    {"long-list", long_wait_list},
    {"helper", call_helper_from_two_lines},
    {0},
};
