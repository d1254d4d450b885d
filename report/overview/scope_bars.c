/* The tests and ranges above each thread's calls. */
#include "report/overview/parts.h"

/* The part of a visit that the timeline shows. If it shows none, that ends before it starts. */
static struct interval part_in_view(const struct lanes *lanes, const struct scope_visit *visit)
{
    return (struct interval){MAX(visit->start, lanes->whole.start),
                             MIN(visit->end, lanes->whole.end)};
}

/* Returns false if that makes more than `most` bars. */
static bool lay_bars(struct lanes *lanes, const struct model *model, int64_t grain_ns, size_t most)
{
    size_t count = 0;
    EACH (lane, lanes->list)
        for (size_t row = 0; row < MAX_SCOPE_ROWS; row++)
            lane->scope_rows[row].count = 0;
    EACH (visit, model->scope_visits) {
        const struct scope *scope = &model->scopes.items[visit->scope];
        struct lane *lane = &lanes->list.items[lanes->of_thread[visit->thread]];
        size_t row = scope->kind == CLTAP_SCOPE_TEST ? 0 : scope->depth;
        struct interval interval = part_in_view(lanes, visit);
        if (lane->is_queue || lane->members > 1 || lane->subject != visit->thread ||
            row >= MAX_SCOPE_ROWS || interval.end < interval.start)
            continue;
        __auto_type bars = &lane->scope_rows[row];
        struct scope_bar *last = bars->count ? &bars->items[bars->count - 1] : NULL;
        if (bars->count && (interval.end - last->interval.start < grain_ns ||
                            interval.start < last->interval.end)) {
            widen(&last->interval, interval);
            last->scope = last->scope == visit->scope ? visit->scope : 0;
            last->count++;
        } else if (++count > most) {
            return false;
        } else {
            *APPEND(*bars) = (struct scope_bar){interval, visit->scope, 1};
        }
    }
    return true;
}

void add_scope_bars(struct lanes *lanes, const struct model *model, size_t most)
{
    if (lanes->list.count == 0)
        return;
    /* At the coarsest, each row has one bar. */
    most = MAX(most, lanes->list.count * MAX_SCOPE_ROWS);
    int64_t finest_ns = (lanes->whole.end - lanes->whole.start) / (int64_t)most + 1;
    for (int64_t grain_ns = 0; !lay_bars(lanes, model, grain_ns, most);)
        grain_ns = grain_ns ? 2 * grain_ns : finest_ns;
}

struct interval *find_longest_visits(const struct lanes *lanes, const struct model *model)
{
    struct interval *longest = NEW_ARRAY(struct interval, model->scopes.count);
    EACH (visit, model->scope_visits) {
        struct interval interval = part_in_view(lanes, visit), *known = &longest[visit->scope];
        if (interval.end - interval.start > known->end - known->start)
            *known = interval;
    }
    return longest;
}
