#include "report/gate/verdict.h"

#include "report/base/text.h"
#include "report/base/units.h"
#include "report/gate/repository.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CULPRITS = 10 };

const char *gate_name(enum gate gate)
{
    static const char *const names[] = {"baseline", "time", "budget", "rule"};
    return names[gate];
}

const char *amount_text(struct pool *pool, enum quantity_kind kind, int64_t amount)
{
    struct shown shown = kind == QUANTITY_BYTES  ? show_bytes(amount)
                         : kind == QUANTITY_TIME ? show_time(amount)
                                                 : show_count(amount);
    return pool_printf(pool, "%s", shown.text);
}

struct outcome *add_outcome(struct verdict *verdict, struct outcome outcome)
{
    outcome.change =
        outcome.actual - (outcome.baseline == UNMEASURED ? outcome.limit : outcome.baseline);
    verdict->failure_count += outcome.failed;
    struct outcome *added = APPEND(verdict->outcomes);
    *added = outcome;
    return added;
}

struct culprit *blame(struct verdict *verdict, struct outcome *outcome, const struct job_site *site,
                      int64_t before, int64_t actual)
{
    struct pool *pool = verdict->job->pool;
    int64_t weight = actual - MAX(before, 0);
    if (weight <= 0)
        return NULL;
    bool is_change = before != UNMEASURED;
    struct culprit *culprit = APPEND(outcome->culprits);
    *culprit = (struct culprit){
        .location = site->location,
        .function = site->function,
        .before = before,
        .actual = actual,
        .weight = weight,
        .amount = pool_printf(pool, "%s%s", is_change ? "+" : "",
                              amount_text(pool, outcome->kind, weight)),
        .detail =
            is_change ? pool_printf(pool, "was %s", amount_text(pool, outcome->kind, before)) : "",
    };
    return culprit;
}

static int largest_first(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    int order = COMPARE(b->weight, a->weight);
    order = order ? order : strcmp(text_or(a->location.file, ""), text_or(b->location.file, ""));
    order = order ? order : COMPARE(a->location.line, b->location.line);
    return order ? order : COMPARE(a->location.address, b->location.address);
}

static void word_culprit(const struct verdict *verdict, struct culprit *culprit)
{
    struct pool *pool = verdict->job->pool;
    struct location *at = &culprit->location;
    if (at->file)
        at->file = repository_path(pool, verdict->root, at->file);
    culprit->place = at->file && at->line
                         ? pool_printf(pool, "%s:%u%s%s", at->file, at->line,
                                       at->function ? " in " : "", text_or(at->function, ""))
                         : location_text(pool, at);
    culprit->text = pool_printf(pool, "%s%s%s at %s%s%s", culprit->amount,
                                *culprit->amount ? " from " : "", function_name(culprit->function),
                                culprit->place, *culprit->detail ? ": " : "", culprit->detail);
}

static const char *comparison_text(struct pool *pool, const struct outcome *outcome)
{
    bool has_baseline = outcome->baseline != UNMEASURED;
    int64_t from = outcome->actual - outcome->change, size = llabs(outcome->change);
    const char *sign = outcome->change < 0 ? "-" : "+";
    return pool_printf(
        pool, "limit %s, actual %s, change %s%s%s%s.",
        amount_text(pool, outcome->kind, outcome->limit),
        amount_text(pool, outcome->kind, outcome->actual), sign,
        amount_text(pool, outcome->kind, size),
        from && size ? pool_printf(pool, " (%s)", show_share(size, from).text) : "",
        has_baseline && outcome->baseline != outcome->limit
            ? pool_printf(pool, " from a baseline of %s", amount_text(pool, outcome->kind, from))
            : "");
}

static void word_outcome(const struct verdict *verdict, struct outcome *outcome)
{
    struct pool *pool = verdict->job->pool;
    const char *file = printable_text(pool, outcome->file);
    outcome->file = printable_text(pool, repository_path(pool, verdict->root, outcome->file));
    outcome->title = outcome->gate == GATE_RULE
                         ? outcome->key
                         : pool_printf(pool, "%s of %s", outcome->key, outcome->scope);
    if (strcmp(outcome->scope, "total") == 0)
        outcome->title = pool_printf(pool, "total %s", outcome->key);
    if (!outcome->message)
        outcome->message = comparison_text(pool, outcome);
    if (outcome->line)
        outcome->message =
            pool_printf(pool, "%s Set at %s:%d.", outcome->message, file, outcome->line);
    SORT(outcome->culprits, largest_first);
    outcome->more_culprits = outcome->culprits.count - MIN(outcome->culprits.count, MAX_CULPRITS);
    outcome->culprits.count -= outcome->more_culprits;
    EACH (culprit, outcome->culprits)
        word_culprit(verdict, culprit);
}

static const char *failure_headline(struct verdict *verdict)
{
    const struct culprit *first = NULL;
    bool lacks_lines = false, in_binding = false, baseline_failed = false;
    EACH (outcome, verdict->outcomes) {
        baseline_failed |= outcome->failed && outcome->gate <= GATE_TIME;
        EACH (culprit, outcome->culprits) {
            first = first ? first : culprit;
            lacks_lines |= !culprit->location.line;
            in_binding |= culprit->location.is_plumbing;
        }
    }
    EACH (note, verdict->job->notes)
        if (lacks_lines)
            *APPEND(verdict->notes) = *note;
    if (in_binding && verdict->job->binding_note)
        *APPEND(verdict->notes) = verdict->job->binding_note;
    if (baseline_failed)
        *APPEND(verdict->notes) =
            "If the change is meant, write a new baseline with 'cltap baseline' and commit it.";
    return pool_printf(verdict->job->pool, "%zu of %zu check%s.%s%s%s", verdict->failure_count,
                       verdict->outcomes.count, plural(verdict->outcomes.count),
                       first ? " Start at " : "", first ? first->place : "", first ? "." : "");
}

void verdict_finish(struct verdict *verdict)
{
    EACH (fault, verdict->job->faults)
        *APPEND(verdict->faults) = *fault;
    EACH (outcome, verdict->outcomes)
        word_outcome(verdict, outcome);
    size_t checks = verdict->outcomes.count, runs = verdict->job->run_count;
    if (verdict->faults.count) {
        verdict->result = RESULT_UNJUDGED;
        verdict->headline = "The gate does not pass what it cannot judge.";
    } else if (verdict->failure_count) {
        verdict->result = RESULT_FAILED;
        verdict->headline = failure_headline(verdict);
    } else {
        verdict->result = RESULT_PASSED;
        verdict->headline = pool_printf(verdict->job->pool, "%zu check%s of %zu run%s.", checks,
                                        plural(checks), runs, plural(runs));
    }
    /* A new baseline would also take in whatever got worse. */
    if (verdict->result == RESULT_PASSED && verdict->improvements.count)
        *APPEND(verdict->notes) =
            "To keep the gain, write a new baseline with 'cltap baseline' and commit it.";
}

void verdict_free(struct verdict *verdict)
{
    EACH (outcome, verdict->outcomes)
        free(outcome->culprits.items);
    free(verdict->outcomes.items);
    free(verdict->faults.items);
    free(verdict->improvements.items);
    free(verdict->notes.items);
}
