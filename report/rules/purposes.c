#include "report/rules/purposes.h"

#include "report/model/graph.h"

#include <CL/cl.h>

enum { REMEMBERED_READERS = 3 };

struct queue_state {
    const struct call *last_command, *last_wait;
    const struct call *after; /* the latest command of another queue that this one waits for */
    uint32_t thread, handovers;
    /* Purposes that a blocking write has served so far, and the last command that had one. */
    uint8_t owed;
    const struct call *owed_for;
};

/* What a later command on another queue may have to follow. */
struct memory_state {
    const struct call *writer, *readers[REMEMBERED_READERS];
    int64_t open_maps;
};

struct wait_follower {
    const struct model *model;
    struct purposes purposes;
    struct queue_state *queues;
    struct memory_state *memories; /* by root */
    bool *has_events;              /* by site: some command has an event or a wait list */
    const struct call *last_wait;
    uint32_t unsettled_until; /* the call that completes all that writes the host's memory so far */
    bool has_many_orders;
    /* Where the trace does not say which events or kernels are meant, it is all of them. */
    bool may_read_any_event, may_reach_host;
};

static bool is_in_order(const struct wait_follower *follower, const struct call *call)
{
    return !follower->model->queues.items[call->queue].out_of_order;
}

/* A blocking write need only have copied its source, and a call that the driver holds promises
 * nothing. The program may rely on one all the same, or on the next real wait: so both are marked.
 */
static bool is_real_wait(const struct call *call)
{
    return call->flags & CALL_WAITS && !(call->flags & CALL_HELD) && call->role != CLTAP_ROLE_WRITE;
}

static void mark(struct wait_follower *follower, const struct call *wait, unsigned purposes,
                 const struct call *example)
{
    uint8_t *known = &follower->purposes.of_call[call_index(follower->model, wait)];
    struct site_purposes *site = &follower->purposes.sites[wait->site];
    unsigned fresh = purposes & ~*known;
    site->needed += fresh && !*known;
    *known |= fresh;
    for (; fresh; fresh &= fresh - 1) {
        enum purpose purpose = __builtin_ctz(fresh);
        if (site->counts[purpose]++ < LEAST_IN_LOOP)
            site->examples[purpose] = call_index(follower->model, example);
    }
}

/* `later` relies on `earlier` being complete, and only a wait can have seen to that. */
static void mark_order(struct wait_follower *follower, const struct call *earlier,
                       const struct call *later, enum purpose purpose)
{
    if (!earlier || earlier->completed_by >= call_index(follower->model, later))
        return;
    const struct call *wait = call_at(follower->model, earlier->completed_by);
    mark(follower, wait, PURPOSE_BIT(purpose), later);
    if (is_real_wait(wait))
        return;
    const struct call *since[] = {follower->queues[earlier->queue].last_wait, follower->last_wait};
    for (size_t i = 0; i < COUNT_OF(since); i++)
        if (since[i] && since[i] > wait)
            mark(follower, since[i], PURPOSE_BIT(purpose), later);
}

static bool comes_with(const struct wait_follower *follower, const struct call *earlier,
                       const struct call *awaited)
{
    return awaited == earlier ||
           (awaited && awaited > earlier && is_command(awaited) &&
            awaited->queue == earlier->queue && is_in_order(follower, earlier));
}

/* Whether its queue, or an event, keeps `call` behind `earlier` with no help from the host. */
static bool is_ordered(const struct wait_follower *follower, const struct call *earlier,
                       const struct call *call)
{
    if (comes_with(follower, earlier, call) ||
        comes_with(follower, earlier, follower->queues[call->queue].after))
        return true;
    EACH (edge, call_edges(follower->model, call))
        if (edge->kind == EDGE_WAIT_LIST && comes_with(follower, earlier, edge_source(call, edge)))
            return true;
    return false;
}

static void order_after(struct wait_follower *follower, const struct call *earlier,
                        const struct call *call)
{
    if (earlier && earlier != call && !is_ordered(follower, earlier, call))
        mark_order(follower, earlier, call, FOR_OTHER_QUEUE);
}

static void add_reader(struct wait_follower *follower, struct memory_state *memory,
                       const struct call *call)
{
    const struct call **slot = memory->readers;
    for (size_t i = 0; i < REMEMBERED_READERS; i++) {
        const struct call *reader = memory->readers[i];
        if (!reader || comes_with(follower, reader, call) ||
            reader->completed_by == call->completed_by) {
            memory->readers[i] = call;
            return;
        }
        slot = reader < *slot ? &memory->readers[i] : slot;
    }
    /* The oldest is forgotten, so a later write is presumed to need its wait. */
    if ((*slot)->completed_by != NO_CALL)
        mark(follower, call_at(follower->model, (*slot)->completed_by),
             PURPOSE_BIT(FOR_OTHER_QUEUE), call);
    *slot = call;
}

static void follow_access(struct wait_follower *follower, const struct call *call,
                          struct access access)
{
    struct memory_state *memory = &follower->memories[access.memory];
    order_after(follower, memory->writer, call);
    if (!access.may_write) {
        add_reader(follower, memory, call);
        return;
    }
    for (size_t i = 0; i < REMEMBERED_READERS; i++) {
        order_after(follower, memory->readers[i], call);
        memory->readers[i] = NULL;
    }
    memory->writer = call;
}

/* Unlike a buffer, a pointer is freed at once, whatever still uses it. */
static void follow_free(struct wait_follower *follower, const struct call *call)
{
    if (follower->model->memories.items[call->memory].kind < CLTAP_MEMORY_SVM)
        return;
    const struct memory_state *memory = &follower->memories[call->memory];
    mark_order(follower, memory->writer, call, FOR_SHARED_MEMORY);
    for (size_t i = 0; i < REMEMBERED_READERS; i++)
        mark_order(follower, memory->readers[i], call, FOR_SHARED_MEMORY);
}

static unsigned purposes_of_memory(const struct wait_follower *follower, const struct call *call,
                                   uint32_t root)
{
    const struct memory *memory = &follower->model->memories.items[root];
    bool is_map = call->role == CLTAP_ROLE_MAP || call->role == CLTAP_ROLE_UNMAP;
    /* Where the memory is one, programs get away with using any SVM without a map. */
    bool is_open_svm =
        memory->kind == CLTAP_MEMORY_SVM && call_device(follower->model, call)->shares_host_memory;
    if (!root || is_open_to_host(memory) || is_open_svm ||
        (follower->memories[root].open_maps > 0 && !is_map))
        return PURPOSE_BIT(FOR_SHARED_MEMORY);
    return memory->flags & CL_MEM_USE_HOST_PTR ? PURPOSE_BIT(FOR_HOST_POINTER) : 0;
}

static unsigned follow_memories(struct wait_follower *follower, const struct call *call)
{
    const struct model *model = follower->model;
    unsigned purposes = 0;
    for (size_t i = 0, count = access_count(model, call); i < count; i++) {
        struct access access = call_access(model, call, i);
        purposes |= purposes_of_memory(follower, call, access.memory);
        if (access.memory && (follower->has_many_orders ||
                              model->memories.items[access.memory].kind >= CLTAP_MEMORY_SVM))
            follow_access(follower, call, access);
    }
    if (call->role == CLTAP_ROLE_MAP || call->role == CLTAP_ROLE_UNMAP)
        follower->memories[call_access(model, call, 0).memory].open_maps +=
            call->role == CLTAP_ROLE_MAP ? 1 : -1;
    return purposes;
}

/* Also hands on what is owed in the queues that it waits for. */
static unsigned follow_wait_list(struct wait_follower *follower, const struct call *call)
{
    struct queue_state *queue = &follower->queues[call->queue];
    unsigned purposes = call->flags & CALL_WAITS_UNKNOWN ? PURPOSE_BIT(FOR_OUTSIDE) : 0;
    EACH (edge, call_edges(follower->model, call)) {
        if (edge->kind != EDGE_WAIT_LIST)
            continue;
        const struct call *source = edge_source(call, edge);
        follower->has_events[call->site] = true;
        if (!is_command(source)) {
            purposes |= PURPOSE_BIT(FOR_OUTSIDE);
        } else if (source->queue != call->queue) {
            purposes |= follower->queues[source->queue].owed;
            queue->after = is_command(call) && is_in_order(follower, call) ? source : queue->after;
        }
    }
    return purposes;
}

static unsigned purposes_of_command(const struct wait_follower *follower, const struct call *call)
{
    unsigned purposes = 0;
    if (!(call->flags & CALL_BLOCKING) && call->role == CLTAP_ROLE_WRITE)
        purposes |= PURPOSE_BIT(FOR_SOURCE);
    if (!(call->flags & CALL_BLOCKING) &&
        (call->role == CLTAP_ROLE_READ || call->role == CLTAP_ROLE_MAP))
        purposes |= PURPOSE_BIT(FOR_RESULT);
    if (call->role == CLTAP_ROLE_OTHER_COMMAND || !call->queue ||
        (call->flags & CALL_REACHES_DEVICE))
        purposes |= PURPOSE_BIT(FOR_OUTSIDE);
    if (call->flags & CALL_REACHES_HOST || (computes(call) && follower->may_reach_host))
        purposes |= PURPOSE_BIT(FOR_SHARED_MEMORY);
    bool is_polled = call->completed_by != NO_CALL &&
                     call_at(follower->model, call->completed_by)->role == CLTAP_ROLE_POLL;
    if (call->flags & CALL_STAMPS_QUERIED || (call->flags & CALL_STATUS_QUERIED && !is_polled) ||
        (call->flags & CALL_EVENT_ASKED && follower->may_read_any_event))
        purposes |= PURPOSE_BIT(FOR_EVENT);
    return purposes;
}

static void follow_command(struct wait_follower *follower, const struct call *call)
{
    const unsigned writes_host = PURPOSE_BIT(FOR_OUTSIDE) | PURPOSE_BIT(FOR_RESULT) |
                                 PURPOSE_BIT(FOR_SHARED_MEMORY) | PURPOSE_BIT(FOR_HOST_POINTER);
    struct queue_state *queue = &follower->queues[call->queue];
    unsigned purposes = follow_memories(follower, call) | follow_wait_list(follower, call) |
                        purposes_of_command(follower, call);
    follower->has_events[call->site] |= (call->flags & CALL_EVENT_ASKED) != 0;
    follower->purposes.sites[call->site].has_unsettled_data |=
        follower->unsettled_until >= call_index(follower->model, call) && follower->unsettled_until;
    if (purposes & writes_host)
        follower->unsettled_until = MAX(follower->unsettled_until, call->completed_by);
    queue->last_command = call;
    if (call->completed_by == NO_CALL)
        return;
    const struct call *wait = call_at(follower->model, call->completed_by);
    if (wait->thread != call->thread)
        purposes |= PURPOSE_BIT(FOR_OTHER_THREAD);
    if (!purposes)
        return;
    mark(follower, wait, purposes, call);
    if (!is_real_wait(wait)) {
        queue->owed |= purposes;
        queue->owed_for = call;
    }
}

/* Whether all that was in its queue is complete when it returns. */
static bool empties_queue(const struct wait_follower *follower, const struct call *wait)
{
    return wait->role == CLTAP_ROLE_FINISH ||
           (is_in_order(follower, wait) &&
            awaited_command(follower->model, wait) == follower->queues[wait->queue].last_command);
}

static void follow_wait(struct wait_follower *follower, const struct call *call)
{
    struct queue_state *queue = &follower->queues[call->queue];
    struct site_purposes *site = &follower->purposes.sites[call->site];
    unsigned purposes = is_command(call) ? 0 : follow_wait_list(follower, call);
    site->last = call_index(follower->model, call) + 1;
    site->first = site->first ? site->first : site->last;
    if (!call->queue)
        purposes |= PURPOSE_BIT(FOR_OUTSIDE);
    /* One handover is a program's set-up, and more are threads at work side by side. */
    if (queue->handovers > 1 ||
        (queue->last_command && queue->last_command->thread != call->thread))
        purposes |= PURPOSE_BIT(FOR_OTHER_THREAD);
    if (purposes)
        mark(follower, call, purposes, call);
    if (!is_real_wait(call))
        return;
    if (queue->owed)
        mark(follower, call, queue->owed, queue->owed_for);
    follower->last_wait = call;
    if (empties_queue(follower, call)) {
        queue->owed = 0;
        queue->last_wait = call;
    }
}

static void see(void *state, const struct call *call)
{
    struct wait_follower *follower = state;
    if (call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        follow_free(follower, call);
        return;
    }
    struct queue_state *queue = &follower->queues[call->queue];
    queue->handovers += queue->last_command && queue->thread != call->thread;
    queue->thread = call->thread;
    if (is_command(call))
        follow_command(follower, call);
    if (call->flags & CALL_WAITS)
        follow_wait(follower, call);
}

static void begin_process(void *state, const struct process *process)
{
    struct wait_follower *follower = state;
    follower->queues[0] = (struct queue_state){0};
    follower->last_wait = NULL;
    follower->unsettled_until = 0;
    follower->has_many_orders = process->end_queue - process->first_queue != 1 ||
                                follower->model->queues.items[process->first_queue].out_of_order;
}

static void end_process(void *state, const struct process *process)
{
    struct wait_follower *follower = state;
    struct purposes *purposes = &follower->purposes;
    for (uint32_t i = process->first_queue; i < process->end_queue; i++) {
        const struct call *wait = follower->queues[i].last_wait;
        if (wait) {
            purposes->ends_queue[call_index(follower->model, wait)] = true;
            purposes->sites[wait->site].ends_queue++;
            paged_trim();
        }
    }
    for (size_t i = 0; i < follower->model->sites.count; i++) {
        struct site_purposes *site = &purposes->sites[i];
        if (!site->last)
            continue;
        site->needed_first += site->first != site->last && purposes->of_call[site->first - 1];
        site->needed_last += purposes->of_call[site->last - 1] != 0;
        site->first = site->last = 0;
    }
}

static bool is_from_format_1(const struct model *model)
{
    EACH (program, model->programs)
        if (program->is_described)
            return false;
    return true;
}

const struct purposes *follow_purposes(struct search *search)
{
    const struct model *model = search->model;
    if (search->purposes)
        return &search->purposes->purposes;
    const struct tally *calls = model->functions;
    bool is_old = is_from_format_1(model);
    struct wait_follower *follower = search->purposes =
        SEARCH_ARRAY(search, struct wait_follower, 1);
    *follower = (struct wait_follower){
        .model = model,
        .purposes = {SEARCH_BY_CALL(search, uint8_t), SEARCH_BY_CALL(search, bool),
                     SEARCH_BY_SITE(search, struct site_purposes)},
        .queues = SEARCH_ARRAY(search, struct queue_state, model->queues.count),
        .memories = SEARCH_BY_MEMORY(search, struct memory_state),
        .has_events = SEARCH_BY_SITE(search, bool),
        .may_read_any_event = calls[CLTAP_clSetEventCallback].calls ||
                              (is_old && (calls[CLTAP_clGetEventProfilingInfo].calls ||
                                          calls[CLTAP_clGetEventInfo].calls)),
        .may_reach_host = is_old && (calls[CLTAP_clSetKernelExecInfo].calls ||
                                     calls[CLTAP_clSetKernelArgSVMPointer].calls),
    };
    uint32_t roles = COMMAND_ROLES | ROLES_FROM_TO(CLTAP_ROLE_FINISH, CLTAP_ROLE_POLL) |
                     ROLE_BIT(CLTAP_ROLE_RELEASE_MEMORY);
    add_visitor(search, (struct visitor){see, follower, roles, false, begin_process, end_process});
    return &follower->purposes;
}

bool is_only_for_its_data(const struct search *search, uint32_t index)
{
    const struct site_purposes *site = &search->purposes->purposes.sites[index];
    return !site->needed && !site->has_unsettled_data && !search->purposes->has_events[index] &&
           !search->model->sites.items[index].tally.failed;
}

const char *describe_purpose(struct search *search, uint32_t site, enum purpose purpose)
{
    static const char *const sentences[PURPOSE_COUNT][2] = {
        [FOR_OUTSIDE] = {"The ", " involves something outside this trace's view."},
        [FOR_RESULT] = {"The host may use what the ", " delivers."},
        [FOR_SHARED_MEMORY] = {"The ", " is of memory that the host can use or free at any time."},
        [FOR_SOURCE] = {"The host may refill or free the source of the ", "."},
        [FOR_HOST_POINTER] = {"The ", " uses the host's own memory (CL_MEM_USE_HOST_PTR)."},
        [FOR_EVENT] = {"The program reads the event of the ", ", or has callbacks."},
        [FOR_OTHER_QUEUE] = {"Only the wait keeps the ", " behind other work on the same memory."},
        [FOR_OTHER_THREAD] = {"Other threads use the queue of the ", "."},
    };
    const struct call *example =
        call_at(search->model, search->purposes->purposes.sites[site].examples[purpose]);
    return PHRASE(search, "%s%s at %s%s", sentences[purpose][0],
                  is_command(example) ? role_name(example->role) : "call",
                  line_of(search, example->site), sentences[purpose][1]);
}
