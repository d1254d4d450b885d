/* Finds races in a script by reasoning, where running it shows only those that happen to strike.
 *
 * Each command gets the set of commands that are sure to be complete before it starts, and the host
 * has such a set too. Two uses of the same data race if one writes, and neither is in the other's.
 */
#include "tests/hazards/script.h"

#include <string.h>

enum { ROUNDS = 3, MAX_COMMANDS = ROUNDS * MAX_STEPS };

struct set {
    bool has[MAX_COMMANDS];
};

struct command {
    int queue;
    struct uses uses;
    struct set done; /* once it is complete: itself, and all that it follows */
};

struct checker {
    struct command commands[MAX_COMMANDS]; /* by round and step */
    struct set host;
    int now;
};

static void join(struct set *set, const struct set *other)
{
    for (int i = 0; i < MAX_COMMANDS; i++)
        set->has[i] |= other->has[i];
}

static void join_queue(const struct checker *checker, struct set *set, int queue)
{
    for (int i = 0; i < checker->now; i++)
        if (checker->commands[i].queue == queue)
            join(set, &checker->commands[i].done);
}

static bool races(const struct checker *checker, const struct set *before, struct uses uses)
{
    for (int i = 0; i < checker->now; i++)
        if (!before->has[i] && clash(checker->commands[i].uses, uses))
            return true;
    return false;
}

static bool command_races(struct checker *checker, const struct step *step, bool is_made,
                          const struct command *after)
{
    struct command *command = &checker->commands[checker->now];
    *command =
        (struct command){step->queue, is_made ? step->uses : (struct uses){0}, checker->host};
    /* A latch's thread waits for nothing but the host. */
    bool has_race = step->verb == LATCH && races(checker, &command->done, command->uses);
    if (step->queue != UNORDERED_QUEUE)
        join_queue(checker, &command->done, step->queue);
    if (after)
        join(&command->done, &after->done);
    has_race |= races(checker, &command->done, command->uses);
    command->done.has[checker->now] = true;
    if (is_made && (step->blocks || step->verb == MAP))
        join(&checker->host, &command->done);
    /* Its unmap is yet to be done. */
    if (step->verb == MAP)
        checker->host.has[checker->now] = false;
    return has_race;
}

static bool host_races(struct checker *checker, const struct step *step,
                       const struct command *after)
{
    if (step->verb == FINISH)
        join_queue(checker, &checker->host, step->queue);
    else if (step->verb == QUERY)
        return !checker->host.has[after - checker->commands];
    else if (after)
        join(&checker->host, &after->done);
    for (int i = 0; step->verb == RENEW && i < checker->now; i++) {
        checker->commands[i].uses.reads &= ~(1U << TEMPORARY);
        checker->commands[i].uses.writes &= ~(1U << TEMPORARY);
    }
    return races(checker, &checker->host, step->uses);
}

int find_race(const struct script *script)
{
    static struct checker checker;
    memset(&checker, 0, sizeof checker);
    for (int round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < script->count; at++, checker.now++) {
            const struct step *step = &script->steps[at];
            const struct command *after =
                step->after == NO_STEP ? NULL : &checker.commands[checker.now - at + step->after];
            bool is_made = is_made_in(step, round == 0, round == ROUNDS - 1);
            if (is_command(step->verb) ? command_races(&checker, step, is_made, after)
                                       : is_made && host_races(&checker, step, after))
                return at;
        }
    }
    return NO_STEP;
}
