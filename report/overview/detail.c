/* In a long trace most calls are merged with their neighbours. This chooses the groups of calls
 * that are not: those around the findings' examples and the slow moments, and others at even steps
 * from the first call to the last.
 */
#include "report/overview/parts.h"

enum { MOST_EXAMPLES = 12, MOST_MOMENTS = 6 };

static int by_number(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static void keep_around(struct detailed_calls *detail, size_t calls, size_t middle)
{
    size_t first = middle - MIN(middle, detail->length / 2);
    detail->firsts[detail->count++] = MIN(first, calls - detail->length);
}

static int earliest_first(const void *a, const void *b)
{
    return COMPARE(((const struct interval *)a)->start, ((const struct interval *)b)->start);
}

/* Groups that overlap make one interval. */
static void list_intervals(struct lanes *lanes, const struct model *model,
                           const struct detailed_calls *detail)
{
    struct interval *open = NULL;
    for (size_t i = 0; i < detail->count; i++) {
        size_t first = detail->firsts[i];
        if (i == 0 || first > detail->firsts[i - 1] + detail->length) {
            open = APPEND(lanes->detailed);
            *open = (struct interval){INT64_MAX, INT64_MIN};
        }
        EACH_CALL_BETWEEN (call, model, first, first + detail->length)
            widen(open, (struct interval){call->start, call->end});
    }
    SORT(lanes->detailed, earliest_first);
}

struct detailed_calls choose_detail(struct lanes *lanes, const struct report *report,
                                    size_t most_calls)
{
    size_t calls = report->model->calls.count;
    struct detailed_calls detail = {.length = MIN(MAX(most_calls / DETAILED_GROUPS, 1), calls)};
    EACH (finding, report->findings.list)
        if (finding->example != NO_CALL && detail.count < MOST_EXAMPLES)
            keep_around(&detail, calls, finding->example);
    for (size_t i = 0; i < MIN(report->summary.slowest.count, MOST_MOMENTS); i++)
        keep_around(&detail, calls, report->summary.slowest.items[i].call);
    size_t samples = DETAILED_GROUPS - detail.count;
    for (size_t i = 0; i < samples; i++)
        keep_around(&detail, calls, calls * i / (samples - 1));
    sort_items(detail.firsts, detail.count, sizeof *detail.firsts, by_number);
    list_intervals(lanes, report->model, &detail);
    return detail;
}

bool is_detailed(struct detailed_calls *detail, size_t call)
{
    while (detail->next < detail->count && call >= detail->firsts[detail->next] + detail->length)
        detail->next++;
    return detail->next < detail->count && call >= detail->firsts[detail->next];
}
