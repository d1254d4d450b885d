#include "report/rules/edits.h"

#include "report/places/location_text.h"
#include "report/rules/bindings.h"
#include "report/rules/loops.h"
#include "report/symbols/source.h"

#include <stdlib.h>

/* `advice` is one paragraph, for a gate's message or a table's cell. */
enum { MOST_EDITS_IN_ADVICE = 8 };

static const struct edit *edit_at(const struct finding *finding, uint32_t site)
{
    EACH (edit, finding->edits)
        if (edit->site == site)
            return edit;
    return NULL;
}

/* A helper's call serves all the lines that use the helper, and some of those may need it as it is.
 */
static bool shares_helper(const struct model *model, const struct finding *finding,
                          const struct edit *edit)
{
    const struct site *own = &model->sites.items[edit->site];
    if (!site_helper(own) || edit->action == ACTION_KEEP)
        return false;
    EACH (site, model->sites) {
        if (site->function != own->function || site == own ||
            site->place->stack.frames[0] != own->place->stack.frames[0])
            continue;
        const struct edit *other = edit_at(finding, site - model->sites.items);
        if (!other || other->action != edit->action)
            return true;
    }
    return false;
}

static void warn_of_shared_helpers(struct search *search, struct finding *finding)
{
    EACH (edit, finding->edits)
        if (!edit->is_inherited && shares_helper(search->model, finding, edit))
            edit->text = PHRASE(
                search, "%s Other lines use %s too: change it for this line only.", edit->text,
                location_text(search->model->pool,
                              site_helper(&search->model->sites.items[edit->site])));
}

static void inherit_edits(struct finding *finding, const struct candidate *base)
{
    EACH (edit, base->finding.edits) {
        if (edit_at(finding, edit->site))
            continue;
        struct edit *copy = APPEND(finding->edits);
        *copy = *edit;
        copy->is_inherited |= !base->is_dropped;
    }
}

static int in_program_order(const void *a, const void *b, void *search)
{
    uint32_t x = ((const struct edit *)a)->site, y = ((const struct edit *)b)->site;
    uint32_t first_x = first_call_of(search, x), first_y = first_call_of(search, y);
    return first_x != first_y ? COMPARE(first_x, first_y) : COMPARE(x, y);
}

static void list_other_sites(const struct search *search, struct finding *finding)
{
    uint32_t *others = POOL_ARRAY(search->model->pool, uint32_t, finding->edits.count);
    finding->other_sites = (struct index_list){others, 0};
    EACH (edit, finding->edits)
        if (edit->site != finding->site && edit->action != ACTION_KEEP)
            others[finding->other_sites.count++] = edit->site;
}

static const char *join_edits(const struct search *search, const struct finding *finding)
{
    if (finding->edits.count == 1)
        return finding->edits.items[0].text;
    const char *text = NULL;
    for (size_t i = 0; i < MIN(finding->edits.count, MOST_EDITS_IN_ADVICE); i++) {
        const struct edit *edit = &finding->edits.items[i];
        text = join_sentences(search->model->pool, text,
                              PHRASE(search, "At %s: %s", line_of(search, edit->site), edit->text));
    }
    return finding->edits.count > MOST_EDITS_IN_ADVICE
               ? join_sentences(search->model->pool, text, "The report lists the other lines.")
               : text;
}

void sum_up_edits(const struct search *search, struct finding *finding)
{
    list_other_sites(search, finding);
    finding->advice = join_edits(search, finding);
}

static const char *source_at(const struct model *model, uint32_t site)
{
    return source_line(model->pool, &model->sites.items[site].location);
}

void complete_edits(struct search *search, struct candidate *candidate)
{
    struct finding *finding = &candidate->finding;
    finding->is_upper_bound |= finding->safety == SAFETY_REDESIGN && finding->saving_ns > 0;
    EACH (edit, finding->edits)
        edit->text = in_terms_of_binding(search, edit);
    if (!candidate->is_dropped)
        warn_of_shared_helpers(search, finding);
    if (candidate->builds_on != NO_CANDIDATE)
        inherit_edits(finding, &search->candidates.items[candidate->builds_on]);
    if (candidate->is_dropped)
        return;
    finding->source = source_at(search->model, finding->site);
    EACH (edit, finding->edits)
        edit->source = source_at(search->model, edit->site);
    if (!finding->edits.count)
        return;
    qsort_r(finding->edits.items, finding->edits.count, sizeof *finding->edits.items,
            in_program_order, search);
    sum_up_edits(search, finding);
}
