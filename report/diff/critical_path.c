/* Walks the graph from each process's end to its start. A wait leads to the device, and a command
 * that no other held back leads to the host again.
 *
 * Take a write, a launch, some host work and a clFinish. If the kernel outlasts the host's work,
 * the path goes from the finish to the kernel, to the write, and to the write's call. The host's
 * work is not on it, so making that quicker would gain nothing.
 */
#include "report/diff/critical_path.h"

#include "report/model/graph.h"
#include "report/model/lags.h"
#include "report/model/stream.h"

#include <stdlib.h>

struct walk {
    const struct model *model;
    const struct process *process;
    struct critical_path *path;
    int64_t now;
    const struct call *later; /* the call that the walk has just left, or NULL */
    size_t steps;
};

/* Moves the walk back to `to`, and adds the time that it crosses to `account`. */
static void step_back(struct walk *walk, int64_t to, int64_t *account)
{
    to = clamp(to, walk->process->start, walk->now);
    if (to < walk->now)
        *account += walk->now - to - blank_ns(walk->process, to, walk->now);
    walk->now = to;
}

static void step_through(struct walk *walk, const struct call *call, int64_t to)
{
    /* Of an untimed command, only the time in its call is known to be its own. */
    if (is_command(call) && !has_measured_service(call))
        step_back(walk, call->flags & CALL_WAITS ? to : MAX(to, call->end),
                  &walk->path->untimed_ns);
    step_back(walk, to, &walk->path->call_ns[call_index(walk->model, call)]);
    walk->steps = index_after(walk->steps);
}

/* A command that starts within this long of being ready was held back by nothing. */
static int64_t usual_delay_ns(const struct walk *walk, const struct call *command)
{
    return 2 * call_lags(walk->model, command)->issue_ns + to_whole(command->first_use_ns);
}

/* The command that held this one back: by using the device, or as one that it depends on. */
static const struct call *find_obstacle(const struct walk *walk, const struct call *command)
{
    int64_t sent = command->flags & CALL_WAITS ? command->start : command->end;
    int64_t expected_by = MAX(ready_at(command) + usual_delay_ns(walk, command), sent);
    EACH (edge, call_edges(walk->model, command)) {
        const struct call *other = edge_source(command, edge);
        if (is_command(other) && other->device_end > expected_by &&
            other->device_end <= command->device_start)
            return other;
    }
    if (command->awaited == NO_CALL || released_at(command) <= sent)
        return NULL;
    const struct call *awaited = call_at(walk->model, command->awaited);
    return is_command(awaited) ? awaited : NULL;
}

static void follow_device(struct walk *walk, const struct call *wait, const struct call *command)
{
    for (const struct call *obstacle; (obstacle = find_obstacle(walk, command));) {
        step_through(walk, command, obstacle->device_end);
        command = obstacle;
    }
    /* If the command lay unsent until the wait flushed it, the path goes on from the wait, as the
     * host was what held it back. Otherwise it goes on from the command's own call.
     */
    int64_t sent = MIN(wait->start, command->device_start - usual_delay_ns(walk, command));
    bool is_prompt = sent <= command->end + usual_delay_ns(walk, command);
    step_through(walk, command, is_prompt ? command->start : sent);
    walk->later = is_prompt ? command : wait;
}

static void step_through_host_code(struct walk *walk, int64_t to)
{
    const struct call *later = walk->later;
    if (later)
        step_back(walk, MAX(to, later->start - later->own_ns), &walk->path->profiler_ns);
    step_back(walk, to, &walk->path->host_code_ns[later ? later->site : walk->model->sites.count]);
}

static const struct call *last_return_before_now(const struct walk *walk)
{
    const struct call *call = call_before(walk->model, walk->later);
    while (call && call->end > walk->now)
        call = call_before(walk->model, call);
    return call;
}

static void walk_process(struct walk *walk, const struct call *last)
{
    for (const struct call *call = last; call; call = last_return_before_now(walk)) {
        step_through_host_code(walk, call->end);
        const struct call *command = awaited_command(walk->model, call);
        walk->later = call;
        if (call->flags & CALL_WAITS && is_command(command) && command->device_end > call->start)
            follow_device(walk, call, command);
        else
            step_through(walk, call, call->start);
    }
    step_through_host_code(walk, walk->process->start);
}

struct critical_path critical_path_find(const struct model *model)
{
    struct critical_path path = {.call_ns = BY_CALL(model, int64_t),
                                 .host_code_ns = NEW_ARRAY(int64_t, model->sites.count + 1)};
    EACH (process, model->processes) {
        bool has_calls = process->end_call > process->first_call;
        const struct call *last = has_calls ? call_at(model, process->last_to_return) : NULL;
        walk_process(&(struct walk){model, process, &path, process->end, NULL, 0}, last);
        paged_trim();
    }
    return path;
}

void critical_path_free(struct critical_path *path)
{
    paged_free(path->call_ns);
    free(path->host_code_ns);
}
