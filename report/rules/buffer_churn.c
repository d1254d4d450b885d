/* Buffers that are made and released again and again, where one could be kept. */
#include "report/rules/lifetimes.h"
#include "report/rules/rule.h"

#include <CL/cl.h>

struct site_state {
    struct matches matches;
    struct lifetime_costs costs;
    uint64_t released; /* and so free to be reused */
    uint32_t process;
};

struct state {
    const struct model *model;
    struct site_state *sites;
    struct spared_memories *spared;
};

/* Wrapping memory that the device shares is as cheap as a buffer can be. */
static bool could_be_reused(const struct model *model, const struct memory *memory)
{
    return memory->created_by != NO_CALL && &model->memories.items[memory->root] == memory &&
           !(memory->flags & CL_MEM_USE_HOST_PTR &&
             model->devices.items[memory->device].shares_host_memory);
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    const struct model *model = state->model;
    const struct memory *memory = &model->memories.items[call->memory];
    if (!could_be_reused(model, memory))
        return;
    struct site_state *site = &state->sites[call_at(model, memory->created_by)->site];
    if (site->process != memory->process)
        site->released = 0;
    site->process = memory->process;
    if (call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        site->released++;
    } else if (site->released) {
        site->released--;
        spare_memory(state->spared, call->memory);
        add_match(&site->matches, model, call,
                  add_lifetime_costs(&site->costs, state->spared, memory));
    }
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state),
                            new_spared_memories(search, true)};
    uint32_t roles = ROLE_BIT(CLTAP_ROLE_CREATE_MEMORY) | ROLE_BIT(CLTAP_ROLE_RELEASE_MEMORY);
    add_visitor(search, (struct visitor){see, state, roles, .skips_routine = true});
    return state;
}

static void propose_site(struct search *search, const struct state *state, uint32_t index)
{
    const struct site_state *site = &state->sites[index];
    const struct matches *matches = &site->matches;
    struct candidate *candidate = propose(search, index, matches->example, matches->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = matches->ns;
    finding->message = PHRASE(
        search,
        "%s buffers of %s were made after an earlier one from this line was released. Making "
        "them took %s, first touching them %s (inferred), and releasing them %s.",
        show_count(matches->count).text, describe_sizes(search, matches),
        show_time(site->costs.create_ns).text, show_time(site->costs.first_touch_ns).text,
        show_time(site->costs.release_ns).text);
    finding->remedy = "reuse the buffers";
    finding->safety = SAFETY_CHECK;
    finding->assumes = "Nothing relies on a new buffer holding zeros, and its next user comes "
                       "after its last in the same queue or by an event.";
    if (site->costs.new_pages_ns) {
        finding->assumes = join_sentences(
            search->model->pool, finding->assumes,
            "No launch shows the kernel's time on a reused buffer, so the saving is rough.");
        finding->message =
            PHRASE(search,
                   "%s Their kernels also had to wait for the system to supply new pages, for an "
                   "estimated %s.",
                   finding->message, show_time(site->costs.new_pages_ns).text);
    }
    add_edit(candidate, index, ACTION_MOVE,
             "Make the buffer once, at the largest size, and reuse it; or keep released buffers "
             "in a pool.");
    advise_sparing(candidate, state->spared, true);
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++)
        if (state->sites[i].matches.count >= LEAST_REMADE_BUFFERS)
            propose_site(search, state, i);
}

const struct rule buffer_churn_rule = {"buffer-churn", begin, conclude};
