#include "report/rules/lifetimes.h"

#include "report/model/cost.h"
#include "report/model/lags.h"

#include <CL/cl.h>

static int64_t call_ns(const struct model *model, uint32_t index)
{
    return index == NO_CALL ? 0 : host_ns(&model->calls.items[index]);
}

static int64_t new_pages_ns(const struct device *device, uint64_t bytes)
{
    const struct curve *curve =
        known_curve(device->calibration, device->profile, EXTRA_READ_NEW_PAGES);
    return curve ? curve_ns(curve, bytes) - transfer_ns(device, TRANSFER_READ_PAGEABLE, bytes)
                 : to_whole(bytes / 0x1p20 * ASSUMED_NEW_PAGES_NS_PER_MIB);
}

/* On the host's own memory, a kernel pays for a new buffer's pages as it runs. If every launch of
 * it has a new buffer, none shows what it takes without, so the cost of the pages is estimated.
 */
static int64_t hidden_touch_ns(const struct spared_memories *spared, const struct memory *memory)
{
    const struct model *model = spared->model;
    const struct device *device = &model->devices.items[memory->device];
    if (memory->first_used_by == NO_CALL || !device->shares_host_memory ||
        memory->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR))
        return 0;
    const struct call *call = call_at(model, memory->first_used_by);
    if (call->role != CLTAP_ROLE_KERNEL || spared->has_steady_launches[call->kernel])
        return 0;
    return clamp(new_pages_ns(device, memory->bytes), 0,
                 to_whole(MAX_NEW_PAGES_SHARE * device_ns(call)));
}

int64_t add_lifetime_costs(struct lifetime_costs *costs, const struct spared_memories *spared,
                           const struct memory *memory)
{
    const struct model *model = spared->model;
    struct lifetime_costs own = {call_ns(model, memory->created_by), first_touch_ns(model, memory),
                                 call_ns(model, memory->released_by),
                                 hidden_touch_ns(spared, memory)};
    costs->new_pages_ns += own.new_pages_ns;
    costs->create_ns += own.create_ns;
    costs->first_touch_ns += own.first_touch_ns;
    costs->release_ns += own.release_ns;
    return own.create_ns + own.first_touch_ns + own.release_ns + own.new_pages_ns;
}

struct spared_memories *new_spared_memories(struct search *search, bool still_sends_data)
{
    struct spared_memories *spared = SEARCH_ARRAY(search, struct spared_memories, 1);
    *spared = (struct spared_memories){
        search->model,          SEARCH_BY_MEMORY(search, bool),
        still_sends_data,       new_site_pairs(search),
        new_site_pairs(search), SEARCH_ARRAY(search, bool, search->model->kernels.count)};
    EACH (kernel, search->summary->kernels)
        spared->has_steady_launches[kernel->kernel] = kernel->steady_launches >= LEAST_TO_CONCLUDE;
    return spared;
}

void spare_memory(struct spared_memories *spared, uint32_t index)
{
    const struct model *model = spared->model;
    const struct memory *memory = &model->memories.items[index];
    uint32_t site = call_at(model, memory->created_by)->site;
    spared->is_spared[index] = true;
    if (memory->first_used_by != NO_CALL)
        add_site_pair(spared->first_uses, site, call_at(model, memory->first_used_by)->site);
    if (memory->released_by != NO_CALL)
        add_site_pair(spared->releases, site, call_at(model, memory->released_by)->site);
}

static bool is_spared(struct changing *changing, uint32_t index)
{
    const struct spared_memories *spared = changing->details;
    const struct model *model = changing->model;
    return spared->is_spared[index] &&
           call_at(model, model->memories.items[index].created_by)->site == changing->subject;
}

static void spare_creation(struct changing *changing, const struct call *call, struct step *step)
{
    const struct spared_memories *spared = changing->details;
    const struct memory *memory = &changing->model->memories.items[call->memory];
    const struct device *device = &changing->model->devices.items[memory->device];
    bool is_copied = memory->flags & CL_MEM_COPY_HOST_PTR ||
                     (memory->flags & CL_MEM_USE_HOST_PTR && !device->shares_host_memory);
    if (spared->still_sends_data && is_copied && call->role == CLTAP_ROLE_CREATE_MEMORY)
        step->host_ns = transfer_ns(device, TRANSFER_WRITE_PAGEABLE, memory->bytes);
    else
        step->removed = true;
}

static void spare_memories(struct changing *changing, const struct call *call, struct step *step)
{
    const struct model *model = changing->model;
    if (call->role == CLTAP_ROLE_CREATE_MEMORY || call->role == CLTAP_ROLE_RELEASE_MEMORY) {
        if (is_spared(changing, call->memory))
            spare_creation(changing, call, step);
        return;
    }
    if (!(call->flags & CALL_FIRST_TOUCH))
        return;
    int64_t spared_ns = 0;
    for (size_t i = 0; i < access_count(model, call); i++) {
        uint32_t index = call_access(model, call, i).memory;
        const struct memory *memory = &model->memories.items[index];
        if (memory->first_used_by == call_index(model, call) && is_spared(changing, index))
            spared_ns += first_touch_ns(model, memory) + hidden_touch_ns(changing->details, memory);
    }
    step_skip_first_use(step, spared_ns, call_lags(model, call));
}

void advise_sparing(struct candidate *candidate, const struct spared_memories *spared,
                    bool keeps_them)
{
    add_paired_changes(candidate, spared->first_uses, spare_memories, spared);
    EACH (pair, spared->releases->list) {
        if (pair->from != candidate->finding.site)
            continue;
        add_change(candidate, pair->to, spare_memories, spared);
        if (keeps_them)
            add_edit(candidate, pair->to, ACTION_MOVE,
                     "Keep the buffer for the next time, and release it at the end.");
    }
}
