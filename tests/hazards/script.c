/* Picks steps at random, and keeps account of what each queue may still be reading and writing.
 * Before a step that would race with that, it adds one of the ways in which programs wait.
 */
#include "tests/hazards/script.h"

#include <stdlib.h>

/* Room for the last pick: up to three steps of waiting for each queue, two steps of its own, and
 * then the finish of each queue.
 */
enum { HOST = -1, RESERVED_STEPS = 4 * QUEUES + 2 };

struct author {
    struct script script;
    unsigned short random[3];
    struct uses pending[QUEUES];
    int last_command[QUEUES];
    int queue_count;
    bool has_threads, has_latches, has_shared_memory, has_fine_svm, is_for_applier;
};

static int pick(struct author *author, int count)
{
    return (int)(nrand48(author->random) >> 8) % count;
}

static bool one_in(struct author *author, int count)
{
    return pick(author, count) == 0;
}

static unsigned bit(enum data data)
{
    return 1U << (data == PART_OF_A ? BUFFER_A : data);
}

static void append(struct author *author, struct step step)
{
    struct script *script = &author->script;
    step.is_on_other_thread = author->has_threads && one_in(author, 3);
    if (step.after != NO_STEP)
        script->steps[step.after].wants_event = true;
    if (is_command(step.verb))
        author->last_command[step.queue] = script->count;
    script->steps[script->count++] = step;
}

static void append_wait(struct author *author, enum verb verb, int queue, int after)
{
    append(author, (struct step){.verb = verb, .queue = queue, .after = after});
}

static void wait_for(struct author *author, int queue)
{
    int last = author->last_command[queue];
    int way = queue == UNORDERED_QUEUE || last == NO_STEP ? 0 : pick(author, 10);
    if (way < 5) {
        append_wait(author, FINISH, queue, NO_STEP);
    } else if (way < 8) {
        append_wait(author, way == 7 ? POLL : WAIT, queue, last);
    } else if (way == 8 && author->has_latches) {
        append_wait(author, AWAIT_CALLBACK, queue, last);
    } else {
        int other = author->queue_count > 1 ? !queue : queue;
        append_wait(author, MARK, other, last);
        append_wait(author, FINISH, other, NO_STEP);
    }
    if (last != NO_STEP && one_in(author, 8))
        append_wait(author, QUERY, queue, last);
    author->pending[queue] = (struct uses){0};
}

static void add(struct author *author, struct step step, struct uses uses)
{
    /* Who touches the data. For a latch, that is its thread. */
    int agent = is_command(step.verb) && step.verb != LATCH ? step.queue : HOST;
    step.after = NO_STEP;
    step.uses = uses;
    for (int queue = 0; queue < QUEUES; queue++) {
        bool is_ordered = queue != UNORDERED_QUEUE;
        if ((queue == agent && is_ordered) || !clash(author->pending[queue], uses))
            continue;
        if (agent != HOST && is_ordered && step.after == NO_STEP && one_in(author, 4))
            step.after = author->last_command[queue];
        else
            wait_for(author, queue);
    }
    append(author, step);
    if (!is_command(step.verb))
        return;
    struct uses *pending = &author->pending[step.queue];
    if (step.is_for_later && !step.blocks)
        append_wait(author, FINISH, step.queue, NO_STEP);
    if (step.blocks || step.is_for_later) {
        unsigned arrays = step.is_for_later ? ~(bit(ARRAY_A) - 1) : 0;
        uses = (struct uses){uses.reads & arrays, uses.writes & arrays};
        if (step.queue != UNORDERED_QUEUE)
            *pending = (struct uses){0};
    }
    pending->reads |= uses.reads;
    pending->writes |= uses.writes;
}

static enum data pick_array(struct author *author)
{
    return ARRAY_A + pick(author, 3);
}

static enum data pick_buffer(struct author *author)
{
    return author->has_shared_memory && one_in(author, 6) ? HOST_POINTER
                                                          : BUFFER_A + pick(author, 5);
}

static enum data pick_argument(struct author *author)
{
    return author->has_fine_svm && one_in(author, 6) ? FINE_SVM : pick_buffer(author);
}

static enum data pick_host_data(struct author *author)
{
    enum data data = pick_argument(author);
    return data >= HOST_POINTER ? data : pick_array(author);
}

static void add_any(struct author *author)
{
    static const enum verb verbs[] = {
        WRITE,  WRITE, WRITE, WRITE_ROWS, READ,   READ,   COPY,    FILL,  LAUNCH, LAUNCH, LAUNCH,
        LAUNCH, MAP,   LATCH, FINISH,     FINISH, FINISH, MISTAKE, RENEW, REFILL, USE,    USE};
    struct step step = {.verb = verbs[pick(author, sizeof verbs / sizeof *verbs)]};
    step.queue = pick(author, author->queue_count);
    step.choice = pick(author, 2);
    step.wants_event = one_in(author, 8);
    step.from = pick_buffer(author);
    step.to = pick_buffer(author);
    bool reads = true, writes = true;
    switch (step.verb) {
    case WRITE:
    case WRITE_ROWS:
    case READ:
        *(step.verb == READ ? &step.to : &step.from) = pick_array(author);
        step.blocks = !one_in(author, 3);
        step.is_for_later =
            (step.blocks || author->is_for_applier) && step.verb != WRITE_ROWS && one_in(author, 3);
        break;
    case LAUNCH:
        step.from = pick_argument(author);
        step.to = pick_argument(author);
        /* fall through */
    case COPY:
        if (step.to == TABLE || bit(step.from) == bit(step.to))
            return;
        break;
    case FINISH:
        wait_for(author, step.queue);
        return;
    case LATCH:
        if (!author->has_latches)
            return;
        /* fall through */
    case REFILL:
        step.to = pick_host_data(author);
        /* fall through */
    case FILL:
    case MAP:
        reads = false;
        break;
    case RENEW:
        step.from = pick_array(author);
        writes = false;
        break;
    case USE:
        step.from = pick_host_data(author);
        writes = false;
        break;
    default:
        reads = writes = false;
    }
    add(author, step, (struct uses){reads ? bit(step.from) : 0, writes ? bit(step.to) : 0});
    if (step.verb != RENEW)
        return;
    /* Commands may still be using the old buffer, but none is using the new one. */
    for (int queue = 0; queue < QUEUES; queue++) {
        author->pending[queue].reads &= ~bit(TEMPORARY);
        author->pending[queue].writes &= ~bit(TEMPORARY);
    }
    if (!step.choice)
        add(author, (struct step){.verb = FILL, .queue = step.queue, .to = TEMPORARY},
            (struct uses){0, bit(TEMPORARY)});
}

struct script make_script(uint32_t seed, bool has_shared_memory, bool has_fine_svm,
                          bool is_for_applier)
{
    uint32_t mixed = seed * 2654435761U;
    struct author author = {.random = {seed, mixed, mixed >> 16},
                            .last_command = {NO_STEP, NO_STEP, NO_STEP},
                            .is_for_applier = is_for_applier};
    author.queue_count = 1 + pick(&author, QUEUES);
    author.has_threads = one_in(&author, 3);
    author.has_latches = one_in(&author, 3);
    author.has_shared_memory = one_in(&author, 3) && has_shared_memory;
    author.has_fine_svm = one_in(&author, 3) && has_fine_svm;
    author.script.has_twin = one_in(&author, 5);
    for (int length = 10 + pick(&author, MAX_STEPS - RESERVED_STEPS - 10);
         author.script.count < length;)
        add_any(&author);
    for (int queue = 0; queue < author.queue_count; queue++)
        append_wait(&author, FINISH, queue, NO_STEP);
    return author.script;
}
