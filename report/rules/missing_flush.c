/* Commands that lie unsent while the host does other work, until a flush or a wait sends them. */
#include "report/model/lags.h"
#include "report/rules/missed_overlap.h"

#include <CL/cl.h>

/* A queue's commands since it was last flushed. */
struct batch {
    const struct call *first, *last;
    const struct call *before_longest_gap;
    int64_t longest_gap_ns;
};

struct site_state {
    struct matches unsent;
    uint64_t chances; /* batches that had the time to start by themselves */
};

struct missing_flush {
    const struct model *model;
    struct batch *batches; /* by queue */
    struct site_state *sites;
    struct site_pairs *firsts;
};

static void note_gap(struct batch *batch, const struct call *call)
{
    if (batch->last && call->start - batch->last->end > batch->longest_gap_ns) {
        batch->longest_gap_ns = call->start - batch->last->end;
        batch->before_longest_gap = batch->last;
    }
}

/* A CPU device may simply have had no core until the host stopped. */
static bool may_wait_for_flush(const struct device *device)
{
    return device->profile->waits_for_flush || !(device->type & CL_DEVICE_TYPE_CPU);
}

static void end_batch(struct missing_flush *state, const struct batch *batch,
                      const struct call *flush)
{
    const struct call *first = batch->first;
    if (!batch->before_longest_gap || !(first->flags & CALL_TIMED) || is_first_use(first))
        return;
    int64_t idle_ns = flush->start - MAX(ready_at(first), first->end);
    if (idle_ns < MAX(LEAST_UNSENT_NS, UNSENT_LAGS * call_lags(state->model, flush)->wake_ns) ||
        !may_wait_for_flush(call_device(state->model, first)))
        return;
    struct site_state *site = &state->sites[batch->before_longest_gap->site];
    site->chances++;
    if (first->device_start >= flush->start) {
        add_match(&site->unsent, state->model, batch->before_longest_gap, idle_ns);
        add_site_pair(state->firsts, batch->before_longest_gap->site, first->site);
    }
}

static void see(void *context, const struct call *call)
{
    struct missing_flush *state = context;
    struct batch *batch = &state->batches[call->queue];
    if (!call->queue)
        return;
    note_gap(batch, call);
    if (call->flags & CALL_WAITS || call->role == CLTAP_ROLE_FLUSH) {
        end_batch(state, batch, call);
        *batch = (struct batch){0};
    } else if (is_command(call)) {
        batch->first = batch->first ? batch->first : call;
        batch->last = call;
    }
}

struct missing_flush *begin_missing_flush(struct search *search)
{
    const struct model *model = search->model;
    struct missing_flush *state = SEARCH_ARRAY(search, struct missing_flush, 1);
    *state =
        (struct missing_flush){model, SEARCH_ARRAY(search, struct batch, model->queues.count),
                               SEARCH_BY_SITE(search, struct site_state), new_site_pairs(search)};
    add_visitor(search, (struct visitor){
                            see, state,
                            .roles = ROLES_FROM_TO(CLTAP_ROLE_FLUSH, CLTAP_ROLE_OTHER_COMMAND)});
    return state;
}

static void send_at_once(struct changing *changing, const struct call *call, struct step *step)
{
    if (!is_timed_command(call) || is_first_use(call) || call->flags & CALL_WAITS ||
        call->device_start - ready_at(call) < LEAST_UNSENT_NS)
        return;
    /* Where most commands lie unsent, the usual lag has been fitted to that too. */
    const struct lags *lags = call_lags(changing->model, call);
    step->issue_ns = MIN(step->issue_ns, UNSENT_LAGS * (lags->enqueue_ns + lags->wake_ns));
    step->delay_ns = 0;
}

static void propose_site(struct search *search, const struct missing_flush *state, uint32_t index)
{
    const struct matches *unsent = &state->sites[index].unsent;
    struct candidate *candidate = propose(search, index, unsent->example, unsent->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = unsent->ns;
    finding->pattern = "flush";
    finding->message =
        PHRASE(search,
               "%s times, commands lay unsent while the host went on, for about %s. "
               "The driver started them only at the next flush or wait.",
               show_count(unsent->count).text, show_time(unsent->ns / unsent->count).text);
    finding->remedy = "flush the queue";
    finding->safety = SAFETY_SAFE;
    add_edit(candidate, index, ACTION_REPLACE,
             "Keep this call, and add a clFlush of its queue after it.");
    add_paired_changes(candidate, state->firsts, send_at_once, NULL);
}

void propose_flushes(struct search *search, const struct missing_flush *state)
{
    for (size_t i = 0; i < search->model->sites.count; i++) {
        const struct site_state *site = &state->sites[i];
        if (site->unsent.count >= LEAST_IN_LOOP &&
            site->unsent.count >= UNSENT_SHARE * site->chances)
            propose_site(search, state, i);
    }
}
