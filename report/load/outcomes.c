/* The half of the survey that learns what became of each command. It runs beside the other half,
 * and shares nothing with it.
 */
#include "report/base/paged.h"
#include "report/load/loader.h"

static void note_stamps(struct outcome *outcome, const struct cltap_record *record, size_t offset)
{
    if (outcome->is_read)
        return;
    outcome->stamps_at = offset;
    outcome->is_read = record->detail == CLTAP_STAMPS_READ;
}

static void note_hash(struct process_loader *loader, struct outcome *outcome,
                      const struct cltap_hash *record)
{
    uint64_t *hash = add_id(loader, &loader->run->hashes, record->event);
    if (!hash)
        return;
    *hash = record->hash;
    outcome->is_hashed = true;
}

static void note_extra(struct process_loader *loader, struct outcome *outcome, uint32_t event,
                       const struct cltap_record *record)
{
    struct extras *extras = add_id(loader, &loader->run->extras, event);
    if (!extras)
        return;
    if (record->kind == CLTAP_RECORD_HOST_USE)
        extras->host_use = (const void *)record;
    else
        extras->host_extent = ((const struct cltap_host_extent *)record)->bytes;
    outcome->has_extras = true;
}

void survey_outcomes(struct process_loader *loader)
{
    struct record_walk walk = walk_file(loader->file);
    size_t count = 0;
    for (const struct cltap_record *record; (record = next_outcome(&walk));) {
        if (++count % RECORDS_BETWEEN_TRIMS == 0)
            paged_trim();
        uint32_t event = outcome_event(record);
        struct outcome *outcome = add_id(loader, &loader->run->outcomes, event);
        if (!outcome)
            continue;
        if (record->kind == CLTAP_RECORD_STAMPS || record->kind == CLTAP_RECORD_WIDE_STAMPS)
            note_stamps(outcome, record, walk.record_offset);
        else if (record->kind == CLTAP_RECORD_HASH)
            note_hash(loader, outcome, (const void *)record);
        else
            note_extra(loader, outcome, event, record);
    }
}
