/* Pairs the sites of two runs. Their callers are matched as `check` matches them, and a site goes
 * with the one that most of its calls were matched to.
 */
#include "report/base/index.h"
#include "report/base/text.h"
#include "report/diff/parts.h"
#include "report/places/matching.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct named_caller {
    struct line_name name;
    const struct caller *caller;
    const struct tally *tally;
    uint32_t site; /* in the model */
};

/* How many calls say that two sites are one. */
struct vote {
    uint32_t sites[SIDE_COUNT];
    uint64_t calls;
};

struct pairing {
    struct diff *diff;
    struct pool *pool;
    struct index pairs;
    ARRAY(struct vote) votes; /* by the number of their pair */
};

static void add_vote(struct pairing *pairing, uint32_t before, uint32_t after, uint64_t calls)
{
    uint32_t key[] = {before, after}, number = index_add(&pairing->pairs, key, sizeof key);
    if (number == pairing->votes.count)
        *APPEND(pairing->votes) = (struct vote){{before, after}, 0};
    pairing->votes.items[number].calls += calls;
}

static bool has_same_exact_counts(const struct tally *a, const struct tally *b)
{
    bool is_same = true;
#define COUNTER(name, type)
#define EXACT_COUNTER(name, figure) is_same &= a->name == b->name;
#include "report/model/counters.def"
#undef COUNTER
    return is_same;
}

/* Whether a baseline would hold a line with this tally. */
static bool is_counted(const struct tally *tally)
{
    return !has_same_exact_counts(tally, &(struct tally){0});
}

static bool has_same_counts(const void *before, const void *now)
{
    const struct tally *a = before, *b = now;
    return has_same_exact_counts(a, b) && (is_counted(a) || a->calls == b->calls);
}

static int in_source_order(const void *left, const void *right)
{
    const struct named_caller *a = left, *b = right;
    int order = compare_line_names(&a->name, &b->name);
    struct stack x = a->caller->stack, y = b->caller->stack;
    while (!order && x.count && y.count)
        order = compare_positions(x.frames[--x.count], y.frames[--y.count]);
    return order ?: COMPARE(a->caller->function, b->caller->function) ?: COMPARE(a->caller, b->caller);
}

/* Lists either the callers that `is_counted` or the others. */
static struct named_caller *list_callers(struct pairing *pairing, enum side side, bool counted,
                                         struct lines *lines)
{
    const struct model *model = pairing->diff->reports[side]->model;
    struct named_caller *callers =
        POOL_ARRAY(pairing->pool, struct named_caller, model->places->callers.count);
    size_t count = 0;
    EACH (site, model->sites) {
        for (size_t i = 0; i < site->place->caller_count; i++) {
            const struct caller *caller = &model->places->callers.items[site->place->callers[i]];
            const struct tally *tally = &model->caller_tallies[site->place->callers[i]];
            if (!tally->calls || is_counted(tally) != counted)
                continue;
            callers[count] = (struct named_caller){name_stack(pairing->pool, caller->stack), caller,
                                                   tally, site - model->sites.items};
            /* No file's name begins with a slash, so no name can then match by chance. */
            if (pairing->diff->names_differ && side == AFTER)
                callers[count].name.file =
                    pool_printf(pairing->pool, "/%s", callers[count].name.file);
            count++;
        }
    }
    sort_items(callers, count, sizeof *callers, in_source_order);
    *lines = (struct lines){POOL_ARRAY(pairing->pool, struct line, count), count};
    for (size_t i = 0; i < count; i++)
        lines->items[i] = (struct line){
            &callers[i].name, callers[i].caller->function,
            callers[i].caller->stack.frames[callers[i].caller->named_frame], callers[i].tally};
    return callers;
}

static void match_callers(struct pairing *pairing, bool counted)
{
    struct lines lines[SIDE_COUNT];
    const struct named_caller *before = list_callers(pairing, BEFORE, counted, &lines[BEFORE]),
                              *after = list_callers(pairing, AFTER, counted, &lines[AFTER]);
    struct line_match *matches = match_lines(lines[BEFORE], lines[AFTER], has_same_counts);
    for (size_t i = 0; i < lines[AFTER].count; i++)
        if (matches[i].before != NO_LINE && (matches[i].is_certain || !pairing->diff->names_differ))
            add_vote(pairing, before[matches[i].before].site, after[i].site, after[i].tally->calls);
    free(matches);
}

/* Two runs of one build need no guessing, so the same address outvotes any number of calls. */
static void match_addresses(struct pairing *pairing)
{
    struct index places = {0};
    ARRAY(uint32_t) first_site = {0};
    EACH_SIDE (side) {
        const struct model *model = pairing->diff->reports[side]->model;
        EACH (site, model->sites) {
            const struct location *at = &site->location;
            const struct call_address *call =
                model->places->callers.items[site->place->callers[0]].addresses;
            if (!call || !call->module || !call->module->build_id_size)
                continue;
            obstack_grow(&pairing->pool->stack, call->module->build_id,
                         call->module->build_id_size);
            obstack_printf(&pairing->pool->stack, "%d %s %s %u %ju", site->function,
                           text_or(at->file, ""), text_or(at->function, ""), at->line, at->address);
            uint32_t number = index_add_grown(&places, pairing->pool),
                     index = site - model->sites.items;
            if (number == first_site.count)
                *APPEND(first_site) = side == BEFORE ? index : NO_LINE;
            else if (side == AFTER && first_site.items[number] != NO_LINE)
                add_vote(pairing, first_site.items[number], index, UINT64_C(1) << 62);
        }
    }
    index_free(&places);
    free(first_site.items);
}

static int most_calls_first(const void *left, const void *right)
{
    const struct vote *a = left, *b = right;
    return COMPARE(b->calls, a->calls) ?: memcmp(a->sites, b->sites, sizeof a->sites);
}

struct site_pairs pair_sites(struct diff *diff)
{
    struct pairing pairing = {diff, .pool = pool_create()};
    /* The lines that `check` sees are matched on their own, so that the two commands agree. */
    match_callers(&pairing, true);
    match_callers(&pairing, false);
    if (!diff->names_differ)
        match_addresses(&pairing);
    SORT(pairing.votes, most_calls_first);

    struct site_pairs pairs;
    uint32_t count = 0;
    EACH_SIDE (side) {
        size_t sites = diff->reports[side]->model->sites.count;
        pairs.numbers[side] = POOL_ARRAY(diff->pool, uint32_t, sites);
        for (size_t i = 0; i < sites; i++)
            pairs.numbers[side][i] = count++;
    }
    size_t first_count = diff->reports[BEFORE]->model->sites.count;
    bool *is_taken = POOL_ARRAY(pairing.pool, bool, first_count);
    EACH (vote, pairing.votes) {
        uint32_t *number = &pairs.numbers[AFTER][vote->sites[AFTER]];
        if (is_taken[vote->sites[BEFORE]] || *number < first_count)
            continue;
        is_taken[vote->sites[BEFORE]] = true;
        *number = vote->sites[BEFORE];
    }
    index_free(&pairing.pairs);
    free(pairing.votes.items);
    pool_destroy(pairing.pool);
    return pairs;
}
