/* Calls that are made again for the same result: objects that are made, dropped and made again, and
 * questions whose answer cannot change.
 *
 * A context takes its queues, programs and kernels with it. So while a thread works in a context
 * that it need not have made, all of those that it makes, builds and first launches count as the
 * context's.
 */
#include "report/model/lags.h"
#include "report/rules/made_objects.h"
#include "report/rules/queries.h"

struct site_state {
    struct matches repeats;
    enum made_kind kind;
    uint32_t process;
    uint64_t made, dropped; /* in this process; a dropped one could have served again */
    int64_t release_ns, contents_ns;
};

struct state {
    const struct model *model;
    struct site_state *sites;
    uint32_t *owners;   /* by call: one more than the site whose fix spares it, or 0 */
    uint32_t *contexts; /* by thread: the same, while it works in a needless context */
    struct site_pairs *spared, *releases;
    struct index made; /* each site, with a kernel name or a request, that has been seen */
    struct recent_objects recent;
    struct queries *queries;
};

static void spare(struct state *state, uint32_t site, const struct call *call)
{
    state->owners[call_index(state->model, call)] = site + 1;
    add_site_pair(state->spared, site, call->site);
}

/* Whether the line has made a kernel of this name, or a context or sampler like this, before. */
static bool was_made_before(struct state *state, const struct call *call, enum made_kind kind)
{
    uint64_t key[] = {call->site, kind == MADE_KERNEL  ? call->kernel
                                  : kind == MADE_QUEUE ? 0
                                                       : call->asked_for};
    uint32_t known = state->made.count;
    return index_add(&state->made, key, sizeof key) < known;
}

/* A program may hold a context for each device or a kernel for each buffer, so an object is
 * needless only if an earlier one has been dropped, or if there are very many.
 */
static bool is_repeat(struct state *state, const struct call *call, enum made_kind kind)
{
    struct site_state *site = &state->sites[call->site];
    uint32_t process = state->model->threads.items[call->thread].process;
    if (site->process != process)
        site->made = site->dropped = 0;
    site->process = process;
    site->kind = kind;
    /* Whether two programs are the same is for first-use to say. */
    if (kind == MADE_PROGRAM || !was_made_before(state, call, kind))
        return false;
    if (!site->dropped)
        return ++site->made > (kind == MADE_CONTEXT ? MOST_HELD_CONTEXTS : MOST_HELD_OBJECTS);
    site->dropped--;
    return true;
}

static void see_making(struct state *state, const struct call *call, enum made_kind kind)
{
    uint32_t *context = &state->contexts[call->thread];
    bool repeats = is_repeat(state, call, kind);
    remember_maker(&state->recent, call);
    if (kind == MADE_CONTEXT)
        *context = repeats ? call->site + 1 : 0;
    if (kind != MADE_CONTEXT && *context) {
        state->sites[*context - 1].contents_ns += host_ns(call);
        spare(state, *context - 1, call);
    } else if (repeats) {
        add_match(&state->sites[call->site].repeats, state->model, call, host_ns(call));
        spare(state, call->site, call);
    }
}

static void see_destruction(struct state *state, const struct call *call, enum made_kind kind)
{
    const struct call *maker = maker_of(&state->recent, state->model, call);
    if (!maker)
        return;
    state->sites[maker->site].dropped++;
    uint32_t owner = state->owners[call_index(state->model, maker)];
    if (!owner)
        return;
    state->sites[owner - 1].release_ns += host_ns(call);
    spare(state, owner - 1, call);
    if (maker->site == owner - 1)
        add_site_pair(state->releases, maker->site, call->site);
    if (kind == MADE_CONTEXT)
        state->contexts[call->thread] = 0;
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    uint32_t needless = state->contexts[call->thread];
    if (call->flags & CALL_REPEATED_BUILD && needless) {
        state->sites[needless - 1].contents_ns +=
            is_command(call) ? to_whole(call->first_use_ns) : host_ns(call);
        spare(state, needless - 1, call);
    }
    if (!(ROLE_BIT(call->role) & OBJECT_ROLES))
        return;
    struct object_call what = object_call_of(state->model, call);
    if (what.destroys)
        see_destruction(state, call, what.kind);
    else if (what.kind != MADE_NOTHING)
        see_making(state, call, what.kind);
}

static void free_made(void *state)
{
    index_free(&((struct state *)state)->made);
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    state->model = search->model;
    state->sites = SEARCH_BY_SITE(search, struct site_state);
    state->owners = SEARCH_BY_CALL(search, uint32_t);
    state->contexts = SEARCH_ARRAY(search, uint32_t, search->model->threads.count);
    state->spared = new_site_pairs(search);
    state->releases = new_site_pairs(search);
    state->queries = begin_queries(search);
    at_search_end(search, free_made, state);
    add_visitor(search, (struct visitor){see, state, .skips_routine = true});
    return state;
}

static void keep_object(struct changing *changing, const struct call *call, struct step *step)
{
    const struct state *state = changing->details;
    if (is_command(call) && !(call->flags & CALL_REPEATED_BUILD))
        return;
    if (state->owners[call_index(changing->model, call)] != changing->subject + 1)
        return;
    if (is_command(call))
        step_skip_first_use(step, to_whole(call->first_use_ns), call_lags(changing->model, call));
    else
        step->removed = true;
}

static const struct {
    const char *advice, *assumes;
} fixes[MADE_KIND_COUNT] = {
    [MADE_CONTEXT] = {"Make the context once and keep it, with its queues, programs and kernels.",
                      "Each context is for the same devices, and builds the same programs."},
    [MADE_QUEUE] = {"Make the queue once and keep it. Keep each wait for it, too.",
                    "Each queue is for the same device and properties, and none is used beside "
                    "another from this line."},
    [MADE_KERNEL] = {"Make the kernel once and keep it; set its arguments before each launch.",
                     "Each comes from the same program, and no two threads share the kept one."},
    [MADE_SAMPLER] = {"Make the sampler once and keep it.", "Each has the same settings."},
};

static void propose_site(struct search *search, const struct state *state, uint32_t index)
{
    const struct site_state *site = &state->sites[index];
    const struct matches *repeats = &site->repeats;
    const char *noun = made_noun(site->kind);
    struct candidate *candidate = propose(search, index, repeats->example, repeats->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = repeats->ns + site->release_ns + site->contents_ns;
    candidate->always_shown = repeats->count >= REPEATS_ALWAYS_SHOWN;
    finding->pattern = noun;
    finding->message = PHRASE(
        search,
        "This line made %s %ss where an earlier one could have served. Making them took %s, "
        "and releasing them %s.%s",
        show_count(repeats->count).text, noun, show_time(repeats->ns).text,
        show_time(site->release_ns).text,
        site->contents_ns ? PHRASE(search, " Making and building their contents again took %s.",
                                   show_time(site->contents_ns).text)
                          : "");
    finding->remedy = PHRASE(search, "keep the %s", noun);
    finding->safety = SAFETY_CHECK;
    finding->assumes = fixes[site->kind].assumes;
    add_edit(candidate, index, ACTION_MOVE, fixes[site->kind].advice);
    EACH (pair, state->releases->list)
        if (pair->from == index)
            add_edit(candidate, pair->to, ACTION_MOVE,
                     PHRASE(search, "Release the %s once, at the end.", noun));
    add_paired_changes(candidate, state->spared, keep_object, state);
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++)
        if (state->sites[i].repeats.count >= LEAST_REPEATED_OBJECTS)
            propose_site(search, state, i);
    propose_queries(search, state->queries);
}

const struct rule repeated_call_rule = {"repeated-call", begin, conclude};
