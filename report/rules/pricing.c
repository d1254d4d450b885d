#include "report/rules/pricing.h"

#include "report/base/progress.h"
#include "report/rules/crowding.h"
#include "report/rules/loops.h"

#include <stdlib.h>

/* Every list of changes that has been replayed or is about to be, so that none is replayed twice.
 */
struct prices {
    struct index numbers;
    ARRAY(struct trial) trials; /* by number */
    size_t replayed;            /* how many of those have their results */
};

static void free_prices(void *state)
{
    struct prices *prices = state;
    index_free(&prices->numbers);
    free(prices->trials.items);
}

void price_unchanged(struct search *search)
{
    search->prices = SEARCH_ARRAY(search, struct prices, 1);
    at_search_end(search, free_prices, search->prices);
    const struct trial *trials = search->summary->unchanged;
    search->findings->replayed_span_ns = trials[REPLAY_AS_RECORDED].result.span_ns;
    search->findings->modelled_span_ns = MAX(trials[REPLAY_MODELLED].result.span_ns, 0);
    search->findings->unprofiled_span_ns = MAX(trials[REPLAY_UNPROFILED].result.span_ns, 0);
    search->findings->unprofiled_run_ns = MAX(trials[REPLAY_UNPROFILED].result.run_ns, 0);
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

/* The changes of the candidates and of those that they build on, each once and in the rules' order.
 * Returns their price.
 */
static int64_t gather_changes(const struct search *search, struct selection *selection,
                              struct changes *changes)
{
    for (size_t i = 0; i < selection->candidates.count; i++) {
        size_t base = search->candidates.items[selection->candidates.items[i]].builds_on;
        if (base != NO_CANDIDATE)
            *APPEND(selection->candidates) = base;
    }
    SORT(selection->candidates, ascending);
    int64_t price_ns = 0;
    EACH (index, selection->candidates) {
        if (index > selection->candidates.items && index[-1] == *index)
            continue;
        const struct candidate *candidate = &search->candidates.items[*index];
        price_ns += candidate->price_ns;
        EACH (change, candidate->changes)
            *APPEND(*changes) = *change;
    }
    return price_ns;
}

static int64_t largest_known_saving(const struct search *search, const struct selection *selection)
{
    int64_t largest = UNMEASURED;
    EACH (index, selection->candidates)
        largest = MAX(largest, search->candidates.items[*index].finding.saving_ns);
    return largest;
}

/* Takes the list, and returns the number of its trial. */
static uint32_t ask_for_trial(struct prices *prices, struct changes changes)
{
    uint32_t number =
        index_add(&prices->numbers, changes.items, changes.count * sizeof *changes.items);
    if (number < prices->trials.count)
        free(changes.items);
    else
        *APPEND(prices->trials) = (struct trial){
            .mode = REPLAY_UNPROFILED, .changes = changes.items, .change_count = changes.count};
    return number;
}

static void replay_new_trials(const struct model *model, struct prices *prices)
{
    if (prices->replayed < prices->trials.count)
        replay_trials(model, &prices->trials.items[prices->replayed],
                      prices->trials.count - prices->replayed);
    for (; prices->replayed < prices->trials.count; prices->replayed++)
        free((void *)prices->trials.items[prices->replayed].changes);
}

/* What is left to do for a selection once its trial has run. */
struct bill {
    int64_t *saving_ns, *unexplained_ns;
    int64_t price_ns, least_ns;
    uint32_t trial;
};

static void settle(const struct bill *bill, struct replayed before, struct replayed after)
{
    *bill->saving_ns = MAX(before.run_ns - after.run_ns - bill->price_ns, bill->least_ns);
    if (bill->unexplained_ns)
        *bill->unexplained_ns =
            clamp(after.unexplained_ns - before.unexplained_ns, 0, *bill->saving_ns);
}

void price_selections(struct search *search, struct selection *selections, size_t count)
{
    struct prices *prices = search->prices;
    ARRAY(struct bill) bills = {0};
    for (struct selection *selection = selections; selection < selections + count; selection++) {
        int64_t known_ns = largest_known_saving(search, selection);
        if (selection->candidates.count <= (known_ns != UNMEASURED)) {
            *selection->saving_ns = MAX(known_ns, 0);
        } else {
            struct changes changes = calming_changes(search);
            int64_t price_ns = gather_changes(search, selection, &changes);
            *APPEND(bills) =
                (struct bill){selection->saving_ns, selection->unexplained_ns, price_ns,
                              MAX(known_ns, 0), ask_for_trial(prices, changes)};
        }
        free(selection->candidates.items);
    }
    if (bills.count == 0)
        return;
    /* On a crowded machine, a saving is measured against the run as it would be on a calm one. */
    struct changes calming = calming_changes(search);
    uint32_t calm_trial = calming.count ? ask_for_trial(prices, calming) : 0;
    replay_new_trials(search->model, prices);
    struct replayed before = {.run_ns = search->findings->unprofiled_run_ns};
    if (calming.count)
        before = prices->trials.items[calm_trial].result;
    EACH (bill, bills)
        settle(bill, before, prices->trials.items[bill->trial].result);
    free(bills.items);
}

/* Candidates of one rule and safety in one loop, or in none. Each may save little while the others
 * still hold the run back, or be too small to show by itself.
 */
struct group {
    ARRAY(struct candidate *) members;
    int64_t at_most_ns, saving_ns, unexplained_ns;
};

struct groups {
    struct group *items;
    size_t count;
};

static struct groups group_candidates(const struct search *search)
{
    struct groups groups = {0};
    struct index known = {0};
    EACH (candidate, search->candidates) {
        const struct finding *finding = &candidate->finding;
        if (candidate->is_dropped || !candidate->changes.count ||
            candidate->builds_on != NO_CANDIDATE)
            continue;
        uintptr_t key[] = {(uintptr_t)finding->rule, finding->safety,
                           loop_of(search, finding->site)};
        uint32_t number = index_add(&known, key, sizeof key);
        struct group *group = number < groups.count ? &groups.items[number] : APPEND(groups);
        *APPEND(group->members) = candidate;
        group->at_most_ns += candidate->at_most_ns;
    }
    index_free(&known);
    return groups;
}

static bool saves_more_together(const struct search *search, const struct group *group)
{
    int64_t apart_ns = 0;
    EACH (member, group->members)
        apart_ns += MAX((*member)->finding.saving_ns, 0);
    return group->saving_ns >= JOINT_GAIN * apart_ns &&
           group->saving_ns - apart_ns >= search->notable_ns;
}

static void absorb(struct candidate *lead, struct candidate *other)
{
    EACH (edit, other->finding.edits)
        *APPEND(lead->finding.edits) = *edit;
    EACH (change, other->changes)
        *APPEND(lead->changes) = *change;
    lead->finding.is_upper_bound |= other->finding.is_upper_bound;
    lead->price_ns += other->price_ns;
    other->is_dropped = true;
}

static void advise_together(struct search *search, const struct group *group)
{
    struct candidate *lead = group->members.items[0];
    EACH (member, group->members)
        if (SAME_SAVING * (*member)->at_most_ns > lead->at_most_ns)
            lead = *member;
    EACH (member, group->members)
        if (*member != lead)
            absorb(lead, *member);
    size_t others = group->members.count - 1;
    lead->finding.message = PHRASE(search, "%s The saving needs %s other line%s changed too.",
                                   lead->finding.message, show_count(others).text, plural(others));
    lead->finding.saving_ns = group->saving_ns;
    lead->finding.unexplained_ns = group->unexplained_ns;
}

void price_candidates(struct search *search)
{
    ARRAY(struct selection) selections = {0};
    /* The report's two totals are likely to be of these. Pricing them now may spare a pass. */
    int64_t unused_ns;
    struct selection all = {.saving_ns = &unused_ns}, all_safe = all;
    struct candidate *first = search->candidates.items;
    EACH (candidate, search->candidates) {
        if (candidate->is_dropped || !candidate->changes.count ||
            (candidate->at_most_ns < search->notable_ns && !candidate->always_shown))
            continue;
        struct selection *alone = APPEND(selections);
        *APPEND(alone->candidates) = candidate - first;
        alone->saving_ns = &candidate->finding.saving_ns;
        alone->unexplained_ns = &candidate->finding.unexplained_ns;
        *APPEND(all.candidates) = candidate - first;
        if (candidate->finding.safety == SAFETY_SAFE)
            *APPEND(all_safe.candidates) = candidate - first;
    }
    *APPEND(selections) = all;
    *APPEND(selections) = all_safe;
    struct groups groups = group_candidates(search);
    EACH (group, groups) {
        if (group->members.count < 2 || group->at_most_ns < search->notable_ns)
            continue;
        struct selection *together = APPEND(selections);
        EACH (member, group->members)
            *APPEND(together->candidates) = *member - first;
        together->saving_ns = &group->saving_ns;
        together->unexplained_ns = &group->unexplained_ns;
    }
    progress_show("Analysing", 0.6);
    price_selections(search, selections.items, selections.count);
    EACH (group, groups) {
        if (saves_more_together(search, group))
            advise_together(search, group);
        free(group->members.items);
    }
    free(groups.items);
    free(selections.items);
}
