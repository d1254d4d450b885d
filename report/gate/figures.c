#include "report/gate/figures.h"

#include "report/base/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(EXACT_FIGURES < 32, "a set of figures is 32 bits");

const struct counts no_counts;

const char *figure_key(enum figure figure)
{
    static char keys[FIGURE_COUNT][32] = {
#define COUNTER(name, type) [FIGURE_OF_##name] = #name,
#define EXACT_COUNTER(name, figure) [FIGURE_##figure] = #figure,
#include "report/model/counters.def"
#undef COUNTER
        [FIGURE_UNTIMED_COMMANDS] = "untimed_commands",
        [FIGURE_DROPPED_RECORDS] = "dropped_records",
        [FIGURE_QUIET_NS] = "quiet_ns",
        [FIGURE_WALL_NS] = "wall_ns",
        [FIGURE_SPAN_NS] = "span_ns",
    };
    /* counters.def has the exact ones in capitals, which the preprocessor cannot lower. */
    if (isupper((unsigned char)keys[figure][0]))
        for (char *letter = keys[figure]; *letter; letter++)
            *letter = tolower((unsigned char)*letter);
    return keys[figure];
}

enum quantity_kind figure_kind(enum figure figure)
{
    if (strstr(figure_key(figure), "_ns"))
        return QUANTITY_TIME;
    return strstr(figure_key(figure), "bytes") ? QUANTITY_BYTES : QUANTITY_COUNT;
}

void add_tally(struct figures *sum, const struct tally *tally)
{
#define COUNTER(name, type) sum->of[FIGURE_OF_##name] += tally->name;
#define EXACT_COUNTER(name, figure) sum->of[FIGURE_##figure] += tally->name;
#include "report/model/counters.def"
#undef COUNTER
    sum->of[FIGURE_UNTIMED_COMMANDS] += tally->commands - tally->timed_commands;
}

bool has_counts(const struct counts *counts)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (counts->of[figure].high)
            return true;
    return false;
}

/* A sum stops at the largest count that a baseline may state, so that none overflows. */
void add_counts(struct counts *sum, const struct counts *part)
{
    const int64_t largest = INT64_C(1) << 60;
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        sum->of[figure].low = MIN(sum->of[figure].low + part->of[figure].low, largest);
        sum->of[figure].high = MIN(sum->of[figure].high + part->of[figure].high, largest);
    }
}

bool counts_are_unchanged(const void *before, const void *now)
{
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++) {
        struct range_seen old = ((const struct counts *)before)->of[figure];
        int64_t value = ((const struct counts *)now)->of[figure].high, spread = old.high - old.low;
        if (value < old.low - spread || value > old.high + spread)
            return false;
    }
    return true;
}

static const void *keep(struct copies *copies, const void *bytes, size_t size)
{
    uint32_t number = index_add(&copies->index, bytes, size);
    if (number == copies->kept.count)
        *APPEND(copies->kept) = memcpy(pool_zeroed(copies->pool, size, 1), bytes, size);
    return copies->kept.items[number];
}

const struct counts *keep_counts(struct copies *copies, const struct counts *counts)
{
    return keep(copies, counts, sizeof *counts);
}

const char *keep_text(struct copies *copies, const char *text)
{
    return text ? keep(copies, text, strlen(text) + 1) : NULL;
}

void copies_free(struct copies *copies)
{
    index_free(&copies->index);
    free(copies->kept.items);
}
