/* What each kind of record says of its call, and what it adds to the counts. */
#include "report/base/paged.h"
#include "report/load/loader.h"

#include <CL/cl.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Any call joins the timeline if it took this long. */
enum { NOTABLE_CALL_NS = 50000 };

static bool makes_object(enum cltap_function function)
{
    switch (function) {
    case CLTAP_clCreateContext:
    case CLTAP_clCreateContextFromType:
    case CLTAP_clCreateCommandQueue:
    case CLTAP_clCreateCommandQueueWithProperties:
    case CLTAP_clCreateCommandQueueWithPropertiesKHR:
    case CLTAP_clCreateProgramWithSource:
    case CLTAP_clCreateProgramWithBinary:
    case CLTAP_clCreateProgramWithIL:
    case CLTAP_clCreateProgramWithBuiltInKernels:
    case CLTAP_clCreateKernel:
    case CLTAP_clCloneKernel:
    case CLTAP_clCreateSampler:
    case CLTAP_clCreateSamplerWithProperties:
        return true;
    default:
        return false;
    }
}

static bool destroys_object(const struct cltap_call *record)
{
    return (record->record.detail & (CLTAP_OBJECT_DESTROYED | CLTAP_OBJECT_IS_EVENT)) ==
           CLTAP_OBJECT_DESTROYED;
}

static bool is_polling_loop(const struct cltap_poll *record)
{
    return record->count >= 2 && record->status <= CL_COMPLETE;
}

static bool object_call_matters(const struct cltap_call *record)
{
    switch (function_role(function_of(record))) {
    case CLTAP_ROLE_BUILD:
    case CLTAP_ROLE_CREATE_MEMORY:
    case CLTAP_ROLE_CREATE_USER_EVENT:
    case CLTAP_ROLE_SET_USER_EVENT:
    case CLTAP_ROLE_FLUSH:
    case CLTAP_ROLE_FINISH:
        return true;
    default:
        return destroys_object(record) || makes_object(function_of(record));
    }
}

bool joins_timeline(const struct cltap_call *record)
{
    int kind = record->record.kind;
    if (!record->end_ns || record->result != CL_SUCCESS)
        return false;
    if (kind >= CLTAP_RECORD_COMMAND || kind == CLTAP_RECORD_WAIT)
        return true;
    if (kind == CLTAP_RECORD_POLL)
        return is_polling_loop((const struct cltap_poll *)record);
    return (int64_t)(record->end_ns - record->start_ns) >= NOTABLE_CALL_NS ||
           (kind == CLTAP_RECORD_OBJECT_CALL && object_call_matters(record));
}

uint32_t queue_of_call(const struct process_loader *loader, const struct cltap_call *record)
{
    if (record->record.kind >= CLTAP_RECORD_COMMAND)
        return object_index(loader, ((const struct cltap_command *)record)->queue,
                            CLTAP_RECORD_QUEUE);
    /* Events are numbered apart from objects, so one may have a queue's id. */
    enum cltap_role role = function_role(function_of(record));
    if (record->record.kind != CLTAP_RECORD_OBJECT_CALL ||
        record->record.detail & CLTAP_OBJECT_IS_EVENT || role == CLTAP_ROLE_CREATE_USER_EVENT ||
        role == CLTAP_ROLE_SET_USER_EVENT)
        return 0;
    return object_index(loader, ((const struct cltap_object_call *)record)->object,
                        CLTAP_RECORD_QUEUE);
}

void count_failure(struct loader *run, uint32_t site, int code, bool while_running, int64_t at)
{
    uint32_t key[] = {site, code, while_running};
    uint32_t index = index_add(&run->failures, key, sizeof key);
    if (index == run->model->failures.count)
        *APPEND(run->model->failures) = (struct failure){site, code, while_running, 0, at};
    run->model->failures.items[index].count++;
}

static void read_wait_list(struct draft *draft, const uint32_t *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t *call = find_id(draft->loader, &draft->loader->run->awaited, events[i]);
        if (call && *call)
            draft->waits[draft->recorded->wait_count++] = *call - 1;
        else
            draft->call->flags |= CALL_WAITS_UNKNOWN;
    }
}

/* Lets later wait lists find the call. Returns each enum event_use of its event. */
static unsigned take_event(struct draft *draft, uint32_t id)
{
    struct loader *run = draft->loader->run;
    const uint8_t *uses = find_id(draft->loader, &run->event_uses, id);
    uint32_t *call =
        uses && *uses & EVENT_AWAITED ? add_id(draft->loader, &run->awaited, id) : NULL;
    if (call)
        *call = draft->index + 1;
    return uses ? *uses : 0;
}

static void read_hash(struct draft *draft, const uint64_t *hash)
{
    struct model *model = draft->loader->model;
    if (!model->hashes)
        model->hashes = PAGED_ARRAY(uint64_t, draft->loader->run->most_calls);
    model->hashes[draft->index] = *hash;
    draft->call->flags |= CALL_HASHED;
}

static void read_extras(struct draft *draft, const struct extras *extras)
{
    const struct process_loader *loader = draft->loader;
    struct model *model = loader->model;
    if (extras->host_extent) {
        if (!model->host_extents)
            model->host_extents = PAGED_ARRAY(uint64_t, loader->run->most_calls);
        model->host_extents[draft->index] = MIN(extras->host_extent, MAX_BYTES);
        draft->call->flags |= CALL_HAS_HOST_GAPS;
    }
    const struct cltap_host_use *use = extras->host_use;
    if (use) {
        draft->call->host_use = use->record.detail;
        *APPEND(model->watches) = (struct watch){
            .call = draft->index,
            .waits_passed = use->waits_passed,
            .obstacle = use->obstacle,
            .untouched_until = use->from_ns ? run_time(loader, use->untouched_until_ns) : 0,
            .touched_by = use->touched_by_ns ? run_time(loader, use->touched_by_ns) : 0,
        };
    }
}

static void read_stamps(struct draft *draft, size_t offset)
{
    struct call *call = draft->call;
    struct cltap_wide_stamps stamps;
    if (!stamps_at(draft->loader->file, offset, &stamps))
        return;
    call->flags &= ~CALL_END_UNSEEN;
    if (stamps.record.detail == CLTAP_STAMPS_FAILED) {
        count_failure(draft->loader->run, call->site, -(int16_t)stamps.queued, true, call->start);
        return;
    }
    uint64_t submit_after = stamps.submit - stamps.queued;
    draft->recorded->status =
        stamps.record.detail == CLTAP_STAMPS_READ ? STAMPS_GIVEN : STAMPS_REFUSED;
    draft->recorded->stamps =
        (struct raw_stamps){stamps.queued, stamps.start, stamps.end,
                            submit_after <= INT32_MAX ? (int32_t)submit_after : -1};
}

static void read_outcome(struct draft *draft, uint32_t event)
{
    struct process_loader *loader = draft->loader;
    unsigned uses = take_event(draft, event);
    draft->call->flags |= (uses & EVENT_STAMPS_QUERIED ? CALL_STAMPS_QUERIED : 0) |
                          (uses & EVENT_STATUS_QUERIED ? CALL_STATUS_QUERIED : 0);
    draft->tally->events_released += (uses & EVENT_RELEASED) != 0;
    const struct outcome *outcome = find_id(loader, &loader->run->outcomes, event);
    if (!outcome)
        return;
    if (outcome->is_hashed)
        read_hash(draft, find_id(loader, &loader->run->hashes, event));
    if (outcome->has_extras)
        read_extras(draft, find_id(loader, &loader->run->extras, event));
    if (outcome->stamps_at)
        read_stamps(draft, outcome->stamps_at);
}

static uint32_t command_flags(const struct draft *draft, unsigned recorded)
{
    const struct model *model = draft->loader->model;
    const struct queue *queue = &model->queues.items[draft->call->queue];
    bool is_sampled_out = draft->loader->process->options & CLTAP_OPTION_SAMPLED_TIMING &&
                          !(recorded & CLTAP_COMMAND_TIMED);
    unsigned pinned = model->devices.items[queue->device].profile->pinned_flags;
    return (recorded & CLTAP_COMMAND_BLOCKING ? CALL_BLOCKING | CALL_WAITS : 0) |
           (recorded & CLTAP_COMMAND_TIMED ? CALL_END_UNSEEN : 0) |
           (recorded & pinned ? CALL_PINNED : 0) |
           (recorded & CLTAP_COMMAND_REGION ? CALL_REGION : 0) |
           (recorded & CLTAP_COMMAND_MAP_READ ? CALL_MAP_READ : 0) |
           (recorded & CLTAP_COMMAND_MAP_WRITE ? CALL_MAP_WRITE : 0) |
           (recorded & CLTAP_COMMAND_MAP_INVALIDATE ? CALL_MAP_INVALIDATE : 0) |
           (recorded & CLTAP_COMMAND_EVENT_ASKED ? CALL_EVENT_ASKED : 0) |
           (recorded & CLTAP_COMMAND_WAITS_CUT ? CALL_WAITS_UNKNOWN : 0) |
           (recorded & CLTAP_COMMAND_LOOKS_CONSTANT ? CALL_LOOKS_CONSTANT : 0) |
           (recorded & CLTAP_COMMAND_NEW_PAGES ? CALL_NEW_PAGES : 0) |
           (is_sampled_out            ? CALL_SAMPLED_OUT
            : queue->profiling_forced ? CALL_PROFILED
                                      : 0);
}

/* The direction of an SVM or USM copy decides whether it is a write, a read or a copy. */
static enum cltap_role role_by_direction(enum cltap_role role, enum cltap_direction direction)
{
    if (role == CLTAP_ROLE_COPY && direction == CLTAP_DIRECTION_TO_DEVICE)
        return CLTAP_ROLE_WRITE;
    if (role == CLTAP_ROLE_COPY && direction == CLTAP_DIRECTION_TO_HOST)
        return CLTAP_ROLE_READ;
    return role;
}

static void read_transfer(struct draft *draft)
{
    const struct cltap_transfer *record = draft->record;
    struct call *call = draft->call;
    struct tally *tally = draft->tally;
    call->direction = MIN(record->command.call.record.detail, CLTAP_DIRECTION_ON_HOST);
    call->role = role_by_direction(call->role, call->direction);
    call->bytes = MIN(record->bytes, MAX_BYTES);
    call->offset = MIN(record->offset, MAX_BYTES);
    call->memory = object_index(draft->loader, record->command.object, CLTAP_RECORD_MEMORY);
    call->host_address = record->other_side;
    if (call->role == CLTAP_ROLE_COPY)
        call->source = object_index(draft->loader, record->source, CLTAP_RECORD_MEMORY);

    tally->bytes += call->bytes;
    if (call->role == CLTAP_ROLE_WRITE)
        tally->h2d_bytes += call->bytes;
    else if (call->role == CLTAP_ROLE_READ)
        tally->d2h_bytes += call->bytes;
    else if (call->role == CLTAP_ROLE_COPY && call->direction == CLTAP_DIRECTION_ON_DEVICE)
        tally->d2d_bytes += call->bytes;
    else if (call->role == CLTAP_ROLE_MAP)
        tally->mapped_bytes += call->bytes;
    tally->small_transfers += moves_data(call) && call->bytes <= FIXED_SMALL_BYTES;
}

static void mark_first_touches(struct draft *draft)
{
    struct model *model = draft->loader->model;
    struct call *call = draft->call;
    for (size_t i = 0; i < access_count(model, call); i++) {
        struct memory *memory = &model->memories.items[call_access(model, call, i).memory];
        if (!memory->is_untouched)
            continue;
        memory->is_untouched = false;
        memory->first_used_by = draft->index;
        call->flags |= CALL_FIRST_TOUCH;
        /* Format 1 gives a buffer no context. */
        if (!memory->context)
            memory->context = model->queues.items[call->queue].context;
    }
}

static void read_command(struct draft *draft)
{
    const struct cltap_command *record = draft->record;
    struct call *call = draft->call;
    int kind = record->call.record.kind;
    call->flags = command_flags(draft, record->flags);
    if (record->wait_count)
        read_wait_list(draft, command_wait_list(record), record->wait_count);
    if (record->event && draft->index != NO_CALL)
        read_outcome(draft, record->event);
    draft->tally->commands++;
    draft->tally->events_asked += (call->flags & CALL_EVENT_ASKED) != 0;
    if (kind == CLTAP_RECORD_TRANSFER && is_transfer(call))
        read_transfer(draft);
    else if (kind == CLTAP_RECORD_LAUNCH && call->role == CLTAP_ROLE_KERNEL)
        describe_launch(draft->loader, draft->record, call);
    else if (!is_command(call))
        call->role = CLTAP_ROLE_OTHER_COMMAND;
    mark_first_touches(draft);
}

static void read_memory_call(struct draft *draft, const struct cltap_object_call *record)
{
    struct call *call = draft->call;
    call->memory = object_index(draft->loader, record->object, CLTAP_RECORD_MEMORY);
    if (!call->memory || (call->role == CLTAP_ROLE_RELEASE_MEMORY && !call->flags)) {
        call->role = CLTAP_ROLE_OTHER;
        return;
    }
    struct memory *memory = &draft->loader->model->memories.items[call->memory];
    call->bytes = memory->bytes;
    if (call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        memory->released_by = draft->index;
        return;
    }
    memory->created_by = draft->index;
    memory->is_untouched = true;
    if (memory->root != call->memory)
        return;
    struct tally *tally = draft->tally;
    tally->buffers++;
    tally->buffer_bytes += memory->bytes;
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        tally->host_ptr_bytes += memory->bytes;
    if (memory->flags & CL_MEM_COPY_HOST_PTR) {
        tally->bytes += memory->bytes;
        tally->h2d_bytes += memory->bytes;
    }
}

/* Of a context, queue, program, kernel or sampler. */
static void read_life_call(struct draft *draft, const struct cltap_object_call *record)
{
    struct process_loader *loader = draft->loader;
    struct call *call = draft->call;
    enum cltap_function function = function_of(&record->call);
    call->object = record->object;
    call->asked_for = (uint32_t)record->value;
    if (makes_object(function)) {
        call->flags |= CALL_MAKES_OBJECT;
        draft->tally->queues += call->queue != 0;
        draft->tally->contexts +=
            function == CLTAP_clCreateContext || function == CLTAP_clCreateContextFromType;
    }
    call->program = object_index(loader, record->object, CLTAP_RECORD_PROGRAM);
    if (object_index(loader, record->object, CLTAP_RECORD_KERNEL))
        call->kernel = kernel_index(loader, record->object);
    if (call->flags & CALL_DESTROYS_OBJECT)
        forget_kernel(loader, record->object);
}

/* Remembers a few thousand questions, so one that is repeated only rarely may count as new. */
static void read_query(struct draft *draft, const struct cltap_object_call *record)
{
    struct loader *run = draft->loader->run;
    uint64_t question = (uint64_t)record->object << 32 | (uint32_t)record->value;
    question = (question ^ ((uint64_t)draft->loader->number << 16 | record->call.function) << 24) *
               0x9e3779b97f4a7c15;
    uint64_t *remembered = &run->questions[question >> (64 - QUESTION_BITS)];
    if (*remembered == question) {
        draft->tally->repeated_queries++;
        draft->tally->repeated_query_ns += host_ns(draft->call);
    }
    *remembered = question;
}

static uint64_t hash_of_options(const char *options)
{
    return options ? XXH3_64bits(options, strlen(options)) : 0;
}

/* Its device times are when it was set, or 0 if it never was. */
static void read_user_event(struct draft *draft, uint32_t event)
{
    const uint64_t *set_ns = find_id(draft->loader, &draft->loader->run->set_times, event);
    take_event(draft, event);
    if (set_ns && *set_ns)
        draft->call->device_start = draft->call->device_end = run_time(draft->loader, *set_ns);
}

static void read_object_call(struct draft *draft)
{
    const struct cltap_object_call *record = draft->record;
    struct call *call = draft->call;
    unsigned flags = record->call.record.detail;
    call->flags = destroys_object(&record->call) ? CALL_DESTROYS_OBJECT : 0;
    switch (call->role) {
    case CLTAP_ROLE_CREATE_MEMORY:
    case CLTAP_ROLE_RELEASE_MEMORY:
        read_memory_call(draft, record);
        break;
    case CLTAP_ROLE_BUILD:
        draft->tally->builds++;
        call->object = record->object;
        call->program = program_index(draft->loader, record->object);
        call->asked_for = hash_of_options(object_text(draft->loader, record->object));
        note_build(draft->loader, call->program, draft->index);
        break;
    case CLTAP_ROLE_CREATE_USER_EVENT:
        if (record->object && draft->index != NO_CALL)
            read_user_event(draft, record->object);
        break;
    case CLTAP_ROLE_FINISH:
        call->flags = CALL_WAITS;
        draft->tally->waits++;
        break;
    case CLTAP_ROLE_SET_USER_EVENT:
    case CLTAP_ROLE_FLUSH:
        break;
    default:
        call->role = call->role == CLTAP_ROLE_SETUP ? CLTAP_ROLE_SETUP : CLTAP_ROLE_OTHER;
        if (call->flags || makes_object(function_of(&record->call)))
            read_life_call(draft, record);
        else if (flags & CLTAP_OBJECT_QUERY && !(flags & CLTAP_OBJECT_IS_EVENT))
            read_query(draft, record);
    }
}

static void read_wait(struct draft *draft)
{
    const struct cltap_wait *record = draft->record;
    draft->call->role = CLTAP_ROLE_WAIT;
    draft->call->flags = CALL_WAITS;
    draft->tally->waits++;
    read_wait_list(draft, record->events, record->count);
}

static void read_poll(struct draft *draft)
{
    const struct cltap_poll *record = draft->record;
    struct call *call = draft->call;
    call->bytes = clamp(record->count, 1, MAX_BYTES);
    /* The record was counted as one call that lasts as long as all its queries and their gaps. */
    draft->tally->calls += call->bytes - 1;
    draft->tally->host_ns += MIN(record->inside_ns, MAX_TIME_NS) - host_ns(call);
    uint8_t *uses = find_id(draft->loader, &draft->loader->run->event_uses, record->event);
    if (uses && !(*uses & EVENT_POLL_COUNTED)) {
        *uses |= EVENT_POLL_COUNTED;
        draft->tally->polled_events++;
    }
    if (!is_polling_loop(record)) {
        /* The thread may have worked between its queries. */
        call->end = call->start;
        return;
    }
    call->role = CLTAP_ROLE_POLL;
    call->flags = CALL_WAITS;
    draft->tally->polling_loops++;
    read_wait_list(draft, &record->event, 1);
}

void describe_call(struct draft *draft)
{
    struct call *call = draft->call;
    int kind = ((const struct cltap_record *)draft->record)->kind;
    if (kind >= CLTAP_RECORD_COMMAND) {
        read_command(draft);
    } else if (kind == CLTAP_RECORD_OBJECT_CALL) {
        read_object_call(draft);
    } else if (kind == CLTAP_RECORD_WAIT) {
        read_wait(draft);
    } else if (kind == CLTAP_RECORD_POLL) {
        read_poll(draft);
    } else {
        if (kind == CLTAP_RECORD_ARGUMENT)
            note_argument(draft->loader, draft->record);
        call->role = call->role == CLTAP_ROLE_SETUP ? CLTAP_ROLE_SETUP : CLTAP_ROLE_OTHER;
    }
}
