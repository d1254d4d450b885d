/* The third pass over a file: what was learnt of commands after their calls. */
#include "report/load/loader.h"
#include "report/model/clocks.h"

#include <stdlib.h>

static struct call *command_of(struct process_loader *loader, uint32_t event)
{
    uint32_t index = call_of_event(loader, event);
    struct call *calls = loader->model->calls.items;
    return index != NO_CALL && is_command(&calls[index]) ? &calls[index] : NULL;
}

static void read_stamps(struct process_loader *loader, const struct cltap_wide_stamps *stamps,
                        uint64_t *far_queued)
{
    struct call *call = command_of(loader, stamps->event);
    if (!call || call->flags & CALL_TIMED)
        return;
    call->flags &= ~CALL_WATCHED;
    if (stamps->record.detail == CLTAP_STAMPS_FAILED) {
        count_failure(loader->run, call->site, -(int16_t)stamps->queued, true, call->start);
    } else if (stamps->record.detail != CLTAP_STAMPS_READ) {
        reject_stamps(loader->model, call, STAMPS_UNAVAILABLE);
    } else {
        size_t slot = call_index(loader->model, call) - loader->process->first_call;
        set_raw_stamps(call, &far_queued[slot], stamps->queued, stamps->submit, stamps->start,
                       stamps->end);
    }
}

static struct cltap_wide_stamps widen(const struct cltap_stamps *stamps)
{
    uint64_t queued = stamps->queued;
    return (struct cltap_wide_stamps){stamps->record,
                                      stamps->event,
                                      queued,
                                      queued + stamps->submit_after,
                                      queued + stamps->start_after,
                                      queued + stamps->end_after};
}

static void read_hash(struct process_loader *loader, const struct cltap_hash *record)
{
    struct call *call = command_of(loader, record->event);
    if (!call)
        return;
    struct model *model = loader->model;
    while (model->hashes.count <= call_index(model, call))
        (void)APPEND(model->hashes);
    model->hashes.items[call_index(model, call)] = record->hash;
    call->flags |= CALL_HASHED;
}

void load_stamps(struct process_loader *loader)
{
    const struct process *process = loader->process;
    uint64_t *far_queued = NEW_ARRAY(uint64_t, process->end_call - process->first_call);
    struct record_walk walk = walk_file(loader->file);
    for (const void *record; (record = next_record(&walk));) {
        int kind = ((const struct cltap_record *)record)->kind;
        if (kind == CLTAP_RECORD_STAMPS) {
            struct cltap_wide_stamps stamps = widen(record);
            read_stamps(loader, &stamps, far_queued);
        } else if (kind == CLTAP_RECORD_WIDE_STAMPS) {
            read_stamps(loader, record, far_queued);
        } else if (kind == CLTAP_RECORD_HASH) {
            read_hash(loader, record);
        }
    }
    fit_clocks(loader->model, process, far_queued);
    free(far_queued);
}
