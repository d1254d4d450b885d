/* Prints what a trace holds of each command and object, a line each, before any analysis.
 * Objects are numbered from 1 within their kind, and commands and user events together.
 */
#include "report/model/opencl_names.h"
#include "report/trace/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ID = 1 << 18 };

static struct {
    struct {
        uint32_t number;
        const char *outcome;
        bool is_hashed;
    } events[MAX_ID];
    uint32_t objects[MAX_ID], object_counts[CLTAP_RECORD_KERNEL + 1], event_count;
} known;

#define OBJECT(id) known.objects[(id) % MAX_ID]
#define EVENT(id) known.events[(id) % MAX_ID]

static void learn(const struct cltap_record *record)
{
    static const char *const outcomes[] = {"timed", "unavailable", "failed"};
    const uint32_t id = *(const uint32_t *)(record + 1);
    const struct cltap_object_call *call = (const void *)record;
    if (record->kind >= CLTAP_RECORD_DEVICE && record->kind <= CLTAP_RECORD_KERNEL)
        OBJECT(id) = ++known.object_counts[record->kind];
    else if (record->kind == CLTAP_RECORD_STAMPS || record->kind == CLTAP_RECORD_WIDE_STAMPS)
        EVENT(id).outcome = EVENT(id).outcome ? "timed-twice" : outcomes[record->detail % 3];
    else if (record->kind == CLTAP_RECORD_HASH)
        EVENT(id).is_hashed = true;
    else if (record->kind >= CLTAP_RECORD_COMMAND)
        EVENT(((const struct cltap_command *)record)->event).number = ++known.event_count;
    else if (record->kind == CLTAP_RECORD_OBJECT_CALL &&
             call->call.function == CLTAP_clCreateUserEvent)
        EVENT(call->object).number = ++known.event_count;
}

static void print_transfer(const struct cltap_transfer *transfer)
{
    static const char *const directions[] = {"", " h2d", " d2h", " d2d", " h2h"};
    printf("%s memory=%u offset=%" PRIu64 " bytes=%" PRIu64,
           directions[transfer->command.call.record.detail % 5], OBJECT(transfer->command.object),
           transfer->offset, transfer->bytes);
    if (transfer->source)
        printf(" source=%u+%" PRIu64, OBJECT(transfer->source), transfer->other_side);
    else if (transfer->other_side % 64)
        printf(" host=64n+%" PRIu64, transfer->other_side % 64);
}

static void print_launch(const struct cltap_launch *launch)
{
    unsigned dimensions = launch->command.call.record.detail, flags = launch->command.flags;
    unsigned lists =
        1 + !!(flags & CLTAP_COMMAND_HAS_LOCAL_SIZE) + !!(flags & CLTAP_COMMAND_HAS_WORK_OFFSET);
    printf(" kernel=%u", OBJECT(launch->command.object));
    for (unsigned i = 0; i < lists * dimensions; i++)
        printf("%c%" PRIu64, i % dimensions ? 'x' : ' ', launch->sizes[i]);
}

static void print_command(const struct cltap_command *command)
{
    static const char *const flags[] = {"blocking", "event", NULL,    "waits-cut", "pinned",
                                        "region",   "read",  "write", "invalidate"};
    printf("%s queue=%u", function_name(command->call.function), OBJECT(command->queue));
    if (command->call.record.kind == CLTAP_RECORD_TRANSFER)
        print_transfer((const void *)command);
    if (command->call.record.kind == CLTAP_RECORD_LAUNCH)
        print_launch((const void *)command);
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (flags[i] && command->flags & 1 << i)
            printf(" %s", flags[i]);
    for (size_t i = 0; i < command->wait_count; i++)
        printf("%s%u", i ? "," : " after=", EVENT(command_wait_list(command)[i]).number);
    if (command->call.result)
        printf(" error=%d", command->call.result);
    const char *outcome = EVENT(command->event).outcome;
    printf("%s %s\n", EVENT(command->event).is_hashed ? " hashed" : "",
           outcome ? outcome : "untimed");
}

static void print_memory(const struct cltap_memory *memory)
{
    static const char *const kinds[] = {"buffer", "sub-buffer", "image",      "pipe",
                                        "svm",    "usm-host",   "usm-device", "usm-shared"};
    printf("memory %u %s bytes=%" PRIu64 " flags=%#" PRIx64, OBJECT(memory->id),
           kinds[memory->record.detail % 8], memory->bytes, memory->flags);
    if (memory->parent)
        printf(" parent=%u+%" PRIu64, OBJECT(memory->parent), memory->origin);
    printf("\n");
}

static void print_argument(const struct cltap_argument *argument)
{
    printf("argument kernel=%u index=%u size=%u", OBJECT(argument->kernel), argument->index,
           argument->size);
    if (argument->call.record.detail == CLTAP_ARGUMENT_MEMORY)
        printf(" memory=%u", OBJECT(argument->value));
    if (argument->call.record.detail == CLTAP_ARGUMENT_SCALAR)
        printf(" value=%" PRIu64, argument->value);
    printf("\n");
}

static void print_switch(const struct cltap_switch *change)
{
    printf("timing queue=%u %s\n", OBJECT(change->queue), change->is_on ? "on" : "off");
}

static void print(const struct cltap_record *record)
{
    const struct cltap_object_call *call = (const void *)record;
    if (record->kind >= CLTAP_RECORD_COMMAND)
        print_command((const void *)record);
    else if (record->kind == CLTAP_RECORD_SWITCH && record->detail == CLTAP_SWITCH_DEVICE_TIMING)
        print_switch((const void *)record);
    else if (record->kind == CLTAP_RECORD_QUEUE && record->detail & CLTAP_QUEUE_EVENTS_SAMPLED)
        puts("queue samples-events");
    else if (record->kind == CLTAP_RECORD_MEMORY)
        print_memory((const void *)record);
    else if (record->kind == CLTAP_RECORD_ARGUMENT || record->kind == CLTAP_RECORD_BOUND_ARGUMENT)
        print_argument((const void *)record);
    else if (record->kind == CLTAP_RECORD_OBJECT_CALL && record->detail & CLTAP_OBJECT_DESTROYED)
        printf("%s destroys %u\n", function_name(call->call.function), OBJECT(call->object));
}

static void visit(struct trace_file *file, void (*action)(const struct cltap_record *))
{
    struct record_walk walk = walk_file(file);
    for (const struct cltap_record *record; (record = next_record(&walk));)
        action(record);
}

int main(int argc, char **argv)
{
    struct trace *trace = argc == 2 ? trace_open(argv[1]) : NULL;
    if (!trace)
        return 2;
    EACH (file, trace->files) {
        memset(&known, 0, sizeof known);
        EACH (interval, file->intervals)
            printf("interval %" PRIu64 " %" PRIu64 "\n", interval->from_ns - file->header.start_ns,
                   interval->to_ns - file->header.start_ns);
        visit(file, learn);
        visit(file, print);
    }
    trace_close(trace);
    return 0;
}
