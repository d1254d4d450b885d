#include "report/try/wording.h"

#include "report/base/text.h"
#include "report/base/units.h"

#include <sys/wait.h>

/* A reason that held at fewer than one call in so many is not worth a sentence. */
enum { RARE = 20 };

const char *reason_text(enum cltap_reason reason)
{
    static const char *const texts[CLTAP_REASON_COUNT] = {
#define REASON_TEXT(name, text) [CLTAP_WHY_##name] = (text),
        CLTAP_REASONS(REASON_TEXT)
#undef REASON_TEXT
    };
    return texts[reason];
}

/* "the exit status and the outcome of --check"; NULL if there are none. */
static const char *list_aspects(struct pool *pool, const bool chosen[ASPECT_COUNT])
{
    static const char *const names[ASPECT_COUNT] = {
        "the exit status", "the data read from the device", "the outcome of --check"};
    const char *list[ASPECT_COUNT];
    size_t count = 0;
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (chosen[aspect])
            list[count++] = names[aspect];
    return join_list(pool, list, count);
}

/* A line can have several changes, of which each call gets one. So it is lines that are counted. */
static const char *count_lines(struct pool *pool, const struct tried_changes *changes,
                               change_set set)
{
    int count = 0;
    EACH (change, changes->list) {
        bool is_new = set & change_bit(changes, change);
        for (const struct tried_change *other = changes->list.items; other < change; other++)
            is_new &= !(set & change_bit(changes, other)) ||
                      other->site->place->location != change->site->place->location;
        count += is_new;
    }
    return pool_printf(pool, "%d line%s changed", count, plural(count));
}

static const char *word_results(const struct experiment *experiment)
{
    if (any_aspect(experiment->is_unsteady))
        return ". Its results differ from run to run even unchanged";
    if (!was_compared(experiment, ASPECT_DATA) && !was_compared(experiment, ASPECT_CHECK))
        return ". Only its exit status was compared, as it reads nothing back from the device";
    if (experiment->has_failed)
        return ", and failed alike";
    return was_compared(experiment, ASPECT_DATA) ? ", with the same results"
                                                 : ", with the same outcome of --check";
}

/* Whether under half of what the report predicts for the edit by hand was won: by this change, by a
 * fix that it is part of, or by another change to its calls.
 */
static bool falls_short(const struct experiment *experiment, const struct tried_change *change)
{
    const struct tried_changes *changes = &experiment->changes;
    int64_t won = 0;
    EACH (other, changes->list) {
        if (other->is_timed && fix_of(changes, other) & change_bit(changes, change))
            won = MAX(won, saving_of(&other->fix_effect));
        else if (other->is_timed && other->site == change->site)
            won = MAX(won, saving_of(&other->effect));
    }
    return change->predicted_ns > 0 && (change->is_timed || change->fate == FATE_NEVER_MADE) &&
           won < predicted_for_fix(experiment->report, changes, change) / 2;
}

static const char *word_verdict(struct pool *pool, const struct experiment *experiment)
{
    const struct comparison *span = &experiment->span;
    const char *changes = count_lines(pool, &experiment->changes, experiment->timed_set);
    struct shown before = show_time(span->before.median_ns),
                 after = show_time(span->after.median_ns);
    const char *results = word_results(experiment), *hope = "";
    EACH (change, experiment->changes.list)
        if (falls_short(experiment, change))
            hope = " An edit by hand may still win what the changes in flight did not.";
    switch (experiment->result) {
    case TRY_FASTER:
        return pool_printf(pool, "With %s it ran in %s, not %s (%s less)%s.", changes, after.text,
                           before.text, show_share(saving_of(span), span->before.median_ns).text,
                           results);
    case TRY_SLOWER:
        return pool_printf(pool, "With %s it was slower: %s, not %s.%s", changes, after.text,
                           before.text, *hope ? hope : " Leave it as it is.");
    case TRY_NO_DIFFERENCE:
        return pool_printf(pool,
                           "No difference beyond the noise: %s with %s, and %s unchanged%s.%s",
                           after.text, changes, before.text, results, hope);
    case TRY_NOTHING_TO_TRY:
        return experiment->changes.list.count
                   ? "Nothing to try: none of the changes below can be made in this program."
                   : "Nothing to try: cltap found no waste that it can remove in flight.";
    default:
        return pool_printf(pool, "The results differ with the changes, in %s. Do not use them.",
                           list_aspects(pool, experiment->differs));
    }
}

static const char *word_comparison(struct pool *pool, const struct experiment *experiment)
{
    const struct run_result *unchanged = &experiment->unchanged;
    if (experiment->differs[ASPECT_ENDING])
        return pool_printf(pool, "Unchanged, the program %s. Changed, it %s.", unchanged->ending,
                           experiment->changed_ending);
    if (!experiment->is_timed)
        return NULL;
    bool same[ASPECT_COUNT];
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
        same[aspect] = was_compared(experiment, aspect);
    const char *agreed = list_aspects(pool, same);
    const char *unsteady = list_aspects(pool, experiment->is_unsteady);
    const char *text = agreed ? pool_printf(pool, "The runs agree in %s", agreed) : "";
    if (same[ASPECT_DATA])
        text = pool_printf(pool, "%s (%s read%s, %s)", text, show_count(unchanged->reads).text,
                           plural(unchanged->reads), show_bytes(unchanged->read_bytes).text);
    if (unsteady)
        text = pool_printf(pool,
                           "%s%sThe program differs from itself in %s, so no change can be "
                           "judged by that",
                           text, agreed ? ". " : "", unsteady);
    else if (!unchanged->reads)
        text = pool_printf(pool, "%s. The program reads nothing back from the device", text);
    bool wants_check = !experiment->program.has_check && !same[ASPECT_DATA];
    return pool_printf(pool, "%s.%s", text, wants_check ? " Use --check to test its output." : "");
}

static enum cltap_reason commonest(const struct tried_change *change, enum cltap_reason first,
                                   enum cltap_reason end)
{
    enum cltap_reason most = first;
    for (enum cltap_reason reason = first; reason < end; reason++)
        most = change->counts[reason] > change->counts[most] ? reason : most;
    return most;
}

static const char *word_calls(struct pool *pool, const struct tried_change *change)
{
    enum cltap_reason refusal = commonest(change, CLTAP_MADE + 1, CLTAP_FIRST_PAID_REASON);
    enum cltap_reason paid = commonest(change, CLTAP_FIRST_PAID_REASON, CLTAP_REASON_COUNT);
    uint64_t made = change->counts[CLTAP_MADE], refused = change->counts[refusal];
    if (!made)
        return pool_printf(pool, "Not made: %s.",
                           refused ? reason_text(refusal) : "no call came from that line");
    if (change->counts[paid] > MAX(refused, MAX(made / RARE, 1)))
        return pool_printf(pool, "%s times %s.", show_count(change->counts[paid]).text,
                           reason_text(paid));
    if (refused > MAX(made / RARE, 1))
        return pool_printf(pool, "Not made at %s calls, where %s.", show_count(refused).text,
                           reason_text(refusal));
    return NULL;
}

static const char *word_shortfall(struct pool *pool, const struct experiment *experiment,
                                  const struct tried_change *change)
{
    static const char copies[] = "In flight, each call is still made, with the program's own code "
                                 "between them, and its bytes are copied once more. ";
    static const char *const costs[CLTAP_ACTION_COUNT] = {
        [CLTAP_PUT_OFF_WAIT] = "In flight, each wait is still a call, and is only put off. ",
        [CLTAP_STAGE_WRITE] = copies,
        [CLTAP_MERGE_WRITES] = copies,
        [CLTAP_UNBLOCK_READ] = copies,
        [CLTAP_UNBLOCK_WRITE] = "In flight, the write is still waited for at the next wait. ",
        [CLTAP_SKIP_WRITE] = "In flight, the bytes must be compared at each call. ",
        [CLTAP_REUSE_BUFFER] = "In flight, a buffer must be cleared or filled for each reuse. "};
    if (!falls_short(experiment, change))
        return NULL;
    const struct timing *unchanged = &change->fix_effect.before;
    int64_t predicted = predicted_for_fix(experiment->report, &experiment->changes, change);
    const char *cause = change->is_timed ? costs[change->action] : "";
    if (unchanged->most_ns - unchanged->least_ns > predicted)
        cause = pool_printf(pool, "%sUnchanged runs vary by more than the prediction. ", cause);
    return pool_printf(pool, "%sThe edit by hand may still save the predicted %s.", cause,
                       show_time(predicted).text);
}

static const char *word_change(struct pool *pool, const struct experiment *experiment,
                               const struct tried_change *change)
{
    if (change->fate == FATE_NOT_TRIED)
        return pool_printf(pool, "Not tried: %s.", change->obstacle);
    if (change->fate == FATE_CHANGES_RESULT)
        return cltap_action_rests_on_watching(change->action)
                   ? "Dropped: it changed the results, so the watch missed a use of the data."
                   : "It changed the results.";
    if (experiment->result == TRY_RESULTS_DIFFER)
        return NULL;
    const char *calls = word_calls(pool, change), *fate = NULL;
    if (change->fate == FATE_SLOWER)
        fate = "Dropped: it made the program slower.";
    else if (change->fate == FATE_KEPT && cltap_action_rests_on_watching(change->action))
        fate = "It is right only for the input that was watched, so no plan holds it.";
    else if (change->effect.difference == SLOWER &&
             experiment->timed_set != change_bit(&experiment->changes, change))
        fate = "Kept: it loses on its own, but not with the others.";
    return join_sentences(pool, join_sentences(pool, fate, calls),
                          word_shortfall(pool, experiment, change));
}

static const char *word_failure(struct pool *pool, const struct experiment *experiment)
{
    if (!experiment->has_failed)
        return NULL;
    return pool_printf(pool,
                       "The program failed even unchanged: it %s, and may have done only part of "
                       "its work. If that status is normal, add --expect-status %d.",
                       experiment->unchanged.ending,
                       WEXITSTATUS((int)experiment->unchanged.aspects[ASPECT_ENDING]));
}

static const char *word_plan(struct pool *pool, const struct experiment *experiment,
                             const char *path)
{
    const struct comparison *span = &experiment->saved_span;
    if (experiment->has_failed)
        return path ? "No plan was saved, as the program failed." : NULL;
    if (!experiment->saved_set)
        return path ? "No plan was saved, as there is no change to put in it." : NULL;
    const char *part = "";
    if (experiment->saved_set != experiment->timed_set)
        part =
            pool_printf(pool, " With only the changes that are right for any input, it ran in %s.",
                        show_time(span->after.median_ns).text);
    if (path)
        return pool_printf(pool, "The plan is saved. To use it: cltap apply %s -- PROGRAM...%s",
                           printable_text(pool, path), part);
    return span->difference != FASTER
               ? NULL
               : pool_printf(pool,
                             "To keep this, add --save-plan FILE, and then run the program "
                             "with 'cltap apply FILE'.%s",
                             part);
}

struct try_words word_experiment(struct pool *pool, const struct experiment *experiment,
                                 const char *plan_path)
{
    const struct tried_changes *changes = &experiment->changes;
    struct try_words words = {
        .failure = word_failure(pool, experiment),
        .verdict = word_verdict(pool, experiment),
        .comparison = word_comparison(pool, experiment),
        .plan = word_plan(pool, experiment, plan_path),
        .saved_path = experiment->saved_set && plan_path ? printable_text(pool, plan_path) : NULL};
    for (size_t i = 0; i < changes->list.count; i++)
        words.remarks[i] = word_change(pool, experiment, &changes->list.items[i]);
    if (experiment->result != TRY_SLOWER && changes_with_fate(changes, FATE_SLOWER) &&
        changes_with_fate(changes, FATE_KEPT))
        *APPEND(words.notes) = "The table is of later runs, without the dropped changes.";
    if (changes->left_out)
        *APPEND(words.notes) =
            pool_printf(pool, "Only the first %d changes were tried.", MAX_TRIED_CHANGES);
    if (experiment->is_timed && describe_crowding(experiment->report))
        *APPEND(words.notes) = "The machine was crowded, so the times and predictions are rough.";
    if (!experiment->report->complete)
        *APPEND(words.notes) = "The profile is incomplete, so some waste may have been missed.";
    if (experiment->result == TRY_NOTHING_TO_TRY &&
        worst_severity(&experiment->report->findings) > SEVERITY_INFO)
        *APPEND(words.notes) = "'cltap run' shows findings that need an edit to the source.";
    return words;
}
