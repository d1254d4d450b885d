#include "report/model/model.h"

#include <CL/cl.h>

struct access call_access(const struct model *model, const struct call *call, size_t index)
{
    const struct memory *memories = model->memories.items;
    if (call->role == CLTAP_ROLE_KERNEL) {
        const struct memory *bound = &memories[call_bindings(model, call).items[index]];
        return (struct access){bound->root, !(bound->flags & CL_MEM_READ_ONLY)};
    }
    if (index == 1)
        return (struct access){memories[call->source].root, false};
    bool only_reads = call->role == CLTAP_ROLE_READ ||
                      (call->flags & (CALL_MAP_READ | CALL_MAP_WRITE)) == CALL_MAP_READ;
    return (struct access){memories[call->memory].root, !only_reads};
}

void tally_add(struct tally *sum, const struct tally *part)
{
    sum->calls += part->calls;
    sum->failed += part->failed;
    sum->blocking += part->blocking;
    sum->commands += part->commands;
    sum->waits += part->waits;
    sum->bytes += part->bytes;
    sum->h2d_bytes += part->h2d_bytes;
    sum->d2h_bytes += part->d2h_bytes;
    sum->d2d_bytes += part->d2d_bytes;
    sum->mapped_bytes += part->mapped_bytes;
    sum->small_transfers += part->small_transfers;
    sum->timed_commands += part->timed_commands;
    sum->host_ns += part->host_ns;
    sum->blocked_ns += part->blocked_ns;
    sum->device_ns += part->device_ns;
}
