#include "report/gate/verdict.h"

#include "report/base/text.h"
#include "report/base/units.h"
#include "report/gate/repository.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CULPRITS = 10, MAX_IMPROVEMENTS = 10 };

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

const char *list_some(struct pool *pool, const char *const *texts, size_t count)
{
    if (count <= MOST_LISTED)
        return join_list(pool, texts, count);
    const char *listed[MOST_LISTED + 1];
    memcpy(listed, texts, MOST_LISTED * sizeof *texts);
    listed[MOST_LISTED] = pool_printf(pool, "%s more", show_count(count - MOST_LISTED).text);
    return join_list(pool, listed, COUNT_OF(listed));
}

static int largest_first(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    const struct location *x = &a->location, *y = &b->location;
    int order = COMPARE(b->weight, a->weight) ?: strcmp(text_or(x->file, ""), text_or(y->file, ""));
    return order ?: COMPARE(x->line, y->line) ?: COMPARE(x->address, y->address);
}

static const char *place_text(const struct verdict *verdict, const struct location *at)
{
    struct pool *pool = verdict->job->pool;
    if (!at->file || !at->line)
        return location_text(pool, at);
    return pool_printf(pool, "%s:%u%s%s", at->file, at->line, at->function ? " in " : "",
                       text_or(at->function, ""));
}

/* Finding a file in the repository takes system calls, and ten thousand tests may share a few. */
static const char *relative_path(struct verdict *verdict, const char *path)
{
    if (!path)
        return NULL;
    uint32_t number = index_add(&verdict->paths, path, strlen(path) + 1);
    if (number == verdict->relative_paths.count)
        *APPEND(verdict->relative_paths) = repository_path(verdict->job->pool, verdict->root, path);
    return verdict->relative_paths.items[number];
}

static const struct location *in_repository(struct verdict *verdict, const struct location *at)
{
    struct location *copy = POOL_ARRAY(verdict->job->pool, struct location, 1);
    *copy = *at;
    copy->file = relative_path(verdict, at->file);
    return copy;
}

static const char *context_text(struct verdict *verdict, struct culprit *culprit)
{
    struct pool *pool = verdict->job->pool;
    const char *places[MOST_LISTED] = {0}, *through = NULL;
    EACH (caller, culprit->callers) {
        *caller = in_repository(verdict, *caller);
        if (caller - culprit->callers.items < MOST_LISTED)
            places[caller - culprit->callers.items] = place_text(verdict, *caller);
    }
    if (culprit->helper)
        through = pool_printf(pool, "The call is at %s.",
                              place_text(verdict, in_repository(verdict, culprit->helper)));
    if (culprit->callers.count == 0)
        return through;
    return pool_printf(pool, "Called from %s.%s%s", list_some(pool, places, culprit->callers.count),
                       through ? " " : "", text_or(through, ""));
}

/* The twin's line, where its stack parts from the culprit's; 0 if that is not at the named line. */
static uint32_t twin_line(const struct culprit *culprit)
{
    size_t i = culprit->site->frame_count - 1, k = culprit->twin->frame_count - 1;
    while (i > 0 && k > 0 && culprit->site->frames[i] == culprit->twin->frames[k])
        i--, k--;
    const struct location *own = &culprit->site->frames[i]->location;
    return own->line == culprit->location.line ? culprit->twin->frames[k]->location.line : 0;
}

static void word_amount(struct pool *pool, enum quantity_kind kind, struct culprit *culprit)
{
    bool is_change = culprit->before != UNMEASURED;
    uint32_t twin = culprit->twin ? twin_line(culprit) : 0;
    culprit->amount =
        pool_printf(pool, "%s%s", is_change ? "+" : "", amount_text(pool, kind, culprit->weight));
    culprit->detail = twin              ? pool_printf(pool, "new, or its twin at line %u is", twin)
                      : culprit->is_new ? "new"
                      : is_change
                          ? pool_printf(pool, "was %s", amount_text(pool, kind, culprit->before))
                          : "";
}

static void word_culprit(struct verdict *verdict, const struct outcome *outcome,
                         struct culprit *culprit)
{
    struct pool *pool = verdict->job->pool;
    if (culprit->site)
        word_amount(pool, outcome->kind, culprit);
    culprit->is_own = is_own_code(verdict, &culprit->location);
    culprit->location.file = relative_path(verdict, culprit->location.file);
    culprit->place = place_text(verdict, &culprit->location);
    culprit->context = context_text(verdict, culprit);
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

static void word_outcome(struct verdict *verdict, struct outcome *outcome)
{
    struct pool *pool = verdict->job->pool;
    const char *file = printable_text(pool, outcome->file);
    outcome->file = printable_text(pool, relative_path(verdict, outcome->file));
    outcome->title = outcome->gate == GATE_RULE
                         ? outcome->key
                         : pool_printf(pool, "%s of %s", outcome->key, outcome->scope);
    if (strcmp(outcome->scope, "total") == 0)
        outcome->title = pool_printf(pool, "total %s", outcome->key);
    if (outcome->test)
        outcome->title = pool_printf(pool, "%s: %s", outcome->test, outcome->title);
    if (!outcome->message)
        outcome->message = comparison_text(pool, outcome);
    if (outcome->line)
        outcome->message =
            pool_printf(pool, "%s Set at %s:%d.", outcome->message, file, outcome->line);
    if (outcome->gate != GATE_RULE)
        merge_culprits(outcome, 0);
    SORT(outcome->culprits, largest_first);
    for (; outcome->culprits.count > MAX_CULPRITS; outcome->more_culprits++)
        free(outcome->culprits.items[--outcome->culprits.count].callers.items);
    EACH (culprit, outcome->culprits)
        word_culprit(verdict, outcome, culprit);
}

static const struct culprit *better_lead(const struct culprit *first, const struct culprit *later)
{
    return !first || (later->is_own && !first->is_own) ? later : first;
}

const struct culprit *leading_culprit(const struct verdict *verdict,
                                      const struct test_verdict *test)
{
    assert(verdict->outcomes.items || test->first_outcome >= test->end_outcome);
    const struct culprit *lead = NULL;
    for (size_t i = test->first_outcome; i < test->end_outcome; i++)
        EACH (culprit, verdict->outcomes.items[i].culprits)
            lead = better_lead(lead, culprit);
    return lead;
}

static int own_and_most_tests_first(const void *left, const void *right)
{
    const struct edited_line *a = left, *b = right;
    if (a->culprit->is_own != b->culprit->is_own)
        return COMPARE(b->culprit->is_own, a->culprit->is_own);
    return COMPARE(b->test_count, a->test_count) ?: strcmp(a->culprit->place, b->culprit->place);
}

static void list_edited_lines(struct verdict *verdict)
{
    struct pool *pool = verdict->job->pool;
    struct index places = {0};
    ARRAY(const char *[MOST_LISTED]) names = {0};
    EACH (test, verdict->tests) {
        const struct culprit *culprit = leading_culprit(verdict, test);
        if (!culprit)
            continue;
        uint32_t number = index_add(&places, culprit->place, strlen(culprit->place) + 1);
        if (number == names.count) {
            (void)APPEND(names);
            APPEND(verdict->lines)->culprit = culprit;
        }
        size_t earlier = verdict->lines.items[number].test_count++;
        if (earlier < MOST_LISTED)
            names.items[number][earlier] = test->name;
    }
    for (size_t i = 0; i < names.count; i++) {
        struct edited_line *line = &verdict->lines.items[i];
        line->text = pool_printf(pool, "%s fails %s test%s: %s.", line->culprit->place,
                                 show_count(line->test_count).text, plural(line->test_count),
                                 list_some(pool, names.items[i], line->test_count));
    }
    SORT(verdict->lines, own_and_most_tests_first);
    index_free(&places);
    free(names.items);
}

/* "2 of 9 checks", or without `of_failures` "9 checks". A test counts once, as a test. */
static const char *count_checks(const struct verdict *verdict, bool of_failures)
{
    struct pool *pool = verdict->job->pool;
    size_t tests = verdict->test_counts[TEST_PASSED] + verdict->test_counts[TEST_FAILED];
    size_t checks = 0, failed_checks = 0;
    EACH (outcome, verdict->outcomes) {
        checks += !outcome->test;
        failed_checks += !outcome->test && outcome->failed;
    }
    const char *of_tests = pool_printf(pool, "%s test%s", show_count(tests).text, plural(tests)),
               *of_checks = pool_printf(pool, "%zu check%s", checks, plural(checks));
    if (of_failures) {
        of_tests = pool_printf(pool, "%s of %s", show_count(verdict->test_counts[TEST_FAILED]).text,
                               of_tests);
        of_checks = pool_printf(pool, "%zu of %s", failed_checks, of_checks);
    }
    return !tests    ? of_checks
           : !checks ? of_tests
                     : pool_printf(pool, "%s and %s", of_tests, of_checks);
}

static const char *failure_headline(struct verdict *verdict, const char *counted)
{
    const struct culprit *first = verdict->lines.count ? verdict->lines.items->culprit : NULL;
    bool lacks_lines = false, in_binding = false;
    EACH (outcome, verdict->outcomes)
        EACH (culprit, outcome->culprits) {
            first = better_lead(first, culprit);
            lacks_lines |= !culprit->location.line;
            in_binding |= culprit->location.is_binding;
        }
    EACH (note, verdict->job->notes)
        if (lacks_lines)
            *APPEND(verdict->notes) = *note;
    if (in_binding && verdict->job->binding_note)
        *APPEND(verdict->notes) = verdict->job->binding_note;
    if (verdict->nameless_module)
        ADD_TO_VERDICT(
            verdict, notes,
            "The baseline has no names for the calls in %s, so it cannot tell which of "
            "their lines changed. Record the good commit again, built with -g, and write "
            "the baseline before it is rebuilt.",
            verdict->nameless_module);
    /* A failed run makes calls of its own, as when a traceback keeps objects alive. */
    if (!first || (verdict->warning && !first->is_own))
        return counted;
    return pool_printf(verdict->job->pool, "%s Start at %s.", counted, first->place);
}

static const char *with_warning(const struct verdict *verdict, const char *counted)
{
    return pool_printf(verdict->job->pool, "%s.%s%s", counted, verdict->warning ? " " : "",
                       text_or(verdict->warning, ""));
}

static void note_processes(struct verdict *verdict)
{
    size_t left_out = verdict->job->left_out_count, crashed = verdict->job->crashed_count;
    if (left_out)
        ADD_TO_VERDICT(verdict, notes, "%zu process%s left out.", left_out,
                       left_out == 1 ? " was" : "es were");
    if (crashed)
        ADD_TO_VERDICT(verdict, notes, "%zu process%s crashed as expected; calls until then count.",
                       crashed, crashed == 1 ? "" : "es");
    size_t accepted = verdict->job->accepted_count;
    if (accepted)
        ADD_TO_VERDICT(verdict, notes,
                       "%zu process%s failed under a parent that then exited with status 0, which "
                       "is taken as meant.",
                       accepted, accepted == 1 ? "" : "es");
    if (verdict->warning)
        *APPEND(verdict->notes) = FAILURE_REMEDY;
    if (verdict->job->excusing_option)
        *APPEND(verdict->hints) = (struct hint){"If that status is meant, add this option:",
                                                verdict->job->excusing_option};
}

static void shorten_improvements(struct verdict *verdict)
{
    size_t count = verdict->improvements.count;
    if (!verdict->tests.count || count <= MAX_IMPROVEMENTS)
        return;
    verdict->improvements.count = MAX_IMPROVEMENTS;
    verdict->improvements.items[MAX_IMPROVEMENTS - 1] = pool_printf(
        verdict->job->pool, "%s more counts fell.", show_count(count - MAX_IMPROVEMENTS + 1).text);
}

void verdict_finish(struct verdict *verdict)
{
    EACH (fault, verdict->job->faults)
        *APPEND(verdict->faults) = *fault;
    EACH (outcome, verdict->outcomes)
        word_outcome(verdict, outcome);
    list_edited_lines(verdict);
    shorten_improvements(verdict);
    verdict->warning = verdict->job->failure;
    note_processes(verdict);
    size_t runs = verdict->job->run_count;
    if (verdict->faults.count) {
        verdict->result = RESULT_UNJUDGED;
        verdict->headline = with_warning(verdict, "The gate does not pass what it cannot judge");
    } else if (verdict->failure_count) {
        verdict->result = RESULT_FAILED;
        verdict->headline =
            failure_headline(verdict, with_warning(verdict, count_checks(verdict, true)));
    } else {
        verdict->result = RESULT_PASSED;
        verdict->headline =
            with_warning(verdict, pool_printf(verdict->job->pool, "%s of %zu run%s",
                                              count_checks(verdict, false), runs, plural(runs)));
    }
    /* What fell may be the very work that was moved, a test that was removed, or the rest of a run
     * that stopped early.
     */
    if (verdict->result == RESULT_FAILED || verdict->job->failure)
        verdict->improvements.count = 0;
}

void verdict_free(struct verdict *verdict)
{
    EACH (outcome, verdict->outcomes) {
        EACH (culprit, outcome->culprits)
            free(culprit->callers.items);
        free(outcome->culprits.items);
    }
    index_free(&verdict->paths);
    FREE_ALL(verdict->relative_paths.items, verdict->tests.items, verdict->lines.items,
             verdict->evidence, verdict->outcomes.items, verdict->faults.items,
             verdict->improvements.items, verdict->notes.items, verdict->hints.items);
}
