/* Buffers and sites, the most telling first, so that a table can be cut short. */
#include "report/overview/parts.h"

#include <stdlib.h>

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

void rank_buffers(struct overview *overview, const struct model *model)
{
    struct buffer_use *uses = NEW_ARRAY(struct buffer_use, model->memories.count);
    for (size_t i = 0; i < model->memories.count; i++)
        uses[i] = (struct buffer_use){.memory = i, .transfer_ns = UNMEASURED};
    EACH (call, model->calls)
        for (size_t i = 0; i < access_count(model, call); i++)
            add_use(&uses[call_access(model, call, i).memory], call);
    for (size_t i = 1; i < model->memories.count; i++) {
        const struct memory *memory = &model->memories.items[i];
        bool is_seen = uses[i].transfers || uses[i].launches || memory->created_by != NO_CALL;
        if (memory->root == i && is_seen)
            *APPEND(overview->buffers) = uses[i];
    }
    free(uses);
    SORT(overview->buffers, most_moved_first);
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

void rank_sites(struct overview *overview, const struct model *model)
{
    overview->longest_calls = NEW_ARRAY(uint32_t, model->sites.count);
    for (size_t site = 0; site < model->sites.count; site++) {
        const struct tally *tally = &model->sites.items[site].tally;
        *APPEND(overview->sites) = (struct site_use){site, tally->host_ns + tally->device_ns};
        overview->longest_calls[site] = NO_CALL;
    }
    EACH (call, model->calls) {
        uint32_t *longest = &overview->longest_calls[call->site];
        if (*longest == NO_CALL || call_ns(call) > call_ns(&model->calls.items[*longest]))
            *longest = call_index(model, call);
    }
    SORT(overview->sites, longest_first);
}
