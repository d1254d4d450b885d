/* What else the device ran during each slow moment, and which moments that explains away. */
#include "report/summary/parts.h"

#include <stdlib.h>

struct listed {
    struct slow_moment *moment;
};

struct surroundings {
    const struct model *model;
    ARRAY(struct listed) moments; /* of this process, by start */
    size_t first_open;            /* those before it ended before the latest call began */
    struct summary *summary;
};

static int64_t end_of(const struct slow_moment *moment)
{
    return moment->start + moment->duration_ns;
}

static int earliest_first(const void *a, const void *b)
{
    const struct listed *x = a, *y = b;
    return COMPARE(x->moment->start, y->moment->start);
}

static void begin_process(void *state, const struct process *process)
{
    struct surroundings *around = state;
    around->moments.count = around->first_open = 0;
    EACH (moment, around->summary->slowest)
        if (moment->call >= process->first_call && moment->call < process->end_call)
            APPEND(around->moments)->moment = moment;
    SORT(around->moments, earliest_first);
}

static void see(void *state, const struct call *call)
{
    struct surroundings *around = state;
    const struct listed *moments = around->moments.items;
    size_t count = around->moments.count;
    while (around->first_open < count && end_of(moments[around->first_open].moment) < call->start)
        around->first_open++;
    for (size_t i = around->first_open; i < count && moments[i].moment->start < call->device_end;
         i++) {
        struct slow_moment *moment = moments[i].moment;
        int64_t ns = MIN(end_of(moment), call->device_end) - MAX(moment->start, call->device_start);
        uint32_t index = call_index(around->model, call);
        if (ns <= 0 || (index == moment->call && moment->how == SLOW_ON_DEVICE))
            continue;
        if (!(call->flags & CALL_TIMED)) {
            moment->has_untimed_commands = true;
            continue;
        }
        moment->others_ns = MIN(moment->others_ns + ns, moment->duration_ns);
        if (ns > moment->longest_other_ns) {
            moment->longest_other_ns = ns;
            moment->longest_other = index;
        }
    }
}

static struct visitor open_part(const struct summarising *work)
{
    struct surroundings *around = NEW_ARRAY(struct surroundings, 1);
    *around = (struct surroundings){.model = work->model, .summary = work->summary};
    return (struct visitor){work->summary->slowest.count ? see : NULL, around,
                            .roles = COMMAND_ROLES, .begin_process = begin_process};
}

static uint32_t process_of(const struct model *model, const struct slow_moment *moment)
{
    return model->threads.items[call_at(model, moment->call)->thread].process;
}

static int64_t shared_ns(const struct model *model, const struct slow_moment *a,
                         const struct slow_moment *b)
{
    return process_of(model, a) == process_of(model, b)
               ? MIN(end_of(a), end_of(b)) - MAX(a->start, b->start)
               : 0;
}

/* One slow moment holds up many calls and commands at once. The longest stands for them all, except
 * that a whole wait gives way to what it waited for.
 */
static bool is_explained(const struct model *model, const struct summary *summary,
                         const struct slow_moment *moment)
{
    /* Waiting one's turn behind other work is no slow moment. */
    bool may_queue = moment->how == SLOW_TO_START || moment->how == SLOW_WAIT;
    if (may_queue && moment->others_ns > moment->duration_ns / 2)
        return true;
    EACH (other, summary->slowest) {
        bool is_wait = moment->how == SLOW_WAIT, other_is_wait = other->how == SLOW_WAIT;
        bool stands_for_it = is_wait == other_is_wait ? other < moment : is_wait;
        if (stands_for_it && shared_ns(model, moment, other) > moment->duration_ns / 2)
            return true;
    }
    return false;
}

static void close_part(const struct summarising *work, void *state)
{
    struct surroundings *around = state;
    struct summary *summary = work->summary;
    struct slow_moment kept[MAX_SLOW_MOMENTS];
    size_t count = 0;
    EACH (moment, summary->slowest)
        if (count < MAX_SLOW_MOMENTS && !is_explained(work->model, summary, moment))
            kept[count++] = *moment;
    for (size_t i = 0; i < count; i++)
        summary->slowest.items[i] = kept[i];
    summary->slowest.count = count;
    free(around->moments.items);
    free(around);
}

const struct summary_part surroundings_part = {open_part, close_part};
