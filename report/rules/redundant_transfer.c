/* Writes of bytes that the buffer already holds. */
#include "report/rules/content.h"
#include "report/rules/purposes.h"

static void *begin(struct search *search)
{
    follow_purposes(search);
    return follow_content(search);
}

static void skip(struct changing *changing, const struct call *call, struct step *step)
{
    const struct content *content = changing->details;
    step->removed |= content->origins[call_index(changing->model, call)] == ORIGIN_WRITTEN;
}

/* A write is hashed when it is enqueued, and a pending read may change its source after that. */
static uint64_t count_uncertain(struct search *search, const struct content *content, uint32_t site)
{
    const struct site_purposes *purposes = follow_purposes(search)->sites;
    const struct known_writes *writes = &content->sites[site].of[ORIGIN_WRITTEN];
    bool is_unsettled = purposes[site].has_unsettled_data;
    EACH (pair, content->earlier_writes->list)
        is_unsettled |= pair->from == site && purposes[pair->to].has_unsettled_data;
    return is_unsettled ? writes->hashed.count : writes->uncertain;
}

static void propose_site(struct search *search, const struct content *content, uint32_t site)
{
    const struct known_writes *writes = &content->sites[site].of[ORIGIN_WRITTEN];
    const struct matches *matches = &writes->hashed;
    uint64_t needed = search->model->sites.items[site].tally.commands - matches->count;
    struct candidate *candidate = propose(search, site, matches->example, matches->count);
    struct finding *finding = &candidate->finding;
    candidate->at_most_ns = matches->ns;
    finding->remedy = "send the data only when it changes";
    finding->safety = SAFETY_CHECK;
    finding->assumes = "The data stays the same for other inputs too.";
    uint64_t uncertain = count_uncertain(search, content, site);
    finding->message = PHRASE(search, "%s sent the same bytes as the write before, %s in all. %s",
                              describe_transfers(search, matches), show_bytes(matches->bytes).text,
                              state_certainty(finding, uncertain));
    bool is_first_enough = needed == content->sites[site].first_writes;
    if (!is_only_for_its_data(search, site)) {
        finding->assumes = join_sentences(search->model->pool, finding->assumes,
                                          "Nothing else relies on these calls' waits or events.");
    } else if (!uncertain && is_first_enough) {
        finding->safety = SAFETY_SAFE;
        finding->assumes = NULL;
    }
    if (needed == 0)
        add_edit(candidate, site, ACTION_REMOVE,
                 "Remove the write: another line has sent these bytes.");
    else if (is_first_enough)
        add_edit(candidate, site, ACTION_MOVE,
                 "Write to each place once, the first time round, and again only when the data "
                 "changes.");
    else
        add_edit(candidate, site, ACTION_REPLACE,
                 "Write the data only when it, or the buffer, has changed since the last write.");
    add_change(candidate, site, skip, content);
}

static void conclude(struct search *search, void *state)
{
    const struct content *content = state;
    for (size_t site = 0; site < search->model->sites.count; site++) {
        const struct known_writes *writes = &content->sites[site].of[ORIGIN_WRITTEN];
        if (writes->hashed.count)
            propose_site(search, content, site);
        suggest_hashing(search, &writes->suspected,
                        "came from the same host memory, to the same place, as the write before");
    }
}

const struct rule redundant_transfer_rule = {"redundant-transfer", begin, conclude};
