/* synthesize FOLDER COMMANDS SIZES SITES [--new-buffers]: the trace of a program that would take
 * too long to run. It writes, launches and reads, blocking, with that many distinct sizes and call
 * sites. The sites are spread over this program's own code, so that they resolve to real lines.
 * With the option, each round has a buffer of its own.
 */
#include "tests/unit/support/trace_builder.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { ENQUEUE_NS = 3000, LATENCY_NS = 8000, WAKE_NS = 4000, KERNEL_NS = 2000, BYTES_PER_NS = 12 };

extern const char __executable_start[], _init[], etext[];

static struct trace_builder builder;
static uint32_t queue, buffer, kernel, sites;

static void add_sites(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    uint32_t module = build_module(&builder, path, "", 0);
    uint64_t first = (uintptr_t)_init - (uintptr_t)__executable_start;
    uint64_t span = (uintptr_t)etext - (uintptr_t)_init;
    for (uint32_t i = 1; i <= sites; i++)
        build_site(&builder, module, first + span * i / sites);
    free(path);
}

/* Takes the next site, and returns when the command will start on the device. */
static uint64_t begin_command(void)
{
    builder.site = builder.site % sites + 1;
    builder.now_ns += 200;
    return builder.now_ns + ENQUEUE_NS + LATENCY_NS;
}

static void add_stamps(uint32_t event, uint64_t start, uint64_t running_ns)
{
    uint64_t submit = start - LATENCY_NS;
    build_stamps(&builder, event, submit - ENQUEUE_NS / 2, submit, start, start + running_ns);
}

static void add_transfer(enum cltap_direction direction, uint64_t bytes)
{
    uint64_t start = begin_command(), running_ns = 700 + bytes / BYTES_PER_NS;
    struct built_command command = {
        .call.function = direction == CLTAP_DIRECTION_TO_DEVICE ? CLTAP_clEnqueueWriteBuffer
                                                                : CLTAP_clEnqueueReadBuffer,
        .call.host_ns = ENQUEUE_NS + LATENCY_NS + running_ns + WAKE_NS,
        .queue = queue,
        .object = buffer,
        .flags = CLTAP_COMMAND_BLOCKING | CLTAP_COMMAND_TIMED,
    };
    add_stamps(build_transfer(&builder, command, direction, 0, bytes), start, running_ns);
}

static void add_launch(void)
{
    uint64_t start = begin_command();
    struct built_command command = {
        .call = {.function = CLTAP_clEnqueueNDRangeKernel, .host_ns = ENQUEUE_NS},
        .queue = queue,
        .object = kernel,
        .flags = CLTAP_COMMAND_TIMED,
    };
    add_stamps(build_launch(&builder, command, 1024), start, KERNEL_NS);
}

static void renew_buffer(uint32_t device, uint64_t bytes)
{
    struct cltap_object_call release = {
        {{.kind = CLTAP_RECORD_OBJECT_CALL, .detail = CLTAP_OBJECT_DESTROYED},
         builder.site,
         builder.now_ns,
         builder.now_ns + ENQUEUE_NS,
         .function = CLTAP_clReleaseMemObject},
        .object = buffer};
    build_record(&builder, &release, sizeof release);
    builder.now_ns += ENQUEUE_NS;
    buffer = build_buffer(&builder, device, 0, bytes);
    build_object_call(&builder, (struct built_call){CLTAP_clCreateBuffer, .host_ns = ENQUEUE_NS},
                      buffer);
}

int main(int argc, char **argv)
{
    bool renews_buffer = argc == 6 && strcmp(argv[5], "--new-buffers") == 0;
    if (argc != 5 && !renews_buffer)
        errx(2, "usage: synthesize FOLDER COMMANDS SIZES SITES [--new-buffers]");
    uint64_t commands = strtoull(argv[2], NULL, 10), sizes = strtoull(argv[3], NULL, 10);
    sites = strtoul(argv[4], NULL, 10);
    if (sizes == 0 || sites == 0)
        errx(2, "SIZES and SITES count from 1");
    builder = builder_begin(argv[1], 1);
    add_sites();
    uint32_t device = build_device(&builder, "Synthetic GPU");
    queue = build_queue(&builder, device, 0);
    buffer = build_buffer(&builder, device, 0, 64 + sizes);
    kernel = build_kernel(&builder, "bump");
    for (uint64_t round = 0; round < commands / 3; round++) {
        if (renews_buffer)
            renew_buffer(device, 64 + sizes);
        add_transfer(CLTAP_DIRECTION_TO_DEVICE, 64 + round % sizes);
        add_launch();
        add_transfer(CLTAP_DIRECTION_TO_HOST, 64 + round % sizes);
    }
    builder_end(&builder);
    return 0;
}
