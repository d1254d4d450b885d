/* Data that moves when a buffer is made from host memory, first used or mapped. */
#include "report/rules/lifetimes.h"
#include "report/rules/rule.h"

#include <CL/cl.h>

struct site_state {
    uint64_t repeats;  /* buffers made from the same host memory as an earlier one */
    int64_t spared_ns; /* what the avoidable ones cost */
    uint64_t maps;
    uint64_t pinning_maps; /* the one map of a CL_MEM_ALLOC_HOST_PTR buffer */
    uint64_t two_way_maps; /* that fetch the range and write it back */
};

struct state {
    const struct model *model;
    struct site_state *sites;
    struct spared_memories *spared;
    bool *was_mapped;     /* by memory */
    struct index sources; /* the host memory that each site has made buffers from */
};

/* A copy is avoidable where the device shares the host's memory, or has been sent it before. */
static void see_creation(struct state *state, const struct call *call)
{
    const struct model *model = state->model;
    const struct memory *memory = &model->memories.items[call->memory];
    struct site_state *site = &state->sites[call->site];
    enum implicit_kind kind = implicit_kind_of(model, call);
    bool is_shared = model->devices.items[memory->device].shares_host_memory;
    if (kind == IMPLICIT_NONE || (kind == IMPLICIT_USE && is_shared))
        return;
    uint64_t key[] = {call->site, memory->process, memory->host_address, memory->bytes};
    uint32_t known = state->sources.count;
    bool repeats = index_add(&state->sources, key, sizeof key) < known;
    site->repeats += repeats;
    if (repeats || is_shared) {
        spare_memory(state->spared, call->memory);
        site->spared_ns += add_lifetime_costs(&(struct lifetime_costs){0}, state->spared, memory);
    }
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    if (call->role == CLTAP_ROLE_CREATE_MEMORY) {
        see_creation(state, call);
        return;
    }
    struct site_state *site = &state->sites[call->site];
    site->maps++;
    site->pinning_maps += !state->was_mapped[call->memory] &&
                          state->model->memories.items[call->memory].flags & CL_MEM_ALLOC_HOST_PTR;
    site->two_way_maps += call->flags & CALL_MAP_WRITE && !(call->flags & CALL_MAP_INVALIDATE);
    state->was_mapped[call->memory] = true;
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){
        .model = search->model,
        .sites = SEARCH_BY_SITE(search, struct site_state),
        .spared = new_spared_memories(search, false),
        .was_mapped = SEARCH_BY_MEMORY(search, bool),
    };
    uint32_t roles = ROLE_BIT(CLTAP_ROLE_CREATE_MEMORY) | ROLE_BIT(CLTAP_ROLE_MAP);
    add_visitor(search, (struct visitor){see, state, roles, .skips_routine = true});
    return state;
}

static void describe_maps(struct search *search, const struct implicit_transfers *maps,
                          const struct site_state *site, struct finding *finding)
{
    const struct call *first = call_at(search->model, maps->first_call);
    const char *moves = "On this device a map reads the range, and an unmap writes it back.";
    finding->advice = "Map only the range that is needed, and with CL_MAP_READ alone to read it.";
    if (maps->shares_host_memory) {
        bool is_on_host = search->model->memories.items[first->memory].flags &
                          (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR);
        moves = "This device shares the host's memory, so they need not copy.";
        finding->advice = is_on_host ? "Nothing, unless these calls are slow for their size."
                                     : "If they are slow, make the buffer with "
                                       "CL_MEM_ALLOC_HOST_PTR.";
    } else if (!site->two_way_maps) {
        moves = first->flags & CALL_MAP_INVALIDATE ? "On this device the unmap writes the range."
                                                   : "On this device a map reads the range.";
        finding->advice = "Map only the range that is needed.";
    }
    finding->message = PHRASE(search, "%s %s%s of %s in all took %s. %s",
                              show_count(maps->count).text, maps->kind_name, plural(maps->count),
                              show_bytes(maps->bytes).text, show_time(maps->call_ns).text, moves);
}

/* Returns a sentence to add to the message, or NULL. */
static const char *advise_on_creations(struct search *search, const struct state *state,
                                       const struct implicit_transfers *made,
                                       struct candidate *candidate)
{
    const struct site_state *site = &state->sites[made->site];
    struct finding *finding = &candidate->finding;
    if (made->shares_host_memory && made->kind == IMPLICIT_COPY) {
        finding->remedy = "let the device use the host's memory";
        finding->safety = SAFETY_CHECK;
        finding->assumes = "The host's memory can stay as it is while the buffer lives, and may "
                           "take what kernels write to the buffer.";
        add_edit(candidate, made->site, ACTION_REPLACE,
                 "Use CL_MEM_USE_HOST_PTR with memory aligned to 4096 bytes; or "
                 "CL_MEM_ALLOC_HOST_PTR, and fill the buffer through a map.");
        advise_sparing(candidate, state->spared, false);
        return "This device shares the host's memory, so the copy is avoidable.";
    }
    if (made->shares_host_memory) {
        finding->advice = "Keep the memory aligned to 4096 bytes and its size a multiple of 64, or "
                          "the driver may copy it after all.";
        return "This device shares the host's memory, so it need not copy.";
    }
    if (!site->repeats) {
        finding->advice = "To choose when the data moves, and to time it, make the buffer without "
                          "a host pointer and write to it.";
        return NULL;
    }
    finding->remedy = "make the buffer once";
    finding->safety = SAFETY_CHECK;
    finding->assumes = "The host's data is the same each time, and no kernel changes the buffer.";
    finding->is_upper_bound = true;
    add_edit(candidate, made->site, ACTION_MOVE,
             "Make the buffer once and keep it; write to it only when the data changes.");
    advise_sparing(candidate, state->spared, true);
    return PHRASE(search, "%s came from the same host memory as an earlier one.",
                  show_count(site->repeats).text);
}

static const char *describe_creations(struct search *search, const struct implicit_transfers *made)
{
    const char *first_use =
        made->first_use_ns == UNMEASURED
            ? "no command used them"
            : PHRASE(search, "first use took %s longer than later uses (inferred)",
                     show_time(made->first_use_ns).text);
    return PHRASE(search, "%s buffer%s made with CL_MEM_%s, %s in all: creation took %s, and %s.",
                  show_count(made->count).text, plural(made->count), made->kind_name,
                  show_bytes(made->bytes).text, show_time(made->call_ns).text, first_use);
}

static void conclude(struct search *search, void *context)
{
    struct state *state = context;
    size_t shown = 0;
    index_free(&state->sources);
    EACH (implicit, search->summary->implicit) {
        struct site_state *site = &state->sites[implicit->site];
        bool is_map = implicit->kind == IMPLICIT_MAP;
        bool is_notable = implicit->call_ns + implicit->first_use_ns >= search->notable_ns;
        bool is_shown =
            !(is_map && site->pinning_maps == site->maps) &&
            (is_notable || (shown < IMPLICIT_ALWAYS_SHOWN && implicit->bytes > FIXED_SMALL_BYTES));
        if (!is_shown && !site->spared_ns)
            continue;
        struct candidate *candidate =
            propose(search, implicit->site, implicit->first_call, implicit->count);
        shown += is_shown;
        candidate->always_shown = is_shown;
        candidate->at_most_ns = site->spared_ns;
        candidate->finding.is_minor = !is_notable && site->spared_ns < search->notable_ns;
        candidate->finding.pattern = implicit->kind_name;
        if (is_map)
            describe_maps(search, implicit, site, &candidate->finding);
        else
            candidate->finding.message =
                join_sentences(search->model->pool, describe_creations(search, implicit),
                               advise_on_creations(search, state, implicit, candidate));
        /* A line may make buffers of both kinds, and gets one finding with a saving. */
        site->spared_ns = site->repeats = 0;
    }
}

const struct rule implicit_transfer_rule = {"implicit-transfer", begin, conclude};
