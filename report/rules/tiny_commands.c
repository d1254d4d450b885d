/* Floods of launches, markers and barriers, each of which costs more to send than to run. */
#include "report/model/graph.h"
#include "report/model/lags.h"
#include "report/rules/rule.h"

#include <CL/cl.h>

struct site_state {
    struct matches tiny;
    uint64_t runs, last_wait; /* a run is this line's commands between two waits of the host */
    const struct call *last;
    /* Of launches that follow one of the same kernel from this line, with no other between. */
    uint64_t slices; /* at another offset */
    uint64_t
        mergeable; /* those, those with other arguments, and those that one work-group could do */
    uint64_t timers, unused_events;
    int64_t device_ns;
};

struct state {
    const struct model *model;
    struct site_state *sites;
    uint64_t waits;
    const struct call *last_launch;
};

static const struct shape *shape_of(const struct model *model, const struct call *call)
{
    return &model->shapes.items[call->shape];
}

static bool is_tiny_launch(const struct model *model, const struct call *call)
{
    return device_ns(call) <= MAX_TINY_COMMAND_NS &&
           shape_work_items(shape_of(model, call)) <= MAX_TINY_WORK_ITEMS;
}

static bool has_wait_list(const struct model *model, const struct call *call)
{
    struct edges edges = call_edges(model, call);
    EACH (edge, edges)
        if (edge->kind == EDGE_WAIT_LIST)
            return true;
    return call->flags & CALL_WAITS_UNKNOWN;
}

/* An in-order queue keeps its order anyway, so there one matters only by its events. */
static bool orders_nothing(const struct model *model, const struct call *call)
{
    return call->queue && !model->queues.items[call->queue].out_of_order &&
           !(call->flags & (CALL_AWAITED | CALL_STATUS_QUERIED)) && !has_wait_list(model, call);
}

static bool is_match(const struct model *model, const struct call *call)
{
    return call->role == CLTAP_ROLE_KERNEL ? is_tiny_launch(model, call)
                                           : orders_nothing(model, call);
}

static void compare_launches(const struct model *model, struct site_state *site,
                             const struct call *call, const struct call *last)
{
    const struct shape *shape = shape_of(model, call);
    /* Of very many offsets, the later ones are not kept: such a shape has no sizes. */
    bool is_slice = shape->dimensions ? memcmp(shape->offset, shape_of(model, last)->offset,
                                               sizeof shape->offset) != 0
                                      : site->slices > site->tiny.count / 2;
    site->slices += is_slice;
    site->mergeable += is_slice || call->shape != last->shape || call->bindings != last->bindings ||
                       shape_work_items(shape) <= LARGEST_WORK_GROUP;
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    const struct model *model = state->model;
    state->waits += (call->flags & CALL_WAITS) != 0;
    const struct call *last = state->last_launch;
    state->last_launch = call->role == CLTAP_ROLE_KERNEL ? call : last;
    if (call->role < CLTAP_ROLE_KERNEL || call->role > CLTAP_ROLE_BARRIER || !is_match(model, call))
        return;
    struct site_state *site = &state->sites[call->site];
    const struct lags *lags = call_lags(model, call);
    site->runs += !site->last || site->last_wait != state->waits;
    site->last_wait = state->waits;
    site->device_ns += device_ns(call);
    add_match(&site->tiny, model, call,
              host_ns(call) + call->quick_ns + MAX(service_ns(call), lags->follow_ns));
    if (call->role != CLTAP_ROLE_KERNEL) {
        site->timers += (call->flags & CALL_STAMPS_QUERIED) != 0;
        site->unused_events +=
            (call->flags & (CALL_EVENT_ASKED | CALL_STAMPS_QUERIED)) == CALL_EVENT_ASKED;
    } else if (last && last->site == call->site && last->kernel == call->kernel) {
        compare_launches(model, site, call, last);
    }
    site->last = call;
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state), 0, NULL};
    add_visitor(search, (struct visitor){see, state, .roles = 0});
    return state;
}

static bool are_slices(const struct site_state *site)
{
    return site->slices > site->tiny.count / 2;
}

/* What is left of a launch's time once it is part of a larger one. Slices run side by side on a
 * GPU. */
static int64_t work_ns(const struct model *model, const struct call *call, bool is_slice)
{
    const struct device *device = call_device(model, call);
    if (device->type & CL_DEVICE_TYPE_CPU)
        return device_ns(call);
    double room = (double)MAX(device->compute_units, 1) * WORK_ITEMS_OF_UNIT;
    double items = shape_work_items(shape_of(model, call));
    return is_slice ? to_whole(device_ns(call) * MIN(items / room, 1))
                    : MAX(device_ns(call) - EMPTY_KERNEL_NS, 0);
}

/* One launch of each run stays as it is, and the others add only their work to it. */
static void merge_launches(struct changing *changing, const struct call *call, struct step *step)
{
    const struct site_state *site = changing->details;
    if (call->role != CLTAP_ROLE_KERNEL || !is_tiny_launch(changing->model, call) ||
        changing->carried[0]++ % (int64_t)(site->tiny.count / site->runs) == 0 ||
        is_first_use(call))
        return;
    step->gap_ns -= clamp(call->quick_ns, 0, step->gap_ns);
    step->host_ns = step->follow_ns = step->delay_ns = 0;
    step->device_ns = MIN(step->device_ns, work_ns(changing->model, call, are_slices(site)));
}

static void propose_launches(struct search *search, struct candidate *candidate,
                             const struct site_state *site)
{
    const struct model *model = search->model;
    const struct call *example = call_at(model, site->tiny.example);
    struct finding *finding = &candidate->finding;
    finding->message = PHRASE(
        search, "%s launches of kernel %s, with some %s work-items each, come about %s in a row.%s",
        show_count(site->tiny.count).text, model->kernels.items[example->kernel].name,
        show_count(shape_work_items(shape_of(model, example))).text,
        show_count(site->tiny.count / site->runs).text,
        example->flags & CALL_TIMED
            ? PHRASE(search, " Each runs for about %s, which is mostly the cost of any launch.",
                     show_time(site->device_ns / site->tiny.count).text)
            : "");
    finding->remedy = "merge the tiny launches";
    if (are_slices(site)) {
        finding->pattern = "slices";
        finding->safety = SAFETY_CHECK;
        finding->assumes =
            "The launches differ only in their offset, and none needs the results of "
            "another in its row.";
        add_edit(candidate, finding->site, ACTION_MERGE,
                 "Launch once over the whole range, in place of once for each offset.");
    } else {
        finding->pattern = "launches";
        finding->safety = SAFETY_REDESIGN;
        finding->is_upper_bound = true;
        finding->assumes = "The work of a row of launches can be done in one.";
        add_edit(candidate, finding->site, ACTION_MERGE,
                 "Do more in each launch: give independent items a dimension of the work size, or "
                 "move the loop into the kernel if one work-group can do it all.");
    }
    add_change(candidate, finding->site, merge_launches, site);
}

static void remove_command(struct changing *changing, const struct call *call, struct step *step)
{
    step->removed |= is_command(call) && orders_nothing(changing->model, call);
}

static void propose_markers(struct search *search, struct candidate *candidate,
                            const struct site_state *site)
{
    struct finding *finding = &candidate->finding;
    const char *noun = role_name(call_at(search->model, site->tiny.example)->role);
    finding->pattern = PHRASE(search, "%ss", noun);
    finding->message =
        PHRASE(search, "%s %ss go to an in-order queue, which keeps its order without them. %s",
               show_count(site->tiny.count).text, noun,
               site->timers ? "The program reads their times." : "Nothing waits for them.");
    finding->remedy = PHRASE(search, "remove the %ss", noun);
    finding->safety = site->timers || site->unused_events ? SAFETY_CHECK : SAFETY_SAFE;
    if (site->timers)
        finding->assumes = "The program can do with the time of a whole batch.";
    else if (site->unused_events)
        finding->assumes = "No callback is set on their events.";
    add_edit(candidate, finding->site, site->timers ? ACTION_MOVE : ACTION_REMOVE,
             site->timers ? "Time a whole batch, with one marker at each end."
                          : PHRASE(search, "Remove the %s.", noun));
    add_change(candidate, finding->site, remove_command, NULL);
}

static void conclude(struct search *search, void *context)
{
    const struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++) {
        const struct site_state *site = &state->sites[i];
        uint64_t count = site->tiny.count, commands = search->model->sites.items[i].tally.commands;
        if (count < LEAST_TINY_COMMANDS)
            continue;
        bool launches = site->last->role == CLTAP_ROLE_KERNEL;
        /* A line can be removed only if none of its markers is needed. */
        if (launches ? site->mergeable < commands / 2 || count < LEAST_LAUNCHES_IN_ROW * site->runs
                     : count < commands)
            continue;
        struct candidate *candidate = propose(search, i, site->tiny.example, count);
        candidate->at_most_ns = site->tiny.ns;
        (launches ? propose_launches : propose_markers)(search, candidate, site);
    }
}

const struct rule tiny_commands_rule = {"tiny-commands", begin, conclude};
