/* Findings name most of the changes. But the applier checks each call as it comes, and copies what
 * it stages, so it can also make changes that are not safe as edits, and that no finding offers.
 * Any line that waits often enough to matter is therefore tried too, with no prediction.
 *
 * A plan names only the innermost return address, so all callers of a helper share its change. That
 * is right for every change that is checked at each call. One that rests on watching is made only
 * if no caller was seen to touch its data.
 */
#include "report/try/changes.h"

#include "report/base/index.h"
#include "report/rules/in_flight.h"

#include <stdlib.h>

enum {
    MIN_CALLS = 16,
    MANY_CALLS = 500, /* enough on any machine, however slow its waits */
    WAIT_NS = 15000,  /* about what a wait costs on a GPU */
    /* Beyond this, copying a write costs more than the wait that it spares. */
    MAX_STAGED_BYTES = 1 << 20,
};

/* A line's waits are worth trying if, at WAIT_NS each, they come to this share of the run. */
static const double least_share = 0.02;

struct address_at {
    struct call_address address;
    uint32_t site;
};

/* The sites that share a return address, and so must share a change. Each site has one of these,
 * but only that of the group's first site is filled in; `line_of` finds it.
 */
struct line {
    uint32_t first_site; /* itself, or a site that is nearer to the first */
    ARRAY(struct call_address) addresses;
    uint64_t calls, blocking, bytes;
    enum host_use host_use;
};

struct chooser {
    const struct model *model;
    const struct findings *findings;
    struct line *lines; /* by site */
    struct tried_changes changes;
};

static struct line *line_of(const struct chooser *chooser, uint32_t site)
{
    while (chooser->lines[site].first_site != site)
        site = chooser->lines[site].first_site;
    return &chooser->lines[site];
}

static bool is_changeable(enum cltap_function function)
{
    return function == CLTAP_clEnqueueWriteBuffer || function == CLTAP_clEnqueueReadBuffer ||
           function == CLTAP_clFinish || function == CLTAP_clWaitForEvents ||
           function == CLTAP_clGetEventInfo || function == CLTAP_clCreateBuffer;
}

static void gather_lines(struct chooser *chooser, const struct watched *watched)
{
    const struct model *model = chooser->model;
    struct index numbers = {0};
    ARRAY(struct address_at) seen = {0};
    for (uint32_t site = 0; site < model->sites.count; site++) {
        const struct call_site *place = model->sites.items[site].place;
        chooser->lines[site].first_site = site;
        for (size_t i = 0; is_changeable(place->function) && i < place->caller_count; i++) {
            for (const struct call_address *address =
                     model->places->callers.items[place->callers[i]].addresses;
                 address; address = address->next) {
                uint64_t key[] = {(uintptr_t)address->module, address->return_address,
                                  place->function};
                uint32_t number = index_add(&numbers, key, sizeof key);
                if (number >= seen.count)
                    *APPEND(seen) = (struct address_at){*address, site};
                else
                    line_of(chooser, site)->first_site =
                        line_of(chooser, seen.items[number].site)->first_site;
            }
        }
    }
    EACH (item, seen) {
        struct line *line = line_of(chooser, item->site);
        line->host_use = MAX(line->host_use, watched_at(watched, &item->address));
        if (item->address.module->build_id_size)
            *APPEND(line->addresses) = item->address;
    }
    for (uint32_t site = 0; site < model->sites.count; site++) {
        const struct tally *tally = &model->sites.items[site].tally;
        struct line *line = line_of(chooser, site);
        line->calls += tally->calls;
        line->blocking += tally->blocking + tally->waits;
        line->bytes += tally->bytes;
    }
    free(seen.items);
    index_free(&numbers);
}

static const char *obstacle_to_unblocking(const struct line *line)
{
    static const char *const obstacles[] = {
        [HOST_UNSEEN] = "it could not be seen whether the host uses the data at once",
        [HOST_MAY_TOUCH] = "the host may use the data before its next wait"};
    return obstacles[line->host_use];
}

static struct tried_change *find_change(const struct chooser *chooser, const struct line *line,
                                        enum cltap_action action)
{
    /* Merging also stages, so a line gets one of the two: merging, if any finding asks for it. */
    bool sends = action == CLTAP_STAGE_WRITE || action == CLTAP_MERGE_WRITES;
    EACH (change, chooser->changes.list) {
        bool also_sends =
            change->action == CLTAP_STAGE_WRITE || change->action == CLTAP_MERGE_WRITES;
        if (line_of(chooser, change->site - chooser->model->sites.items) != line ||
            (change->action != action && !(sends && also_sends)))
            continue;
        if (action == CLTAP_MERGE_WRITES)
            change->action = action;
        return change;
    }
    return NULL;
}

/* NULL if there is no room. The address holds until the next is added. */
static struct tried_change *add_change(struct chooser *chooser, uint32_t site,
                                       enum cltap_action action)
{
    const struct line *line = line_of(chooser, site);
    struct tried_change *change = find_change(chooser, line, action);
    if (change || chooser->changes.list.count == MAX_TRIED_CHANGES) {
        chooser->changes.left_out += !change;
        return change;
    }

    change = APPEND(chooser->changes.list);
    *change = (struct tried_change){.action = action,
                                    .site = &chooser->model->sites.items[site],
                                    .calls = line->calls,
                                    .predicted_ns = UNMEASURED};
    EACH (address, line->addresses)
        *APPEND(change->addresses) = *address;
    if (!line->addresses.count)
        change->obstacle = "its module has no build id to tie a plan to; link it with --build-id";
    else if (action == CLTAP_UNBLOCK_READ)
        change->obstacle = obstacle_to_unblocking(line);
    change->fate = change->obstacle ? FATE_NOT_TRIED : FATE_KEPT;
    return change;
}

static bool can_unblock_write(const struct line *line)
{
    return line->host_use == HOST_LEAVES_ALONE &&
           line->bytes >= line->calls * MIN_UNBLOCKED_WRITE_BYTES;
}

/* A large write is tried both ways: unblocking spares the copy, but only staging can be saved. */
static void add_unblocked_writes(struct chooser *chooser)
{
    struct tried_changes *changes = &chooser->changes;
    for (size_t i = 0; i < changes->list.count; i++) {
        struct tried_change staged = changes->list.items[i], *unblocked;
        uint32_t site = staged.site - chooser->model->sites.items;
        if (staged.action != CLTAP_STAGE_WRITE || !can_unblock_write(line_of(chooser, site)) ||
            !(unblocked = add_change(chooser, site, CLTAP_UNBLOCK_WRITE)))
            continue;
        unblocked->predicted_ns = staged.predicted_ns;
        unblocked->partners = staged.partners;
        unblocked->staged_twin = 1U << i;
        /* The fix's other lines are timed with the unblocked write, and not the staged one. */
        EACH (change, changes->list)
            if (change->partners & 1U << i)
                change->partners ^= 1U << i | change_bit(changes, unblocked);
    }
}

/* The finding's saving is a prediction for its changes only if each of its edits has one. */
static void add_finding(struct chooser *chooser, const struct finding *finding)
{
    struct tried_changes *changes = &chooser->changes;
    change_set set = 0;
    bool is_whole = finding->saving_ns > 0;
    for (size_t i = 0; i <= finding->other_sites.count; i++) {
        uint32_t site = i ? finding->other_sites.items[i - 1] : finding->site;
        enum cltap_action action;
        const struct tried_change *change =
            change_for_finding(chooser->model, finding, site, &action)
                ? add_change(chooser, site, action)
                : NULL;
        is_whole &= change && change->fate == FATE_KEPT;
        set |= change ? change_bit(changes, change) : 0;
    }
    EACH (change, changes->list) {
        if (is_whole && set & change_bit(changes, change) && change->predicted_ns == UNMEASURED) {
            change->predicted_ns = finding->saving_ns;
            change->partners = set & ~change_bit(changes, change);
            return;
        }
    }
}

static bool is_frequent(const struct chooser *chooser, uint64_t calls)
{
    double least_ns = least_share * chooser->findings->unprofiled_span_ns;
    return calls >= MANY_CALLS || (calls >= MIN_CALLS && (double)calls * WAIT_NS >= least_ns);
}

static struct tried_change *add_transfer(struct chooser *chooser, uint32_t site)
{
    const struct line *line = &chooser->lines[site];
    enum cltap_function function = chooser->model->sites.items[site].function;
    if (function == CLTAP_clEnqueueWriteBuffer &&
        (can_unblock_write(line) || line->bytes <= line->calls * MAX_STAGED_BYTES))
        return add_change(chooser, site, CLTAP_STAGE_WRITE);
    if (function == CLTAP_clEnqueueReadBuffer && line->host_use == HOST_LEAVES_ALONE)
        return add_change(chooser, site, CLTAP_UNBLOCK_READ);
    return NULL;
}

static void add_frequent_waits(struct chooser *chooser, uint32_t site)
{
    const struct line *line = &chooser->lines[site];
    enum cltap_function function = chooser->model->sites.items[site].function;
    if (line->first_site != site || !is_frequent(chooser, line->blocking))
        return;
    if (function == CLTAP_clFinish || function == CLTAP_clWaitForEvents)
        add_change(chooser, site, CLTAP_PUT_OFF_WAIT);
    else
        add_transfer(chooser, site);
}

/* A wait cannot be put off while a transfer that does not block may still use the host's memory. */
static void add_transfers_before_waits(struct chooser *chooser, uint32_t site)
{
    const struct line *line = &chooser->lines[site];
    bool puts_off = false;
    EACH (change, chooser->changes.list)
        puts_off |= change->action == CLTAP_PUT_OFF_WAIT && change->fate == FATE_KEPT;
    if (!puts_off || line->first_site != site || line->calls - line->blocking < MIN_CALLS)
        return;
    const struct tried_change *added = add_transfer(chooser, site);
    EACH (change, chooser->changes.list)
        if (added && change->action == CLTAP_PUT_OFF_WAIT && change->predicted_ns != UNMEASURED)
            change->partners |= change_bit(&chooser->changes, added);
}

struct tried_changes choose_changes(const struct report *report, const struct watched *watched)
{
    const struct model *model = report->model;
    struct chooser chooser = {model, &report->findings,
                              .lines = NEW_ARRAY(struct line, model->sites.count)};
    gather_lines(&chooser, watched);
    EACH (finding, report->findings.list)
        add_finding(&chooser, finding);
    for (uint32_t site = 0; site < model->sites.count; site++)
        add_frequent_waits(&chooser, site);
    for (uint32_t site = 0; site < model->sites.count; site++)
        add_transfers_before_waits(&chooser, site);
    add_unblocked_writes(&chooser);
    for (uint32_t site = 0; site < model->sites.count; site++)
        free(chooser.lines[site].addresses.items);
    free(chooser.lines);
    return chooser.changes;
}

void free_changes(struct tried_changes *changes)
{
    EACH (change, changes->list)
        free(change->addresses.items);
    free(changes->list.items);
}

change_set changes_with_fate(const struct tried_changes *changes, enum fate fate)
{
    change_set set = 0;
    EACH (change, changes->list)
        set |= change->fate == fate ? change_bit(changes, change) : 0;
    return set;
}

change_set watched_changes(const struct tried_changes *changes)
{
    change_set set = 0;
    EACH (change, changes->list)
        set |= cltap_action_rests_on_watching(change->action) ? change_bit(changes, change) : 0;
    return set;
}

/* Whether the prediction of another change of the set already includes this one's. */
static bool is_predicted_twice(const struct tried_changes *changes, change_set set,
                               const struct tried_change *change)
{
    change_set bit = change_bit(changes, change);
    EACH (other, changes->list)
        if (set & change_bit(changes, other) && other->partners & bit &&
            (other->predicted_ns > change->predicted_ns ||
             (other->predicted_ns == change->predicted_ns && other < change)))
            return true;
    return change->staged_twin & set;
}

/* Savings can overlap, so their sum is capped by the report's own total. Where all of the report's
 * fixes are tried, that total is the prediction.
 */
int64_t predicted_together(const struct report *report, const struct tried_changes *changes,
                           change_set set)
{
    int64_t tried = 0, sum = 0, found = 0, total = report->findings.combined_saving_ns;
    EACH (change, changes->list) {
        int64_t ns = set & change_bit(changes, change) ? MAX(change->predicted_ns, 0) : 0;
        tried += change->staged_twin & set ? 0 : ns;
        sum += is_predicted_twice(changes, set, change) ? 0 : ns;
    }
    EACH (finding, report->findings.list)
        found += MAX(finding->saving_ns, 0);
    return !tried ? UNMEASURED : tried == found ? total : MIN(sum, total);
}

int64_t predicted_for_fix(const struct report *report, const struct tried_changes *changes,
                          const struct tried_change *change)
{
    return change->is_timed && change->partners
               ? predicted_together(report, changes, fix_of(changes, change))
               : change->predicted_ns;
}
