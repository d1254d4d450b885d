#include "report/gate/match.h"

#include <stdlib.h>

/* Callers with more pairs of sites than this are matched by their counts alone. */
enum { MAX_ALIGNED_PAIRS = 1 << 22 };

/* Changing a site's counts is a likelier edit than removing one site and adding another. */
enum { CHANGE_COST = 3, GAP_COST = 2, NO_MATCH_COST = 3 * GAP_COST };

struct matcher {
    const struct baseline *before, *now;
    struct pairing *pairings;
    struct pairing **taken_by; /* by site of `before` */
    bool *caller_remains;      /* likewise */
};

/* The sites of one caller. */
struct stretch {
    const struct baseline_site *first;
    size_t count;
};

static bool is_unchanged(const struct baseline_site *before, const struct baseline_site *now)
{
    if (before->function != now->function)
        return false;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        struct range_seen old = before->counts.of[figure];
        int64_t value = now->counts.of[figure].high, spread = old.high - old.low;
        if (value < old.low - spread || value > old.high + spread)
            return false;
    }
    return true;
}

static struct pairing *pairing_of(const struct matcher *matcher, const struct baseline_site *now)
{
    return &matcher->pairings[now - matcher->now->sites.items];
}

static void pair(struct matcher *matcher, const struct baseline_site *before,
                 const struct baseline_site *now, bool is_certain)
{
    struct pairing *pairing = pairing_of(matcher, now);
    struct pairing **taken_by = &matcher->taken_by[before - matcher->before->sites.items];
    if (*taken_by)
        **taken_by = (struct pairing){0};
    if (pairing->before)
        matcher->taken_by[pairing->before - matcher->before->sites.items] = NULL;
    *pairing = (struct pairing){.before = before, .is_certain = is_certain};
    *taken_by = pairing;
}

static uint32_t pair_cost(const struct baseline_site *before, const struct baseline_site *now)
{
    if (before->function != now->function)
        return NO_MATCH_COST;
    return is_unchanged(before, now) ? 0 : CHANGE_COST;
}

/* Without lines, the order is the compiler's. */
static bool makes_same_calls(struct stretch before, struct stretch now)
{
    bool same = before.count == now.count;
    for (size_t i = 0; same && i < now.count; i++)
        same =
            before.first[i].function == now.first[i].function && now.first[i].site->location.line;
    return same;
}

/* As diff does with lines: the fewest edits that turn one list of sites into the other. */
static void align(struct matcher *matcher, struct stretch before, struct stretch now)
{
    size_t width = now.count + 1;
    if (before.count * width > MAX_ALIGNED_PAIRS)
        return;
    uint32_t *rest = NEW_ARRAY(uint32_t, (before.count + 1) * width);
#define REST(i, j) rest[(i)*width + (j)]
#define PAIRED(i, j) (pair_cost(before.first + (i), now.first + (j)) + REST((i) + 1, (j) + 1))
    for (size_t i = before.count + 1; i-- > 0;)
        for (size_t j = width; j-- > 0;)
            REST(i, j) = i == before.count || j == now.count
                             ? GAP_COST * (before.count - i + now.count - j)
                             : MIN(PAIRED(i, j), GAP_COST + MIN(REST(i + 1, j), REST(i, j + 1)));
    bool is_certain = makes_same_calls(before, now);
    for (size_t i = 0, j = 0; i < before.count && j < now.count;) {
        if (REST(i, j) == PAIRED(i, j)) {
            pair(matcher, before.first + i, now.first + j,
                 is_certain || is_unchanged(before.first + i, now.first + j));
            i++, j++;
        } else if (REST(i, j) == GAP_COST + REST(i + 1, j)) {
            i++;
        } else {
            j++;
        }
    }
    free(rest);
}

static struct stretch stretch_at(const struct baseline *baseline, size_t at)
{
    struct stretch stretch = {baseline->sites.items + at, 1};
    while (at + stretch.count < baseline->sites.count &&
           compare_callers(stretch.first, stretch.first + stretch.count) == 0)
        stretch.count++;
    return stretch;
}

static void align_callers(struct matcher *matcher)
{
    for (size_t i = 0, j = 0; i < matcher->before->sites.count && j < matcher->now->sites.count;) {
        int order =
            compare_callers(&matcher->before->sites.items[i], &matcher->now->sites.items[j]);
        if (order) {
            *(order < 0 ? &i : &j) += 1;
            continue;
        }
        struct stretch before = stretch_at(matcher->before, i), now = stretch_at(matcher->now, j);
        align(matcher, before, now);
        for (size_t k = 0; k < before.count; k++)
            matcher->caller_remains[i++] = true;
        j += now.count;
    }
}

static bool is_settled(const struct matcher *matcher, const struct pairing *pairing)
{
    return pairing && pairing->before &&
           is_unchanged(pairing->before, &matcher->now->sites.items[pairing - matcher->pairings]);
}

/* From the surest way to find a site that has moved, to the least sure. */
enum clue { REORDERED, MOVED, REWRITTEN, RENAMED_AND_CHANGED };

/* Finding one moved site frees another that was mistaken for it. */
static const enum clue clues[] = {REORDERED, MOVED, MOVED, MOVED, REWRITTEN, RENAMED_AND_CHANGED};

static bool follows_clue(const struct matcher *matcher, enum clue clue, size_t index,
                         const struct baseline_site *now)
{
    const struct baseline_site *before = &matcher->before->sites.items[index];
    const struct pairing *taker = matcher->taken_by[index];
    if (clue == REORDERED)
        return is_unchanged(before, now) && !is_settled(matcher, taker) &&
               compare_callers(before, now) == 0;
    bool is_paired = pairing_of(matcher, now)->before;
    /* Two callers whose counts change places are taken for a rise and a saving, not for moves. */
    if (clue == MOVED)
        return is_unchanged(before, now) && !is_settled(matcher, taker) && !(taker && is_paired);
    if (taker || is_paired)
        return false;
    return clue == REWRITTEN ? compare_callers(before, now) == 0 : !matcher->caller_remains[index];
}

static void find_moved_site(struct matcher *matcher, enum clue clue,
                            const struct baseline_site *now)
{
    for (size_t i = 0; i < matcher->before->sites.count; i++) {
        const struct baseline_site *before = &matcher->before->sites.items[i];
        if (before->function == now->function && follows_clue(matcher, clue, i, now)) {
            pair(matcher, before, now, clue <= MOVED);
            return;
        }
    }
}

struct pairing *match_sites(struct pool *pool, const struct baseline *before,
                            const struct baseline *now)
{
    struct matcher matcher = {before, now, POOL_ARRAY(pool, struct pairing, now->sites.count),
                              POOL_ARRAY(pool, struct pairing *, before->sites.count),
                              POOL_ARRAY(pool, bool, before->sites.count)};
    align_callers(&matcher);
    for (const enum clue *clue = clues; clue < clues + COUNT_OF(clues); clue++)
        EACH (site, now->sites)
            if (!is_settled(&matcher, pairing_of(&matcher, site)))
                find_moved_site(&matcher, *clue, site);
    for (size_t i = 1; i < now->sites.count; i++) {
        const struct baseline_site *site = &now->sites.items[i];
        const struct baseline_site *above = matcher.pairings[i - 1].before;
        if (!matcher.pairings[i].before && above && is_unchanged(above, site) &&
            compare_callers(site - 1, site) == 0)
            matcher.pairings[i].twin = site - 1;
    }
    return matcher.pairings;
}
