#include "report/rules/in_flight.h"

#include "report/rules/purposes.h"

/* The first row that fits. */
static const struct {
    const char *rule, *pattern; /* NULL fits any pattern */
    enum cltap_function function;
    enum cltap_action action;
} changes[] = {
    {"small-transfers", "adjacent", CLTAP_clEnqueueWriteBuffer, CLTAP_MERGE_WRITES},
    {"small-transfers", "strided", CLTAP_clEnqueueWriteBuffer, CLTAP_MERGE_WRITES},
    {"small-transfers", NULL, CLTAP_clEnqueueWriteBuffer, CLTAP_STAGE_WRITE},
    {"small-transfers", NULL, CLTAP_clEnqueueReadBuffer, CLTAP_UNBLOCK_READ},
    {"blocking-stall", NULL, CLTAP_clEnqueueWriteBuffer, CLTAP_STAGE_WRITE},
    {"blocking-stall", NULL, CLTAP_clEnqueueReadBuffer, CLTAP_UNBLOCK_READ},
    {"blocking-stall", NULL, CLTAP_clFinish, CLTAP_PUT_OFF_WAIT},
    {"blocking-stall", NULL, CLTAP_clWaitForEvents, CLTAP_PUT_OFF_WAIT},
    {"blocking-stall", NULL, CLTAP_clGetEventInfo, CLTAP_PUT_OFF_WAIT},
    {"redundant-transfer", NULL, CLTAP_clEnqueueWriteBuffer, CLTAP_SKIP_WRITE},
    {"buffer-churn", NULL, CLTAP_clCreateBuffer, CLTAP_REUSE_BUFFER},
};

static bool fits(const char *wanted, const char *actual)
{
    return !wanted || (actual && strcmp(wanted, actual) == 0);
}

bool change_for_finding(const struct model *model, const struct finding *finding, uint32_t site,
                        enum cltap_action *action)
{
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        if (changes[i].function == model->sites.items[site].function &&
            fits(changes[i].rule, finding->rule) && fits(changes[i].pattern, finding->pattern)) {
            *action = changes[i].action;
            return true;
        }
    }
    return false;
}

bool is_barred_in_flight(struct search *search, const struct finding *finding)
{
    /* A wait for a write's source or a read's result is not here: those transfers can be changed.
     */
    static const enum purpose needs[] = {FOR_OUTSIDE, FOR_SHARED_MEMORY, FOR_HOST_POINTER,
                                         FOR_EVENT, FOR_OTHER_QUEUE};
    const struct model *model = search->model;
    enum cltap_action action;
    if (!change_for_finding(model, finding, finding->site, &action) || action == CLTAP_REUSE_BUFFER)
        return false;
    const struct site_purposes *purposes = &follow_purposes(search)->sites[finding->site];
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (purposes->counts[needs[i]] > finding->count / 2)
            return true;
    /* Each event needs a command of its own. pyopencl asks for one at every write. */
    const struct tally *tally = &model->sites.items[finding->site].tally;
    if (action == CLTAP_MERGE_WRITES && tally->events_asked > tally->commands / 2)
        return true;
    return finding->example != NO_CALL &&
           model->queues.items[call_at(model, finding->example)->queue].out_of_order;
}

/* A wait that only a redesign can remove is needed, and the applier would make it too. */
bool try_applies(const struct model *model, const struct finding *finding)
{
    enum cltap_action action;
    return finding->saving_ns > 0 && !finding->is_barred_in_flight &&
           change_for_finding(model, finding, finding->site, &action) &&
           !cltap_action_rests_on_watching(action) &&
           !(action == CLTAP_PUT_OFF_WAIT && finding->safety == SAFETY_REDESIGN);
}
