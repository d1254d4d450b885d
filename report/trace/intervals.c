#include "report/trace/intervals.h"

#include "report/trace/records.h"

#include <stdlib.h>
#include <sys/param.h>

struct ring_periods read_ring_periods(const struct trace_file *file)
{
    struct ring_periods periods = {0};
    if (file->size < CLTAP_BLOCK_SIZE)
        return periods;
    const struct cltap_period *listed = (const void *)(file->bytes + sizeof file->header);
    for (size_t i = 0; i < CLTAP_MAX_PERIODS; i++) {
        periods.items[i].begin_ns = __atomic_load_n(&listed[i].begin_ns, __ATOMIC_ACQUIRE);
        periods.items[i].end_ns = __atomic_load_n(&listed[i].end_ns, __ATOMIC_ACQUIRE);
    }
    return periods;
}

bool keep_lasting_periods(struct ring_periods *periods, const struct trace_file *file)
{
    struct ring_periods now = read_ring_periods(file);
    bool has_newest = false;
    for (size_t i = 0; i < CLTAP_MAX_PERIODS; i++) {
        struct cltap_period *period = &periods->items[i];
        if (period->begin_ns != now.items[i].begin_ns)
            period->begin_ns = 0;
        has_newest |= period->begin_ns && period->end_ns == UINT64_MAX;
        /* Of the periods that began since, some chunks may have been missed. */
        period->end_ns = now.items[i].end_ns;
    }
    return has_newest;
}

static int compare_switches(const void *left, const void *right)
{
    const struct cltap_switch *a = left, *b = right;
    return a->at_ns != b->at_ns ? COMPARE(a->at_ns, b->at_ns) : COMPARE(b->is_on, a->is_on);
}

typedef ARRAY(struct held_interval) interval_list;

/* `limits` are in order, and apart. */
static void intersect(struct trace_file *file, interval_list limits)
{
    if (!file->is_partial && !file->intervals.count)
        *APPEND(file->intervals) = (struct held_interval){0, UINT64_MAX};
    typeof(file->intervals) both = {0};
    for (size_t i = 0, j = 0; i < file->intervals.count && j < limits.count;) {
        struct held_interval interval = file->intervals.items[i], limit = limits.items[j];
        struct held_interval common = {MAX(interval.from_ns, limit.from_ns),
                                       MIN(interval.to_ns, limit.to_ns)};
        if (common.from_ns <= common.to_ns)
            *APPEND(both) = common;
        if (interval.to_ns < limit.to_ns)
            i++;
        else
            j++;
    }
    free(file->intervals.items);
    file->intervals = both;
}

void limit_intervals_to_switches(struct trace_file *file)
{
    bool is_excerpt = file->header.options & CLTAP_OPTION_EXCERPT;
    if (!is_excerpt && !(file->header.options & CLTAP_OPTION_PAUSED))
        return;
    ARRAY(struct cltap_switch) switches = {0};
    struct record_walk walk = walk_file(file);
    for (const struct cltap_record *record; (record = next_record(&walk));) {
        if (record->kind == CLTAP_RECORD_SWITCH && record->detail == CLTAP_SWITCH_RECORDING)
            *APPEND(switches) = *(const struct cltap_switch *)record;
        else if (is_excerpt && record->kind != CLTAP_RECORD_THREAD)
            break;
    }
    SORT(switches, compare_switches);
    interval_list on = {0};
    bool is_on = !is_excerpt;
    if (is_on)
        *APPEND(on) = (struct held_interval){0, UINT64_MAX};
    EACH (change, switches) {
        if (change->is_on && !is_on)
            *APPEND(on) = (struct held_interval){change->at_ns, UINT64_MAX};
        else if (!change->is_on && is_on)
            on.items[on.count - 1].to_ns = change->at_ns;
        is_on = change->is_on;
    }
    intersect(file, on);
    file->is_partial = true;
    free(on.items);
    free(switches.items);
}

static int compare_periods(const void *a, const void *b)
{
    return COMPARE(((const struct cltap_period *)a)->begin_ns,
                   ((const struct cltap_period *)b)->begin_ns);
}

void set_intervals_to_periods(struct trace_file *file, struct ring_periods periods)
{
    struct held_interval *run = NULL;
    qsort(periods.items, CLTAP_MAX_PERIODS, sizeof *periods.items, compare_periods);
    for (size_t i = 0; i < CLTAP_MAX_PERIODS; i++) {
        struct cltap_period period = periods.items[i];
        if (!period.begin_ns || period.end_ns < period.begin_ns)
            continue;
        if (!run || period.begin_ns > run->to_ns) {
            run = APPEND(file->intervals);
            run->from_ns = period.begin_ns > file->header.start_ns ? period.begin_ns : 0;
        }
        run->to_ns = MAX(run->to_ns, period.end_ns);
    }
    file->is_partial = file->intervals.count != 1 || run->from_ns || run->to_ns != UINT64_MAX;
}

void limit_intervals(struct trace_file *file, struct held_interval limit)
{
    intersect(file, (interval_list){&limit, 1});
}

/* The first interval that ends at that time or later, or their count. */
static size_t interval_from(const struct trace_file *file, uint64_t ns)
{
    size_t low = 0, high = file->intervals.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->intervals.items[middle].to_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool is_in_interval(const struct trace_file *file, const struct cltap_record *record,
                    size_t *interval)
{
    uint64_t start = record_time(record), end = start;
    if (is_call_record(record))
        end = ((const struct cltap_call *)record)->end_ns ?: UINT64_MAX;
    *interval = interval_from(file, start);
    return *interval < file->intervals.count && end >= file->intervals.items[*interval].from_ns;
}
