/* Data that need not cross the link: one value that a fill could write, contents that take turns in
 * a buffer, and bytes that a map fetches only to have them overwritten.
 */
#include "report/model/lags.h"
#include "report/rules/rule.h"

#include <CL/cl.h>
#include <stdlib.h>

enum pattern { NEEDED, CONSTANT, CYCLING, SUSPECTED, FETCH, PATTERN_COUNT };

/* What a write sends, as far as the trace tells, and to which buffer. */
struct content_key {
    uint64_t hash_or_address;
    uint64_t bytes;
    uint32_t memory;
    bool has_returned;
};

struct site_state {
    struct matches matches[PATTERN_COUNT];
    ARRAY(struct content_key) contents;
    size_t last; /* of those */
    uint64_t returning_bytes;
    uint32_t returning;
};

struct state {
    const struct model *model;
    struct site_state *sites;
    uint8_t *patterns; /* by call */
};

static enum pattern follow_contents(struct state *state, const struct call *call)
{
    struct site_state *site = &state->sites[call->site];
    bool is_hashed = call->flags & CALL_HASHED;
    uint64_t sent =
        is_hashed ? state->model->hashes[call_index(state->model, call)] : call->host_address;
    size_t last = site->last;
    EACH (known, site->contents) {
        if (known->hash_or_address != sent || known->bytes != call->bytes ||
            known->memory != call->memory)
            continue;
        site->last = known - site->contents.items;
        /* The same bytes twice running are for redundant-transfer. */
        if (site->last == last || site->contents.items[last].memory != call->memory)
            return NEEDED;
        site->returning += !known->has_returned;
        site->returning_bytes += known->has_returned ? 0 : call->bytes;
        known->has_returned = true;
        return is_hashed ? CYCLING : SUSPECTED;
    }
    if (site->contents.count < MAX_CYCLING_CONTENTS) {
        site->last = site->contents.count;
        *APPEND(site->contents) = (struct content_key){sent, call->bytes, call->memory, false};
    }
    return NEEDED;
}

static enum pattern pattern_of(struct state *state, const struct call *call)
{
    const struct device *device = call_device(state->model, call);
    if (call->bytes < LEAST_NEEDLESS_BYTES)
        return NEEDED;
    /* Nobody pins memory and streams it just to clear a buffer: that constant is a test's input. */
    bool streams = (call->flags & (CALL_PINNED | CALL_WAITS)) == CALL_PINNED;
    if (call->role == CLTAP_ROLE_WRITE)
        return call->flags & CALL_LOOKS_CONSTANT && !streams ? CONSTANT
                                                             : follow_contents(state, call);
    uint32_t access = call->flags & (CALL_MAP_READ | CALL_MAP_WRITE | CALL_MAP_INVALIDATE);
    /* A buffer that has never been used holds nothing to fetch. */
    return access == CALL_MAP_WRITE && !device->shares_host_memory && !is_first_use(call) ? FETCH
                                                                                          : NEEDED;
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    enum pattern pattern = pattern_of(state, call);
    if (pattern == NEEDED)
        return;
    state->patterns[call_index(state->model, call)] = pattern;
    add_match(&state->sites[call->site].matches[pattern], state->model, call,
              MAX(service_ns(call), host_ns(call)));
}

static void free_contents(void *context)
{
    struct state *state = context;
    for (size_t i = 0; i < state->model->sites.count; i++)
        free(state->sites[i].contents.items);
}

static void *begin(struct search *search)
{
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){search->model, SEARCH_BY_SITE(search, struct site_state),
                            SEARCH_BY_CALL(search, uint8_t)};
    at_search_end(search, free_contents, state);
    add_visitor(search,
                (struct visitor){see, state, ROLE_BIT(CLTAP_ROLE_WRITE) | ROLE_BIT(CLTAP_ROLE_MAP),
                                 .skips_routine = true});
    return state;
}

static bool has_pattern(const struct changing *changing, const struct call *call,
                        enum pattern pattern)
{
    const struct state *state = changing->details;
    return call->bytes >= LEAST_NEEDLESS_BYTES &&
           state->patterns[call_index(changing->model, call)] == pattern;
}

static void fill_instead(struct changing *changing, const struct call *call, struct step *step)
{
    if (!has_pattern(changing, call, CONSTANT))
        return;
    const struct device *device = call_device(changing->model, call);
    const struct curve *fill = known_curve(device->calibration, device->profile, EXTRA_FILL);
    int64_t first_use_ns = to_whole(call->first_use_ns);
    int64_t ns =
        fill ? curve_ns(fill, call->bytes) : transfer_ns(device, TRANSFER_COPY, call->bytes);
    step_limit_service(step, ns + first_use_ns);
    step->host_ns = MIN(step->host_ns, call_lags(changing->model, call)->enqueue_ns + first_use_ns);
    step_stop_waiting(step, call);
}

static void keep_on_device(struct changing *changing, const struct call *call, struct step *step)
{
    step->removed |= has_pattern(changing, call, CYCLING);
}

/* On some drivers a map that invalidates is no quicker, so a measurement counts where there is one.
 */
static void invalidate(struct changing *changing, const struct call *call, struct step *step)
{
    if (!has_pattern(changing, call, FETCH))
        return;
    const struct device *device = call_device(changing->model, call);
    bool is_pinned = changing->model->memories.items[call->memory].flags & CL_MEM_ALLOC_HOST_PTR;
    const struct curve *before =
        known_curve(device->calibration, device->profile,
                    is_pinned ? EXTRA_MAP_WRITE_PINNED : EXTRA_MAP_WRITE_PAGEABLE);
    const struct curve *after =
        known_curve(device->calibration, device->profile,
                    is_pinned ? EXTRA_MAP_INVALIDATE_PINNED : EXTRA_MAP_INVALIDATE_PAGEABLE);
    const struct lags *lags = call_lags(changing->model, call);
    int64_t ns = lags->issue_ns + lags->wake_ns;
    if (before && after)
        ns = MAX(ns,
                 service_ns(call) - curve_ns(before, call->bytes) + curve_ns(after, call->bytes));
    step_limit_service(step, ns);
}

static void describe_constant(struct search *search, struct candidate *candidate,
                              const struct matches *matches)
{
    const struct model *model = search->model;
    struct finding *finding = &candidate->finding;
    const struct call *example = call_at(model, matches->example);
    enum cltap_memory_kind kind = model->memories.items[example->memory].kind;
    const char *fill = kind == CLTAP_MEMORY_IMAGE ? "clEnqueueFillImage"
                       : kind == CLTAP_MEMORY_SVM ? "clEnqueueSVMMemFill"
                       : kind > CLTAP_MEMORY_SVM  ? "clEnqueueMemFillINTEL"
                                                  : "clEnqueueFillBuffer";
    bool is_all = matches->count == model->sites.items[finding->site].tally.commands;
    finding->pattern = "constant";
    finding->message =
        PHRASE(search, "%s sent one constant value, wherever it was sampled: %s in all.",
               describe_transfers(search, matches), show_bytes(matches->bytes).text);
    finding->remedy = "fill the buffer on the device";
    finding->assumes =
        "All of the data is that value; cltap looked at 4 KiB of each write, spread over it.";
    add_edit(candidate, finding->site, ACTION_REPLACE,
             PHRASE(search, "Use %s with that value%s.", fill,
                    is_all ? "" : ", for these writes only: the line sends other data too"));
    add_change(candidate, finding->site, fill_instead, NULL);
}

static void describe_cycling(struct search *search, struct candidate *candidate,
                             const struct site_state *site)
{
    struct finding *finding = &candidate->finding;
    finding->pattern = "cycling";
    finding->message = PHRASE(search,
                              "%s sent bytes that this line had sent to the same buffer before: "
                              "%u contents take turns in it.",
                              describe_transfers(search, &site->matches[CYCLING]), site->returning);
    finding->remedy = "keep each content on the device";
    finding->assumes =
        PHRASE(search, "The device has room for all of them, %s, and no kernel changes them.",
               show_bytes(site->returning_bytes).text);
    add_edit(candidate, finding->site, ACTION_MOVE,
             "Write each content once, to a buffer of its own, and give the kernel the one that it "
             "needs.");
    add_change(candidate, finding->site, keep_on_device, NULL);
}

static void describe_fetch(struct search *search, struct candidate *candidate,
                           const struct matches *matches)
{
    struct finding *finding = &candidate->finding;
    const struct device *device =
        call_device(search->model, call_at(search->model, matches->example));
    bool is_measured =
        known_curve(device->calibration, device->profile, EXTRA_MAP_INVALIDATE_PAGEABLE);
    finding->pattern = "fetch";
    finding->message = PHRASE(
        search, "%s are only for writing, yet each first fetches the buffer's bytes: %s in all.",
        describe_transfers(search, matches), show_bytes(matches->bytes).text);
    finding->remedy = "map without fetching";
    finding->is_upper_bound = !is_measured;
    finding->assumes = join_sentences(
        search->model->pool, "The host overwrites the whole mapped range.",
        is_measured
            ? NULL
            : "On some drivers the other flag is no quicker; 'cltap calibrate' measures it.");
    add_edit(candidate, finding->site, ACTION_REPLACE,
             "Map with CL_MAP_WRITE_INVALIDATE_REGION in place of CL_MAP_WRITE.");
    add_change(candidate, finding->site, invalidate, NULL);
}

static void suggest_hashing(struct search *search, uint32_t index, const struct site_state *site)
{
    const struct matches *matches = &site->matches[SUSPECTED];
    struct finding *finding = &propose(search, index, matches->example, matches->count)->finding;
    finding->pattern = "suspected";
    finding->message = PHRASE(
        search, "%s took %s, and come from %u places in host memory that take turns in one buffer.",
        describe_transfers(search, matches), show_time(matches->ns).text, site->returning);
    finding->advice =
        "Record with --hash to see whether the same contents are sent again and again.";
}

static void propose_site(struct search *search, const struct state *state, uint32_t index)
{
    const struct site_state *site = &state->sites[index];
    const struct matches *matches = site->matches;
    bool is_possible[PATTERN_COUNT] = {
        [CONSTANT] = matches[CONSTANT].count > 0,
        [CYCLING] = site->returning >= 2 && matches[CYCLING].count >= LEAST_IN_LOOP,
        [FETCH] = matches[FETCH].count >= LEAST_IN_LOOP,
    };
    enum pattern best = NEEDED;
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        best = is_possible[pattern] && matches[pattern].ns > matches[best].ns ? pattern : best;
    if (best == NEEDED) {
        if (site->returning >= LEAST_SUSPECTED_PLACES &&
            matches[SUSPECTED].ns >= search->settings->warning_share * search->summary->span_ns)
            suggest_hashing(search, index, site);
        return;
    }
    struct candidate *candidate =
        propose(search, index, matches[best].example, matches[best].count);
    candidate->at_most_ns = matches[best].ns;
    candidate->finding.safety = SAFETY_CHECK;
    if (best == CONSTANT)
        describe_constant(search, candidate, &matches[best]);
    else if (best == CYCLING)
        describe_cycling(search, candidate, site);
    else
        describe_fetch(search, candidate, &matches[best]);
    candidate->changes.items->details = state;
}

static void conclude(struct search *search, void *state)
{
    for (size_t i = 0; i < search->model->sites.count; i++)
        propose_site(search, state, i);
}

const struct rule needless_transfer_rule = {"needless-transfer", begin, conclude};
