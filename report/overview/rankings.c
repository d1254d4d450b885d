/* Buffers and sites, the most telling first, so that a table can be cut short. */
#include "report/overview/parts.h"

#include <stdlib.h>

/* More than a page has room for. */
enum { MOST_BUFFERS = 2048 };

static void add_use(struct buffer_use *use, const struct call *call)
{
    if (!is_transfer(call)) {
        use->launches++;
        return;
    }
    use->transfers++;
    if (call->role == CLTAP_ROLE_WRITE)
        use->written_bytes += call->bytes;
    else if (call->role == CLTAP_ROLE_READ)
        use->read_bytes += call->bytes;
    else
        use->other_bytes += call->bytes;
    if (call->flags & CALL_TIMED)
        use->transfer_ns = MAX(use->transfer_ns, 0) + device_ns(call);
}

static uint64_t moved_bytes(const struct buffer_use *use)
{
    return use->written_bytes + use->read_bytes + use->other_bytes;
}

static int most_moved_first(const void *a, const void *b)
{
    const struct buffer_use *x = a, *y = b;
    if (moved_bytes(x) != moved_bytes(y))
        return COMPARE(moved_bytes(y), moved_bytes(x));
    return x->launches != y->launches ? COMPARE(y->launches, x->launches)
                                      : COMPARE(x->memory, y->memory);
}

struct buffer_uses {
    const struct model *model;
    struct buffer_use *by_memory;
};

static void see_uses(void *state, const struct call *call)
{
    struct buffer_uses *uses = state;
    for (size_t i = 0; i < access_count(uses->model, call); i++)
        add_use(&uses->by_memory[call_access(uses->model, call, i).memory], call);
}

struct visitor begin_buffer_uses(const struct model *model)
{
    struct buffer_uses *uses = NEW_ARRAY(struct buffer_uses, 1);
    *uses = (struct buffer_uses){model, PAGED_ARRAY(struct buffer_use, model->memories.count)};
    for (size_t i = 0; i < model->memories.count; i = index_after(i))
        uses->by_memory[i] = (struct buffer_use){.memory = i, .transfer_ns = UNMEASURED};
    return (struct visitor){.see = see_uses, .state = uses, .roles = COMMAND_ROLES};
}

static void keep_most_moved(struct overview *overview)
{
    SORT(overview->buffers, most_moved_first);
    overview->buffers.count = MIN(overview->buffers.count, MOST_BUFFERS);
}

void rank_buffers(struct overview *overview, void *state)
{
    const struct model *model = ((struct buffer_uses *)state)->model;
    struct buffer_use *uses = ((struct buffer_uses *)state)->by_memory;
    for (size_t i = 1; i < model->memories.count; i = index_after(i)) {
        const struct memory *memory = &model->memories.items[i];
        bool is_seen = uses[i].transfers || uses[i].launches || memory->created_by != NO_CALL;
        if (memory->root != i || !is_seen)
            continue;
        overview->buffer_count++;
        *APPEND(overview->buffers) = uses[i];
        if (overview->buffers.count == 2 * (size_t)MOST_BUFFERS)
            keep_most_moved(overview);
    }
    paged_free(uses);
    free(state);
    keep_most_moved(overview);
}

static int64_t call_ns(const struct call *call)
{
    return host_ns(call) + (is_timed_command(call) ? device_ns(call) : 0);
}

static int longest_first(const void *a, const void *b)
{
    const struct site_use *x = a, *y = b;
    return x->total_ns != y->total_ns ? COMPARE(y->total_ns, x->total_ns)
                                      : COMPARE(x->site, y->site);
}

struct longest_calls {
    const struct model *model;
    uint32_t *calls; /* by site, as is the next */
    int64_t *ns;
};

static void see_length(void *state, const struct call *call)
{
    struct longest_calls *longest = state;
    if (longest->calls[call->site] == NO_CALL || call_ns(call) > longest->ns[call->site]) {
        longest->calls[call->site] = call_index(longest->model, call);
        longest->ns[call->site] = call_ns(call);
    }
}

struct visitor begin_longest_calls(const struct model *model)
{
    struct longest_calls *longest = NEW_ARRAY(struct longest_calls, 1);
    *longest = (struct longest_calls){model, NEW_ARRAY(uint32_t, model->sites.count),
                                      NEW_ARRAY(int64_t, model->sites.count)};
    for (size_t site = 0; site < model->sites.count; site++)
        longest->calls[site] = NO_CALL;
    return (struct visitor){.see = see_length, .state = longest};
}

void rank_sites(struct overview *overview, void *state)
{
    struct longest_calls *longest = state;
    for (size_t site = 0; site < longest->model->sites.count; site++) {
        const struct tally *tally = &longest->model->sites.items[site].tally;
        *APPEND(overview->sites) = (struct site_use){site, tally->host_ns + tally->device_ns};
    }
    SORT(overview->sites, longest_first);
    overview->longest_calls = longest->calls;
    free(longest->ns);
    free(longest);
}
