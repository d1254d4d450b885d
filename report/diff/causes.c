/* Picks the rows that explain the change, and says how each does.
 *
 * A row's change is split in two. Say 100 copies took 1 ms, and now 150 take 6 ms. At the old cost
 * of 10 us each, the 50 new ones account for 0.5 ms (`count_ns`). The other 4.5 ms (`each_ns`) is
 * a change in the cost of each. The larger of the two gives the cause its reason.
 */
#include "report/base/units.h"
#include "report/diff/parts.h"

#include <stdlib.h>
#include <string.h>

/* A cause is at least these shares of the largest cause and of the longer run. */
static const double least_share_of_largest = 0.02, least_share_of_run = 0.002;

/* Runs that differ by no more than this share take "about as long". */
static const double alike_share = 0.02;

enum { FEW_SAMPLES = 3 };

#define PHRASE(...) pool_printf(diff->pool, __VA_ARGS__)

const char *reason_name(enum reason reason)
{
    static const char *const names[] = {
        [REASON_NEW] = "new",           [REASON_GONE] = "gone",
        [REASON_MORE] = "more",         [REASON_FEWER] = "fewer",
        [REASON_SLOWER] = "slower",     [REASON_FASTER] = "faster",
        [REASON_BLOCKING] = "blocking", [REASON_NON_BLOCKING] = "non-blocking",
        [REASON_EXPOSED] = "exposed",   [REASON_HIDDEN] = "hidden",
        [REASON_LATENCY] = "latency",   [REASON_CROWDED] = "crowded",
    };
    return names[reason];
}

/* "20 times slower", "12% faster" */
static const char *speed_text(struct diff *diff, int64_t before, int64_t after)
{
    const char *word = after > before ? "slower" : "faster";
    if (MIN(before, after) <= 0)
        return word;
    double ratio = (double)MAX(before, after) / MIN(before, after);
    if (ratio < 1.5)
        return PHRASE("%s %s", show_share(llabs(after - before), before).text, word);
    int decimals = ratio < 9.95 ? 1 : 0;
    return PHRASE("%.*f times %s", decimals, ratio, word);
}

static const char *from_to(struct diff *diff, int64_t before, int64_t after)
{
    return PHRASE("from %s to %s", show_time(before).text, show_time(after).text);
}

/* "copy of about 64 KiB", "launches of blur" */
static const char *subject_of(struct diff *diff, const struct row *row, bool many)
{
    const struct measure *measure = &row->sides[row->sides[AFTER].count ? AFTER : BEFORE];
    if (row->type == ROW_KERNEL)
        return PHRASE("launch%s of %s", many ? "es" : "",
                      diff->names_differ ? "any kernel" : row->name);
    if (row->type == ROW_CALLS)
        return PHRASE("call%s to %s", many ? "s" : "", row->name);
    const char *noun = row->name;
    if (many)
        noun = strcmp(noun, "copy") == 0 ? "copies" : PHRASE("%ss", noun);
    return PHRASE("%s%s of about %s", measure->on_device ? "device-to-device " : "", noun,
                  show_bytes(measure->bytes / MAX(measure->count, 1)).text);
}

static int64_t cost_of_each(const struct measure *measure)
{
    return measure->time_ns / (int64_t)MAX(measure->count, 1);
}

static bool mostly_blocks(const struct measure *measure)
{
    return measure->blocking > measure->count / 2;
}

static const char *memory_change(const struct row *row)
{
    bool was_pinned = row->sides[BEFORE].pinned > row->sides[BEFORE].count / 2;
    bool is_pinned = row->sides[AFTER].pinned > row->sides[AFTER].count / 2;
    if (was_pinned == is_pinned)
        return "";
    return is_pinned ? " The host's memory is now pinned." : " The host's memory is now pageable.";
}

/* Whether a median that went from `before` to `after` accounts for most of `each_ns`. */
static bool accounts_for(const struct cause *cause, int64_t before, int64_t after)
{
    return before >= 0 && after >= 0 && cause->each_ns &&
           (double)(after - before) * cause->row->sides[AFTER].count / cause->each_ns >= 0.5;
}

/* Overlap is most often lost by waiting more, so the number of waits is given where it agrees. */
static const char *describe_overlap(struct diff *diff, struct cause *cause)
{
    bool is_worse = cause->each_ns > 0;
    uint64_t before = scaled(diff, diff->waits[BEFORE]), after = diff->waits[AFTER];
    cause->reason = is_worse ? REASON_EXPOSED : REASON_HIDDEN;
    const char *text = PHRASE("is %s hidden behind other work", is_worse ? "less" : "better");
    if (is_worse ? after <= before : after >= before)
        return text;
    return PHRASE("%s, as waits for the device go from %s to %s", text, show_count(before).text,
                  show_count(after).text);
}

/* Gives the rest of a sentence that starts "Each copy". */
static const char *describe_each(struct diff *diff, struct cause *cause)
{
    const struct measure *before = &cause->row->sides[BEFORE], *after = &cause->row->sides[AFTER];
    bool is_worse = cause->each_ns > 0;
    const struct measure *better = is_worse ? before : after, *worse = is_worse ? after : before;
    const char *cost = PHRASE("its mean cost to the run goes %s",
                              from_to(diff, cost_of_each(before), cost_of_each(after)));
    cause->reason = is_worse ? REASON_SLOWER : REASON_FASTER;
    if (accounts_for(cause, before->device_ns, after->device_ns))
        return PHRASE("is %s on the device: %s",
                      speed_text(diff, before->device_ns, after->device_ns),
                      from_to(diff, before->device_ns, after->device_ns));
    if (mostly_blocks(worse) && !mostly_blocks(better)) {
        cause->reason = is_worse ? REASON_BLOCKING : REASON_NON_BLOCKING;
        return PHRASE("%s blocks: %s", is_worse ? "now" : "no longer", cost);
    }
    if (accounts_for(cause, before->host_ns, after->host_ns))
        return PHRASE("is %s on the host: %s", speed_text(diff, before->host_ns, after->host_ns),
                      from_to(diff, before->host_ns, after->host_ns));
    bool is_partly_hidden = cost_of_each(better) < better->device_ns * 0.9;
    if (is_partly_hidden)
        return PHRASE("%s: %s", describe_overlap(diff, cause), cost);
    cause->reason = REASON_LATENCY;
    return PHRASE("loses %s to latency or outliers: %s", is_worse ? "more" : "less", cost);
}

static void describe_calls(struct diff *diff, struct cause *cause)
{
    const struct row *row = cause->row;
    uint64_t before = row->sides[BEFORE].count, after = row->sides[AFTER].count;
    const char *counts = PHRASE("from %s to %s", show_count(before).text, show_count(after).text);
    cause->count_ns = row->change_ns;
    if (before && after)
        cause->count_ns =
            to_whole((after - before * diff->scale) * row->sides[BEFORE].time_ns / before);
    cause->each_ns = row->change_ns - cause->count_ns;

    if (llabs(cause->count_ns) >= llabs(cause->each_ns)) {
        cause->reason = !before                        ? REASON_NEW
                        : !after                       ? REASON_GONE
                        : after > before * diff->scale ? REASON_MORE
                                                       : REASON_FEWER;
        cause->message = PHRASE("The number of %s goes %s.", subject_of(diff, row, true), counts);
        return;
    }
    cause->message =
        PHRASE("Each %s %s (count %s%s).%s", subject_of(diff, row, false),
               describe_each(diff, cause), before == after ? show_count(after).text : counts,
               MIN(before, after) < FEW_SAMPLES ? ": few samples" : "", memory_change(row));
}

static struct cause describe(struct diff *diff, const struct row *row)
{
    static const char *const subjects[ROW_TYPE_COUNT] = {
        [ROW_HOST_CODE] = "The time in the host's own code",
        [ROW_UNTIMED] = "Waiting for commands that have no device times",
        [ROW_PROFILER] = "The time that cltap itself took",
    };
    bool is_worse = row->change_ns > 0;
    struct cause cause = {row, .site = row->sides[is_worse ? AFTER : BEFORE].site};
    if (!subjects[row->type]) {
        describe_calls(diff, &cause);
        return cause;
    }
    cause.reason = is_worse ? REASON_SLOWER : REASON_FASTER;
    cause.each_ns = row->change_ns;
    const char *change =
        from_to(diff, scaled(diff, row->sides[BEFORE].time_ns), row->sides[AFTER].time_ns);
    /* If the host's code as a whole changed far less than its cost did, its overlap has changed. */
    double whole_change_ns = diff->host_code_ns[AFTER] - scaled(diff, diff->host_code_ns[BEFORE]);
    if (row->type == ROW_HOST_CODE && whole_change_ns / row->change_ns < 0.5)
        cause.message = PHRASE("%s %s: its cost to the run goes %s.", subjects[row->type],
                               describe_overlap(diff, &cause), change);
    else
        cause.message = PHRASE("%s goes %s.", subjects[row->type], change);
    return cause;
}

/* A crowded machine slows the host, and the device only if that is a CPU. It changes no count. */
static void blame_crowding(struct diff *diff, struct cause *cause)
{
    const struct row *row = cause->row;
    enum side slower = row->change_ns > 0 ? AFTER : BEFORE;
    bool is_on_gpu = !diff->reports[slower]->findings.machine.device_is_cpu &&
                     accounts_for(cause, row->sides[BEFORE].device_ns, row->sides[AFTER].device_ns);
    if (!is_crowded(diff, slower) || llabs(cause->count_ns) >= llabs(cause->each_ns) || is_on_gpu ||
        cause->reason == REASON_BLOCKING || cause->reason == REASON_NON_BLOCKING)
        return;
    cause->reason = REASON_CROWDED;
    cause->message = PHRASE("The crowded machine is enough to explain this. %s", cause->message);
}

static const char *crowding_text(const struct diff *diff)
{
    if (is_crowded(diff, BEFORE) && is_crowded(diff, AFTER))
        return "The machine was crowded both times, so times say little about the program. ";
    if (is_crowded(diff, BEFORE) || is_crowded(diff, AFTER))
        return PHRASE("The machine was crowded during the %s %s, and not during the other. ",
                      is_crowded(diff, BEFORE) ? "first" : "second",
                      diff->is_of_parts ? "part" : "run");
    return "";
}

static const char *compose_verdict(struct diff *diff)
{
    int64_t before = scaled(diff, diff->time_ns[BEFORE]), after = diff->time_ns[AFTER];
    const char *opening =
        PHRASE("%s%s", crowding_text(diff), diff->scale == 1 ? "The" : "For as many commands, the");
    const char *noun = diff->is_of_parts ? "part" : "run";
    if (llabs(diff->change_ns) <= alike_share * MAX(before, after))
        return PHRASE("%s %ss take about as long: %s and %s.", opening, noun,
                      show_time(before).text, show_time(after).text);
    const char *verdict = PHRASE("%s second %s is %s: %s.", opening, noun,
                                 speed_text(diff, before, after), from_to(diff, before, after));
    EACH (cause, diff->causes) {
        if ((cause->row->change_ns > 0) != (diff->change_ns > 0))
            continue;
        if (cause->reason == REASON_CROWDED)
            return PHRASE("%s Crowding is enough to explain that; compare runs on an idle machine.",
                          verdict);
        return PHRASE("%s %s", verdict, cause->message);
    }
    return PHRASE("%s No one cause stands out.", verdict);
}

void explain_change(struct diff *diff)
{
    double least_ns =
        least_share_of_run * MAX(scaled(diff, diff->time_ns[BEFORE]), diff->time_ns[AFTER]);
    diff->rest_ns = diff->change_ns;
    EACH (row, diff->rows) {
        if (!is_share_of_run(row) || llabs(row->change_ns) <= least_ns)
            continue;
        least_ns = MAX(least_ns, least_share_of_largest * llabs(row->change_ns));
        struct cause cause = describe(diff, row);
        blame_crowding(diff, &cause);
        *APPEND(diff->causes) = cause;
        diff->rest_ns -= row->change_ns;
    }
    diff->verdict = compose_verdict(diff);
}
