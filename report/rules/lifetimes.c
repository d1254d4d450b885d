#include "report/rules/lifetimes.h"

#include "report/model/cost.h"
#include "report/model/timeline.h"

#include <CL/cl.h>

static int64_t call_ns(const struct model *model, uint32_t index)
{
    return index == NO_CALL ? 0 : host_ns(&model->calls.items[index]);
}

int64_t add_lifetime_costs(struct lifetime_costs *costs, const struct model *model,
                           const struct memory *memory)
{
    struct lifetime_costs own = {call_ns(model, memory->created_by), first_touch_ns(model, memory),
                                 call_ns(model, memory->released_by)};
    costs->create_ns += own.create_ns;
    costs->first_touch_ns += own.first_touch_ns;
    costs->release_ns += own.release_ns;
    return own.create_ns + own.first_touch_ns + own.release_ns;
}

static bool is_spared(const struct edit *edit, uint32_t index)
{
    const struct spared_memories *spared = edit->state;
    const struct model *model = edit->model;
    return spared->is_spared[index] &&
           edit->sites[model->calls.items[model->memories.items[index].created_by].site];
}

static void spare_creation(const struct edit *edit, const struct call *call, struct step *step)
{
    const struct spared_memories *spared = edit->state;
    const struct memory *memory = &edit->model->memories.items[call->memory];
    const struct device *device = &edit->model->devices.items[memory->device];
    bool is_copied = memory->flags & CL_MEM_COPY_HOST_PTR ||
                     (memory->flags & CL_MEM_USE_HOST_PTR && !device->shares_host_memory);
    if (spared->still_sends_data && is_copied && call->role == CLTAP_ROLE_CREATE_MEMORY)
        step->host_ns = transfer_ns(device, ROUTE_WRITE_PAGEABLE, memory->bytes);
    else
        step->removed = true;
}

void spare_memories(const struct edit *edit, const struct call *call, struct step *step)
{
    const struct model *model = edit->model;
    if (call->role == CLTAP_ROLE_CREATE_MEMORY || call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        if (is_spared(edit, call->memory))
            spare_creation(edit, call, step);
        return;
    }
    if (!(call->flags & CALL_FIRST_TOUCH))
        return;
    int64_t spared_ns = 0;
    for (size_t i = 0; i < access_count(model, call); i++) {
        uint32_t index = call_access(model, call, i).memory;
        const struct memory *memory = &model->memories.items[index];
        if (memory->first_used_by == call_index(model, call) && is_spared(edit, index))
            spared_ns += first_touch_ns(model, memory);
    }
    step_skip_first_use(step, spared_ns, call_lags(model, call));
}
