/* Data that moves with no write or read: host pointers given at creation, and maps. */
#include "report/summary/parts.h"

#include <CL/cl.h>
#include <stdlib.h>

enum implicit_kind implicit_kind_of(const struct model *model, const struct call *call)
{
    if (call->role == CLTAP_ROLE_MAP ||
        (call->role == CLTAP_ROLE_UNMAP && call->flags & (CALL_MAP_WRITE | CALL_MAP_INVALIDATE)))
        return IMPLICIT_MAP;
    if (call->role != CLTAP_ROLE_CREATE_MEMORY)
        return IMPLICIT_NONE;
    const struct memory *memory = &model->memories.items[call->memory];
    if (memory->root != call->memory || memory->kind > CLTAP_MEMORY_IMAGE)
        return IMPLICIT_NONE;
    if (memory->flags & CL_MEM_COPY_HOST_PTR)
        return IMPLICIT_COPY;
    return memory->flags & CL_MEM_USE_HOST_PTR ? IMPLICIT_USE : IMPLICIT_NONE;
}

static void add(struct implicit_transfers *sum, const struct model *model, const struct call *call)
{
    const struct memory *memory = &model->memories.items[call->memory];
    if (sum->count++ == 0) {
        sum->site = call->site;
        sum->first_call = call_index(model, call);
        sum->first_use_ns = UNMEASURED;
        sum->shares_host_memory = model->devices.items[memory->device].shares_host_memory;
    }
    sum->bytes += call->bytes;
    if (is_command(call)) {
        sum->call_ns += has_measured_service(call) ? service_ns(call) : host_ns(call);
        return;
    }
    sum->call_ns += host_ns(call);
    if (memory->first_used_by != NO_CALL)
        sum->first_use_ns = MAX(sum->first_use_ns, 0) + first_touch_ns(model, memory);
}

static int largest_first(const void *a, const void *b)
{
    const struct implicit_transfers *x = a, *y = b;
    return x->bytes != y->bytes ? COMPARE(y->bytes, x->bytes)
                                : COMPARE(x->first_call, y->first_call);
}

void list_implicit_transfers(struct summary *summary, const struct model *model)
{
    static const char *const names[] = {"", "COPY_HOST_PTR", "USE_HOST_PTR", "map"};
    /* By site and kind: one more than its place in the list. */
    uint32_t *places = NEW_ARRAY(uint32_t, model->sites.count * COUNT_OF(names));
    EACH (landmark, model->landmarks) {
        const struct call *call = &model->calls.items[*landmark];
        enum implicit_kind kind = implicit_kind_of(model, call);
        if (kind == IMPLICIT_NONE)
            continue;
        uint32_t *place = &places[call->site * COUNT_OF(names) + kind];
        if (!*place) {
            *APPEND(summary->implicit) = (struct implicit_transfers){
                .kind = kind, .kind_name = call->role == CLTAP_ROLE_UNMAP ? "unmap" : names[kind]};
            *place = summary->implicit.count;
        }
        add(&summary->implicit.items[*place - 1], model, call);
    }
    SORT(summary->implicit, largest_first);
    free(places);
}
