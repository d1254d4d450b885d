#include "report/rules/content.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANGES = 4096, RECENT_READS = 256 };

/* Bytes of a buffer whose hash is known. */
struct range {
    uint64_t begin, end, hash;
    uint64_t launches; /* the buffer's, at the time */
    const struct call *by;
};

struct buffer {
    ARRAY(struct range) ranges; /* in order, and apart */
    uint64_t launches;          /* that may have changed it */
    uint64_t changes;           /* commands of any kind that may have */
    const struct call *last_write;
    int64_t open_maps;
    bool is_output; /* there is reason to think that kernels do write it */
};

struct recent_read {
    const struct call *call;
    uint64_t source_changes;
};

struct follower {
    const struct model *model;
    struct content *content;
    struct buffer *buffers;   /* by root */
    uint64_t launches;        /* of any kernel, which may reach shared memory through a pointer */
    uint64_t opaque_commands; /* such as command buffers, which may change any memory */
    struct recent_read reads[RECENT_READS]; /* by hash */
    const struct call *last_read;
};

static const struct memory *memory_of(const struct follower *follower, const struct call *call)
{
    return &follower->model->memories.items[call->memory];
}

static struct buffer *buffer_of(const struct follower *follower, const struct call *call)
{
    return &follower->buffers[memory_of(follower, call)->root];
}

static uint64_t hash_of(const struct follower *follower, const struct call *call)
{
    return follower->model->hashes[call_index(follower->model, call)];
}

/* The host can change such memory with no command to show it. */
static bool changes_unseen(const struct follower *follower, const struct call *call)
{
    const struct memory *root = &follower->model->memories.items[memory_of(follower, call)->root];
    return is_open_to_host(root) || root->flags & CL_MEM_USE_HOST_PTR ||
           buffer_of(follower, call)->open_maps > 0;
}

static uint64_t indirect_launches(const struct follower *follower, const struct call *call)
{
    bool is_shared = memory_of(follower, call)->kind >= CLTAP_MEMORY_SVM;
    return follower->opaque_commands + (is_shared ? follower->launches : 0);
}

/* Of a region only the origin is known, so it stands for the whole buffer. */
static struct range range_of(const struct follower *follower, const struct call *call)
{
    uint64_t begin = memory_of(follower, call)->origin + call->offset;
    struct range range = {begin, begin + call->bytes, .by = call};
    if (call->flags & CALL_REGION)
        range = (struct range){0, UINT64_MAX, .by = call};
    if (call->flags & CALL_HASHED)
        range.hash = hash_of(follower, call) + begin;
    range.launches = buffer_of(follower, call)->launches + indirect_launches(follower, call);
    return range;
}

static size_t first_ending_after(const struct buffer *buffer, uint64_t offset)
{
    size_t low = 0, high = buffer->ranges.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (buffer->ranges.items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Forgets all that the range overlaps, and remembers it instead if it has a hash. */
static void replace(struct buffer *buffer, struct range range)
{
    size_t count = buffer->ranges.count, first = first_ending_after(buffer, range.begin),
           end = first;
    while (end < count && buffer->ranges.items[end].begin < range.end)
        end++;
    bool keeps = range.by->flags & CALL_HASHED && (end > first || count < MAX_RANGES);
    if (keeps && end == first)
        (void)APPEND(buffer->ranges);
    if (first + keeps != end)
        memmove(buffer->ranges.items + first + keeps, buffer->ranges.items + end,
                (count - end) * sizeof range);
    if (keeps)
        buffer->ranges.items[first] = range;
    buffer->ranges.count = count - (end - first) + keeps;
}

static void forget_ranges(struct buffer *buffer)
{
    free(buffer->ranges.items);
    buffer->ranges.items = NULL;
    buffer->ranges.count = 0;
}

static const struct range *find_same(const struct buffer *buffer, struct range range)
{
    size_t at = first_ending_after(buffer, range.begin);
    const struct range *known = at < buffer->ranges.count ? &buffer->ranges.items[at] : NULL;
    return known && known->begin == range.begin && known->end == range.end &&
                   known->hash == range.hash
               ? known
               : NULL;
}

static void note_origin(struct follower *follower, const struct call *write, enum origin origin,
                        const struct call *read, bool is_certain)
{
    struct content *content = follower->content;
    if (!is_certain && buffer_of(follower, read ? read : write)->is_output)
        return;
    struct known_writes *writes = &content->sites[write->site].of[origin];
    content->origins[call_index(follower->model, write)] = origin;
    add_match(&writes->hashed, follower->model, write, host_ns(write) + service_ns(write));
    writes->uncertain += !is_certain;
    if (read) {
        content->origins[call_index(follower->model, read)] = origin;
        content->write_site[call_index(follower->model, read)] = write->site;
        add_site_pair(content->reads, write->site, read->site);
        writes->source = read->memory;
        writes->hashed.ns += host_ns(read) + service_ns(read);
    }
}

/* There is no copy between contexts, or between a pointer and a memory object. */
static bool could_be_copied(const struct follower *follower, const struct call *read,
                            const struct call *write)
{
    const struct memory *from = memory_of(follower, read), *to = memory_of(follower, write);
    return from->process == to->process && from->context == to->context && from->root != to->root &&
           call_device(follower->model, read) == call_device(follower->model, write) &&
           (from->kind >= CLTAP_MEMORY_SVM) == (to->kind >= CLTAP_MEMORY_SVM);
}

static void judge_hashed_write(struct follower *follower, const struct call *call,
                               struct range range)
{
    const struct range *known = find_same(buffer_of(follower, call), range);
    if (known) {
        bool was_read = known->by->role == CLTAP_ROLE_READ;
        add_site_pair(follower->content->earlier_writes, call->site, known->by->site);
        note_origin(follower, call, was_read ? ORIGIN_READ : ORIGIN_WRITTEN,
                    was_read ? known->by : NULL, known->launches == range.launches);
        return;
    }
    const struct recent_read *recent = &follower->reads[hash_of(follower, call) % RECENT_READS];
    const struct call *read = recent->call;
    if (read && hash_of(follower, read) == hash_of(follower, call) && read->bytes == call->bytes &&
        could_be_copied(follower, read, call))
        note_origin(follower, call, ORIGIN_READ_OTHER, read,
                    recent->source_changes == buffer_of(follower, read)->changes);
}

static bool has_same_host_side(const struct call *earlier, const struct call *call)
{
    return earlier && earlier->host_address == call->host_address && earlier->bytes == call->bytes;
}

static void judge_unhashed_write(struct follower *follower, const struct call *call)
{
    const struct model *model = follower->model;
    const struct call *last_write = buffer_of(follower, call)->last_write;
    struct known_writes *writes = follower->content->sites[call->site].of;
    uint32_t options = model->processes.items[memory_of(follower, call)->process].options;
    if (call->bytes <= FIXED_SMALL_BYTES || options & CLTAP_OPTION_HASH ||
        changes_unseen(follower, call))
        return;
    if (has_same_host_side(follower->last_read, call) &&
        (!last_write || follower->last_read > last_write))
        add_match(&writes[ORIGIN_READ].suspected, model, call,
                  service_ns(call) + service_ns(follower->last_read));
    else if (has_same_host_side(last_write, call) && last_write->offset == call->offset)
        add_match(&writes[ORIGIN_WRITTEN].suspected, model, call, service_ns(call));
}

static void follow_transfer(struct follower *follower, const struct call *call)
{
    struct buffer *buffer = buffer_of(follower, call);
    struct range range = range_of(follower, call);
    bool is_hashed = call->flags & CALL_HASHED && call->role <= CLTAP_ROLE_READ &&
                     !changes_unseen(follower, call);
    buffer->is_output |= call->role == CLTAP_ROLE_READ || call->flags & CALL_MAP_READ;
    if (call->role == CLTAP_ROLE_WRITE) {
        if (is_hashed)
            judge_hashed_write(follower, call, range);
        else
            judge_unhashed_write(follower, call);
        uint64_t *first_writes = &follower->content->sites[call->site].first_writes;
        *first_writes += !buffer->last_write || !*first_writes;
        buffer->last_write = call;
    } else if (call->role == CLTAP_ROLE_READ) {
        follower->last_read = call;
        if (is_hashed)
            follower->reads[hash_of(follower, call) % RECENT_READS] =
                (struct recent_read){call, buffer->changes};
    }
    buffer->open_maps += (call->role == CLTAP_ROLE_MAP) - (call->role == CLTAP_ROLE_UNMAP);
    bool changes = call_access(follower->model, call, 0).may_write;
    buffer->changes += changes;
    if (changes || is_hashed)
        replace(buffer, range);
}

static void follow_launch(struct follower *follower, const struct call *call)
{
    size_t writable = 0;
    struct buffer *output = NULL;
    follower->launches++;
    for (size_t i = 0, count = access_count(follower->model, call); i < count; i++) {
        struct access access = call_access(follower->model, call, i);
        if (!access.may_write)
            continue;
        output = &follower->buffers[access.memory];
        output->launches++;
        output->changes++;
        output->is_output |=
            (follower->model->memories.items[access.memory].flags & CL_MEM_WRITE_ONLY) != 0;
        writable++;
    }
    /* A kernel must write somewhere. */
    if (writable == 1)
        output->is_output = true;
}

static void see(void *state, const struct call *call)
{
    struct follower *follower = state;
    if (is_transfer(call) && call->memory)
        follow_transfer(follower, call);
    else if (call->role == CLTAP_ROLE_KERNEL)
        follow_launch(follower, call);
    else if (call->role == CLTAP_ROLE_OTHER_COMMAND)
        follower->opaque_commands++;
    else if (call->role == CLTAP_ROLE_RELEASE_MEMORY)
        forget_ranges(&follower->buffers[call->memory]);
}

static void forget_all(void *state)
{
    struct follower *follower = state;
    for (size_t i = 0; i < follower->model->memories.count; i = index_after(i))
        free(follower->buffers[i].ranges.items);
}

struct content *follow_content(struct search *search)
{
    if (search->content)
        return search->content;
    struct content *content = search->content = SEARCH_ARRAY(search, struct content, 1);
    *content = (struct content){SEARCH_BY_CALL(search, uint8_t), SEARCH_BY_CALL(search, uint32_t),
                                SEARCH_BY_SITE(search, struct site_content), new_site_pairs(search),
                                new_site_pairs(search)};
    struct follower *follower = SEARCH_ARRAY(search, struct follower, 1);
    follower->model = search->model;
    follower->content = content;
    follower->buffers = SEARCH_BY_MEMORY(search, struct buffer);
    at_search_end(search, forget_all, follower);
    add_visitor(search,
                (struct visitor){see, follower,
                                 .roles = COMMAND_ROLES | ROLE_BIT(CLTAP_ROLE_RELEASE_MEMORY)});
    return content;
}

void suggest_hashing(struct search *search, const struct matches *suspected, const char *seen)
{
    if (suspected->count < LEAST_SUSPECTED ||
        suspected->ns < search->settings->warning_share * search->summary->span_ns)
        return;
    uint32_t site = call_at(search->model, suspected->example)->site;
    struct finding *finding = &propose(search, site, suspected->example, suspected->count)->finding;
    finding->pattern = "suspected";
    finding->message = PHRASE(search, "%s %s. This trace cannot show whether the bytes changed.",
                              describe_transfers(search, suspected), seen);
    finding->advice = "Record again with --hash (CLTAP_HASH=1) to find out.";
    finding->settled_by = "--hash";
}

const char *state_certainty(struct finding *finding, uint64_t uncertain)
{
    finding->pattern = uncertain ? "likely" : "certain";
    finding->is_upper_bound = uncertain;
    if (!uncertain)
        return "That is certain: nothing could have changed the buffer between.";
    finding->assumes = "The kernels that ran meanwhile did not change the buffer. Create it "
                       "CL_MEM_READ_ONLY if they never do.";
    return "But a kernel could have changed the buffer between, and then they are needed.";
}
