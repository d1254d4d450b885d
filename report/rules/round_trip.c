/* Data that is read from the device, and written back unchanged. */
#include "report/rules/content.h"

static void *begin(struct search *search)
{
    return follow_content(search);
}

static void keep_on_device(struct changing *changing, const struct call *call, struct step *step)
{
    const struct content *content = changing->details;
    uint32_t index = call_index(changing->model, call);
    enum origin origin = content->origins[index];
    bool is_read = call->role == CLTAP_ROLE_READ;
    if (origin < ORIGIN_READ || (is_read && content->write_site[index] != changing->subject))
        return;
    if (is_read || origin == ORIGIN_READ) {
        step->removed = true;
        return;
    }
    step_limit_service(step,
                       transfer_ns(call_device(changing->model, call), TRANSFER_COPY, call->bytes));
    step_stop_waiting(step, call);
}

static const char *copy_function(const struct memory *from, const struct memory *to)
{
    if (to->kind >= CLTAP_MEMORY_SVM)
        return to->kind == CLTAP_MEMORY_SVM ? "clEnqueueSVMMemcpy" : "clEnqueueMemcpyINTEL";
    if (from->kind == CLTAP_MEMORY_IMAGE)
        return to->kind == CLTAP_MEMORY_IMAGE ? "clEnqueueCopyImage" : "clEnqueueCopyImageToBuffer";
    return to->kind == CLTAP_MEMORY_IMAGE ? "clEnqueueCopyBufferToImage" : "clEnqueueCopyBuffer";
}

static void add_edits(struct search *search, struct candidate *candidate,
                      const struct content *content, const struct known_writes *copies)
{
    const struct memory *memories = search->model->memories.items;
    uint32_t site = candidate->finding.site;
    if (copies)
        add_edit(candidate, site, ACTION_REPLACE,
                 PHRASE(search, "Replace the write with %s, from the buffer that was read.",
                        copy_function(
                            &memories[copies->source],
                            &memories[call_at(search->model, copies->hashed.example)->memory])));
    else
        add_edit(candidate, site, ACTION_REMOVE,
                 "Remove the write, and leave the data on the device.");
    EACH (pair, content->reads->list)
        if (pair->from == site)
            add_edit(candidate, pair->to, ACTION_REMOVE,
                     "Remove the read, unless the host uses the data too.");
}

static void propose_site(struct search *search, const struct content *content, uint32_t site)
{
    const struct known_writes *back = &content->sites[site].of[ORIGIN_READ];
    const struct known_writes *across = &content->sites[site].of[ORIGIN_READ_OTHER];
    bool is_copy = across->hashed.count > back->hashed.count;
    const struct matches *matches = is_copy ? &across->hashed : &back->hashed;
    struct candidate *candidate =
        propose(search, site, matches->example, back->hashed.count + across->hashed.count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = back->hashed.ns + across->hashed.ns;
    finding->message =
        PHRASE(search, "%s sent back bytes that had been read from %s buffer, unchanged. %s",
               describe_transfers(search, matches), is_copy ? "another" : "the same",
               state_certainty(finding, back->uncertain + across->uncertain));
    finding->remedy = "leave the data on the device";
    finding->safety = SAFETY_CHECK;
    finding->is_upper_bound = true;
    finding->assumes = join_sentences(
        search->model->pool, "The host has no other use for what it reads.", finding->assumes);
    add_edits(search, candidate, content, is_copy ? across : NULL);
    add_paired_changes(candidate, content->reads, keep_on_device, content);
}

static void conclude(struct search *search, void *state)
{
    const struct content *content = state;
    for (size_t site = 0; site < search->model->sites.count; site++) {
        const struct known_writes *writes = content->sites[site].of;
        if (writes[ORIGIN_READ].hashed.count || writes[ORIGIN_READ_OTHER].hashed.count)
            propose_site(search, content, site);
        suggest_hashing(search, &writes[ORIGIN_READ].suspected,
                        "came from the host memory that the last read had filled");
    }
}

const struct rule round_trip_rule = {"round-trip", begin, conclude};
