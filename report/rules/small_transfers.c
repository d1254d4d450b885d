/* Transfers that are mostly latency.
 *
 * A burst is a run of them from one line, with nothing between that could use the data: it can
 * become one transfer. Where a kernel follows each, merging them means batching the loop's steps.
 */
#include "report/model/lags.h"
#include "report/rules/feedback.h"
#include "report/rules/purposes.h"
#include "report/rules/sequence.h"

enum mark { NOT_SMALL, MERGES_INTO_NEXT, ENDS_BURST };
enum pattern { ADJACENT, STRIDED, REPEATED, SCATTERED, SCALAR, READ_BACK, PER_STEP, PATTERN_COUNT };

struct site_state {
    struct matches matches;
    uint64_t pairs[SCATTERED + 1]; /* of neighbours in a burst, by how they lie */
    uint64_t bursts, moves;        /* `moves`: bursts that begin at another offset than the last */
    uint32_t burst_starts[3];
    const struct call *last;
    uint64_t last_launches, last_stride;
    bool is_needed_at_once; /* as --watch saw */
    bool is_interleaved;    /* some other command used the buffer within a burst */
    enum pattern pattern;
};

struct memory_state {
    uint32_t last_use;
    uint8_t last_role; /* of a transfer */
    bool is_read_back;
};

struct state {
    const struct model *model;
    uint64_t small_bytes; /* as the user set it, or 0 */
    uint8_t *marks;       /* by call */
    struct site_state *sites;
    uint64_t *launches;                      /* by thread */
    struct memory_state *memories;           /* by root */
    uint64_t (*limits)[TRANSFER_TYPE_COUNT]; /* of "small", by device */
};

static const struct cost_line *cost_line_of(const struct model *model, const struct call *call)
{
    return &call_device(model, call)->costs[call_transfer_type(call)];
}

static struct memory_state *memory_of(const struct state *state, const struct call *call)
{
    return &state->memories[state->model->memories.items[call->memory].root];
}

static enum pattern how_they_lie(struct site_state *site, const struct call *call)
{
    const struct call *last = site->last;
    uint64_t stride = call->offset - last->offset, last_stride = site->last_stride;
    site->last_stride = stride;
    if (call->memory != last->memory || call->flags & CALL_REGION)
        return SCATTERED;
    if (stride == last->bytes || stride == -call->bytes)
        return ADJACENT;
    if (stride == 0)
        return REPEATED;
    bool are_apart = MIN(stride, -stride) > call->bytes;
    return are_apart && call->bytes == last->bytes && (stride == last_stride || !last_stride)
               ? STRIDED
               : SCATTERED;
}

static bool continues_burst(const struct state *state, const struct site_state *site,
                            const struct call *call)
{
    return site->last && site->last->thread == call->thread && site->last->queue == call->queue &&
           site->last_launches == state->launches[call->thread] &&
           memory_of(state, site->last)->last_role == call->role;
}

static void note_small(struct state *state, const struct call *call)
{
    const struct model *model = state->model;
    struct site_state *site = &state->sites[call->site];
    if (continues_burst(state, site, call)) {
        site->pairs[how_they_lie(site, call)]++;
        site->is_interleaved |=
            memory_of(state, site->last)->last_use != call_index(model, site->last);
        state->marks[call_index(model, site->last)] = MERGES_INTO_NEXT;
    } else {
        if (site->bursts < COUNT_OF(site->burst_starts))
            site->burst_starts[site->bursts] = call_index(model, call);
        site->bursts++;
        site->moves += site->last && site->last->offset != call->offset;
        site->last_stride = 0;
    }
    state->marks[call_index(model, call)] = ENDS_BURST;
    /* Removing a wait lets host work overlap too, so all of its time may count. */
    add_match(&site->matches, model, call,
              host_ns(call) + service_ns(call) + call_lags(model, call)->wake_ns);
    site->is_needed_at_once |=
        call->role == CLTAP_ROLE_READ && call->host_use & CLTAP_HOST_TOUCHED_BEFORE_WAIT;
    site->last = call;
    site->last_launches = state->launches[call->thread];
}

static void see(void *context, const struct call *call)
{
    struct state *state = context;
    const struct model *model = state->model;
    state->launches[call->thread] += computes(call);
    if (moves_data(call) && call->bytes <= state->limits[call->device][call_transfer_type(call)])
        note_small(state, call);
    for (size_t i = 0, count = access_count(model, call); i < count; i++)
        state->memories[call_access(model, call, i).memory].last_use = call_index(model, call);
    if (is_transfer(call)) {
        memory_of(state, call)->last_role = call->role;
        memory_of(state, call)->is_read_back |=
            call->role == CLTAP_ROLE_READ || call->flags & CALL_MAP_READ;
    }
}

static void *begin(struct search *search)
{
    const struct model *model = search->model;
    struct state *state = SEARCH_ARRAY(search, struct state, 1);
    *state = (struct state){
        .model = model,
        .small_bytes = search->settings->small_bytes,
        .marks = SEARCH_BY_CALL(search, uint8_t),
        .sites = SEARCH_BY_SITE(search, struct site_state),
        .launches = SEARCH_ARRAY(search, uint64_t, model->threads.count),
        .memories = SEARCH_BY_MEMORY(search, struct memory_state),
        .limits = search_allocate(search, model->devices.count, sizeof *state->limits),
    };
    for (size_t device = 0; device < model->devices.count; device++) {
        for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT;
             transfer_type++) {
            uint64_t limit = break_even_bytes(&model->devices.items[device].costs[transfer_type]);
            limit = transfer_type == TRANSFER_COPY ? MIN(limit, MAX_SMALL_COPY_BYTES) : limit;
            state->limits[device][transfer_type] = state->small_bytes ? state->small_bytes : limit;
        }
    }
    add_visitor(search, (struct visitor){see, state, .roles = COMMAND_ROLES});
    follow_feedback(search);
    follow_purposes(search);
    return state;
}

/* What a change carries from one transfer to the next. */
enum { OWED_BYTES, IS_IN_BURST };

/* What the removed transfers' bytes add to the one that stays. */
static int64_t settle_owed_bytes(struct changing *changing, const struct call *call)
{
    const struct device *device = call_device(changing->model, call);
    enum transfer_type transfer_type = call_transfer_type(call);
    uint64_t merged = call->bytes + changing->carried[OWED_BYTES];
    changing->carried[OWED_BYTES] = 0;
    return transfer_ns(device, transfer_type, merged) -
           transfer_ns(device, transfer_type, call->bytes);
}

static void remove_and_owe(struct changing *changing, const struct call *call, struct step *step)
{
    changing->carried[OWED_BYTES] += step->removed ? 0 : call->bytes;
    step->removed = true;
}

static void merge(struct changing *changing, const struct call *call, struct step *step)
{
    const struct state *state = changing->details;
    const struct site_state *site = &state->sites[call->site];
    enum mark mark = state->marks[call_index(changing->model, call)];
    if (mark == NOT_SMALL)
        return;
    if (site->pattern == SCALAR) {
        step->removed = true;
    } else if (site->pattern < SCALAR && call->role == CLTAP_ROLE_READ) {
        /* The host may use each piece at once, so the merged read stands where the first did. */
        if (changing->carried[IS_IN_BURST])
            remove_and_owe(changing, call, step);
        changing->carried[IS_IN_BURST] = mark == MERGES_INTO_NEXT;
        if (mark == ENDS_BURST)
            step->gap_ns += settle_owed_bytes(changing, call);
    } else if (site->pattern < SCALAR ? mark == MERGES_INTO_NEXT : call != site->last) {
        remove_and_owe(changing, call, step);
    } else {
        step_change_service(step, settle_owed_bytes(changing, call));
    }
}

static uint64_t lone_limit(const struct state *state, const struct call *call)
{
    const struct cost_line *line = cost_line_of(state->model, call);
    if (state->small_bytes)
        return state->small_bytes;
    return line->latency_source == COST_ASSUMED ? 0 : break_even_bytes(line) / LONE_SIZE_DIVISOR;
}

/* Only these have rect calls. */
static bool is_buffer(const struct model *model, uint32_t memory)
{
    return memory && model->memories.items[memory].kind <= CLTAP_MEMORY_SUB_BUFFER;
}

static enum pattern commonest_pair(const struct model *model, const struct site_state *site)
{
    enum pattern commonest = ADJACENT;
    for (enum pattern pattern = STRIDED; pattern <= SCATTERED; pattern++)
        if (site->pairs[pattern] > site->pairs[commonest])
            commonest = pattern;
    const struct call *last = site->last;
    bool has_rect_call = is_buffer(model, last->memory) &&
                         (last->role != CLTAP_ROLE_COPY || is_buffer(model, last->source));
    return commonest == STRIDED && !has_rect_call ? SCATTERED : commonest;
}

/* PATTERN_COUNT if there is nothing to advise. */
static enum pattern choose_pattern(const struct search *search, const struct state *state,
                                   const struct site_state *site)
{
    const struct call *example = call_at(state->model, site->matches.example);
    uint64_t count = site->matches.count, mean = site->matches.bytes / count;
    if (count >= 2 * site->bursts)
        return commonest_pair(state->model, site);
    if (example->role == CLTAP_ROLE_COPY)
        return PATTERN_COUNT;
    /* A value that the host reads back is one that kernels write, so it must stay in a buffer. */
    if (example->role == CLTAP_ROLE_WRITE && mean <= MAX_SCALAR_BYTES && 2 * site->moves < count &&
        !memory_of(state, example)->is_read_back && !(example->flags & CALL_REGION))
        return SCALAR;
    if (count < LEAST_LONE_TRANSFERS || mean > MAX(lone_limit(state, example), FIXED_SMALL_BYTES) ||
        has_feedback(search, example->site) || site->is_needed_at_once)
        return PATTERN_COUNT;
    return example->role == CLTAP_ROLE_READ ? READ_BACK : PER_STEP;
}

static const struct {
    const char *name, *seen, *remedy;
    enum safety safety;
    enum action action;
    const char *edit, *assumes;
} patterns[PATTERN_COUNT] = {
    [ADJACENT] = {"adjacent", "cover adjacent ranges of one buffer", NULL, SAFETY_CHECK,
                  ACTION_MERGE, "Merge each run into one transfer of the whole range.",
                  "Nothing relies on one piece arriving before the next is sent."},
    [STRIDED] = {"strided", "lie at a fixed stride in one buffer", NULL, SAFETY_CHECK, ACTION_MERGE,
                 NULL, "Nothing relies on one piece arriving before the next is sent."},
    [REPEATED] = {"repeated", "use the same range, with no kernel between them", NULL, SAFETY_CHECK,
                  ACTION_MERGE, "Transfer only the value that is used: the last of each run.",
                  "No running kernel, and no other thread, looks at the values between."},
    [SCATTERED] = {"scattered", "go to scattered places, with no kernel between them", NULL,
                   SAFETY_REDESIGN, ACTION_MERGE,
                   "Pack the pieces into one staging buffer, transfer it once, and let a kernel "
                   "gather or scatter them.",
                   "That kernel costs next to nothing."},
    [SCALAR] = {"scalar", "could be passed by value", "pass the value as a kernel argument",
                SAFETY_CHECK, ACTION_REPLACE,
                "Pass the value as a kernel argument (clSetKernelArg). If it only resets a "
                "counter, let a kernel do that.",
                "Kernels only read the value, and you can change their source."},
    [READ_BACK] = {"read-back", "fetch a result after each step of a loop",
                   "read many steps' results at once", SAFETY_REDESIGN, ACTION_MERGE,
                   "Keep each step's result in its own slot of a device buffer, and read them "
                   "together. To test for convergence, read only every few steps.",
                   "The host does not need each result before it sends the next step."},
    [PER_STEP] = {"per-step", "come one to each step of a loop", "send many steps' data at once",
                  SAFETY_REDESIGN, ACTION_MERGE,
                  "Transfer the data for many steps at once, and give each step its offset as a "
                  "kernel argument.",
                  "A step's data is known before the earlier steps have run."},
};

static const char *repeating_sequence(const struct model *model, const struct site_state *site)
{
    if (site->matches.count < 2)
        return NULL;
    if (site->bursts == 1)
        return describe_sequence(model, site->burst_starts[0], call_index(model, site->last) + 1);
    size_t from = site->bursts > 2;
    return describe_sequence(model, site->burst_starts[from], site->burst_starts[from + 1]);
}

static const char *edit_text(struct search *search, const struct site_state *site)
{
    enum cltap_role role = site->last->role;
    const char *text = patterns[site->pattern].edit;
    if (site->pattern == STRIDED)
        text = PHRASE(search,
                      "Replace each run with one rect call (clEnqueue%sBufferRect), with the "
                      "stride as its row pitch.",
                      role == CLTAP_ROLE_WRITE  ? "Write"
                      : role == CLTAP_ROLE_READ ? "Read"
                                                : "Copy");
    if (site->pattern > STRIDED || role == CLTAP_ROLE_COPY)
        return text;
    return join_sentences(
        search->model->pool, text,
        role == CLTAP_ROLE_WRITE
            ? "Make it where the last one is; if the pieces do not stay side by side in the "
              "host's memory, collect them in an array as they come."
            : "Make it where the first one is; if the pieces do not go side by side in the "
              "host's memory, read into an array and take each from there.");
}

/* The edit keeps each piece's bytes as they were at its call, which is all that a blocking call
 * promises the host.
 */
static bool is_safe_to_merge(const struct search *search, const struct site_state *site)
{
    const struct tally *tally = &search->model->sites.items[site->last->site].tally;
    return site->pattern <= STRIDED && crosses_link(site->last) && !site->is_interleaved &&
           site->pairs[site->pattern] == site->matches.count - site->bursts &&
           tally->blocking == tally->commands && is_only_for_its_data(search, site->last->site);
}

static void propose_site(struct search *search, const struct state *state,
                         const struct site_state *site)
{
    const struct model *model = search->model;
    const struct call *last = site->last;
    const struct cost_line *line = cost_line_of(model, last);
    struct candidate *candidate =
        propose(search, last->site, site->matches.example, site->matches.count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = site->matches.ns;
    candidate->always_shown = site->pattern == SCALAR &&
                              model->memories.items[last->memory].bytes <= MAX_SCALAR_BYTES &&
                              model->functions[CLTAP_clEnqueueNDRangeKernel].commands;
    finding->pattern = patterns[site->pattern].name;
    finding->message =
        PHRASE(search, "%s %s. Each pays %s of latency (%s), which outweighs the data below %s.",
               describe_transfers(search, &site->matches), patterns[site->pattern].seen,
               show_time(line->latency_ns).text, cost_source_name(line->latency_source),
               show_bytes(break_even_bytes(line)).text);
    finding->remedy = patterns[site->pattern].remedy;
    if (!finding->remedy)
        finding->remedy = PHRASE(search, "merge the small %s", command_noun(search, last->role, 2));
    finding->safety = patterns[site->pattern].safety;
    finding->assumes = patterns[site->pattern].assumes;
    if (last->role == CLTAP_ROLE_COPY && site->pattern <= STRIDED)
        finding->assumes = "The pieces lie in the source as regularly as in the destination.";
    if (is_safe_to_merge(search, site)) {
        finding->safety = SAFETY_SAFE;
        finding->assumes = NULL;
    }
    if (candidate->at_most_ns >= search->notable_ns)
        finding->sequence = repeating_sequence(model, site);
    add_edit(candidate, last->site, patterns[site->pattern].action, edit_text(search, site));
    add_change(candidate, last->site, merge, state);
}

static void conclude(struct search *search, void *context)
{
    struct state *state = context;
    for (size_t i = 0; i < search->model->sites.count; i++) {
        struct site_state *site = &state->sites[i];
        site->pattern = site->last ? choose_pattern(search, state, site) : PATTERN_COUNT;
        if (site->pattern != PATTERN_COUNT)
            propose_site(search, state, site);
    }
}

const struct rule small_transfers_rule = {"small-transfers", begin, conclude};
