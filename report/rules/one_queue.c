/* Transfers and kernels that take turns only because they share an in-order queue.
 *
 * A GPU has an engine for each direction besides the one for kernels. So each queue's commands are
 * scheduled again on three engines, kept in order only where they share a buffer or the host
 * waited. Say that uploads, kernels and downloads take 10 each. Three chunks in one buffer still
 * take 90, but in three buffers they take 50, so 40 of the transfers' 60 could be hidden. The fix
 * shortens every such transfer by that share.
 */
#include "report/rules/missed_overlap.h"

enum engine { UPLOAD, DOWNLOAD, COMPUTE, ENGINE_COUNT };

/* Times are on a clock of the queue's own, which runs only while it has work. */
struct queue_state {
    int64_t free_at[ENGINE_COUNT], end;
    uint64_t waits; /* the host's, when its last command was enqueued */
    uint32_t lead;  /* one more than the site of its first transfer that could overlap */
};

struct memory_state {
    int64_t written, used;
    uint32_t queue;
};

struct site_state {
    struct matches transfers; /* of all the queues that it leads */
    int64_t hidden_ns;
    uint64_t beside_kernels;
};

struct one_queue {
    const struct model *model;
    struct queue_state *queues;
    struct memory_state *memories;
    struct site_state *sites;
    struct site_pairs *followers;
    uint64_t waits;
};

/* A pageable transfer is staged by the caller, and so overlaps little. */
static bool could_overlap(const struct model *model, const struct call *call)
{
    return crosses_link(call) && call->bytes > LATENCY_BOUND_BYTES &&
           (call->flags & (CALL_PINNED | CALL_WAITS)) == CALL_PINNED &&
           !model->queues.items[call->queue].out_of_order &&
           !call_device(model, call)->shares_host_memory;
}

/* Returns when the command starts. */
static int64_t schedule(struct one_queue *state, const struct call *call, enum engine engine)
{
    const struct model *model = state->model;
    struct queue_state *queue = &state->queues[call->queue];
    size_t count = access_count(model, call);
    int64_t start = queue->free_at[engine];
    for (size_t i = 0; i < count; i++) {
        struct access access = call_access(model, call, i);
        struct memory_state *memory = &state->memories[access.memory];
        if (memory->queue != call->queue)
            *memory = (struct memory_state){.queue = call->queue};
        start = MAX(start, access.may_write ? memory->used : memory->written);
    }
    int64_t end = queue->free_at[engine] = start + device_ns(call);
    for (size_t i = 0; i < count; i++) {
        struct access access = call_access(model, call, i);
        struct memory_state *memory = &state->memories[access.memory];
        memory->used = MAX(memory->used, end);
        memory->written = access.may_write ? end : memory->written;
    }
    queue->end = MAX(queue->end, end);
    return start;
}

static void see(void *context, const struct call *call)
{
    struct one_queue *state = context;
    struct queue_state *queue = &state->queues[call->queue];
    state->waits += (call->flags & CALL_WAITS) != 0;
    bool overlaps = could_overlap(state->model, call);
    if (!is_command(call) || (!overlaps && !queue->lead))
        return;
    if (!queue->lead)
        queue->lead = call->site + 1;
    for (int engine = 0; queue->waits != state->waits && engine < ENGINE_COUNT; engine++)
        queue->free_at[engine] = queue->end;
    queue->waits = state->waits;
    struct site_state *site = &state->sites[queue->lead - 1];
    int64_t serial_end = queue->end + device_ns(call), kernels_end = queue->free_at[COMPUTE];
    enum engine engine = !overlaps ? COMPUTE : call->role == CLTAP_ROLE_WRITE ? UPLOAD : DOWNLOAD;
    int64_t transfers_end = MAX(queue->free_at[UPLOAD], queue->free_at[DOWNLOAD]);
    int64_t start = schedule(state, call, engine);
    site->hidden_ns += serial_end - queue->end;
    site->beside_kernels +=
        overlaps ? start < kernels_end : computes(call) && start < transfers_end;
    if (overlaps) {
        add_match(&site->transfers, state->model, call, device_ns(call));
        add_site_pair(state->followers, queue->lead - 1, call->site);
    }
}

struct one_queue *begin_one_queue(struct search *search)
{
    const struct model *model = search->model;
    const struct time_split *time = &search->summary->time;
    bool has_pinned = false;
    EACH (group, search->summary->transfers)
        has_pinned |= group->transfer_type == TRANSFER_WRITE_PINNED ||
                      group->transfer_type == TRANSFER_READ_PINNED;
    /* Where other queues fill the gaps already, more queues gain nothing. */
    if (!has_pinned || time->hidden_transfers > time->parts[TIME_TRANSFERS] / 4)
        return NULL;
    struct one_queue *state = SEARCH_ARRAY(search, struct one_queue, 1);
    *state = (struct one_queue){
        .model = model,
        .queues = SEARCH_ARRAY(search, struct queue_state, model->queues.count),
        .memories = SEARCH_BY_MEMORY(search, struct memory_state),
        .sites = SEARCH_BY_SITE(search, struct site_state),
        .followers = new_site_pairs(search),
    };
    add_visitor(search, (struct visitor){see, state, .roles = 0});
    return state;
}

static void hide_transfer(struct changing *changing, const struct call *call, struct step *step)
{
    const struct site_state *site = changing->details;
    double share = MIN((double)site->hidden_ns / MAX(site->transfers.ns, 1), 1);
    if (could_overlap(changing->model, call))
        step->device_ns -= to_whole(share * step->device_ns);
}

static void propose_site(struct search *search, const struct one_queue *state, uint32_t index)
{
    const struct site_state *site = &state->sites[index];
    const struct matches *transfers = &site->transfers;
    struct candidate *candidate = propose(search, index, transfers->example, transfers->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = site->hidden_ns;
    finding->pattern = "one-queue";
    finding->message = PHRASE(
        search,
        "%s transfers of %s take turns with kernels in one in-order queue, though they use other "
        "buffers. With more queues, %s of their time could overlap the kernels and each other.",
        show_count(transfers->count).text, describe_sizes(search, transfers),
        show_share(MIN(site->hidden_ns, transfers->ns), transfers->ns).text);
    finding->remedy = "overlap the transfers with the kernels";
    finding->safety = SAFETY_REDESIGN;
    finding->is_upper_bound = true;
    finding->assumes = "The device can copy both ways while it computes, and no transfer uses host "
                       "memory that another is still using.";
    add_edit(candidate, index, ACTION_REPLACE,
             "Give each set of buffers a queue of its own, with its transfers and its kernels, and "
             "flush each queue after enqueuing.");
    add_paired_changes(candidate, state->followers, hide_transfer, site);
}

void propose_more_queues(struct search *search, const struct one_queue *state)
{
    for (size_t i = 0; state && i < search->model->sites.count; i++) {
        const struct site_state *site = &state->sites[i];
        if (site->transfers.count >= LEAST_TRANSFERS_TO_OVERLAP &&
            site->beside_kernels >= site->transfers.count / 4)
            propose_site(search, state, i);
    }
}
