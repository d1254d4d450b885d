/* One pass in order of time. For each live thread, queue, buffer and device it remembers the last
 * call that a later one could depend on. At a wait it follows the edges backwards, to mark every
 * command that the wait completes; each is marked once, so that costs little in all.
 */
#include "report/timeline/linking.h"

#include "report/model/graph.h"
#include "report/model/stream.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_DISTANCE = (1 << 28) - 1,
    /* A thread is taken to have joined at most this many others between two of its calls. */
    MOST_JOINS = 64,
    /* Of a call, besides those for joins, its wait list and a launch's buffers. */
    MOST_PLAIN_EDGES = 8,
};

struct thread_links {
    struct call *last;         /* to return: a call from a callback may lie within another */
    struct call *touched_read; /* whose data it goes on to use */
    size_t joined;             /* how many of the ended threads it has been held against */
    bool has_ended;
};

struct queue_links {
    struct call *last_call, *last_command;
    struct call *barrier;         /* of an in-order queue, every command is one */
    const struct call *completed; /* this one and all before it are */
};

struct memory_links {
    struct call *written, *used;
};

struct linker {
    struct model *model;
    size_t most_calls, most_edges;
    size_t edge_count; /* not kept in the model, whose cache line other threads read */
    struct thread_links *threads;
    struct queue_links *queues;
    struct memory_links *memories;
    struct call **last_kernels; /* by device */
    struct call *latest;        /* of any thread */
    ARRAY(struct call *) ended; /* the last calls of threads */
    /* A stack of commands whose own sources are yet to be marked. It seldom holds more than its
     * top. */
    ARRAY(struct call *) to_complete;
    struct call *next_to_complete;
    size_t pending, pending_untimed;
    struct settled settled;
    bool has_many_orders; /* as against one in-order queue, which keeps all the order there is */
};

struct linker *linker_open(struct model *model, size_t most_calls, size_t most_listed)
{
    size_t threads = model->threads.count;
    size_t most_joins = MIN(MOST_JOINS * most_calls, threads * threads);
    struct linker *linker = NEW_ARRAY(struct linker, 1);
    *linker = (struct linker){
        .model = model,
        .most_calls = most_calls,
        .most_edges = MOST_PLAIN_EDGES * most_calls + most_listed + most_joins,
        .threads = NEW_ARRAY(struct thread_links, model->threads.count),
        .queues = NEW_ARRAY(struct queue_links, model->queues.count),
        .memories = PAGED_ARRAY(struct memory_links, model->memories.count),
        .last_kernels = NEW_ARRAY(struct call *, model->devices.count),
    };
    model->edges.items = paged_reserve(linker->most_edges * sizeof *model->edges.items);
    return linker;
}

void linker_close(struct linker *linker)
{
    linker->model->edges.count = linker->edge_count;
    free(linker->threads);
    free(linker->queues);
    paged_free(linker->memories);
    free(linker->last_kernels);
    free(linker->ended.items);
    free(linker->to_complete.items);
    free(linker);
}

static void note_far_dependent(struct linker *linker, struct call *source, struct call *call)
{
    struct model *model = linker->model;
    if (!model->last_dependents)
        model->last_dependents = PAGED_ARRAY(uint32_t, linker->most_calls);
    source->flags |= CALL_HAS_FAR_DEPENDENT;
    model->last_dependents[call_index(model, source)] = call_index(model, call);
}

static inline void add_edge(struct linker *linker, struct call *call, enum edge_kind kind,
                            struct call *source)
{
    /* What lies further back than an edge can say has long ceased to matter. */
    if (!source || call - source > MAX_DISTANCE)
        return;
    assert(source < call);
    struct model *model = linker->model;
    model->edges.items[call->first_edge + call->edge_count++] = (struct edge){kind, call - source};
    if (call - source >= NEAR_CALLS)
        note_far_dependent(linker, source, call);
}

static bool returned_between(const struct call *other, const struct call *last,
                             const struct call *call)
{
    return other && other->end > last->end && other->end <= call->start;
}

/* Locks and joins are not recorded. A thread is taken to have waited for another when it is new,
 * when the other ended meanwhile, or when it takes over a queue that the other used meanwhile.
 */
static void link_thread(struct linker *linker, struct call *call)
{
    struct thread_links *thread = &linker->threads[call->thread];
    add_edge(linker, call, EDGE_THREAD, thread->last);
    add_edge(linker, call, EDGE_HOST_USE, thread->touched_read);
    if (!thread->last) {
        add_edge(linker, call, EDGE_OTHER_THREAD, linker->latest);
        thread->joined = linker->ended.count;
        return;
    }
    if (linker->ended.count > thread->joined + MOST_JOINS)
        thread->joined = linker->ended.count - MOST_JOINS;
    for (; thread->joined < linker->ended.count; thread->joined++) {
        struct call *ended = linker->ended.items[thread->joined];
        if (ended->end > call->start)
            break;
        if (returned_between(ended, thread->last, call))
            add_edge(linker, call, EDGE_OTHER_THREAD, ended);
    }
    struct call *on_queue = linker->queues[call->queue].last_call;
    if (call->queue && on_queue != thread->last && returned_between(on_queue, thread->last, call))
        add_edge(linker, call, EDGE_OTHER_THREAD, on_queue);
}

static bool is_in_order(const struct linker *linker, const struct call *call)
{
    return !linker->model->queues.items[call->queue].out_of_order;
}

static void link_queue(struct linker *linker, struct call *call, bool has_wait_list)
{
    struct queue_links *queue = &linker->queues[call->queue];
    if (is_in_order(linker, call)) {
        add_edge(linker, call, EDGE_QUEUE, queue->last_command);
    } else if (!has_wait_list &&
               (call->role == CLTAP_ROLE_MARKER || call->role == CLTAP_ROLE_BARRIER)) {
        add_edge(linker, call, EDGE_WHOLE_QUEUE, queue->last_command);
    } else {
        add_edge(linker, call, EDGE_SAME_QUEUE, queue->last_command);
        add_edge(linker, call, EDGE_QUEUE, queue->barrier);
    }
    queue->last_command = call;
    if (call->role == CLTAP_ROLE_BARRIER)
        queue->barrier = call;
}

/* Whether `earlier` was over by `time`, in a way that its place in `call`'s queue does not say. */
static bool was_over_by(const struct linker *linker, const struct call *earlier,
                        const struct call *call, int64_t time)
{
    if (!earlier || earlier == call || (earlier->queue == call->queue && is_in_order(linker, call)))
        return false;
    return (earlier->flags & CALL_TIMED && earlier->device_end <= time) ||
           (earlier->completed_by != NO_CALL &&
            call_at(linker->model, earlier->completed_by)->end <= call->start);
}

static void link_memories(struct linker *linker, struct call *call)
{
    const struct call *linked = NULL;
    for (size_t i = 0; i < access_count(linker->model, call); i++) {
        struct access access = call_access(linker->model, call, i);
        struct memory_links *memory = &linker->memories[access.memory];
        struct call *earlier = access.may_write ? memory->used : memory->written;
        if (access.memory && earlier != linked && was_over_by(linker, earlier, call, call->start)) {
            add_edge(linker, call, EDGE_BUFFER, earlier);
            linked = earlier;
        }
        memory->used = call;
        if (access.may_write)
            memory->written = call;
    }
}

static void link_kernel(struct linker *linker, struct call *call)
{
    struct call **last = &linker->last_kernels[call->device];
    bool is_timed = call->flags & CALL_TIMED;
    if (was_over_by(linker, *last, call, is_timed ? call->device_start : call->start))
        add_edge(linker, call, EDGE_KERNEL_TURN, *last);
    if (!*last || !is_timed || (*last)->device_end <= call->device_end)
        *last = call;
}

static struct call *previous_in_queue(const struct model *model, struct call *command)
{
    EACH (edge, call_edges(model, command))
        if (edge->kind == EDGE_SAME_QUEUE || edge->kind == EDGE_QUEUE ||
            edge->kind == EDGE_WHOLE_QUEUE)
            return command - edge->distance;
    return NULL;
}

/* False if it is no command, or was complete already. */
static bool mark_one(struct linker *linker, struct call *command, const struct call *wait)
{
    if (!is_command(command) || command->completed_by != NO_CALL)
        return false;
    command->completed_by = call_index(linker->model, wait);
    linker->pending--;
    linker->pending_untimed -= !(command->flags & CALL_TIMED);
    return true;
}

static void mark_complete(struct linker *linker, struct call *command, const struct call *wait)
{
    if (!mark_one(linker, command, wait))
        return;
    if (linker->next_to_complete)
        *APPEND(linker->to_complete) = linker->next_to_complete;
    linker->next_to_complete = command;
}

static void complete_queue(struct linker *linker, struct call *last, const struct call *call,
                           const struct call *wait)
{
    struct queue_links *queue = &linker->queues[last->queue];
    /* Another thread's enqueue may reach the queue after a clFinish that began later. */
    while (last && call == wait && last->end > call->start && last->thread != call->thread)
        last = previous_in_queue(linker->model, last);
    if (!last || is_in_order(linker, last)) {
        if (last)
            mark_complete(linker, last, wait);
        return;
    }
    for (struct call *command = last; command > queue->completed;
         command = previous_in_queue(linker->model, command))
        mark_complete(linker, command, wait);
    queue->completed = MAX(queue->completed, last);
}

static void complete_sources(struct linker *linker, struct call *call, const struct call *wait)
{
    EACH (edge, call_edges(linker->model, call)) {
        if (edge->kind == EDGE_WHOLE_QUEUE)
            complete_queue(linker, call - edge->distance, call, wait);
        else if (is_promised(edge))
            mark_complete(linker, call - edge->distance, wait);
    }
}

static void complete_wait(struct linker *linker, struct call *wait)
{
    mark_one(linker, wait, wait);
    struct call *call = wait;
    for (size_t done = 0; call; done = index_after(done)) {
        complete_sources(linker, call, wait);
        call = linker->next_to_complete;
        linker->next_to_complete = NULL;
        if (!call && linker->to_complete.count)
            call = linker->to_complete.items[--linker->to_complete.count];
    }
}

static void note_return(struct linker *linker, struct call *call)
{
    struct thread_links *thread = &linker->threads[call->thread];
    if (!thread->last || call->end >= thread->last->end)
        thread->last = call;
    bool is_used_at_once =
        call->role == CLTAP_ROLE_READ && call->flags & CALL_BLOCKING &&
        (call->host_use & (CLTAP_HOST_TOUCHED_BEFORE_WAIT | CLTAP_HOST_TOUCH_UNSURE)) ==
            CLTAP_HOST_TOUCHED_BEFORE_WAIT;
    thread->touched_read = is_used_at_once ? call : NULL;
    linker->queues[call->queue].last_call = linker->latest = call;
    if (call->flags & CALL_ENDS_THREAD && !thread->has_ended)
        *APPEND(linker->ended) = call;
    thread->has_ended |= (call->flags & CALL_ENDS_THREAD) != 0;
}

static void link_call(struct linker *linker, struct call *call, const uint32_t *waits,
                      size_t wait_count)
{
    struct model *model = linker->model;
    struct call *last_command = linker->queues[call->queue].last_command;
    call->first_edge = linker->edge_count;
    link_thread(linker, call);
    if (is_command(call)) {
        link_queue(linker, call, wait_count > 0);
        if (linker->has_many_orders)
            link_memories(linker, call);
        if (linker->has_many_orders && call->role == CLTAP_ROLE_KERNEL)
            link_kernel(linker, call);
        linker->pending++;
        linker->pending_untimed += !(call->flags & CALL_TIMED);
    } else if (call->role == CLTAP_ROLE_FINISH) {
        add_edge(linker, call, EDGE_WHOLE_QUEUE, last_command);
    } else if (call->role == CLTAP_ROLE_FLUSH) {
        add_edge(linker, call, EDGE_SAME_QUEUE, last_command);
    }
    for (size_t i = 0; i < wait_count; i++) {
        add_edge(linker, call, EDGE_WAIT_LIST, &model->calls.items[waits[i]]);
        model->calls.items[waits[i]].flags |= CALL_AWAITED;
    }
    linker->edge_count += call->edge_count;
    if (call->flags & CALL_WAITS)
        complete_wait(linker, call);
    note_return(linker, call);
}

static void begin_process(struct linker *linker, const struct process *process)
{
    const struct model *model = linker->model;
    /* The unknown queue and memory are the only ones that processes share. */
    linker->queues[0] = (struct queue_links){0};
    linker->memories[0] = (struct memory_links){0};
    memset(linker->last_kernels, 0, model->devices.count * sizeof(struct call *));
    linker->latest = NULL;
    linker->ended.count = linker->pending = linker->pending_untimed = 0;
    linker->has_many_orders = process->end_queue - process->first_queue != 1 ||
                              model->queues.items[process->first_queue].out_of_order;
}

static size_t most_edges_of(const struct linker *linker, const struct recorded_block *block)
{
    size_t most = block->wait_count + block->count * (MOST_PLAIN_EDGES + MOST_JOINS);
    for (size_t i = 0; linker->has_many_orders && i < block->count; i++)
        most += access_count(linker->model, &block->calls[i]);
    return most;
}

struct settled link_block(struct linker *linker, const struct recorded_block *block)
{
    struct model *model = linker->model;
    if (block->begins_process)
        begin_process(linker, block->process);
    paged_grow(model->edges.items,
               MIN(linker->edge_count + most_edges_of(linker, block), linker->most_edges) *
                   sizeof *model->edges.items);
    const uint32_t *waits = block->waits;
    for (size_t i = 0; i < block->count; i = index_after(i)) {
        link_call(linker, &block->calls[i], waits, block->recorded[i].wait_count);
        waits += block->recorded[i].wait_count;
        assert(linker->edge_count <= linker->most_edges);
        if (linker->pending == 0)
            linker->settled.all = call_index(model, &block->calls[i]) + 1;
        if (linker->pending_untimed == 0)
            linker->settled.untimed = call_index(model, &block->calls[i]) + 1;
    }
    return linker->settled;
}
