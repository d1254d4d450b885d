/* Finds the line that was edited, among the frames of the stacks whose counts rose.
 *
 * That line lies on the stacks that rose, and on few that did not. Say that sum() gains a read:
 *
 *     test_a:10 > sum:57 > read:300      new
 *     test_b:20 > sum:57 > read:300      new
 *     test_b:21 > read:300               as before
 *
 * Each line scores the stacks through it that rose, less those that did not: 2 for sum:57, and 1
 * for the others. The best is named, and of equals the deepest.
 *
 * A caller gathers the scores of all the lines below it, so several edits in one function would
 * make it the best. It is therefore preferred to a line that explains its own rise only if all
 * below it changed alike, as when it is new or its loop runs longer.
 */
#include "report/base/text.h"
#include "report/gate/verdict.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct culprit *blame(struct outcome *outcome, const struct job_site *site, int64_t before,
                      int64_t actual)
{
    int64_t weight = actual - MAX(before, 0);
    if (weight <= 0)
        return NULL;
    struct culprit *culprit = APPEND(outcome->culprits);
    *culprit =
        (struct culprit){site->location, site->function, before, actual, site, .weight = weight};
    return culprit;
}

static int compare_lines(const struct culprit *a, const struct culprit *b)
{
    const struct location *x = &a->location, *y = &b->location;
    return compare_positions(x, y)                                     ?:
           COMPARE(a->function, b->function)                           ?:
           strcmp(text_or(x->file, ""), text_or(y->file, ""))          ?:
           x->line ? 0 : strcmp(text_or(x->module, ""), text_or(y->module, ""));
}

static int by_line_then_largest(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    return compare_lines(a, b) ?: COMPARE(b->weight, a->weight) ?: COMPARE(a->site, b->site);
}

/* `callers` holds pairs of a culprit and one of its callers, so that none is listed twice. */
static void absorb(struct culprit *kept, struct culprit *other, struct index *callers)
{
    kept->before += MAX(other->before, 0);
    kept->actual += other->actual;
    kept->weight += other->weight;
    kept->is_new &= other->is_new;
    kept->helper = other->helper ? kept->helper : NULL;
    EACH (caller, other->callers) {
        uint32_t known = callers->count;
        if (index_add(callers, (const void *[]){kept, *caller}, 2 * sizeof(void *)) == known)
            *APPEND(kept->callers) = *caller;
    }
    free(other->callers.items);
}

void merge_culprits(struct outcome *outcome, int64_t least)
{
    SORT(outcome->culprits, by_line_then_largest);
    struct culprit *all = outcome->culprits.items;
    struct index callers = {0};
    size_t count = 0;
    for (size_t i = 0; i < outcome->culprits.count; i++) {
        if (count && compare_lines(&all[count - 1], &all[i]) == 0) {
            absorb(&all[count - 1], &all[i], &callers);
            continue;
        }
        struct culprit *kept = &all[count++];
        *kept = all[i];
        EACH (caller, kept->callers)
            index_add(&callers, (const void *[]){kept, *caller}, 2 * sizeof(void *));
    }
    index_free(&callers);
    outcome->culprits.count = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].weight >= least)
            all[outcome->culprits.count++] = all[i];
        else
            free(all[i].callers.items);
}

static void add_evidence(struct evidence *sum, struct evidence part)
{
    sum->growth = sum->risen + sum->steady == 0 || sum->growth == part.growth ? part.growth : NAN;
    sum->risen += part.risen;
    sum->steady += part.steady;
}

void count_evidence(struct verdict *verdict, const struct job_site *site, bool has_risen,
                    double growth)
{
    if (!verdict->evidence)
        verdict->evidence = NEW_ARRAY(struct evidence, verdict->job->sites.count);
    add_evidence(&verdict->evidence[site - verdict->job->sites.items],
                 (struct evidence){has_risen, !has_risen, growth});
}

struct scores {
    const struct verdict *verdict;
    struct evidence *of_frame; /* of all stacks through it */
    bool *is_old_function;     /* by function_id: some stack through it did not rise */
    /* Like `of_frame`, but of only the stacks through it that end in the same call. */
    struct index pairs;
    ARRAY(struct evidence) of_pair;
};

static struct evidence *evidence_for_call(struct scores *scores, const struct job_site *site,
                                          size_t frame)
{
    /* One line may reach a function by several ways through a binding, each a call of its own. */
    uint64_t key[] = {site->frames[frame]->number, site->function};
    for (size_t i = 0; i <= MIN(frame, site->own_frame); i++)
        key[1] = key[1] * 0x9e3779b97f4a7c15 + site->frames[i]->number + 1;
    uint32_t number = index_add(&scores->pairs, key, sizeof key);
    return number < scores->of_pair.count ? &scores->of_pair.items[number]
                                          : APPEND(scores->of_pair);
}

static void score_frames(struct scores *scores)
{
    const struct job *job = scores->verdict->job;
    const struct job_site **last_site = NEW_ARRAY(const struct job_site *, job->frames.count);
    EACH (site, job->sites) {
        struct evidence evidence = scores->verdict->evidence[site - job->sites.items];
        for (size_t i = 0; evidence.risen + evidence.steady && i < site->frame_count; i++) {
            const struct job_frame *frame = site->frames[i];
            if (last_site[frame->number] == site)
                continue; /* recursion */
            last_site[frame->number] = site;
            add_evidence(&scores->of_frame[frame->number], evidence);
            add_evidence(evidence_for_call(scores, site, i), evidence);
            scores->is_old_function[frame->function_id] |= evidence.steady > 0;
        }
    }
    free(last_site);
}

/* To those who work on Boost.Compute or pyopencl, a binding is their own code. */
static bool is_library_in_repository(const struct verdict *verdict, const struct location *at)
{
    static const char copied[] =
        "*@(/opencl.hpp|/cl2.hpp|/cl.hpp|-packages/*|/_deps/*|/vcpkg_installed/*)";
    return at->is_binding && at->line && at->file && verdict->root &&
           strncmp(at->file, verdict->root, strlen(verdict->root)) == 0 &&
           strncmp(at->file, "/usr/include/", strlen("/usr/include/")) != 0 &&
           fnmatch(copied, at->file, FNM_EXTMATCH) != 0;
}

bool is_own_code(const struct verdict *verdict, const struct location *at)
{
    return at->ownership >= CODE_WITHOUT_LINES || is_library_in_repository(verdict, at);
}

static bool changed_alike(const struct evidence *evidence)
{
    return !evidence->steady && evidence->growth > 1;
}

static int64_t score_of(const struct evidence *evidence)
{
    return (int64_t)evidence->risen - evidence->steady;
}

/* The score comes first. Ties go to a new line in an old function, which is what an edit that adds
 * a call looks like; and then to a line of the user's, rather than of a library.
 */
static int64_t rank_frame(struct scores *scores, const struct culprit *culprit, size_t index)
{
    const struct job_site *site = culprit->site;
    const struct job_frame *frame = site->frames[index];
    const struct evidence *of_all = &scores->of_frame[frame->number];
    /* An edited size or flag affects one call, but an edited loop affects all the calls in it. */
    int64_t score = score_of(evidence_for_call(scores, site, index));
    if (culprit->is_new)
        score = score_of(of_all);
    else if (culprit->has_more_calls)
        score = MAX(score, score_of(of_all));
    bool is_new_line =
        culprit->is_new && !of_all->steady && scores->is_old_function[frame->function_id];
    return 4 * score + 2L * is_new_line + is_own_frame(site, index);
}

/* `is_explained`: at a deeper line of the user's, every stack to the same call rose. */
static bool may_be_edited_caller(struct scores *scores, const struct culprit *culprit, size_t index,
                                 bool is_explained)
{
    const struct evidence *of_all = &scores->of_frame[culprit->site->frames[index]->number];
    const struct evidence *of_call = evidence_for_call(scores, culprit->site, index);
    if (changed_alike(of_all))
        return true;
    /* Calls that are added beside another rise may only follow from it, as a binding's waits do. */
    if ((culprit->is_new || culprit->has_more_calls) && of_all->risen > of_call->risen)
        return false;
    return !is_explained && score_of(of_call) > 0;
}

/* Returns the index of the frame that it names. */
static size_t name_edited_line(struct scores *scores, struct culprit *culprit)
{
    const struct job_site *site = culprit->site;
    size_t best = site->own_frame;
    int64_t best_rank = INT64_MIN;
    bool is_explained = false;
    for (size_t i = 0; i < site->frame_count; i++) {
        if (!is_own_frame(site, i) &&
            !is_library_in_repository(scores->verdict, &site->frames[i]->location))
            continue;
        /* A binding's wrapper that nothing used before is new only because its callers are. */
        if (i == 0 && culprit->is_new && !is_own_frame(site, i) &&
            !scores->is_old_function[site->frames[i]->function_id])
            continue;
        if (i > site->own_frame && !may_be_edited_caller(scores, culprit, i, is_explained))
            continue;
        is_explained |= i >= site->own_frame && !evidence_for_call(scores, site, i)->steady;
        int64_t rank = rank_frame(scores, culprit, i);
        best = rank > best_rank ? i : best;
        best_rank = MAX(rank, best_rank);
    }
    culprit->location = site->frames[best]->location;
    if (best > site->own_frame)
        culprit->helper = &site->frames[site->own_frame]->location;
    size_t caller = best + 1;
    while (caller < site->frame_count && !is_own_frame(site, caller))
        caller++;
    if (caller < site->frame_count)
        *APPEND(culprit->callers) = &site->frames[caller]->location;
    return best;
}

/* What the commands of one test that rose below a frame are blamed on. */
struct rise_below {
    size_t first_outcome;         /* of the test, plus one */
    const struct job_frame *line; /* NULL if on several lines */
};

/* pyopencl waits for an array's commands when the array is freed, which for a local one is on the
 * line that called its function. Such a wait has only the binding's native code below that line.
 */
static bool may_be_wait_at_release(const struct job_site *site)
{
    const struct location *below = &site->frames[site->own_frame - (site->own_frame > 0)]->location;
    return site->function == CLTAP_clWaitForEvents && site->own_frame && below->is_binding &&
           !below->line;
}

/* Does the outcomes from `first` to `end`, which are of one test or of the whole run. */
static void name_lines_of_test(struct scores *scores, struct rise_below *rises, size_t first,
                               size_t end)
{
    const struct outcome *all = scores->verdict->outcomes.items;
    for (const struct outcome *outcome = all + first; outcome < all + end; outcome++)
        EACH (culprit, outcome->culprits) {
            const struct job_site *site = culprit->site;
            size_t named = name_edited_line(scores, culprit);
            bool is_of_commands = strcmp(outcome->key, figure_key(FIGURE_COMMANDS)) == 0;
            for (size_t i = named + 1; is_of_commands && i < site->frame_count; i++) {
                struct rise_below *rise = &rises[site->frames[i]->number];
                bool is_alone =
                    rise->first_outcome != first + 1 || rise->line == site->frames[named];
                *rise = (struct rise_below){first + 1, is_alone ? site->frames[named] : NULL};
            }
        }
    for (const struct outcome *outcome = all + first; outcome < all + end; outcome++)
        EACH (culprit, outcome->culprits) {
            const struct job_frame *own = culprit->site->frames[culprit->site->own_frame];
            const struct rise_below *rise = &rises[own->number];
            if (rise->first_outcome != first + 1 || !rise->line ||
                !may_be_wait_at_release(culprit->site))
                continue;
            culprit->location = rise->line->location;
            culprit->helper = &own->location;
            culprit->callers.count = 0;
        }
}

void name_edited_lines(struct verdict *verdict)
{
    if (!verdict->failure_count || !verdict->evidence)
        return;
    size_t frames = verdict->job->frames.count;
    struct scores scores = {verdict, NEW_ARRAY(struct evidence, frames),
                            .is_old_function = NEW_ARRAY(bool, frames)};
    score_frames(&scores);
    struct rise_below *rises = NEW_ARRAY(struct rise_below, frames);
    size_t counts = 0; /* these outcomes come before those of times */
    while (counts < verdict->outcomes.count &&
           verdict->outcomes.items[counts].gate == GATE_BASELINE)
        counts++;
    EACH (test, verdict->tests)
        name_lines_of_test(&scores, rises, test->first_outcome, test->end_outcome);
    if (verdict->tests.count == 0)
        name_lines_of_test(&scores, rises, 0, counts);
    free(rises);
    free(scores.of_frame);
    free(scores.is_old_function);
    free(scores.of_pair.items);
    index_free(&scores.pairs);
}
