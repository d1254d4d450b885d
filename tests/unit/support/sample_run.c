#include "tests/unit/support/sample_run.h"

#include "report/pack/pack.h"
#include "tests/unit/support/trace_builder.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_CLOCK_AHEAD_NS 777000000000ULL

struct sampler {
    struct trace_builder builder;
    unsigned seed;
    uint32_t queue, buffer, kernel, sites[SAMPLE_COMMANDS_PER_ROUND];
    uint64_t device_free_ns;
};

static uint64_t secret_value(void)
{
    uint64_t value;
    memcpy(&value, SAMPLE_SECRET, sizeof value);
    return value;
}

static uint64_t about(struct sampler *sampler, uint64_t ns)
{
    return ns + rand_r(&sampler->seed) % (ns / 4);
}

static void add_environment(struct trace_builder *builder)
{
    build_text(builder, CLTAP_TEXT_COMMAND_LINE, 0, "./app --password " SAMPLE_SECRET);
    build_text(builder, CLTAP_TEXT_EXECUTABLE, 0, "/home/" SAMPLE_SECRET "/app");
    build_text(builder, CLTAP_TEXT_HOST, 0, SAMPLE_SECRET ".example");
    build_text(builder, CLTAP_TEXT_SYSTEM, 0, "Linux 6.1.0 x86_64, glibc 2.36");
    build_text(builder, CLTAP_TEXT_LOADER, 0, "/opt/" SAMPLE_SECRET "/libOpenCL.so.1");
    build_text(builder, CLTAP_TEXT_VARIABLE, 0, "CUDA_VISIBLE_DEVICES=0,1");
    build_text(builder, CLTAP_TEXT_VARIABLE, 0, "OCL_ICD_VENDORS=/opt/" SAMPLE_SECRET);
    build_text(builder, CLTAP_TEXT_VARIABLE, 0, "OPENCL_" SAMPLE_SECRET "=1");
    build_text(builder, CLTAP_TEXT_LIBRARY_VERSION, 0, "0.1.0");
}

static void add_objects(struct sampler *sampler, struct sample sample)
{
    static const struct module_identity absent = {"/home/" SAMPLE_SECRET "/app", "build id", 8};
    const struct module_identity *identity = sample.module ? sample.module : &absent;
    struct trace_builder *builder = &sampler->builder;
    uint32_t module =
        build_module(builder, identity->path, identity->build_id, identity->build_id_size);
    for (size_t i = 0; i < SAMPLE_COMMANDS_PER_ROUND; i++)
        sampler->sites[i] =
            build_site(builder, module, sample.return_address + 0x100000 * i + !sample.module);
    uint32_t device = build_device(builder, SAMPLE_DEVICE);
    sampler->queue = build_queue(builder, device, 0);
    sampler->buffer = build_buffer(builder, device, 1, 1 << 20);
    build_object_call(builder, (struct built_call){CLTAP_clCreateBuffer, .host_ns = 900},
                      sampler->buffer);
    uint32_t program = ++builder->last_object;
    build_text(builder, CLTAP_TEXT_BUILD_OPTIONS, program, "-DKEY=" SAMPLE_SECRET);
    build_object_call(builder, (struct built_call){CLTAP_clBuildProgram, .host_ns = 9000}, program);
    sampler->kernel = build_kernel(builder, "blur_" SAMPLE_SECRET);
    build_argument(builder, sampler->kernel, 0, CLTAP_ARGUMENT_MEMORY, sampler->buffer);
}

/* Plays the device for a command enqueued now, and returns when it ends. */
static uint64_t run_on_device(struct sampler *sampler, uint64_t stamps[4])
{
    stamps[0] = sampler->builder.now_ns + about(sampler, 400) + DEVICE_CLOCK_AHEAD_NS;
    stamps[1] = stamps[0] + about(sampler, 1500);
    stamps[2] = about(sampler, 1000) +
                (stamps[1] > sampler->device_free_ns ? stamps[1] : sampler->device_free_ns);
    stamps[3] = sampler->device_free_ns = stamps[2] + about(sampler, 3000);
    return stamps[3] - DEVICE_CLOCK_AHEAD_NS;
}

static void add_round(struct sampler *sampler, int round)
{
    struct trace_builder *builder = &sampler->builder;
    uint64_t stamps[SAMPLE_COMMANDS_PER_ROUND][4];
    uint32_t events[SAMPLE_COMMANDS_PER_ROUND];
    build_argument(builder, sampler->kernel, 1, CLTAP_ARGUMENT_SCALAR, secret_value());
    for (size_t i = 0; i < SAMPLE_COMMANDS_PER_ROUND; i++) {
        builder->site = sampler->sites[i];
        builder->now_ns += about(sampler, 600);
        uint64_t end_ns = run_on_device(sampler, stamps[i]);
        struct built_command command = {
            {CLTAP_clEnqueueWriteBuffer, .host_ns = about(sampler, 2500)},
            sampler->queue,
            sampler->buffer,
            CLTAP_COMMAND_TIMED,
            .wait_count = i == 1,
            .waits = events};
        if (i == 1) {
            command.call.function = CLTAP_clEnqueueNDRangeKernel;
            command.object = sampler->kernel;
        } else if (i == 2) {
            command.call.function = CLTAP_clEnqueueReadBuffer;
            command.call.host_ns += end_ns - builder->now_ns;
            command.flags |= CLTAP_COMMAND_BLOCKING;
        }
        enum cltap_direction direction = i ? CLTAP_DIRECTION_TO_HOST : CLTAP_DIRECTION_TO_DEVICE;
        events[i] = i == 1 ? build_launch(builder, command, 4096)
                           : build_transfer(builder, command, direction, round % 64 * 256UL, 256);
    }
    for (size_t i = 0; i < SAMPLE_COMMANDS_PER_ROUND; i++)
        build_stamps(builder, events[i], stamps[i][0], stamps[i][1], stamps[i][2], stamps[i][3]);
    if (round < 2)
        build_hash(builder, events[0], secret_value());
}

/* A second thread runs a marker of over four seconds, and polls and waits for it. */
static void add_slow_marker(struct sampler *sampler)
{
    const uint64_t long_ns = 5000000000;
    struct trace_builder *builder = &sampler->builder;
    uint64_t queued = builder->now_ns + DEVICE_CLOCK_AHEAD_NS + 100;
    build_thread(builder, 2);
    struct built_command marker = {{CLTAP_clEnqueueMarkerWithWaitList, .host_ns = 800},
                                   .queue = sampler->queue,
                                   .flags = CLTAP_COMMAND_TIMED};
    uint32_t event = build_command(builder, marker);
    struct cltap_poll poll = {{.record.kind = CLTAP_RECORD_POLL,
                               .site = builder->site,
                               .start_ns = builder->now_ns,
                               .end_ns = builder->now_ns + 5000,
                               .function = CLTAP_clGetEventInfo},
                              .event = event,
                              .status = 1,
                              .count = 40,
                              .inside_ns = 2000};
    build_record(builder, &poll, sizeof poll);
    builder->now_ns = poll.call.end_ns;
    build_wait(builder, (struct built_call){CLTAP_clWaitForEvents, .host_ns = long_ns}, &event, 1);
    build_stamps(builder, event, queued, queued + 900, queued + long_ns, queued + long_ns + 1);
    build_call(builder, (struct built_call){CLTAP_clGetDeviceInfo, .host_ns = 200, .result = -30});
}

void write_sample(const char *folder, struct sample sample)
{
    struct sampler sampler = {builder_begin(folder, sample.pid), .seed = sample.pid};
    struct trace_builder *builder = &sampler.builder;
    builder->header.options = CLTAP_OPTION_HASH;
    memcpy(builder->header.boot_id, SAMPLE_SECRET, strlen(SAMPLE_SECRET));
    add_environment(builder);
    add_objects(&sampler, sample);
    add_slow_marker(&sampler);
    build_thread(builder, 1);
    for (int round = 0; round < sample.rounds; round++)
        add_round(&sampler, round);
    struct built_call finish = {CLTAP_clFinish, .host_ns = 700, .unfinished = sample.killed};
    build_object_call(builder, finish, sampler.queue);
    builder->header.ending = sample.killed ? CLTAP_ENDING_NONE : CLTAP_ENDING_EXIT;
    builder_end(builder);
}

bool pack_trace(struct trace *trace, const char *path, const char *key_path)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return false;
    struct pack_options options = {.key = key_path ? key_open(key_path) : NULL};
    bool packed = pack_write(trace, &options, out, &(struct pack_totals){0}) &&
                  (!options.key || key_save(options.key));
    key_close(options.key);
    return fclose(out) == 0 && packed;
}
