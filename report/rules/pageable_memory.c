/* Large transfers that the driver must stage, because the host's memory is not pinned. */
#include "report/rules/pinning.h"
#include "report/rules/rule.h"

struct site_state {
    struct matches matches;
    struct host_extent extent;
    int64_t blocked_ns;
    uint64_t measured_bytes;
    int64_t measured_ns;
};

struct state {
    const struct model *model;
    struct site_state *sites;
};

static bool is_match(const struct model *model, const struct call *call)
{
    return call->bytes >= LEAST_BYTES_TO_PIN && is_pageable(model, call);
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    if (!is_match(state->model, call))
        return;
    struct site_state *site = &state->sites[call->site];
    int64_t ns = service_ns(call) - to_whole(call->first_use_ns);
    add_match(&site->matches, state->model, call, ns);
    extend_host_extent(&site->extent, call);
    site->blocked_ns += call->flags & CALL_BLOCKING ? 0 : host_ns(call);
    if (has_measured_service(call)) {
        site->measured_bytes += call->bytes;
        site->measured_ns += ns;
    }
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state)};
    add_visitor(search, (struct visitor){see, state, TRANSFER_ROLES, .skips_routine = true});
    return state;
}

static void pin(struct changing *changing, const struct call *call, struct step *step)
{
    if (is_match(changing->model, call))
        step_use_pinned_memory(step, changing->model, call);
}

static void propose_site(struct search *search, const struct site_state *site)
{
    const struct matches *matches = &site->matches;
    const struct call *example = call_at(search->model, matches->example);
    const struct device *device = call_device(search->model, example);
    enum transfer_type pinned = pinned_transfer_type(call_transfer_type(example));
    enum cost_source source = device->costs[pinned].bandwidth_source;
    double mean = (double)matches->bytes / matches->count;
    struct candidate *candidate = propose(search, example->site, matches->example, matches->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = matches->ns + site->blocked_ns;
    candidate->price_ns = pinning_ns(device, &site->extent);
    candidate->treats_symptom = true;
    finding->message = PHRASE(
        search,
        "%s from or to pageable memory, at %s; with pinned memory, %s (%s). Pinning costs about %s "
        "once, so it pays only for memory that is reused.",
        describe_transfers(search, matches),
        site->measured_ns > 0 ? show_rate((double)site->measured_bytes / site->measured_ns).text
                              : "an unmeasured rate",
        show_rate(mean / MAX(transfer_ns(device, pinned, mean), 1)).text, cost_source_name(source),
        show_time(candidate->price_ns).text);
    finding->remedy = "use pinned host memory";
    finding->safety = SAFETY_CHECK;
    finding->assumes = join_sentences(
        search->model->pool, "The data can live in that memory from the start, with no extra copy.",
        cost_assumption(search, "The rate of pinned memory", source));
    add_edit(candidate, example->site, ACTION_REPLACE, "Use pinned memory: " PINNING_ADVICE);
    add_change(candidate, example->site, pin, NULL);
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++)
        if (state->sites[i].matches.count)
            propose_site(search, &state->sites[i]);
}

const struct rule pageable_memory_rule = {"pageable-memory", begin, conclude};
