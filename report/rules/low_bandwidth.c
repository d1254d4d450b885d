/* Large transfers that run far below what their device does with the same kind of memory. */
#include "report/rules/rule.h"

enum { CACHE_LINE = 64, MALLOC_ALIGNMENT = 16 };

enum layout { ALIGNED, MISALIGNED, RECTANGULAR, UNTOUCHED, LAYOUT_COUNT };

enum cause { UNEXPLAINED, LIKE_MALLOC, ODD_POINTER, SHORT_ROWS, NEW_PAGES };

/* A site's large transfers of one layout. */
struct group {
    struct matches matches;
    struct samples ns_per_megabyte;
    double bytes_per_ns, quickest_bytes_per_ns, expected_bytes_per_ns;
    enum cost_source source;
    bool is_held_to_best, is_slow;
};

/* The fastest group of aligned transfers seen, by transfer type and size class. */
typedef double best_rates[TRANSFER_TYPE_COUNT][SIZE_CLASS_COUNT];

struct state {
    const struct model *model;
    struct group *groups; /* see group_index */
};

static bool is_match(const struct call *call)
{
    return moves_data(call) && call->bytes >= LARGE_TRANSFER_BYTES && has_measured_service(call);
}

static bool is_image(const struct model *model, const struct call *call)
{
    return model->memories.items[call->memory].kind == CLTAP_MEMORY_IMAGE;
}

static enum layout layout_of(const struct model *model, const struct call *call)
{
    if (call->flags & CALL_NEW_PAGES && call->role == CLTAP_ROLE_READ)
        return UNTOUCHED;
    /* An image's rows are no cause of slowness, so only its pointer counts. */
    if (call->flags & CALL_REGION && !is_image(model, call))
        return RECTANGULAR;
    return call->role != CLTAP_ROLE_COPY && call->host_address % CACHE_LINE ? MISALIGNED : ALIGNED;
}

static size_t group_index(const struct model *model, const struct call *call)
{
    return (size_t)call->site * LAYOUT_COUNT + layout_of(model, call);
}

static enum cause cause_of(const struct model *model, const struct call *call)
{
    enum layout layout = layout_of(model, call);
    if (layout == UNTOUCHED)
        return NEW_PAGES;
    if (layout == MISALIGNED)
        return call->host_address % MALLOC_ALIGNMENT ? ODD_POINTER : LIKE_MALLOC;
    return layout == RECTANGULAR ? SHORT_ROWS : UNEXPLAINED;
}

/* Rates rise with size until caches overflow, so only neighbouring classes compare. */
static double best_nearby(const double *rates, int class)
{
    double best = 0;
    for (int i = MAX(class - 1, 0); i <= MIN(class + 1, SIZE_CLASS_COUNT - 1); i++)
        best = MAX(best, rates[i]);
    return best;
}

static void judge_group(const struct model *model, struct group *group, best_rates *best)
{
    const struct call *example = call_at(model, group->matches.example);
    const struct device *device = call_device(model, example);
    enum transfer_type transfer_type = call_transfer_type(example);
    double mean = (double)group->matches.bytes / group->matches.count;
    double seen = best_nearby(best[example->device][transfer_type], size_class(mean));
    enum cause cause = cause_of(model, example);
    bool has_cause = cause >= ODD_POINTER;
    group->source = device->costs[transfer_type].bandwidth_source;
    group->expected_bytes_per_ns = mean / MAX(transfer_ns(device, transfer_type, mean), 1);
    if (group->source != COST_CALIBRATED && seen > 0) {
        group->source = COST_FITTED;
        group->expected_bytes_per_ns = seen;
        group->is_held_to_best = true;
    } else if (group->source != COST_CALIBRATED && has_cause && cause != SHORT_ROWS) {
        /* With no sound transfer in the trace, a fitted rate is that of the slow ones. */
        group->source = COST_ASSUMED;
        group->expected_bytes_per_ns = ASSUMED_PAGEABLE_BYTES_PER_NS;
    }
    /* Images are laid out anew on the way. */
    bool is_comparable = has_cause || (!is_image(model, example) && group->source != COST_ASSUMED);
    if (!has_cause && device->shares_host_memory)
        is_comparable &=
            group->matches.count >= LEAST_ON_SHARED_MEMORY &&
            group->quickest_bytes_per_ns * SLOW_ON_SHARED_MEMORY <= group->expected_bytes_per_ns;
    /* A rate that was fitted to these same transfers says nothing about them. */
    if (group->source == COST_FITTED && !group->is_held_to_best)
        is_comparable &= device->costs[transfer_type].samples > group->matches.count;
    double factor = has_cause && (group->source != COST_ASSUMED || cause == NEW_PAGES)
                        ? SLOW_WITH_CAUSE
                        : SLOW_WITHOUT_CAUSE;
    group->is_slow = is_comparable && group->bytes_per_ns * factor <= group->expected_bytes_per_ns;
}

static void reach_usual_rate(struct changing *changing, const struct call *call, struct step *step)
{
    if (!is_match(call))
        return;
    const struct group *group =
        (const struct group *)changing->details + group_index(changing->model, call);
    if (group->is_slow)
        step_limit_service(
            step, to_whole(call->bytes / group->expected_bytes_per_ns + call->first_use_ns));
}

static const struct {
    const char *pattern, *seen, *remedy, *edit, *assumes;
} causes[] = {
    [UNEXPLAINED] = {"unexplained", NULL, "reuse the host's memory",
                     "Reuse host memory that has been touched before, keep it on the device's NUMA "
                     "node, and look for other traffic on the link.",
                     "The cause is one of those; the trace does not show which."},
    [LIKE_MALLOC] = {"unexplained",
                     "The memory looks like malloc's: aligned to under 64 bytes, and perhaps new.",
                     "reuse and align the host's memory",
                     "Reuse host memory that has been touched before, and align it to 64 bytes "
                     "(aligned_alloc).",
                     "The cause is one of those; the trace does not show which."},
    [ODD_POINTER] = {"alignment", NULL, "align the host's memory",
                     "Align the host memory to 64 bytes or more (aligned_alloc), and pad what "
                     "precedes the data.",
                     "Nothing else depends on where the data lies."},
    [SHORT_ROWS] = {"rectangle", "They move rectangles, and each row has a cost of its own.",
                    "transfer whole ranges and not rectangles",
                    "Make the rows longer, or keep the data packed on the host and transfer it as "
                    "one range.",
                    "The host's data can be laid out that way."},
    [NEW_PAGES] =
        {"new-pages",
         "The host's pages are new: they had never been touched, so the system supplies each "
         "during the read.",
         "read into memory that has been touched",
         "Keep the host memory and read into it again. If it must be new, touch its pages "
         "beforehand, while the device is busy.",
         "The memory can be reused, or the host has time to touch it."},
};

static void propose_group(struct search *search, const struct state *state,
                          const struct group *group)
{
    const struct matches *matches = &group->matches;
    const struct call *example = call_at(search->model, matches->example);
    struct candidate *candidate = propose(search, example->site, matches->example, matches->count);
    struct finding *finding = &candidate->finding;
    enum cause cause = cause_of(search->model, example);
    unsigned alignment = example->host_address & -example->host_address;
    candidate->at_most_ns = matches->ns;
    candidate->treats_symptom = cause == UNEXPLAINED || cause == LIKE_MALLOC;
    finding->is_upper_bound = cause == NEW_PAGES && matches->count < LEAST_IN_LOOP;
    finding->pattern = causes[cause].pattern;
    finding->message = join_sentences(
        search->model->pool,
        PHRASE(search, "%s ran at %s, where this device does %s (%s).",
               describe_transfers(search, matches), show_rate(group->bytes_per_ns).text,
               show_rate(group->expected_bytes_per_ns).text,
               group->is_held_to_best ? "the best seen" : cost_source_name(group->source)),
        cause == ODD_POINTER
            ? PHRASE(search, "The host pointer is aligned to only %u byte%s, which fits that.",
                     alignment, plural(alignment))
            : causes[cause].seen);
    finding->remedy = causes[cause].remedy;
    finding->safety = SAFETY_CHECK;
    finding->assumes = join_sentences(search->model->pool, causes[cause].assumes,
                                      cost_assumption(search, "The device's rate", group->source));
    add_edit(candidate, example->site, ACTION_REPLACE, causes[cause].edit);
    add_change(candidate, example->site, reach_usual_rate, state->groups);
}

/* A copy's rate turns on the device's cache, so copies are held to their cost line instead. */
static bool sets_the_standard(const struct call *call)
{
    return call->role != CLTAP_ROLE_COPY && !(call->flags & (CALL_REGION | CALL_NEW_PAGES)) &&
           call->host_address % MALLOC_ALIGNMENT == 0;
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    if (!is_match(call))
        return;
    struct group *group = &state->groups[group_index(state->model, call)];
    int64_t ns = MAX(service_ns(call) - to_whole(call->first_use_ns), 1);
    add_match(&group->matches, state->model, call, ns);
    group->ns_per_megabyte.limit = samples_limit(state->model->sites.count);
    samples_add(&group->ns_per_megabyte, to_whole(1e6 * ns / call->bytes));
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_ARRAY(search, struct group,
                                                        search->model->sites.count * LAYOUT_COUNT)};
    add_visitor(search, (struct visitor){see, state, TRANSFER_ROLES, .skips_routine = true});
    return state;
}

static void measure_groups(const struct model *model, struct group *groups, best_rates *best)
{
    for (struct group *group = groups; group < groups + model->sites.count * LAYOUT_COUNT;
         group++) {
        if (!group->matches.count)
            continue;
        const struct call *example = call_at(model, group->matches.example);
        struct spread spread = samples_finish(&group->ns_per_megabyte);
        group->bytes_per_ns = 1e6 / MAX(spread.median, 1);
        group->quickest_bytes_per_ns = 1e6 / MAX(spread.p10, 1);
        double *rate = &best[example->device][call_transfer_type(example)]
                            [size_class(group->matches.bytes / group->matches.count)];
        if (sets_the_standard(example))
            *rate = MAX(*rate, group->bytes_per_ns);
    }
}

static void conclude(struct search *search, void *context)
{
    const struct model *model = search->model;
    const struct state *state = context;
    struct group *groups = state->groups;
    best_rates *best = SEARCH_ARRAY(search, best_rates, model->devices.count);
    measure_groups(model, groups, best);
    for (size_t site = 0; site < model->sites.count; site++) {
        const struct group *slowest = NULL;
        for (enum layout layout = 0; layout < LAYOUT_COUNT; layout++) {
            struct group *group = &groups[site * LAYOUT_COUNT + layout];
            if (group->matches.count)
                judge_group(model, group, best);
            if (group->is_slow && (!slowest || group->matches.ns > slowest->matches.ns))
                slowest = group;
        }
        if (slowest)
            propose_group(search, state, slowest);
    }
}

const struct rule low_bandwidth_rule = {"low-bandwidth", begin, conclude};
