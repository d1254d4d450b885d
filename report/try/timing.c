/* The test is Mann and Whitney's: of all pairs of a run from each side, it counts those that go
 * against the medians. A busy machine only ever makes a run longer, so each side's longest is left
 * out. With five runs a side, no pair of the rest may go against, which is so by chance about one
 * time in twenty.
 */
#include "report/try/timing.h"

#include "report/base/numbers.h"
#include "report/base/samples.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* How far below its mean that count must lie, in standard deviations. */
static const double DEVIATIONS = 2.1;

/* A change of under 2% is not worth a plan. With fewer than four runs, chance alone often puts all
 * of one side first. It then takes 10%, unless there are three that lie close together.
 */
static const double LEAST_SHARE = 0.02, LEAST_SHARE_OF_FEW = 0.1;
enum { FEW_RUNS = 4 };

static struct timing summarise(int64_t *times, size_t count)
{
    sort_values(times, count);
    return (struct timing){median_of(times, count), times[0], times[count - 1]};
}

struct comparison compare_times(int64_t *before, int64_t *after, size_t count)
{
    struct comparison comparison = {summarise(before, count), summarise(after, count),
                                    NO_DIFFERENCE};
    int64_t saving = saving_of(&comparison);
    size_t against = 0, used = count > FEW_RUNS ? count - 1 : count;
    for (size_t i = 0; i < used; i++)
        for (size_t k = 0; k < used; k++)
            against += saving > 0 ? before[i] <= after[k] : before[i] >= after[k];
    double pairs = (double)used * used;
    double allowed = pairs / 2 - DEVIATIONS * sqrt(pairs * (2.0 * used + 1) / 12);
    int64_t spread = MAX(before[count - 1] - before[0], after[count - 1] - after[0]);
    bool is_steady = count >= FEW_RUNS || (count == FEW_RUNS - 1 && llabs(saving) > 2 * spread);
    double least = (is_steady ? LEAST_SHARE : LEAST_SHARE_OF_FEW) * comparison.before.median_ns;
    if (against <= MAX(allowed, 0) && llabs(saving) > least)
        comparison.difference = saving > 0 ? FASTER : SLOWER;
    return comparison;
}
