/* Lines that go on making events, buffers or other objects that are never released.
 *
 * Many programs leave what they made at the start for their exit to free. That is no leak, so a
 * line must make many, and go on for most of the process's calls once kernels have begun to run.
 */
#include "report/rules/made_objects.h"
#include "report/trace/trace.h"

struct site_state {
    struct matches kept; /* all that it made; then less those that were released */
    size_t first_call;   /* in the latest process, after its first launch */
    bool goes_on;
    enum made_kind kind;
};

struct state {
    const struct model *model;
    struct site_state *sites;
    struct recent_objects recent;
    size_t last_launch; /* one more than the index of the latest launch that is not routine */
    uint64_t unmatched[MADE_KIND_COUNT]; /* destroyed, with their maker forgotten */
};

static void add_made(struct state *state, const struct call *call)
{
    const struct model *model = state->model;
    const struct process *process =
        &model->processes.items[model->threads.items[call->thread].process];
    struct site_state *site = &state->sites[call->site];
    size_t index = call_index(model, call);
    if (state->last_launch > process->first_call) {
        site->first_call = site->first_call > process->first_call ? site->first_call : index;
        site->goes_on |= index - site->first_call > (process->end_call - process->first_call) / 2;
    }
    add_match(&site->kept, model, call, 0);
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    const struct model *model = state->model;
    if (call->role == CLTAP_ROLE_KERNEL) {
        state->last_launch = call_index(model, call) + 1;
        return;
    }
    if (call->role == CLTAP_ROLE_CREATE_MEMORY) {
        if (model->memories.items[call->memory].released_by == NO_CALL)
            add_made(state, call);
        return;
    }
    struct object_call what = object_call_of(model, call);
    const struct call *maker = what.destroys ? maker_of(&state->recent, model, call) : NULL;
    if (maker && state->sites[maker->site].kept.count) {
        state->sites[maker->site].kept.count--;
    } else if (what.destroys) {
        state->unmatched[what.kind]++;
    } else if (what.kind != MADE_NOTHING) {
        state->sites[call->site].kind = what.kind;
        remember_maker(&state->recent, call);
        add_made(state, call);
    }
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    state->model = search->model;
    state->sites = SEARCH_BY_SITE(search, struct site_state);
    add_visitor(search, (struct visitor){see, state,
                                         OBJECT_ROLES | ROLE_BIT(CLTAP_ROLE_CREATE_MEMORY) |
                                             ROLE_BIT(CLTAP_ROLE_KERNEL),
                                         .skips_routine = true});
    return state;
}

/* One line's leak. */
struct leak {
    const char *noun, *release;
    uint64_t count, bytes;
    uint32_t example, site;
};

/* The lines are of one noun, the worst first. A program that never releases its events does so at
 * every line, which is one thing to learn.
 */
static void propose_leak(struct search *search, const struct leak *leaks, size_t lines)
{
    bool has_ended = true;
    EACH (process, search->model->processes)
        has_ended &= process_is_complete(process);
    struct leak all = *leaks;
    for (size_t i = 1; i < lines; i++) {
        all.count += leaks[i].count;
        all.bytes += leaks[i].bytes;
    }
    struct candidate *candidate = propose(search, all.site, all.example, all.count);
    struct finding *finding = &candidate->finding;
    finding->pattern = all.noun;
    finding->severity = SEVERITY_WARNING;
    finding->for_verdict = PHRASE(
        search, "%s %ss from %s%s are %s.", show_count(all.count).text, all.noun,
        line_of(search, all.site),
        lines > 1 ? PHRASE(search, " and %zu other line%s", lines - 1, plural(lines - 1)) : "",
        has_ended ? "never released" : "not released within the trace");
    finding->message =
        PHRASE(search, "%s So the memory that the driver holds grows as the program runs%s.",
               finding->for_verdict,
               all.bytes ? PHRASE(search, ", by %s here", show_bytes(all.bytes).text) : "");
    finding->remedy = PHRASE(search, "release the %ss", all.noun);
    finding->safety = SAFETY_CHECK;
    finding->assumes = PHRASE(search, "The program has no later use for each %s.", all.noun);
    for (size_t i = 0; i < lines; i++)
        add_edit(candidate, leaks[i].site, ACTION_REPLACE,
                 PHRASE(search, "Call %s when each %s has served.", all.release, all.noun));
}

/* Traces of format 1 do not say which event a release is of, so any of them may be this site's. */
static uint64_t leaked_events(const struct model *model, const struct tally *site)
{
    uint64_t released = model->total.events_released ? site->events_released
                                                     : model->functions[CLTAP_clReleaseEvent].calls;
    return site->events_asked - MIN(released, site->events_asked);
}

/* Its count is 0 if the line leaks nothing. */
static struct leak leak_of(const struct state *state, uint32_t index)
{
    const struct model *model = state->model;
    const struct site_state *site = &state->sites[index];
    const struct tally *tally = &model->sites.items[index].tally;
    uint64_t events = leaked_events(model, tally);
    uint64_t kept = site->kept.count - MIN(state->unmatched[site->kind], site->kept.count);
    if (events >= LEAST_LEAKED_EVENTS * model->processes.count && events > tally->events_asked / 2)
        return (struct leak){"event", "clReleaseEvent", events, 0, NO_CALL, index};
    if (kept < LEAST_LEAKED_OBJECTS * model->processes.count || !site->goes_on)
        return (struct leak){0};
    if (site->kind == MADE_NOTHING)
        return (struct leak){"buffer",
                             "clReleaseMemObject, or the free that fits,",
                             kept,
                             site->kept.bytes,
                             site->kept.example,
                             index};
    return (struct leak){
        made_noun(site->kind), release_function(site->kind), kept, 0, site->kept.example, index};
}

static int by_noun_and_count(const void *a, const void *b)
{
    const struct leak *x = a, *y = b;
    int order = strcmp(x->noun, y->noun);
    return order                  ? order
           : x->count != y->count ? COMPARE(y->count, x->count)
                                  : COMPARE(x->site, y->site);
}

static void conclude(struct search *search, void *state)
{
    const struct model *model = search->model;
    /* The releases may lie in the part that is left out. */
    bool is_whole = !model->narrowed;
    EACH (process, model->processes)
        is_whole &= !process->file->is_partial;
    struct leak *leaks = SEARCH_BY_SITE(search, struct leak);
    size_t count = 0;
    for (size_t i = 0; is_whole && i < model->sites.count; i++) {
        leaks[count] = leak_of(state, i);
        if (leaks[count].count && is_silenced(search, i))
            search->findings->silenced++;
        else
            count += leaks[count].count > 0;
    }
    sort_items(leaks, count, sizeof *leaks, by_noun_and_count);
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end == count || strcmp(leaks[end].noun, leaks[first].noun) != 0) {
            propose_leak(search, &leaks[first], end - first);
            first = end;
        }
    }
}

const struct rule leaked_objects_rule = {"leaked-objects", begin, conclude};
