/* A figure is a number that the gate can judge: a counter of counters.def, or one of a few more.
 *
 * The exact figures, such as FIGURE_H2D_BYTES, are the same in every run, and make up a baseline.
 * The others, such as FIGURE_OF_host_ns, are for budgets and --time.
 */
#ifndef REPORT_GATE_FIGURES_H
#define REPORT_GATE_FIGURES_H

#include "report/base/index.h"
#include "report/base/quantity.h"
#include "report/model/opencl_names.h"
#include "report/model/tally.h"

enum figure {
#define COUNTER(name, type)
#define EXACT_COUNTER(name, figure) FIGURE_##figure,
#include "report/model/counters.def"
#undef COUNTER
    EXACT_FIGURES,                         /* the number of those above */
    LAST_EXACT_FIGURE = EXACT_FIGURES - 1, /* so that the next follows with no gap */
#define COUNTER(name, type) FIGURE_OF_##name,
#define EXACT_COUNTER(name, figure)
#include "report/model/counters.def"
#undef COUNTER
    FIGURE_UNTIMED_COMMANDS,
    FIGURE_DROPPED_RECORDS, /* always 0, as a run that dropped any is not judged */
    FIGURE_QUIET_NS, /* device time, had each command been as quick as the quickest tenth like it */
    FIGURE_WALL_NS,
    FIGURE_SPAN_NS,
    FIGURE_COUNT,

    FIGURE_CALLS = FIGURE_OF_calls,
    FIGURE_BYTES = FIGURE_OF_bytes,
    FIGURE_HOST_NS = FIGURE_OF_host_ns,
    FIGURE_DEVICE_NS = FIGURE_OF_device_ns,
};

/* Sets of exact figures. */
#define FIGURE_BIT(figure) (UINT32_C(1) << (figure))
#define ALL_FIGURES (FIGURE_BIT(EXACT_FIGURES) - 1)
#define VERSION_1_FIGURES (FIGURE_BIT(FIGURE_FAILED_CALLS + 1) - 1)

const char *figure_key(enum figure figure); /* as baselines and budgets write it */
enum quantity_kind figure_kind(enum figure figure);

/* Which queries fail depends on the machine's drivers, and how often on timing. */
static inline bool repeats_exactly(enum cltap_function function, enum figure figure)
{
    return figure != FIGURE_FAILED_CALLS || !is_query(function);
}

/* Of one run. */
struct figures {
    int64_t of[FIGURE_COUNT];
};

void add_tally(struct figures *sum, const struct tally *tally);

/* Each exact figure's lowest and highest value over several runs. */
struct counts {
    struct range_seen {
        int64_t low, high;
    } of[EXACT_FIGURES];
};

extern const struct counts no_counts;

bool has_counts(const struct counts *counts);
void add_counts(struct counts *sum, const struct counts *part);

/* The most that passes. A count that varies will now and then top the highest that a few runs saw,
 * so the range is widened by its own width: counts of 10 to 12 allow 14.
 */
static inline int64_t ceiling_of(const struct counts *counts, enum figure figure)
{
    return 2 * counts->of[figure].high - counts->of[figure].low;
}

/* Whether each of today's highest counts lies within the widened range. Takes two struct counts. */
bool counts_are_unchanged(const void *before, const void *now);

/* Keeps one copy of each value, since the sites of a large suite have few distinct counts and
 * names. Starts out zeroed but for the pool, which holds the copies.
 */
struct copies {
    struct pool *pool;
    struct index index;
    ARRAY(const void *) kept;
};

const struct counts *keep_counts(struct copies *copies, const struct counts *counts);
const char *keep_text(struct copies *copies, const char *text); /* keeps NULL */
void copies_free(struct copies *copies);

#endif
