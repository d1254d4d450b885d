/* A file may hold only some *intervals* of its process's time. A ring holds the periods that its
 * header lists as whole. A paused file holds the time from each switch on to the next switch off.
 * --from and --to narrow either:
 *
 *     periods      [------][------]        [------]
 *     switches  ---------]     [-----------------------
 *     intervals    [-----]     [--]        [------]
 */
#ifndef REPORT_TRACE_INTERVALS_H
#define REPORT_TRACE_INTERVALS_H

#include "report/trace/trace.h"

struct ring_periods {
    struct cltap_period items[CLTAP_MAX_PERIODS];
};

/* Of a mapped ring, as they are at this moment. */
struct ring_periods read_ring_periods(const struct trace_file *file);

/* Drops the periods that a running ring has overwritten since they were read. False if that leaves
 * out the one that was then being written.
 */
bool keep_lasting_periods(struct ring_periods *periods, const struct trace_file *file);

void set_intervals_to_periods(struct trace_file *file, struct ring_periods periods);

/* Narrows the intervals to the time in which recording was on. Does nothing unless the file was
 * paused or is an excerpt.
 */
void limit_intervals_to_switches(struct trace_file *file);

/* Narrows the intervals to `limit`. A whole file, which lists no intervals, counts as one of all
 * time.
 */
void limit_intervals(struct trace_file *file, struct held_interval limit);

/* Whether a record with a time overlaps an interval; a call that never returned lasts for ever.
 * `interval` gets the first that does not end before the record, or their count.
 */
bool is_in_interval(const struct trace_file *file, const struct cltap_record *record,
                    size_t *interval);

#endif
