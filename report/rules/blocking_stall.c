/* Waits that leave the device idle, or keep the host from its own work.
 *
 * Removing one wait often only moves the stall to the next, so a loop's waits are advised together,
 * in up to three findings: what is safe; that and what needs a check; all that and a redesign.
 */
#include "report/model/lags.h"
#include "report/rules/bindings.h"
#include "report/rules/loops.h"
#include "report/rules/wait_sites.h"

#include <stdlib.h>

static const char left_alone[] =
    "The host leaves the transferred data alone until after the next wait that you keep.";

static const struct {
    enum action action;
    const char *remedy, *edit, *assumes;
    bool is_watchable; /* --watch can test what it assumes */
} cures[CURE_COUNT] = {
    [CURE_REMOVE] = {ACTION_REMOVE, "remove the needless wait",
                     "Remove the wait: nothing depends on it, as the queue keeps the order.", NULL,
                     false},
    [CURE_STOP_POLLING] = {ACTION_REMOVE, "stop polling",
                           "Send the next commands without polling: the queue keeps the order.",
                           "The host does nothing useful between polls.", false},
    [CURE_WAIT_WHEN_NEEDED] = {ACTION_REPLACE, "wait less often",
                               "Wait only in the rounds that need it.",
                               "The program can tell which rounds need the wait.", false},
    [CURE_USE_EVENT] =
        {ACTION_REPLACE, "replace the wait with an event",
         "Replace the wait with clFlush, and put the event of its last command in the "
         "wait list of the later one.",
         "Every later command that needs this work, in any queue, waits for the "
         "event.",
         false},
    [CURE_QUERY_LATER] = {ACTION_MOVE, "stop waiting for each event",
                          "Keep the events in an array, wait once after the loop, and read them "
                          "there.",
                          "The loop does not need what the events say until it has ended.", false},
    [CURE_REMOVE_IF_UNTOUCHED] = {ACTION_REMOVE, "remove the wait", "Remove the wait.", left_alone,
                                  false},
    [CURE_REMOVE_IF_UNSHARED] = {ACTION_REMOVE, "remove the wait", "Remove the wait.",
                                 "No other thread relies on this one having waited.", false},
    [CURE_KEEP_EVENT] = {ACTION_REPLACE, "keep the copy's event", "Do not wait for the write here.",
                         left_alone, true},
    [CURE_UNBLOCK_EARLY_READS] = {ACTION_UNBLOCK, "block only in the last read",
                                  "Pass CL_FALSE: the blocking call that follows waits for this "
                                  "one too.",
                                  left_alone, true},
    [CURE_UNBLOCK_READ] = {ACTION_UNBLOCK, "unblock the transfer",
                           "Pass CL_FALSE: the next wait that you keep covers it.", left_alone,
                           true},
    [CURE_UNBLOCK_WRITE] = {ACTION_UNBLOCK, "unblock the transfer", "Pass CL_FALSE.", left_alone,
                            true},
    [CURE_UNHOLD] = {ACTION_REPLACE, "keep the driver from blocking", NULL,
                     "The program does not rely on these calls blocking, as they do now.", false},
    [CURE_WAIT_A_STEP_LATER] = {ACTION_MOVE, "use two buffers in turn to wait a step later",
                                "Use two sets of that memory in turn, and wait only for the event "
                                "of the step that last used a set, just before the host needs it.",
                                "The host can work a step apart from the device.", true},
    [CURE_READ_A_STEP_LATER] = {ACTION_MOVE, "let the host work while the device does",
                                "Pass CL_FALSE, and wait for the event only where the host uses "
                                "the data: after other work, or a step later with two buffers.",
                                "The host has work that does not need this data at once.", true},
    [CURE_ALTERNATE_SOURCES] = {ACTION_MOVE, "write from two buffers in turn",
                                "Write from two host buffers in turn, with CL_FALSE, and wait for "
                                "a buffer's last write before you refill it.",
                                "The host can prepare a step's data before the last step ends.",
                                true},
};

/* The details of a change: which of a line's waits it takes out. */
struct stage {
    const struct wait_sites *waits;
    enum safety safety;
};

static void *begin(struct search *search)
{
    return follow_wait_sites(search);
}

static void stop_waiting(struct changing *changing, const struct call *call, struct step *step)
{
    const struct stage *stage = changing->details;
    const struct device *device = call_device(changing->model, call);
    if (cure_safety(cure_of(stage->waits, call)) != stage->safety)
        return;
    if (is_pageable(changing->model, call) && stage->waits->sites[call->site].pins)
        step_use_pinned_memory(step, changing->model, call);
    else if (is_pageable(changing->model, call))
        step->host_ns += unblocking_penalty_ns(device->calibration, device->profile,
                                               call->role == CLTAP_ROLE_READ, call->bytes);
    step_stop_waiting(step, call);
    /* The trace has only blocking calls of this line, which do not show what an enqueue costs. */
    const struct device_calibration *known =
        device->calibration ? device->calibration : device->profile->typical;
    bool is_plain = !is_pageable(changing->model, call) || stage->waits->sites[call->site].pins;
    if (known && is_plain && crosses_link(call) && is_routine(call))
        step->host_ns = MIN(step->host_ns, known->plain[TINY_WRITE].enqueue_ns);
}

/* The line's cure of that safety, or CURE_NONE. */
static enum cure cure_at(const struct wait_site *site, enum safety safety)
{
    for (enum wait_group group = WAIT_GROUP_COUNT; group-- > 0;)
        if (cure_safety(site->cures[group]) == safety)
            return site->cures[group];
    return CURE_NONE;
}

static const char *what_waits(struct search *search, const struct wait_site *site,
                              const struct call *call)
{
    if (is_command(call))
        return PHRASE(search, "%sblocking %s", site->held ? "non-" : "",
                      command_noun(search, call->role, 2));
    if (call->role == CLTAP_ROLE_POLL)
        return "polling loops";
    return call->role == CLTAP_ROLE_FINISH ? "clFinish calls" : "event waits";
}

static const char *describe_parts(struct search *search, uint32_t site)
{
    EACH (split, search->summary->waits)
        if (split->site == site && split->untimed_ns < split->total_ns)
            return PHRASE(
                search, " (earlier work %s, the command %s, latency %s)",
                show_share(split->earlier_kernels_ns + split->earlier_transfers_ns, split->total_ns)
                    .text,
                show_share(split->command_ns, split->total_ns).text,
                show_share(split->latency_ns, split->total_ns).text);
    return "";
}

static void describe(struct search *search, const struct wait_site *site, struct finding *finding)
{
    const struct call *example = call_at(search->model, site->matches.example);
    const char *effect = "The device then idles until the next command arrives.";
    finding->pattern = example->role == CLTAP_ROLE_POLL ? "polling"
                       : is_command(example)            ? "blocking-flag"
                                                        : "wait-each";
    if (site->held) {
        finding->pattern = "held";
        effect = "The driver blocks in them despite the flag.";
    } else if (could_overlap(site)) {
        finding->pattern = "overlap";
        effect = PHRASE(search, "After them the host works for %s, while the device idles.",
                        show_time(site->overlap_ns).text);
    }
    finding->message =
        PHRASE(search, "%s %s held the host for %s%s. %s", show_count(site->matches.count).text,
               what_waits(search, site, example), show_time(site->matches.ns).text,
               describe_parts(search, finding->site), effect);
}

/* A wait also sends the commands on their way, which nothing else may do in time. */
static bool needs_flush(const struct model *model, const struct wait_site *site)
{
    const struct call *example = call_at(model, site->matches.example);
    const struct process *process =
        &model->processes.items[model->threads.items[example->thread].process];
    return could_overlap(site) || call_device(model, example)->profile->waits_for_flush ||
           process->end_queue - process->first_queue > 1;
}

/* What stays of a wait that goes, as a sentence; NULL if nothing does. */
static const char *what_stays(const struct site_purposes *purposes)
{
    bool needs_last = purposes->needed_last || purposes->ends_queue;
    if (purposes->needed_first)
        return needs_last ? "Wait only the first and the last time round"
                          : "Wait only the first time round";
    return needs_last ? "Wait only the last time round, or once right after the loop" : NULL;
}

static struct edit word_edit(struct search *search, const struct wait_sites *waits, uint32_t index,
                             enum cure cure)
{
    const struct wait_site *site = &waits->sites[index];
    const struct site_purposes *purposes = &waits->purposes->sites[index];
    const struct call *example = call_at(search->model, site->matches.example);
    bool is_transfer = is_command(example);
    struct edit edit = {.site = index, .action = cures[cure].action, .text = cures[cure].edit};
    if (cure == CURE_REMOVE && what_stays(purposes)) {
        edit.action = ACTION_MOVE;
        edit.text = PHRASE(search, "%s: nothing depends on the others.", what_stays(purposes));
    } else if (cure == CURE_UNBLOCK_EARLY_READS && site->early_reads < site->matches.count) {
        edit.action = ACTION_REPLACE;
        edit.text = "Pass CL_FALSE in all but the last read of each run, which must still block.";
    } else if (cure == CURE_UNHOLD) {
        edit.text = site->pins ? "Drivers block on pageable memory. Instead, " PINNING_ADVICE
                               : "Make these transfers from a thread of their own.";
        return edit;
    } else if (purposes->ends_queue && edit.action != ACTION_MOVE) {
        edit.text = PHRASE(search, "%s Wait once after the loop.", edit.text);
    }
    if (!is_transfer && cure != CURE_REMOVE && cure != CURE_KEEP_EVENT && purposes->needed)
        edit.text = join_sentences(search->model->pool,
                                   describe_purpose(search, index, site->purpose), edit.text);
    if (site->pins)
        edit.text = PHRASE(search, "%s On this driver that pays only with pinned memory: %s",
                           edit.text, PINNING_ADVICE);
    if (cure != CURE_USE_EVENT && cure != CURE_UNBLOCK_EARLY_READS &&
        needs_flush(search->model, site))
        edit.text =
            join_sentences(search->model->pool, edit.text,
                           is_transfer ? "Call clFlush after it." : "Call clFlush in its place.");
    if (transfer_of_dropped_event(search->model, example))
        edit.text = join_sentences(search->model->pool, edit.text,
                                   "The copy stays: pyopencl waits when its event is dropped, so "
                                   "keep that in a list until a later wait.");
    edit.is_watched = site->seen_untouched > 0;
    return edit;
}

/* NULL if the line does not simply stay. */
static const char *why_kept(struct search *search, const struct wait_sites *waits, uint32_t index,
                            enum safety safety)
{
    const struct wait_site *site = &waits->sites[index];
    enum cure cure = site->cures[OTHER_WAITS] ? site->cures[OTHER_WAITS] : site->cures[SPARE_WAITS];
    for (enum safety other = SAFETY_SAFE; other <= MAX(safety, SAFETY_CHECK); other++)
        if (cure_at(site, other))
            return NULL;
    if (cure == CURE_NONE)
        return NULL;
    const struct call *example = call_at(search->model, site->matches.example);
    bool is_write = example->role == CLTAP_ROLE_WRITE;
    if (cure == KEEP_AS_SEEN)
        return is_write || (!is_command(example) && site->purpose == FOR_SOURCE)
                   ? "The host was seen to change a write's source after it."
                   : "The host was seen to use the data after it.";
    if (cure == KEEP_FOR_PURPOSE || !is_command(example))
        return describe_purpose(search, index, site->purpose);
    if (is_write)
        return "The host may refill the source at once.";
    return cure == KEEP_FOR_FEEDBACK ? "The next step's input may come from this data."
                                     : "The host may use the data at once.";
}

/* The lines of one loop that wait, in the program's order. */
struct loop {
    uint32_t *items;
    size_t count;
};

static int64_t weight_of(const struct wait_site *site)
{
    if (site->goes_with_transfer)
        return -1;
    return site->held ? site->matches.ns
                      : MIN(site->latency_ns, site->matches.ns) + site->overlap_ns;
}

/* The first line that is about as costly as any, so that it is the same from run to run. */
static const uint32_t *find_lead(const struct wait_sites *waits, struct loop loop,
                                 enum safety safety)
{
    int64_t heaviest = 0;
    EACH (index, loop)
        if (cure_at(&waits->sites[*index], safety))
            heaviest = MAX(heaviest, weight_of(&waits->sites[*index]));
    EACH (index, loop)
        if (cure_at(&waits->sites[*index], safety) &&
            weight_of(&waits->sites[*index]) >= heaviest / 2)
            return index;
    return NULL;
}

static void state_assumptions(struct search *search, const struct wait_sites *waits,
                              struct loop loop, struct finding *finding)
{
    enum cure lead = cure_at(&waits->sites[finding->site], finding->safety);
    uint64_t untouched = 0;
    finding->assumes = cures[lead].assumes;
    EACH (index, loop) {
        const struct wait_site *site = &waits->sites[*index];
        enum cure cure = cure_at(site, finding->safety);
        if (cures[cure].assumes && !strstr(finding->assumes, cures[cure].assumes))
            finding->assumes =
                join_sentences(search->model->pool, finding->assumes, cures[cure].assumes);
        untouched += cure ? site->seen_untouched : 0;
        if (cures[cure].is_watchable && !was_watched(search->model))
            finding->settled_by = "--watch";
    }
    if (untouched && finding->safety == SAFETY_CHECK)
        finding->assumes = PHRASE(search, "%s --watch saw that hold for %s sampled transfer%s.",
                                  finding->assumes, show_count(untouched).text, plural(untouched));
}

/* Returns the new candidate, or `base` if the loop has nothing of this safety. */
static size_t propose_stage(struct search *search, const struct wait_sites *waits, struct loop loop,
                            enum safety safety, size_t base)
{
    const uint32_t *lead = find_lead(waits, loop, safety);
    if (!lead)
        return base;
    const struct wait_site *first = &waits->sites[*lead];
    struct stage *stage = SEARCH_ARRAY(search, struct stage, 1);
    *stage = (struct stage){waits, safety};
    struct candidate *candidate =
        propose(search, *lead, first->matches.example, first->matches.count);
    candidate->builds_on = base;
    candidate->at_most_ns = base == NO_CANDIDATE ? 0 : search->candidates.items[base].at_most_ns;
    candidate->finding.safety = safety;
    candidate->finding.remedy = cures[cure_at(first, safety)].remedy;
    describe(search, first, &candidate->finding);
    state_assumptions(search, waits, loop, &candidate->finding);
    EACH (index, loop) {
        const struct wait_site *site = &waits->sites[*index];
        enum cure cure = cure_at(site, safety);
        const char *reason = cure ? NULL : why_kept(search, waits, *index, safety);
        if (reason)
            add_edit(candidate, *index, ACTION_KEEP, reason);
        if (!cure)
            continue;
        if (!site->goes_with_transfer)
            *APPEND(candidate->finding.edits) = word_edit(search, waits, *index, cure);
        add_change(candidate, *index, stop_waiting, stage);
        candidate->at_most_ns += site->matches.ns;
        if (site->pins)
            candidate->price_ns += pinning_ns(
                call_device(search->model, call_at(search->model, site->matches.example)),
                &site->extent);
    }
    return candidate - search->candidates.items;
}

static int by_loop_and_order(const void *a, const void *b, void *search)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return loop_of(search, x) != loop_of(search, y)
               ? COMPARE(loop_of(search, x), loop_of(search, y))
               : COMPARE(first_call_of(search, x), first_call_of(search, y));
}

static void conclude(struct search *search, void *state)
{
    struct wait_sites *waits = state;
    uint32_t *sites = SEARCH_BY_SITE(search, uint32_t);
    size_t count = 0;
    choose_cures(search, waits);
    for (size_t i = 0; i < search->model->sites.count; i++)
        if (waits->sites[i].cures[SPARE_WAITS] || waits->sites[i].cures[OTHER_WAITS])
            sites[count++] = i;
    qsort_r(sites, count, sizeof *sites, by_loop_and_order, search);
    for (size_t at = 0; at < count;) {
        struct loop loop = {sites + at, 0};
        for (; at < count && loop_of(search, sites[at]) == loop_of(search, *loop.items); at++)
            loop.count++;
        size_t base = NO_CANDIDATE;
        for (enum safety safety = SAFETY_SAFE; safety <= SAFETY_REDESIGN; safety++)
            base = propose_stage(search, waits, loop, safety, base);
    }
}

const struct rule blocking_stall_rule = {"blocking-stall", begin, conclude};
