/* Walks each process from its end to its start. A wait leads to the device, and a command that no
 * other held back leads to the host again.
 */
#include "report/diff/critical_path.h"

#include "report/model/timeline.h"

#include <stdlib.h>

struct ending {
    int64_t time;
    const struct call *call;
};

/* Earliest first. The walk takes them off the end, so it visits none twice. */
struct endings {
    struct ending *items;
    size_t count;
};

struct walk {
    const struct model *model;
    struct critical_path *path;
    struct endings calls, commands;
    int64_t now, start;
    const struct call *later; /* the call that the walk has just left, or NULL */
};

static int earliest_first(const void *a, const void *b)
{
    const struct ending *x = a, *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->call, y->call);
}

static const struct call *last_by(struct endings *endings, int64_t time)
{
    while (endings->count && endings->items[endings->count - 1].time > time)
        endings->count--;
    return endings->count ? endings->items[endings->count - 1].call : NULL;
}

static const struct call *take_last_by(struct endings *endings, int64_t time)
{
    const struct call *call = last_by(endings, time);
    endings->count -= call != NULL;
    return call;
}

static void step_back(struct walk *walk, int64_t to, int64_t *account)
{
    to = clamp(to, walk->start, walk->now);
    *account += walk->now - to;
    walk->now = to;
}

static void step_through(struct walk *walk, const struct call *call, int64_t to)
{
    /* Of an untimed command, only the time in its call is known to be its own. */
    if (is_command(call) && !has_measured_service(call))
        step_back(walk, call->flags & CALL_WAITS ? to : MAX(to, call->end),
                  &walk->path->untimed_ns);
    step_back(walk, to, &walk->path->call_ns[call_index(walk->model, call)]);
}

/* Up to here, a command's delay needs no other explanation. */
static int64_t usual_delay_ns(const struct walk *walk, const struct call *command)
{
    return 2 * call_lags(walk->model, command)->issue_ns + to_whole(command->first_use_ns);
}

/* The command that held this one back: by using the device, or as one that it depends on. */
static const struct call *take_obstacle(struct walk *walk, const struct call *command)
{
    int64_t sent = command->flags & CALL_WAITS ? command->start : command->end;
    const struct call *last = last_by(&walk->commands, command->device_start);
    if (last && last->device_end > MAX(ready_at(command) + usual_delay_ns(walk, command), sent))
        return take_last_by(&walk->commands, command->device_start);
    if (released_at(command) <= sent)
        return NULL;
    last = last_by(&walk->commands, released_at(command));
    return last && last->device_end > sent ? take_last_by(&walk->commands, last->device_end) : NULL;
}

static void follow_device(struct walk *walk, const struct call *wait, const struct call *command)
{
    for (const struct call *obstacle; (obstacle = take_obstacle(walk, command));) {
        step_through(walk, command, obstacle->device_end);
        command = obstacle;
    }
    /* A command that lay unsent until the wait was held back by the host. */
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

static void walk_process(struct walk *walk)
{
    for (const struct call *call; (call = take_last_by(&walk->calls, walk->now));) {
        step_through_host_code(walk, call->end);
        const struct call *command = awaited_command(walk->model, call);
        walk->later = call;
        if (call->flags & CALL_WAITS && is_command(command) && command->device_end > call->start)
            follow_device(walk, call, command);
        else
            step_through(walk, call, call->start);
    }
    step_through_host_code(walk, walk->start);
}

static void add_process(struct critical_path *path, const struct model *model,
                        const struct process *process)
{
    struct walk walk = {model, path, .now = process->end, .start = process->start};
    for (size_t i = process->first_call; i < process->end_call; i++) {
        const struct call *call = &model->calls.items[i];
        *APPEND(walk.calls) = (struct ending){call->end, call};
        if (is_command(call))
            *APPEND(walk.commands) = (struct ending){call->device_end, call};
    }
    SORT(walk.calls, earliest_first);
    SORT(walk.commands, earliest_first);
    walk_process(&walk);
    free(walk.calls.items);
    free(walk.commands.items);
}

struct critical_path critical_path_find(const struct model *model)
{
    struct critical_path path = {.call_ns = NEW_ARRAY(int64_t, model->calls.count),
                                 .host_code_ns = NEW_ARRAY(int64_t, model->sites.count + 1)};
    EACH (process, model->processes)
        add_process(&path, model, process);
    return path;
}

void critical_path_free(struct critical_path *path)
{
    free(path->call_ns);
    free(path->host_code_ns);
}
