#include "report/rules/pricing.h"

#include "report/base/parallel.h"
#include "report/base/progress.h"

#include <stdlib.h>

/* A rule's sites are replayed one by one for this many calls in all, within these bounds. */
enum { REPLAYED_CALLS = 2000000, LEAST_REPLAYS = 2, MOST_REPLAYS = 100 };

/* Sites are advised together when that saves this many times what they save one by one. */
static const double joint_gain = 1.5;

/* A replay of some of a rule's fixes. Those that run at once share no site of one rule. */
struct trial {
    struct edit edit;
    const struct candidate *candidates;
    size_t count;
    int64_t *saving_ns;
};

struct trials {
    const struct findings *findings;
    ARRAY(struct trial) list;
};

struct outcome {
    int64_t joint_ns;
    uint64_t unjudged;
};

int64_t saving_of(const struct model *model, const struct findings *findings,
                  const struct edit *edits, size_t count)
{
    int64_t run_ns = replay(model, REPLAY_UNPROFILED, edits, count).run_ns;
    return MAX(findings->unprofiled_run_ns - run_ns, 0);
}

static void run_trial(void *context, size_t index)
{
    const struct trials *trials = context;
    struct trial trial = trials->list.items[index];
    bool *sites = NEW_ARRAY(bool, trial.edit.model->sites.count);
    for (size_t i = 0; i < trial.count; i++)
        sites[trial.candidates[i].finding.site] = true;
    trial.edit.sites = sites;
    *trial.saving_ns = saving_of(trial.edit.model, trials->findings, &trial.edit, 1);
    free(sites);
}

static void run_trials(struct trials *trials, const struct model *model, double progress)
{
    progress_show("Analysing", progress);
    in_parallel(run_trial, trials, trials->list.count, model->calls.count);
    trials->list.count = 0;
}

static bool may_be_notable(const struct search *search, const struct proposal *proposal)
{
    int64_t bound_ns = 0;
    for (size_t i = 0; i < proposal->with_saving; i++) {
        bound_ns += proposal->candidates[i].at_most_ns;
        if (bound_ns >= search->notable_ns || proposal->candidates[i].always_shown)
            return true;
    }
    return false;
}

static void plan_single_trials(const struct search *search, struct proposal *proposal,
                               struct outcome *outcome, struct trials *trials)
{
    int64_t replays =
        clamp(REPLAYED_CALLS / (search->model->calls.count + 1), LEAST_REPLAYS, MOST_REPLAYS);
    for (size_t i = 0; i < proposal->with_saving; i++) {
        struct candidate *candidate = &proposal->candidates[i];
        bool may_matter = MIN(candidate->at_most_ns, outcome->joint_ns) >= search->notable_ns;
        bool may_lead = i == 0 && outcome->joint_ns >= search->notable_ns;
        if (proposal->with_saving == 1)
            candidate->finding.saving_ns = outcome->joint_ns;
        else if ((may_matter || may_lead || candidate->always_shown) && replays-- > 0)
            *APPEND(trials->list) =
                (struct trial){proposal->edit, candidate, 1, &candidate->finding.saving_ns};
        else
            outcome->unjudged += may_matter;
    }
}

static void advise_together(struct search *search, struct candidate *candidates, size_t count,
                            int64_t saving_ns)
{
    struct candidate *lead = candidates;
    for (size_t i = 1; i < count; i++)
        if (candidates[i].finding.saving_ns > lead->finding.saving_ns + search->notable_ns)
            lead = &candidates[i];
    uint32_t *others = POOL_ARRAY(search->model->pool, uint32_t, count);
    struct finding *finding = &lead->finding;
    finding->other_sites.items = others;
    for (struct candidate *other = candidates; other < candidates + count; other++) {
        if (other == lead)
            continue;
        others[finding->other_sites.count++] = other->finding.site;
        finding->is_upper_bound |= other->finding.is_upper_bound;
        lead->price_ns += other->price_ns;
        other->price_ns = 0;
    }
    finding->message =
        PHRASE(search, "%s The saving needs %s other line%s changed too; this one alone saves %s.",
               finding->message, show_count(count - 1).text, plural(count - 1),
               show_time(finding->saving_ns).text);
    finding->saving_ns = saving_ns;
}

static bool saves_more_together(const struct search *search, const struct proposal *proposal,
                                int64_t joint_ns)
{
    int64_t apart_ns = 0;
    for (size_t i = 0; i < proposal->with_saving; i++)
        apart_ns += MAX(proposal->candidates[i].finding.saving_ns, 0);
    return joint_ns >= joint_gain * apart_ns && joint_ns - apart_ns >= search->notable_ns;
}

void price_proposals(struct search *search, struct proposal *proposals, size_t count,
                     struct findings *findings)
{
    struct outcome *outcomes = SEARCH_ARRAY(search, struct outcome, count);
    struct trials trials = {.findings = findings};
    for (size_t i = 0; i < count; i++)
        if (may_be_notable(search, &proposals[i]))
            *APPEND(trials.list) = (struct trial){proposals[i].edit, proposals[i].candidates,
                                                  proposals[i].with_saving, &outcomes[i].joint_ns};
    run_trials(&trials, search->model, 0.6);
    for (size_t i = 0; i < count; i++)
        if (may_be_notable(search, &proposals[i]))
            plan_single_trials(search, &proposals[i], &outcomes[i], &trials);
    run_trials(&trials, search->model, 0.8);
    for (size_t i = 0; i < count; i++) {
        if (saves_more_together(search, &proposals[i], outcomes[i].joint_ns))
            advise_together(search, proposals[i].candidates, proposals[i].with_saving,
                            outcomes[i].joint_ns);
        else
            findings->unjudged += outcomes[i].unjudged;
    }
    free(trials.list.items);
}
