/* Where --watch could not follow a transfer it proves nothing, and the reader must be told so. */
#include "report/analysis/caveats.h"
#include "report/base/units.h"
#include "report/rules/host_use.h"

static const char *const obstacles[] = {
    [CLTAP_OBSTACLE_NONE] = "no wait followed while they were watched",
    [CLTAP_OBSTACLE_NO_PAGE_MARKS] = "this system does not tell which pages a program uses",
    [CLTAP_OBSTACLE_SPECIAL_MEMORY] = "their memory is locked, shared or the driver's",
    [CLTAP_OBSTACLE_NO_WATCHPOINTS] = "the processor's watchpoints are closed to this user",
    [CLTAP_OBSTACLE_SHARED_PAGE] = "other data on the same page was in use",
    [CLTAP_OBSTACLE_OTHER_THREADS] = "other threads ran, whose touches would not show",
    [CLTAP_OBSTACLE_INTERRUPTED] = "a signal, a fork or a system call interrupted the watch",
    [CLTAP_OBSTACLE_UNREADABLE] = "their memory was freed, or could not be read",
    [CLTAP_OBSTACLE_BEGAN_LATE] = "the program may have known first that they were complete",
};

struct failures {
    uint64_t count;
    size_t commonest; /* obstacle */
};

static struct failures count_failures(const struct model *model)
{
    uint64_t counts[COUNT_OF(obstacles)] = {0};
    struct failures failures = {0};
    EACH (watch, model->watches) {
        unsigned flags = call_at(model, watch->call)->host_use;
        bool is_touched = flags & (CLTAP_HOST_TOUCHED_BEFORE_WAIT | CLTAP_HOST_TOUCHED_EVER);
        bool is_whole = flags & (CLTAP_HOST_WATCHED_TO_WAIT | CLTAP_HOST_WATCHED_TO_END) &&
                        !(flags & CLTAP_HOST_WATCHED_IN_PART);
        if (is_touched ? !(flags & CLTAP_HOST_TOUCH_UNSURE) : is_whole)
            continue;
        size_t obstacle = watch->obstacle < COUNT_OF(obstacles) ? watch->obstacle : 0;
        failures.count++;
        if (++counts[obstacle] > counts[failures.commonest])
            failures.commonest = obstacle;
    }
    return failures;
}

bool watching_failed(const struct report *report)
{
    const struct model *model = report->model;
    if (!was_watched(model) || !(model->total.h2d_bytes || model->total.d2h_bytes))
        return false;
    return 2 * count_failures(model).count >= model->watches.count;
}

void note_watching(struct report *report)
{
    const struct model *model = report->model;
    if (!was_watched(model))
        return;
    struct failures failures = count_failures(model);
    if (!model->watches.count)
        ADD_SENTENCE(report, notes,
                     "--watch sampled no transfer, so it shows nothing of the host.");
    else
        ADD_SENTENCE(report, notes,
                     "--watch sampled %s transfer%s. It slows the run, and savings come out larger "
                     "than without it.",
                     show_count(model->watches.count).text, plural(model->watches.count));
    if (failures.count)
        ADD_SENTENCE(report, notes,
                     "--watch could not tell what the host did with %s of them, mostly because %s. "
                     "They prove no wait needless.",
                     show_count(failures.count).text, obstacles[failures.commonest]);
}
