#include "report/trace/time_window.h"

#include "report/base/errors.h"
#include "report/base/units.h"
#include "report/trace/excerpt.h"
#include "report/trace/files.h"
#include "report/trace/intervals.h"
#include "report/trace/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SECOND INT64_C(1000000000)
#define DAY (SECOND * 24 * 3600)

/* Processes of one boot share a clock. Others are placed by their wall clocks. */
int64_t start_in_run(const struct trace *trace, const struct trace_file *file)
{
    const struct cltap_header *first = &trace->files.items[0].header, *header = &file->header;
    bool same_clock = memcmp(header->boot_id, first->boot_id, sizeof first->boot_id) == 0;
    int64_t start = same_clock ? header->start_ns - first->start_ns
                               : header->start_unix_ns - first->start_unix_ns;
    return MAX(MIN(start, LONGEST_RUN_NS), 0);
}

static int64_t in_run(const struct trace *trace, const struct trace_file *file, uint64_t ns)
{
    uint64_t start = file->header.start_ns;
    return start_in_run(trace, file) + (int64_t)MIN(MAX(ns, start) - start, LONGEST_RUN_NS);
}

static uint64_t end_of_last_call(struct trace_file *file)
{
    uint64_t end = 0;
    struct record_walk walk = walk_file(file);
    for (const struct cltap_record *record; (record = next_record(&walk));) {
        const struct cltap_call *call = (const void *)record;
        if (record->kind >= CLTAP_RECORD_CALL)
            end = MAX(end, MAX(call->start_ns, call->end_ns));
    }
    return end;
}

struct held_time {
    int64_t start_unix_ns, end_ns;
    ARRAY(struct time_window) intervals;
};

static struct held_time find_held_time(struct trace *trace)
{
    struct held_time held = {.start_unix_ns = trace->files.items[0].header.start_unix_ns};
    EACH (file, trace->files) {
        if (!file->is_partial)
            *APPEND(held.intervals) = (struct time_window){
                start_in_run(trace, file), in_run(trace, file, end_of_last_call(file))};
        EACH (interval, file->intervals)
            *APPEND(held.intervals) = (struct time_window){in_run(trace, file, interval->from_ns),
                                                           in_run(trace, file, interval->to_ns)};
    }
    EACH (interval, held.intervals)
        held.end_ns = MAX(held.end_ns, interval->to_ns);
    return held;
}

static int64_t time_on_date(const struct held_time *held, struct typed_time typed)
{
    long offset = typed.clock.tm_gmtoff;
    typed.clock.tm_isdst = -1;
    time_t seconds = typed.has_zone ? timegm(&typed.clock) - offset : mktime(&typed.clock);
    seconds -= held->start_unix_ns / SECOND;
    seconds = MAX(MIN(seconds, LONGEST_RUN_NS / SECOND), -LONGEST_RUN_NS / SECOND);
    return seconds * SECOND + typed.ns - held->start_unix_ns % SECOND;
}

static int64_t distance_from(const struct held_time *held, int64_t ns)
{
    int64_t least = INT64_MAX;
    EACH (interval, held->intervals)
        least = MIN(least, MAX(MAX(interval->from_ns - ns, ns - interval->to_ns), 0));
    return least;
}

/* Takes the day on which that time is nearest to what the trace holds, and of equals the last. */
static int64_t time_on_best_day(const struct held_time *held, struct typed_time typed)
{
    int64_t best = 0, best_distance = INT64_MAX;
    for (int64_t day = -DAY; day <= held->end_ns + 2 * DAY; day += DAY / 2) {
        struct tm date;
        gmtime_r(&(time_t){held->start_unix_ns / SECOND + day / SECOND}, &date);
        typed.clock.tm_year = date.tm_year;
        typed.clock.tm_mon = date.tm_mon;
        typed.clock.tm_mday = date.tm_mday;
        int64_t ns = time_on_date(held, typed), distance = distance_from(held, ns);
        if (distance <= best_distance) {
            best = ns;
            best_distance = distance;
        }
    }
    return best;
}

static int64_t time_of(const struct held_time *held, struct typed_time typed)
{
    switch (typed.kind) {
    case TYPED_BEFORE_END:
        return held->end_ns - typed.ns;
    case TYPED_TIME_OF_DAY:
        return time_on_best_day(held, typed);
    case TYPED_WITH_DATE:
        return time_on_date(held, typed);
    default:
        return typed.ns;
    }
}

bool find_window(struct trace *trace, struct typed_time from, struct typed_time to,
                 struct time_window *window)
{
    struct held_time held = {0};
    if (from.kind > TYPED_AFTER_START || to.kind > TYPED_AFTER_START)
        held = find_held_time(trace);
    int64_t from_ns = time_of(&held, from), to_ns = time_of(&held, to);
    /* In a run of several days, each time of day may have been put on another. --to is the first
     * such time after --from.
     */
    if (from.kind == TYPED_TIME_OF_DAY && to.kind == TYPED_TIME_OF_DAY && held.end_ns > DAY / 2)
        to_ns = from_ns + ((to_ns - from_ns) % DAY + DAY) % DAY;
    free(held.intervals.items);
    *window = (struct time_window){MAX(from_ns, 0), to_ns};
    if (to.kind == TYPED_NOTHING || to_ns > window->from_ns)
        return true;
    if (to_ns <= from_ns && from.kind != TYPED_NOTHING)
        complain("--to must be later than --from");
    else
        complain("--to is %s before the run began; a time of day is in this machine's zone unless "
                 "it names one",
                 show_time(-to_ns).text);
    return false;
}

bool cut_trace(struct trace *trace, struct time_window window)
{
    bool has_call = false;
    EACH (file, trace->files) {
        int64_t start = start_in_run(trace, file);
        struct held_interval limit = {0, window.to_ns ? 0 : UINT64_MAX};
        if (window.from_ns > start)
            limit.from_ns = file->header.start_ns + (window.from_ns - start);
        if (window.to_ns > start)
            limit.to_ns = file->header.start_ns + (window.to_ns - start);
        limit_intervals(file, limit);
        if (!replace_with_copy(file, write_excerpt, NULL)) {
            complain("cannot cut the trace in %s: %s; set TMPDIR to a folder with room",
                     scratch_folder(), strerror(errno));
            return false;
        }
        has_call |= !file->is_partial || file->intervals.count;
    }
    if (!has_call)
        complain("no call lies in that part of the run; widen --from and --to");
    return has_call;
}
