/* Reads whose data the host never uses. Only --watch can show that. */
#include "report/rules/host_use.h"
#include "report/rules/purposes.h"

struct site_state {
    struct matches matches;
    uint64_t unused, used; /* of those that were watched */
    const struct call *last;
    bool is_last_used, is_last_unused;
    struct matches hasty; /* large reads that the next one overwrote almost at once */
};

struct state {
    const struct model *model;
    struct site_state *sites;
};

static bool overwrites_at_once(const struct call *last, const struct call *call)
{
    return last && last->bytes >= LARGE_TRANSFER_BYTES && last->flags & CALL_BLOCKING &&
           last->thread == call->thread && last->host_address == call->host_address &&
           call->start - last->end < (int64_t)(last->bytes / FASTEST_HOST_BYTES_PER_NS);
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    struct site_state *site = &state->sites[call->site];
    enum host_use use =
        is_watched(call) ? host_use_before(state->model, call, NULL) : HOST_USE_UNKNOWN;
    add_match(&site->matches, state->model, call, host_ns(call) + service_ns(call));
    if (overwrites_at_once(site->last, call))
        add_match(&site->hasty, state->model, site->last, service_ns(site->last));
    site->is_last_used = use > HOST_USE_UNKNOWN || call->host_use & CLTAP_HOST_SENT_ON;
    site->is_last_unused = use == HOST_USE_NONE && !site->is_last_used;
    site->used += site->is_last_used;
    site->unused += site->is_last_unused;
    site->last = call;
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state)};
    follow_purposes(search);
    add_visitor(search, (struct visitor){see, state, .roles = ROLE_BIT(CLTAP_ROLE_READ)});
    return state;
}

/* Of the watched reads before the line's last, which is how a loop's result is usually had. */
static uint64_t used_within(const struct site_state *site)
{
    return site->used - site->is_last_used;
}

/* Drops the reads in the proportion in which the watched ones were unused. */
static void skip(struct changing *changing, const struct call *call, struct step *step)
{
    const struct site_state *site = changing->details;
    int64_t *credit = &changing->carried[0];
    if (call == site->last && !site->is_last_unused)
        return;
    *credit += site->unused;
    if (*credit >= (int64_t)(site->unused + used_within(site))) {
        *credit -= site->unused + used_within(site);
        step->removed = true;
    }
}

static void propose_site(struct search *search, uint32_t index, const struct site_state *site)
{
    const struct matches *matches = &site->matches;
    uint64_t watched = site->unused + site->used;
    struct candidate *candidate = propose(search, index, matches->example, matches->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = matches->ns;
    finding->pattern = "unused";
    finding->message =
        PHRASE(search, "Of %s, %s were watched, and the host never used %s of those.",
               describe_transfers(search, matches),
               watched == matches->count ? "all" : show_count(watched).text,
               show_count(site->unused).text);
    finding->remedy = "read only what the host uses";
    finding->safety = SAFETY_CHECK;
    finding->assumes = join_sentences(
        search->model->pool,
        "The host has as little use for the reads that were not watched, and for other inputs.",
        is_only_for_its_data(search, index) ? NULL
                                            : "Nothing else relies on these calls' waits or "
                                              "events; if it does, wait there instead.");
    if (used_within(site))
        add_edit(candidate, index, ACTION_REPLACE, "Read only in the rounds that use the data.");
    else if (site->is_last_unused)
        add_edit(candidate, index, ACTION_REMOVE, "Remove the read.");
    else
        add_edit(candidate, index, ACTION_MOVE, "Read once, after the loop.");
    add_change(candidate, index, skip, site);
}

static void suggest_watching(struct search *search, uint32_t index, const struct matches *hasty)
{
    struct finding *finding = &propose(search, index, hasty->example, hasty->count)->finding;
    finding->pattern = "suspected";
    finding->message = PHRASE(search,
                              "%s were each read over too soon for the host to have used all of "
                              "the data. They took %s.",
                              describe_transfers(search, hasty), show_time(hasty->ns).text);
    finding->advice = "Read only what the host uses. Record again with --watch (CLTAP_WATCH=1) to "
                      "find out whether it uses any.";
    finding->settled_by = "--watch";
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++) {
        const struct site_state *site = &state->sites[i];
        if (site->unused > used_within(site))
            propose_site(search, i, site);
        else if (!was_watched(search->model) && site->hasty.count >= LEAST_SUSPECTED &&
                 site->hasty.ns >= search->settings->warning_share * search->summary->span_ns)
            suggest_watching(search, i, &site->hasty);
    }
}

const struct rule unused_read_rule = {"unused-read", begin, conclude};
