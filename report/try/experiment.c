/* First the results are compared, which also shows which changes can be made at all. Then come
 * rounds of timed runs. A round runs each variant once, in an order that turns, so that a machine
 * that speeds up or slows down treats them alike. With changes A and B:
 *
 *     first series     none, A+B, A, B       B is slower than none
 *     second series    none, A+B, A          A is no slower than A+B, so B is dropped
 *
 * A change can lose on its own and still win with others, which is why the second series is needed.
 */
#include "report/try/experiment.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_VARIANTS = 2 * MAX_TRIED_CHANGES + 2, FURTHER_UNCHANGED_RUNS = 3 };

/* Where each part of the work begins, for the progress line. */
static const double COMPARING = 0.05, FIRST_SERIES = 0.1, SECOND_SERIES = 0.8;

struct series {
    struct variant {
        change_set set;
        int64_t *spans, *walls;
    } variants[MAX_VARIANTS];
    size_t count;
};

static struct run_result run(struct experiment *experiment, change_set set, bool is_timed,
                             double done)
{
    const struct program *program = &experiment->program;
    struct tried_changes *changes = &experiment->changes;
    struct run_result result = program->run(program->state, changes, set, is_timed, done);
    /* One change can make way for another, or take its calls. Its best run shows what it can do. */
    for (size_t i = 0; i < changes->list.count; i++) {
        uint64_t *counts = changes->list.items[i].counts;
        if (set & 1U << i && result.counts[i][CLTAP_MADE] >= counts[CLTAP_MADE])
            memcpy(counts, result.counts[i], sizeof result.counts[i]);
    }
    return result;
}

/* Takes an unchanged run. One that was timed has only its ending to compare. */
static void note_unsteady(struct experiment *experiment, const struct run_result *result,
                          bool is_timed)
{
    for (int aspect = 0; aspect < (is_timed ? ASPECT_ENDING + 1 : ASPECT_COUNT); aspect++)
        experiment->is_unsteady[aspect] |=
            result->aspects[aspect] != experiment->unchanged.aspects[aspect];
}

static void run_unchanged(struct experiment *experiment)
{
    struct run_result result = run(experiment, 0, false, COMPARING);
    note_unsteady(experiment, &result, false);
}

static bool differs_in(const struct experiment *experiment, const struct run_result *result,
                       enum aspect aspect)
{
    return !experiment->is_unsteady[aspect] &&
           result->aspects[aspect] != experiment->unchanged.aspects[aspect];
}

static bool differs(const struct experiment *experiment, const struct run_result *result)
{
    return differs_in(experiment, result, ASPECT_ENDING) ||
           differs_in(experiment, result, ASPECT_DATA) ||
           differs_in(experiment, result, ASPECT_CHECK);
}

/* A program that is seeded by the clock, say, may agree with itself once and not again. */
static bool really_differs(struct experiment *experiment, const struct run_result *result)
{
    for (int i = 0; i < FURTHER_UNCHANGED_RUNS && differs(experiment, result); i++)
        run_unchanged(experiment);
    return differs(experiment, result);
}

static void set_fate(struct experiment *experiment, change_set set, enum fate fate)
{
    EACH (change, experiment->changes.list)
        if (set & change_bit(&experiment->changes, change))
            change->fate = fate;
}

static bool is_single(change_set set)
{
    return __builtin_popcount(set) == 1;
}

/* Those of the set that change the results on their own. */
static change_set find_culprits(struct experiment *experiment, change_set set)
{
    if (is_single(set))
        return set;
    change_set culprits = 0;
    for (change_set one = 1; one <= set; one <<= 1) {
        if (!(one & set))
            continue;
        struct run_result result = run(experiment, one, false, COMPARING);
        culprits |= differs(experiment, &result) ? one : 0;
    }
    return culprits;
}

/* False if the results differ with the kept changes of `among`. If only changes that rest on
 * watching are to blame, they are dropped and the rest are tried again, since those were guesses.
 */
static bool compare_results(struct experiment *experiment, change_set among)
{
    struct tried_changes *changes = &experiment->changes;
    for (change_set set; (set = changes_with_fate(changes, FATE_KEPT) & among);) {
        struct run_result result = run(experiment, set, false, COMPARING);
        if (!really_differs(experiment, &result))
            break;
        change_set culprits = find_culprits(experiment, set), watched = watched_changes(changes);
        if (culprits & ~watched || !(set & watched)) {
            set_fate(experiment, culprits, FATE_CHANGES_RESULT);
            for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
                experiment->differs[aspect] = differs_in(experiment, &result, aspect);
            experiment->changed_ending = result.ending;
            return false;
        }
        set_fate(experiment, culprits ? culprits : set & watched, FATE_CHANGES_RESULT);
    }
    return true;
}

/* Adds the variant if it is new, which must be before the series is timed. */
static struct variant *variant_of(struct series *series, change_set set)
{
    for (size_t i = 0; i < series->count; i++)
        if (series->variants[i].set == set)
            return &series->variants[i];
    assert(series->count < MAX_VARIANTS);
    series->variants[series->count].set = set;
    return &series->variants[series->count++];
}

/* False if a changed run ended in another way. */
static bool time_series(struct experiment *experiment, struct series *series, double from,
                        double to)
{
    size_t runs = experiment->repeats * series->count;
    for (size_t i = 0; i < series->count; i++) {
        series->variants[i].spans = NEW_ARRAY(int64_t, experiment->repeats);
        series->variants[i].walls = NEW_ARRAY(int64_t, experiment->repeats);
    }
    for (size_t i = 0; i < runs; i++) {
        size_t round = i / series->count;
        struct variant *variant = &series->variants[(i + round) % series->count];
        struct run_result result =
            run(experiment, variant->set, true, from + (to - from) * i / runs);
        variant->spans[round] = result.span_ns;
        variant->walls[round] = result.wall_ns;
        if (!variant->set)
            note_unsteady(experiment, &result, true);
        for (int k = 0;
             k < FURTHER_UNCHANGED_RUNS && differs_in(experiment, &result, ASPECT_ENDING); k++)
            run_unchanged(experiment);
        if (differs_in(experiment, &result, ASPECT_ENDING)) {
            experiment->differs[ASPECT_ENDING] = true;
            experiment->changed_ending = result.ending;
            return false;
        }
    }
    return true;
}

static void free_series(struct series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        free(series->variants[i].spans);
        free(series->variants[i].walls);
    }
}

static struct comparison compare(const struct experiment *experiment, struct series *series,
                                 change_set before, change_set after)
{
    return compare_times(variant_of(series, before)->spans, variant_of(series, after)->spans,
                         experiment->repeats);
}

static void conclude(struct experiment *experiment, struct series *series, change_set all)
{
    static const enum try_result results[] = {
        [NO_DIFFERENCE] = TRY_NO_DIFFERENCE, [FASTER] = TRY_FASTER, [SLOWER] = TRY_SLOWER};
    change_set kept = changes_with_fate(&experiment->changes, FATE_KEPT);
    change_set set = experiment->timed_set = kept ? kept : all;
    experiment->is_timed = true;
    experiment->span = compare(experiment, series, 0, set);
    experiment->wall = compare_times(variant_of(series, 0)->walls, variant_of(series, set)->walls,
                                     experiment->repeats);
    experiment->result = results[experiment->span.difference];
    if (experiment->result == TRY_SLOWER) {
        set_fate(experiment, kept, FATE_SLOWER);
        return;
    }
    change_set saved = kept & ~watched_changes(&experiment->changes);
    experiment->saved_span = compare(experiment, series, 0, saved);
    experiment->saved_set = experiment->saved_span.difference == SLOWER ? 0 : saved;
}

/* Returns those that were slower, unless a partner that they were timed with explains it. */
static change_set judge_each(struct experiment *experiment, struct series *series)
{
    struct tried_changes *changes = &experiment->changes;
    change_set slower = 0;
    EACH (change, changes->list) {
        if (change->fate != FATE_KEPT)
            continue;
        change->is_timed = true;
        change->effect = compare(experiment, series, 0, change_bit(changes, change));
        change->fix_effect = compare(experiment, series, 0, fix_of(changes, change));
        slower |= change->fix_effect.difference == SLOWER ? change_bit(changes, change) : 0;
    }
    change_set blamed = slower;
    EACH (change, changes->list)
        if (change->partners & slower)
            blamed &= ~change_bit(changes, change);
    return blamed ? blamed : slower;
}

static bool time_again(struct experiment *experiment, change_set all, change_set slower)
{
    change_set watched = watched_changes(&experiment->changes), rest = all & ~slower;
    const change_set sets[] = {0, all, rest, all & ~watched, rest & ~watched};
    struct series series = {0};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        variant_of(&series, sets[i]);
    bool is_alike = time_series(experiment, &series, SECOND_SERIES, 1);
    if (is_alike && compare(experiment, &series, rest, all).difference != FASTER)
        set_fate(experiment, slower, FATE_SLOWER);
    if (is_alike)
        conclude(experiment, &series, all);
    free_series(&series);
    return is_alike;
}

static bool time_changes(struct experiment *experiment, change_set all)
{
    struct tried_changes *changes = &experiment->changes;
    struct series series = {0};
    variant_of(&series, 0);
    variant_of(&series, all);
    EACH (change, changes->list) {
        if (change->fate != FATE_KEPT)
            continue;
        change->partners &= all;
        variant_of(&series, change_bit(changes, change));
        variant_of(&series, fix_of(changes, change));
    }
    bool is_alike =
        time_series(experiment, &series, FIRST_SERIES, is_single(all) ? 1 : SECOND_SERIES);
    change_set slower = is_alike ? judge_each(experiment, &series) : 0;
    if (is_alike && (is_single(all) || (!slower && !(all & watched_changes(changes)))))
        conclude(experiment, &series, all);
    else if (is_alike)
        is_alike = time_again(experiment, all, slower);
    free_series(&series);
    return is_alike;
}

void run_experiment(struct experiment *experiment)
{
    struct tried_changes *changes = &experiment->changes;
    experiment->result = TRY_NOTHING_TO_TRY;
    if (!changes_with_fate(changes, FATE_KEPT))
        return;
    change_set watched = changes_with_fate(changes, FATE_KEPT) & watched_changes(changes);
    /* First without the guesses, so that they cannot be blamed for what another change does. */
    bool is_alike =
        compare_results(experiment, ~watched) && (!watched || compare_results(experiment, ~0U));
    EACH (change, changes->list)
        if (is_alike && change->fate == FATE_KEPT && !change->counts[CLTAP_MADE])
            change->fate = FATE_NEVER_MADE;
    change_set all = changes_with_fate(changes, FATE_KEPT);
    if (is_alike && all)
        is_alike = time_changes(experiment, all);
    if (!is_alike)
        experiment->result = TRY_RESULTS_DIFFER;
    /* The last run is unchanged, so that the files which are left are the program's own. */
    struct run_result last = run(experiment, 0, false, 1);
    if (is_alike)
        note_unsteady(experiment, &last, false);
    if (experiment->has_failed)
        experiment->saved_set = 0;
}
