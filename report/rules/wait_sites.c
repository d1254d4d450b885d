#include "report/rules/wait_sites.h"

#include "report/model/lags.h"
#include "report/rules/bindings.h"
#include "report/rules/feedback.h"
#include "report/rules/loops.h"

#include <stdlib.h>

enum { MOST_WATCHED = 1024, MOST_CALLS_TO_NEXT_WAIT = 4096 };

enum mark {
    IS_EARLY_READ = 1 << 0,
    STAYS = 1 << 1, /* whatever becomes of its line's other waits */
};

struct waiting_thread {
    const struct call *last_wait; /* if no command has followed it yet */
    uint64_t results;             /* blocking reads and maps so far */
};

static bool delivers_data(const struct call *call)
{
    return call->flags & CALL_BLOCKING &&
           (call->role == CLTAP_ROLE_READ || call->role == CLTAP_ROLE_MAP);
}

static void see_what_follows(struct wait_sites *waits, const struct call *wait,
                             const struct call *command)
{
    struct wait_site *site = &waits->sites[wait->site];
    const struct lags *lags = call_lags(waits->model, wait);
    int64_t work_ns = command->start - wait->end;
    if (command->flags & CALL_HAS_PAUSE)
        work_ns -= waits->model->pauses[call_index(waits->model, command)].slept_ns;
    site->busy_gaps += work_ns > LEAST_OVERLAP_LATENCIES * (lags->issue_ns + lags->wake_ns);
    site->overlap_ns += clamp(work_ns, 0, host_ns(wait));
    /* A thread that then sleeps has ended a job, and its wait is how it knows. */
    if (work_ns < (command->start - wait->end) / 2 && command->start - wait->end >= LEAST_REST_NS)
        waits->marks[call_index(waits->model, wait)] |= STAYS;
    if (wait->role == CLTAP_ROLE_READ && delivers_data(wait) && delivers_data(command) &&
        wait->queue == command->queue && !waits->model->queues.items[wait->queue].out_of_order &&
        wait->host_address != command->host_address) {
        waits->marks[call_index(waits->model, wait)] |= IS_EARLY_READ;
        site->early_reads++;
    }
}

static void see_wait(struct wait_sites *waits, struct waiting_thread *thread,
                     const struct call *call)
{
    struct wait_site *site = &waits->sites[call->site];
    const struct lags *lags = call_lags(waits->model, call);
    /* Blocking reads and maps stay, or the last of them, so the source was free again after one. */
    const struct call *command = awaited_command(waits->model, call);
    if (command->role == CLTAP_ROLE_WRITE) {
        site->reuses += site->matches.count && site->results_then == thread->results &&
                        command->host_address <= site->last_source;
        site->last_source = command->host_address;
        site->results_then = thread->results;
    }
    add_match(&site->matches, waits->model, call, host_ns(call));
    site->held += (call->flags & CALL_HELD) != 0;
    site->latency_ns += lags->issue_ns + lags->wake_ns;
    if (crosses_link(call))
        extend_host_extent(&site->extent, call);
    /* A warm run has no first use to work through. */
    if (waits->first_use_ends[call->queue] > call->start)
        waits->marks[call_index(waits->model, call)] |= STAYS;
    thread->results += delivers_data(call);
    thread->last_wait = call;
}

static void see(void *state, const struct call *call)
{
    struct wait_sites *waits = state;
    struct waiting_thread *thread = &waits->threads[call->thread];
    if (is_command(call)) {
        if (thread->last_wait)
            see_what_follows(waits, thread->last_wait, call);
        thread->last_wait = NULL;
        if (call->flags & CALL_FIRST_LAUNCH && call->first_use_ns > waits->notable_ns)
            waits->first_use_ends[call->queue] = call->device_start;
        if (is_watched(call) && call->completed_by != NO_CALL) {
            struct wait_site *site = &waits->sites[call_at(waits->model, call->completed_by)->site];
            if (site->watched.count < MOST_WATCHED)
                *APPEND(site->watched) = call;
        }
    }
    if (call->flags & CALL_WAITS)
        see_wait(waits, thread, call);
}

static void forget_watched(void *state)
{
    struct wait_sites *waits = state;
    for (size_t i = 0; i < waits->model->sites.count; i++)
        free(waits->sites[i].watched.items);
}

struct wait_sites *follow_wait_sites(struct search *search)
{
    const struct model *model = search->model;
    struct wait_sites *waits = SEARCH_ARRAY(search, struct wait_sites, 1);
    *waits = (struct wait_sites){
        .model = model,
        .purposes = follow_purposes(search),
        .notable_ns = search->notable_ns,
        .sites = SEARCH_BY_SITE(search, struct wait_site),
        .marks = SEARCH_BY_CALL(search, uint8_t),
        .threads = SEARCH_ARRAY(search, struct waiting_thread, model->threads.count),
        .first_use_ends = SEARCH_ARRAY(search, int64_t, model->queues.count),
    };
    at_search_end(search, forget_watched, waits);
    follow_feedback(search);
    uint32_t roles = COMMAND_ROLES | ROLES_FROM_TO(CLTAP_ROLE_FINISH, CLTAP_ROLE_POLL);
    add_visitor(search, (struct visitor){see, waits, .roles = roles});
    return waits;
}

enum safety cure_safety(enum cure cure)
{
    if (cure <= CURE_REMOVE)
        return cure == CURE_REMOVE ? SAFETY_SAFE : SAFETY_NO_FIX;
    return cure < CURE_WAIT_A_STEP_LATER ? SAFETY_CHECK : SAFETY_REDESIGN;
}

static enum wait_group group_of(const struct wait_sites *waits, const struct call *call)
{
    uint32_t index = call_index(waits->model, call);
    bool is_spare = is_command(call) ? waits->marks[index] & IS_EARLY_READ &&
                                           waits->sites[call->site].early_reads
                                     : !waits->purposes->of_call[index];
    return is_spare ? SPARE_WAITS : OTHER_WAITS;
}

enum cure cure_of(const struct wait_sites *waits, const struct call *call)
{
    uint32_t index = call_index(waits->model, call);
    if (!(call->flags & CALL_WAITS) || waits->marks[index] & STAYS ||
        waits->purposes->ends_queue[index])
        return CURE_NONE;
    return waits->sites[call->site].cures[group_of(waits, call)];
}

static enum purpose main_purpose(const struct site_purposes *site)
{
    for (enum purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        if (2 * site->counts[purpose] > site->needed)
            return purpose;
    enum purpose purpose = 0;
    while (purpose + 1 < PURPOSE_COUNT && !site->counts[purpose])
        purpose++;
    return purpose;
}

/* Of a finish, an event wait or a polling loop, most of which are for that purpose. */
static enum cure cure_for_purpose(const struct search *search, const struct wait_site *site,
                                  const struct site_purposes *purposes)
{
    uint32_t served = call_at(search->model, purposes->examples[site->purpose])->site;
    switch (site->purpose) {
    case FOR_RESULT:
    case FOR_SHARED_MEMORY:
    case FOR_SOURCE:
        if (site->watched.count && site->purpose != FOR_SHARED_MEMORY)
            return CURE_REMOVE_IF_UNTOUCHED;
        /* A loop that streams data through one buffer looks like feedback too. With host work in
         * it, there is enough to gain to put the question.
         */
        return has_feedback(search, served) && !site->is_beside_host_work ? KEEP_FOR_FEEDBACK
                                                                          : CURE_WAIT_A_STEP_LATER;
    case FOR_HOST_POINTER:
        return CURE_REMOVE_IF_UNTOUCHED;
    case FOR_EVENT:
        return CURE_QUERY_LATER;
    case FOR_OTHER_QUEUE:
        return CURE_USE_EVENT;
    case FOR_OTHER_THREAD:
        return CURE_REMOVE_IF_UNSHARED;
    default:
        return KEEP_FOR_PURPOSE;
    }
}

static uint64_t needed_within(const struct site_purposes *purposes)
{
    return purposes->needed - purposes->needed_first - purposes->needed_last;
}

static bool is_only_for_sources(const struct site_purposes *purposes)
{
    for (enum purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        if ((purposes->counts[purpose] > 0) != (purpose == FOR_SOURCE))
            return false;
    return true;
}

static void choose_for_wait(const struct search *search, struct wait_site *site,
                            const struct site_purposes *purposes, const struct call *example)
{
    enum cure *cures = site->cures;
    const struct call *transfer = transfer_of_dropped_event(search->model, example);
    cures[OTHER_WAITS] = KEEP_FOR_PURPOSE;
    if (transfer && transfer->role == CLTAP_ROLE_WRITE && !site->reuses &&
        is_only_for_sources(purposes))
        cures[SPARE_WAITS] = cures[OTHER_WAITS] = CURE_KEEP_EVENT;
    else if (2 * purposes->needed > site->matches.count && needed_within(purposes))
        cures[SPARE_WAITS] = cures[OTHER_WAITS] = cure_for_purpose(search, site, purposes);
    else if (needed_within(purposes) || search->model->sites.items[example->site].tally.failed)
        cures[SPARE_WAITS] = CURE_WAIT_WHEN_NEEDED;
    else
        cures[SPARE_WAITS] = example->role == CLTAP_ROLE_POLL ? CURE_STOP_POLLING : CURE_REMOVE;
}

/* With no evidence of what the host does. */
static enum cure presumed_cure(const struct search *search, const struct wait_site *site,
                               const struct call *example)
{
    if (example->role == CLTAP_ROLE_WRITE && !site->reuses)
        return CURE_UNBLOCK_WRITE;
    if (has_feedback(search, example->site))
        return KEEP_FOR_FEEDBACK;
    if (example->role == CLTAP_ROLE_WRITE)
        return CURE_ALTERNATE_SOURCES;
    return example->role == CLTAP_ROLE_READ && could_overlap(site) ? CURE_READ_A_STEP_LATER
                                                                   : KEEP_FOR_OWN_DATA;
}

static void choose_for_transfer(const struct search *search, struct wait_site *site,
                                const struct site_purposes *purposes, const struct call *example)
{
    enum cure *cures = site->cures;
    if (site->held) {
        bool is_usual = 2 * site->held > search->model->sites.items[example->site].tally.commands;
        cures[OTHER_WAITS] = is_usual ? CURE_UNHOLD : CURE_NONE;
        return;
    }
    /* A loop's last read may happen to be followed by one after the loop. */
    if (site->early_reads < site->matches.count / 4)
        site->early_reads = 0;
    /* The read that follows an early one serves its other purposes too, but for a query between. */
    if (site->early_reads)
        cures[SPARE_WAITS] =
            purposes->counts[FOR_EVENT] ? KEEP_FOR_PURPOSE : CURE_UNBLOCK_EARLY_READS;
    if (site->early_reads == site->matches.count)
        return;
    if (needed_within(purposes))
        cures[OTHER_WAITS] =
            example->role == CLTAP_ROLE_WRITE ? KEEP_FOR_PURPOSE : KEEP_FOR_OWN_DATA;
    else if (site->watched.count && crosses_link(example))
        cures[OTHER_WAITS] =
            example->role == CLTAP_ROLE_READ ? CURE_UNBLOCK_READ : CURE_UNBLOCK_WRITE;
    else
        cures[OTHER_WAITS] = presumed_cure(search, site, example);
}

/* The wait that would complete this one's work, once all but redesigns are followed; or NULL. */
static const struct call *next_kept_wait(const struct wait_sites *waits, const struct call *wait)
{
    const struct model *model = waits->model;
    const struct process *process =
        &model->processes.items[model->threads.items[wait->thread].process];
    size_t first = call_index(model, wait) + 1;
    EACH_CALL_BETWEEN (call, model, first,
                       MIN(first + MOST_CALLS_TO_NEXT_WAIT, process->end_call)) {
        enum safety safety = cure_safety(cure_of(waits, call));
        if (call->flags & CALL_WAITS && !(call->flags & CALL_HELD) && call->queue == wait->queue &&
            call->thread == wait->thread && safety != SAFETY_SAFE && safety != SAFETY_CHECK)
            return call;
    }
    return NULL;
}

static bool rests_on_host_use(enum cure cure)
{
    return cure == CURE_REMOVE_IF_UNTOUCHED || cure == CURE_KEEP_EVENT ||
           cure == CURE_UNBLOCK_EARLY_READS || cure == CURE_UNBLOCK_READ ||
           cure == CURE_UNBLOCK_WRITE;
}

/* The strongest use that was seen of what a group's waits complete. Counts the untouched. */
static enum host_use watched_use(const struct wait_sites *waits, struct wait_site *site,
                                 enum wait_group group)
{
    uint64_t counts[HOST_USE_SEEN + 1] = {0};
    EACH (transfer, site->watched) {
        const struct call *wait = call_at(waits->model, (*transfer)->completed_by);
        if (group_of(waits, wait) != group || cure_of(waits, wait) == CURE_NONE)
            continue;
        counts[host_use_before(waits->model, *transfer, next_kept_wait(waits, wait))]++;
    }
    if (counts[HOST_USE_SEEN])
        return HOST_USE_SEEN;
    if (counts[HOST_USE_LIKELY] > MOST_UNSURE_SHARE * counts[HOST_USE_NONE])
        return HOST_USE_LIKELY;
    site->seen_untouched += counts[HOST_USE_NONE];
    return counts[HOST_USE_NONE] ? HOST_USE_NONE : HOST_USE_UNKNOWN;
}

static enum cure without_evidence(const struct search *search, const struct wait_site *site,
                                  enum cure cure)
{
    const struct call *example = call_at(search->model, site->matches.example);
    if (cure == CURE_REMOVE_IF_UNTOUCHED && site->purpose != FOR_HOST_POINTER)
        return KEEP_FOR_PURPOSE;
    return cure == CURE_UNBLOCK_READ || cure == CURE_UNBLOCK_WRITE
               ? presumed_cure(search, site, example)
               : cure;
}

/* Keeps the waits that were seen to be needed before the very next wait. */
static void keep_if_touched_at_once(const struct wait_sites *waits, struct wait_site *site)
{
    EACH (transfer, site->watched) {
        const struct call *wait = call_at(waits->model, (*transfer)->completed_by);
        unsigned flags = (*transfer)->host_use;
        if (flags & CLTAP_HOST_TOUCHED_BEFORE_WAIT && !(flags & CLTAP_HOST_TOUCH_UNSURE) &&
            rests_on_host_use(cure_of(waits, wait)))
            site->cures[group_of(waits, wait)] = KEEP_AS_SEEN;
    }
}

/* Keeping one wait only shortens the time for which other data must be left alone, so what has
 * been found untouched stays so.
 */
static void weigh_evidence(const struct search *search, const struct wait_sites *waits,
                           struct wait_site *site)
{
    for (enum wait_group group = 0; group < WAIT_GROUP_COUNT; group++) {
        enum cure *cure = &site->cures[group];
        if (!rests_on_host_use(*cure))
            continue;
        enum host_use use = watched_use(waits, site, group);
        if (use == HOST_USE_UNKNOWN)
            *cure = without_evidence(search, site, *cure);
        else if (use != HOST_USE_NONE)
            *cure = use == HOST_USE_SEEN ? KEEP_AS_SEEN : KEEP_FOR_OWN_DATA;
    }
    /* A finish cannot go in some rounds only because it happened to complete nothing there. */
    if (site->matches.count && !is_command(call_at(waits->model, site->matches.example)) &&
        site->cures[SPARE_WAITS] >= CURE_USE_EVENT)
        site->cures[SPARE_WAITS] = site->cures[OTHER_WAITS];
}

/* Some drivers take longer over a pageable transfer that does not block than its wait costs. */
static bool needs_pinning(const struct model *model, const struct wait_site *site,
                          const struct call *example)
{
    const struct device *device = call_device(model, example);
    if (!is_pageable(model, example))
        return false;
    int64_t penalty_ns =
        unblocking_penalty_ns(device->calibration, device->profile,
                              example->role == CLTAP_ROLE_READ, site->matches.most_bytes);
    return site->held || penalty_ns * (int64_t)site->matches.count > site->latency_ns / 4;
}

/* After a blocking transfer, pyopencl's wait for the dropped event costs nothing. It would once the
 * transfer is unblocked, so it goes when, and only when, that is done.
 */
static void tie_to_transfer(const struct search *search, const struct wait_sites *waits,
                            struct wait_site *site)
{
    const struct call *transfer =
        transfer_of_dropped_event(search->model, call_at(search->model, site->matches.example));
    if (!transfer || !(transfer->flags & CALL_BLOCKING) || site->matches.ns >= search->notable_ns)
        return;
    const enum cure *cures = waits->sites[transfer->site].cures;
    enum cure cure = cure_safety(cures[OTHER_WAITS]) ? cures[OTHER_WAITS] : cures[SPARE_WAITS];
    site->cures[SPARE_WAITS] = cure_safety(cure) ? cure : CURE_NONE;
    site->cures[OTHER_WAITS] = CURE_NONE;
    site->goes_with_transfer = true;
}

void choose_cures(struct search *search, struct wait_sites *waits)
{
    size_t count = search->model->sites.count;
    bool *has_host_work = SEARCH_ARRAY(search, bool, count + 1); /* by loop */
    for (size_t i = 0; i < count; i++)
        has_host_work[loop_of(search, i)] |=
            2 * waits->sites[i].busy_gaps > waits->sites[i].matches.count;
    for (size_t i = 0; i < count; i++) {
        struct wait_site *site = &waits->sites[i];
        const struct site_purposes *purposes = &waits->purposes->sites[i];
        /* A line that waits once or twice is how the program gets from one phase to the next. */
        if (site->matches.count < LEAST_IN_LOOP || loop_of(search, i) == NO_LOOP)
            continue;
        const struct call *example = call_at(search->model, site->matches.example);
        if (!is_command(example) && waits_out_of_reach(&search->model->sites.items[i]))
            continue;
        site->is_beside_host_work = has_host_work[loop_of(search, i)];
        site->purpose = main_purpose(purposes);
        site->pins = needs_pinning(search->model, site, example);
        (is_command(example) ? choose_for_transfer : choose_for_wait)(search, site, purposes,
                                                                      example);
        keep_if_touched_at_once(waits, site);
        if (is_silenced(search, i)) {
            search->findings->silenced += site->matches.ns >= search->notable_ns;
            site->cures[SPARE_WAITS] = site->cures[OTHER_WAITS] = CURE_NONE;
        }
    }
    for (size_t i = count; i-- > 0;)
        if (waits->sites[i].watched.count)
            weigh_evidence(search, waits, &waits->sites[i]);
    for (size_t i = 0; i < count; i++)
        if (waits->sites[i].cures[SPARE_WAITS] == CURE_REMOVE)
            tie_to_transfer(search, waits, &waits->sites[i]);
}
