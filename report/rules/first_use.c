/* Compilation and other costs of first use: avoidable when they repeat, else worth knowing. */
#include "report/model/lags.h"
#include "report/rules/rule.h"

struct site_state {
    struct matches repeated;
    int64_t launches_ns; /* the first launches after those builds */
    struct matches once;
    uint64_t releases; /* of the buffers that it made */
};

struct state {
    const struct model *model;
    struct site_state *sites;
    const struct call *rebuild; /* the latest */
    uint32_t *build_sites;      /* by call: for a first launch, 1 more than the site of its build */
    struct site_pairs *launches; /* from the site of a build */
};

/* A line that makes its buffer again and again pays for the first use each time. */
static bool touches_remade_buffer(const struct state *state, const struct call *call)
{
    const struct model *model = state->model;
    for (size_t i = 0; i < access_count(model, call); i++) {
        const struct memory *memory = &model->memories.items[call_access(model, call, i).memory];
        /* A narrowed run may hold a buffer's first use and not its making. */
        if (memory->first_used_by == call_index(model, call) && memory->created_by != NO_CALL &&
            state->sites[call_at(model, memory->created_by)->site].releases >= LEAST_IN_LOOP)
            return true;
    }
    return false;
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    const struct model *model = state->model;
    struct site_state *site = &state->sites[call->site];
    bool repeats = call->flags & CALL_REPEATED_BUILD;
    if (call->role == CLTAP_ROLE_BUILD) {
        add_match(repeats ? &site->repeated : &site->once, model, call, host_ns(call));
        state->rebuild = repeats ? call : state->rebuild;
    } else if (call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        uint32_t created_by = model->memories.items[call->memory].created_by;
        if (created_by != NO_CALL)
            state->sites[call_at(model, created_by)->site].releases++;
    } else if (repeats && state->rebuild) {
        state->build_sites[call_index(model, call)] = state->rebuild->site + 1;
        add_site_pair(state->launches, state->rebuild->site, call->site);
        state->sites[state->rebuild->site].launches_ns += to_whole(call->first_use_ns);
    } else if (call->flags & CALL_FIRST_LAUNCH ||
               (call->flags & CALL_FIRST_TOUCH && !touches_remade_buffer(state, call))) {
        add_match(&site->once, model, call, to_whole(call->first_use_ns));
    }
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state), NULL,
                            SEARCH_BY_CALL(search, uint32_t), new_site_pairs(search)};
    add_visitor(search, (struct visitor){see, state, .skips_routine = true});
    return state;
}

static void skip_rebuilds(struct changing *changing, const struct call *call, struct step *step)
{
    if (!(call->flags & CALL_REPEATED_BUILD))
        return;
    const struct state *state = changing->details;
    if (call->role == CLTAP_ROLE_BUILD)
        step->removed = true;
    else if (state->build_sites[call_index(changing->model, call)] == changing->subject + 1)
        step_skip_first_use(step, to_whole(call->first_use_ns), call_lags(changing->model, call));
}

static void propose_repeats(struct search *search, const struct state *state, uint32_t index)
{
    const struct site_state *site = &state->sites[index];
    const struct matches *builds = &site->repeated;
    struct candidate *candidate = propose(search, index, builds->example, builds->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = builds->ns + site->launches_ns;
    finding->pattern = "rebuild";
    finding->message =
        PHRASE(search,
               "%s build%s made only kernels whose names had been built before. That "
               "took %s, and their first launches %s more than later ones (inferred).",
               show_count(builds->count).text, plural(builds->count), show_time(builds->ns).text,
               show_time(site->launches_ns).text);
    finding->remedy = "build the program once";
    finding->safety = SAFETY_CHECK;
    finding->assumes =
        "Kernels of one name are the same but for constants; a trace holds no source.";
    finding->is_upper_bound = true;
    add_edit(candidate, index, ACTION_MOVE,
             "Build once, and keep the program and its kernels. Pass what varies as a kernel "
             "argument rather than with -D.");
    add_paired_changes(candidate, state->launches, skip_rebuilds, state);
}

/* A program that loads any binary has a cache already. */
static bool could_cache_binaries(const struct model *model)
{
    return model->functions[CLTAP_clCreateProgramWithBinary].calls == 0;
}

static void propose_one_off(struct search *search, const struct site_state *sites)
{
    const struct model *model = search->model;
    int64_t building_ns = 0, using_ns = 0;
    const struct matches *largest = &sites->once;
    for (const struct site_state *site = sites; site < sites + model->sites.count; site++) {
        if (!site->once.count)
            continue;
        *(is_command(call_at(model, site->once.example)) ? &using_ns : &building_ns) +=
            site->once.ns;
        largest = site->once.ns > largest->ns ? &site->once : largest;
    }
    if (building_ns + using_ns <
        MAX(ONE_OFF_FACTOR * search->notable_ns, search->settings->min_saving_ns))
        return;
    const struct call *example = call_at(model, largest->example);
    struct finding *finding =
        &propose(search, example->site, largest->example, largest->count)->finding;
    finding->pattern = "once";
    /* The verdict names compilation then. */
    finding->is_minor =
        search->summary->time.parts[TIME_COMPILATION] >= search->summary->time.total / 2;
    const char *building = PHRASE(search, "%s to build programs", show_time(building_ns).text);
    const char *using = PHRASE(search, "%s for the first use of kernels and buffers (inferred)",
                               show_time(using_ns).text);
    finding->message =
        PHRASE(search, "Paid once, and not part of the steady state: %s%s%s. This line paid %s.",
               building_ns ? building : "", building_ns && using_ns ? ", and " : "",
               using_ns ? using : "", show_time(largest->ns).text);
    finding->advice =
        join_sentences(search->model->pool, "Warm up before you time anything.",
                       could_cache_binaries(model) && building_ns >= search->notable_ns
                           ? "To start sooner, cache the program's binary (CL_PROGRAM_BINARIES)."
                           : NULL);
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++)
        if (state->sites[i].repeated.count)
            propose_repeats(search, state, i);
    if (search->model->sites.count)
        propose_one_off(search, state->sites);
}

const struct rule first_use_rule = {"first-use", begin, conclude};
