#include "tests/driver/schedule.h"

#include <pthread.h>
#include <utlist.h>

/* A command on its way to being scheduled. */
struct job {
    struct command command;
    int64_t run_ns;
    cl_event event;
    cl_uint wait_count;
    const cl_event *wait_list;
};

/* A job that outlives its call, so it has copies of the caller's pattern and wait list. */
struct held {
    struct job job;
    struct held *prev, *next;
    char pattern[MAX_PATTERN];
    cl_event wait_list[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
static struct held *held_jobs;
static uint64_t command_count;

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void wait_for_change(void)
{
    pthread_cond_wait(&change, &mutex);
}

void announce_change(void)
{
    pthread_cond_broadcast(&change);
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A fence is a command that all later ones in its queue must follow. */
static bool is_fence(const struct job *job)
{
    return job->command.type == CL_COMMAND_BARRIER ||
           !(job->event->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool follows_whole_queue(const struct job *job)
{
    cl_command_type type = job->command.type;
    return (type == CL_COMMAND_BARRIER || type == CL_COMMAND_MARKER) && job->wait_count == 0;
}

static bool is_ready(const struct job *job)
{
    cl_command_queue queue = job->event->queue;
    if (job->event->is_unflushed)
        return false;
    for (cl_uint i = 0; i < job->wait_count; i++)
        if (!job->wait_list[i]->scheduled)
            return false;
    return follows_whole_queue(job) ? !queue->held : !queue->held_fences;
}

static void place_in_time(const struct job *job, int64_t earliest)
{
    cl_event event = job->event;
    cl_command_queue queue = event->queue;
    int64_t *busy_until = &queue->device->busy_until[job->command.engine];
    int64_t ready = follows_whole_queue(job) ? queue->last_end : queue->fence_end;
    for (cl_uint i = 0; i < job->wait_count; i++)
        ready = later(ready, job->wait_list[i]->end);
    if (job->command.engine != ENGINE_NONE)
        ready = later(ready, *busy_until) + sim.gap_ns;
    earliest = later(earliest, queue->stalled_until);
    event->previous_end = queue->last_end;
    event->start = later(ready, earliest + (int64_t)sim.latency_ns) + job->command.delay_ns;
    event->end = *busy_until = event->start + job->run_ns;
    queue->last_end = later(queue->last_end, event->end);
    if (is_fence(job))
        queue->fence_end = event->end;
    if (sim.profiling_waits && event->profiled)
        queue->stalled_until = event->end + (int64_t)sim.wake_ns;
}

/* Schedules the job and moves its data, or else counts it as held. Needs the lock. */
static bool try_to_schedule(const struct job *job, int64_t earliest)
{
    cl_event event = job->event;
    if (!is_ready(job)) {
        event->queue->held++;
        event->queue->held_fences += is_fence(job);
        return false;
    }
    for (cl_uint i = 0; i < job->wait_count; i++)
        if (job->wait_list[i]->error)
            event->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (sim.null_mode)
        event->start = event->end = earliest;
    else
        place_in_time(job, earliest);
    if (!event->error) {
        perform_move(&job->command.move);
        for (const struct recorded *step = job->command.recorded; step; step = step->next)
            perform_move(&step->move);
    }
    event->scheduled = true;
    return true;
}

static void hold(const struct job *job)
{
    struct held *held = allocate(sizeof *held + job->wait_count * sizeof(cl_event));
    held->job = *job;
    held->job.wait_list = held->wait_list;
    for (cl_uint i = 0; i < job->wait_count; i++)
        held->wait_list[i] = retain(job->wait_list[i]);
    struct move *move = &held->job.command.move;
    if (move->pattern_size)
        move->from.at = memcpy(held->pattern, move->from.at, move->pattern_size);
    retain(job->command.uses[0]);
    retain(job->command.uses[1]);
    retain(job->event->queue);
    retain(job->event);
    DL_APPEND(held_jobs, held);
}

static void let_go(struct held *held)
{
    for (cl_uint i = 0; i < held->job.wait_count; i++)
        release(held->wait_list[i]);
    release(held->job.command.uses[0]);
    release(held->job.command.uses[1]);
    release(held->job.event->queue);
    release(held->job.event);
    free(held);
}

/* Schedules the held jobs that are now ready, and returns them to be freed outside the lock. One
 * pass is enough, as a job waits only for older ones.
 */
static struct held *retry_held_jobs(int64_t time)
{
    struct held *waiting = held_jobs, *done = NULL, *held, *next;
    held_jobs = NULL;
    DL_FOREACH (waiting, held)
        held->job.event->queue->held = held->job.event->queue->held_fences = 0;
    DL_FOREACH_SAFE (waiting, held, next) {
        if (try_to_schedule(&held->job, later(time, held->job.event->submitted)))
            DL_APPEND(done, held);
        else
            DL_APPEND(held_jobs, held);
    }
    return done;
}

static void let_all_go(struct held *done)
{
    struct held *held, *next;
    DL_FOREACH_SAFE (done, held, next)
        let_go(held);
}

/* Marks the queue's jobs, and those of any other queue that they wait for, as Mesa and Intel do.
 * Needs the lock.
 * NOLINTNEXTLINE(misc-no-recursion): each step marks a job, and none twice */
static void mark_as_flushed(cl_command_queue queue, int64_t time)
{
    struct held *held;
    DL_FOREACH (held_jobs, held) {
        const struct job *job = &held->job;
        if (job->event->queue != queue || !atomic_exchange(&job->event->is_unflushed, false))
            continue;
        job->event->submitted = later(job->event->submitted, time);
        for (cl_uint i = 0; i < job->wait_count; i++)
            if (job->wait_list[i]->is_unflushed)
                mark_as_flushed(job->wait_list[i]->queue, time);
    }
}

void flush_queue(cl_command_queue queue)
{
    bool drains = sim.query_effect == QUERY_DRAINS && !sim.null_mode;
    /* queue->held is no shortcut: it reads 0 for a moment while another thread retries jobs. */
    if (!drains && !sim.waits_for_flush)
        return;
    struct held *done = NULL;
    int64_t time = now();
    lock();
    queue->flushed_through = command_count;
    if (drains)
        queue->stalled_until = queue->last_end + (int64_t)sim.wake_ns;
    if (sim.waits_for_flush) {
        mark_as_flushed(queue, time);
        done = retry_held_jobs(time);
        announce_change();
    }
    unlock();
    let_all_go(done);
}

bool settle_user_event(cl_event event, cl_int status)
{
    struct held *done = NULL;
    lock();
    bool was_open = !event->scheduled;
    if (was_open) {
        event->error = status;
        event->submitted = event->start = event->end = now();
        event->scheduled = true;
        done = retry_held_jobs(event->end);
        announce_change();
    }
    unlock();
    let_all_go(done);
    return was_open;
}

static void wake_after(int64_t end)
{
    if (!sim.null_mode)
        wait_until(later(end + (int64_t)sim.wake_ns, now() + (int64_t)sim.poll_ns));
}

static bool needs_flush(cl_event event)
{
    return event->is_unflushed || (sim.query_effect == QUERY_DRAINS && !sim.null_mode &&
                                   event->queue && event->number > event->queue->flushed_through);
}

void wait_for_event(cl_event event)
{
    if (needs_flush(event))
        flush_queue(event->queue);
    if (!event->scheduled) {
        lock();
        while (!event->scheduled)
            wait_for_change();
        unlock();
    }
    wake_after(event->end);
}

/* Another thread may have added commands since the flush, which a clFinish does not wait for. */
static bool has_flushed_jobs(cl_command_queue queue)
{
    struct held *held;
    DL_FOREACH (held_jobs, held)
        if (held->job.event->queue == queue && !held->job.event->is_unflushed)
            return true;
    return false;
}

cl_int clFinish(cl_command_queue queue)
{
    if (!is(queue, KIND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (sim.null_mode && !queue->held)
        return CL_SUCCESS;
    flush_queue(queue);
    lock();
    while (has_flushed_jobs(queue))
        wait_for_change();
    int64_t end = queue->last_end;
    unlock();
    wake_after(end);
    return CL_SUCCESS;
}

static cl_event new_command_event(cl_command_queue queue, const struct command *command)
{
    cl_event event = new_event(queue->context, command->type);
    event->queue = queue;
    event->device_index = queue->device->index;
    event->profiled = queue->flags & CL_QUEUE_PROFILING_ENABLE;
    event->bytes = command->bytes;
    if (!sim.null_mode)
        queue->users++;
    return event;
}

/* The null mode's event: complete, with stamps that only count, since a clock read is dear. */
static cl_event new_complete_event(cl_command_queue queue, const struct command *command)
{
    static _Thread_local int64_t counter __attribute__((tls_model("initial-exec")));
    cl_event event = new_command_event(queue, command);
    event->queued = ++counter;
    event->submitted = ++counter;
    event->start = ++counter;
    event->end = ++counter;
    atomic_store_explicit(&event->scheduled, true, memory_order_release);
    return event;
}

static cl_int play(cl_command_queue queue, const struct command *command, EVENT_PARAMETERS)
{
    int64_t called = now();
    struct cost cost = cost_of(queue, command, event != NULL);
    struct job job = {*command, cost.run_ns, new_command_event(queue, command), wait_count,
                      wait_list};
    bool stages_last = command->blocking && command->engine == ENGINE_DOWNLOAD;
    job.event->is_unflushed = sim.waits_for_flush;
    job.event->is_empty_map = command->is_empty_map;
    job.event->queued = called;
    job.event->submitted = called + cost.call_ns + (stages_last ? 0 : cost.staging_ns);
    lock();
    job.event->number = ++command_count;
    int64_t returns = job.event->submitted;
    if (!try_to_schedule(&job, returns))
        hold(&job);
    unlock();
    wait_until(returns);
    if (cost.blocks_caller)
        flush_queue(queue);
    if (command->blocking || (cost.blocks_caller && job.event->scheduled))
        wait_for_event(job.event);
    if (stages_last)
        spend(cost.staging_ns);
    cl_int status = command->blocking ? job.event->error : CL_SUCCESS;
    if (event && status == CL_SUCCESS)
        *event = job.event;
    else
        release(job.event);
    return status;
}

cl_int enqueue(cl_command_queue queue, struct command *command, EVENT_PARAMETERS)
{
    if (!is(queue, KIND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!wait_count != !wait_list)
        return CL_INVALID_EVENT_WAIT_LIST;
    bool nothing_to_play = sim.null_mode && !queue->held;
    for (cl_uint i = 0; i < wait_count; i++) {
        if (!is(wait_list[i], KIND_EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (wait_list[i]->context != queue->context)
            return CL_INVALID_CONTEXT;
        nothing_to_play &= wait_list[i]->scheduled && !wait_list[i]->error;
    }
    if (nothing_to_play) {
        if (event)
            *event = new_complete_event(queue, command);
        return CL_SUCCESS;
    }
    for (int i = 0; i < 2; i++)
        if (is(command->uses[i], KIND_MEMORY) && command->engine != ENGINE_NONE)
            touch(command->uses[i], command);
    /* A driver that drains must do so for another queue, to learn when its event is complete. */
    for (cl_uint i = 0; sim.query_effect == QUERY_DRAINS && i < wait_count; i++)
        if (wait_list[i]->queue != queue && needs_flush(wait_list[i]))
            flush_queue(wait_list[i]->queue);
    return play(queue, command, EVENT_ARGUMENTS);
}
