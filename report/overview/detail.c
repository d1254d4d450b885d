/* The stretches of a long run that stay call by call: around the findings' examples, and evenly
 * from its first call to its last.
 */
#include "report/overview/parts.h"

enum { STRETCHES = 32, MOST_EXAMPLES = 16 };

static void keep_around(bool *is_detailed, size_t count, size_t middle, size_t length)
{
    size_t first = MIN(middle - MIN(middle, length / 2), count - length);
    for (size_t i = first; i < first + length; i++)
        is_detailed[i] = true;
}

static int earliest_first(const void *a, const void *b)
{
    return COMPARE(((const struct stretch *)a)->start, ((const struct stretch *)b)->start);
}

static void list_stretches(struct lanes *lanes, const struct model *model, const bool *is_detailed)
{
    struct stretch *open = NULL;
    for (size_t i = 0; i < model->calls.count; i++) {
        const struct call *call = &model->calls.items[i];
        if (!is_detailed[i]) {
            open = NULL;
        } else if (open) {
            *open = (struct stretch){MIN(open->start, call->start), MAX(open->end, call->end)};
        } else {
            open = APPEND(lanes->detailed);
            *open = (struct stretch){call->start, call->end};
        }
    }
    SORT(lanes->detailed, earliest_first);
}

bool *choose_detail(struct lanes *lanes, const struct report *report, size_t most_calls)
{
    size_t count = report->model->calls.count, length = MIN(most_calls / STRETCHES, count);
    bool *is_detailed = NEW_ARRAY(bool, count);
    size_t examples = 0;
    EACH (finding, report->findings.list) {
        if (finding->example != NO_CALL && examples < MOST_EXAMPLES) {
            keep_around(is_detailed, count, finding->example, length);
            examples++;
        }
    }
    size_t samples = STRETCHES - examples;
    for (size_t i = 0; i < samples; i++)
        keep_around(is_detailed, count, count * i / (samples - 1), length);
    list_stretches(lanes, report->model, is_detailed);
    return is_detailed;
}
