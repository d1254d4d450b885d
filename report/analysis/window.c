#include "report/analysis/window.h"

#include "report/base/text.h"
#include "report/base/units.h"
#include "report/trace/trace.h"

#include <time.h>

enum { MAX_NAMED = 4, MILLISECOND = 1000000, SECOND = 1000000000 };

/* Gives the milliseconds, or -1 if the trace has no date. */
static int local_time_at(const struct model *model, int64_t ns, struct tm *local)
{
    uint64_t origin = model->trace->files.items->header.start_unix_ns, unix_ns = origin + ns;
    time_t seconds = (time_t)(unix_ns / SECOND);
    return origin && localtime_r(&seconds, local) ? (int)(unix_ns % SECOND / MILLISECOND) : -1;
}

const char *wall_clock_text(const struct model *model, int64_t ns)
{
    struct tm local;
    char date[32], zone[8];
    int milliseconds = local_time_at(model, ns, &local);
    if (milliseconds < 0 || !strftime(date, sizeof date, "%FT%T", &local) ||
        !strftime(zone, sizeof zone, "%z", &local))
        return NULL;
    return pool_printf(model->pool, "%s.%03d%.3s:%s", date, milliseconds, zone, zone + 3);
}

const char *time_of_day_text(const struct model *model, int64_t ns)
{
    struct tm local;
    char clock[16], day[48];
    int milliseconds = local_time_at(model, ns, &local);
    if (milliseconds < 0 || !strftime(clock, sizeof clock, "%T", &local) ||
        !strftime(day, sizeof day, "%Z on %F", &local))
        return NULL;
    return pool_printf(model->pool, "%s.%03d %s", clock, milliseconds, day);
}

static bool holds_only_parts(const struct model *model)
{
    EACH (process, model->processes)
        if (process->file->is_partial)
            return true;
    return false;
}

struct window report_window(const struct model *model)
{
    struct window window = {model->narrowed || holds_only_parts(model), INT64_MAX, 0};
    EACH (process, model->processes) {
        if (process->tally.calls) {
            window.from_ns = MIN(window.from_ns, process->start);
            window.to_ns = MAX(window.to_ns, process->end);
        }
    }
    if (model->from_ns || window.from_ns == INT64_MAX)
        window.from_ns = model->from_ns;
    window.to_ns = model->to_ns ? model->to_ns : MAX(window.to_ns, window.from_ns);
    return window;
}

/* To the millisecond, as a window may lie hours into a run. */
static const char *between(struct pool *pool, int64_t from, int64_t to)
{
    int decimals = to - from < 10000000 ? 6 : 3;
    return pool_printf(pool, "%.*f s to %.*f s", decimals, from / 1e9, decimals, to / 1e9);
}

static const char *choices_text(struct pool *pool, const struct narrowing *narrowing)
{
    const char *text = "";
    EACH (pid, narrowing->pids)
        text = pool_printf(pool, "%s, process %u", text, *pid);
    EACH (queue, narrowing->queues)
        text = pool_printf(pool, "%s, queue %u", text, *queue);
    EACH (pattern, narrowing->scopes)
        text = pool_printf(pool, "%s, scope %s", text, printable_text(pool, *pattern));
    return *text ? pool_printf(pool, " Only %s.", text + strlen(", ")) : "";
}

static const char *cause_text(const struct model *model)
{
    uint32_t options = 0;
    EACH (process, model->processes)
        options |= process->file->is_partial ? process->options : 0;
    if (options & CLTAP_OPTION_RING)
        return "The trace is a ring, which keeps only the latest calls and those around slow "
               "moments";
    return options & CLTAP_OPTION_PAUSED ? "Recording was paused for the rest"
                                         : "The trace was paused, or cut to this part";
}

/* Of the first process that has any. With --scope, blanks also lie between its ranges. */
static const char *gaps_text(const struct model *model, const struct narrowing *narrowing)
{
    EACH (process, model->processes) {
        const char *text = "";
        size_t count = 0;
        EACH (blank, process->blanks)
            if (blank->start > process->start && blank->end < process->end && count++ < MAX_NAMED)
                text = pool_printf(model->pool, "%s, %s", text,
                                   between(model->pool, blank->start, blank->end));
        if (count && !narrowing->scopes.count)
            return pool_printf(model->pool, "; it lacks %s%s", text + strlen(", "),
                               count > MAX_NAMED ? pool_printf(model->pool, " and %s more gaps",
                                                               show_count(count - MAX_NAMED).text)
                                                 : "");
    }
    return "";
}

const char *describe_window(const struct model *model, const struct narrowing *narrowing)
{
    struct window window = report_window(model);
    if (!window.is_part)
        return NULL;
    struct pool *pool = model->pool;
    const char *begins = time_of_day_text(model, window.from_ns);
    return pool_printf(pool, "%s into it%s%s.%s%s", between(pool, window.from_ns, window.to_ns),
                       begins ? ", beginning at " : "", text_or(begins, ""),
                       choices_text(pool, narrowing),
                       holds_only_parts(model) ? pool_printf(pool, " %s%s.", cause_text(model),
                                                             gaps_text(model, narrowing))
                                               : "");
}
