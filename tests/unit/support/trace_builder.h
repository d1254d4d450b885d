/* Writes synthetic traces, a record at a time, for tests and benchmarks. Aborts if it cannot. */
#ifndef TESTS_UNIT_SUPPORT_TRACE_BUILDER_H
#define TESTS_UNIT_SUPPORT_TRACE_BUILDER_H

#include "cltap/functions.h"
#include "report/trace/writer.h"

struct trace_builder {
    struct cltap_header header; /* a clean exit; change it at will before builder_end */
    uint64_t now_ns;            /* calls start here and move it on; add to it for host work */
    uint32_t site;              /* of the calls that follow */
    uint32_t last_object, last_event, last_site;
    struct trace_writer writer;
};

/* A call lasts `host_ns`, or never returns. */
struct built_call {
    enum cltap_function function;
    uint64_t host_ns;
    int16_t result;
    bool unfinished;
};

struct built_command {
    struct built_call call;
    uint32_t queue;
    uint32_t object;
    uint16_t flags; /* enum cltap_command_flag */
    uint16_t wait_count;
    const uint32_t *waits;
};

/* Starts FOLDER/test-PID.cltrace, on thread 1. */
struct trace_builder builder_begin(const char *folder, uint32_t pid);
void builder_end(struct trace_builder *builder);

/* Any record: `record` has its kind and detail, and gets `size` padded. */
void build_record(struct trace_builder *builder, const void *record, size_t size);
void build_thread(struct trace_builder *builder, uint32_t id);
void build_text(struct trace_builder *builder, enum cltap_text_field field, uint32_t subject,
                const char *text);

/* Each returns the new id. A site also becomes that of the calls that follow. */
uint32_t build_module(struct trace_builder *builder, const char *path, const void *build_id,
                      size_t build_id_size);
uint32_t build_site(struct trace_builder *builder, uint32_t module, uint64_t return_address);
uint32_t build_device(struct trace_builder *builder, const char *name);
uint32_t build_queue(struct trace_builder *builder, uint32_t device, uint64_t properties);
uint32_t build_buffer(struct trace_builder *builder, uint32_t device, uint64_t flags,
                      uint64_t bytes);
uint32_t build_kernel(struct trace_builder *builder, const char *name);

void build_call(struct trace_builder *builder, struct built_call call);
void build_object_call(struct trace_builder *builder, struct built_call call, uint32_t object);
void build_argument(struct trace_builder *builder, uint32_t kernel, uint16_t index,
                    enum cltap_argument_kind kind, uint64_t value);
void build_wait(struct trace_builder *builder, struct built_call call, const uint32_t *events,
                uint32_t count);

/* Each returns the command's event. */
uint32_t build_command(struct trace_builder *builder, struct built_command command);
uint32_t build_transfer(struct trace_builder *builder, struct built_command command,
                        enum cltap_direction direction, uint64_t offset, uint64_t bytes);
uint32_t build_launch(struct trace_builder *builder, struct built_command command,
                      uint64_t global_size);

void build_stamps(struct trace_builder *builder, uint32_t event, uint64_t queued, uint64_t submit,
                  uint64_t start, uint64_t end);
void build_hash(struct trace_builder *builder, uint32_t event, uint64_t hash);

#endif
