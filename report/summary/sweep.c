#include "report/summary/sweep.h"

#include "report/model/graph.h"
#include "report/model/lags.h"
#include "report/model/stream.h"

#include <stdlib.h>

/* A job may end with a command that nothing waits for, such as an unmap. */
enum { LONGEST_SLEEP_IN_JOB_NS = 10000000 };

static const struct call *next_command(const struct sweep *sweep)
{
    return call_at(sweep->model, sweep->coming.items[0].index);
}

/* A command that lies unsent for longer than is usual is waiting for the host, so only the last of
 * its delay counts as latency.
 */
static void note_next_delay(struct sweep *sweep)
{
    if (sweep->coming.count == 0)
        return;
    const struct call *next = next_command(sweep);
    int64_t usual = 2 * call_lags(sweep->model, next)->issue_ns;
    int64_t first_use = to_whole(next->first_use_ns);
    sweep->delay_part = first_use > usual ? TIME_FIRST_USE : TIME_LATENCY;
    sweep->delay_from = MAX(ready_at(next), next->device_start - usual - first_use);
}

static inline void charge(struct sweep *sweep, enum time_part part, const struct call *call,
                          int64_t until)
{
    int64_t ns = until - sweep->now;
    if (sweep->process->blanks.count)
        ns -= blank_ns(sweep->process, sweep->now, until);
    sweep->split->parts[part] += ns;
    if (part == TIME_KERNELS)
        sweep->split->hidden_transfers +=
            clamp(sweep->claims[TIME_TRANSFERS].until - sweep->now, 0, ns);
    sweep->now = until;
    if (!call)
        return;
    struct line_time *line = &sweep->sites[call->site].parts[part];
    line->ns += ns;
    line->count += sweep->claims[part].counted != call;
    sweep->claims[part].counted = call;
}

static inline void account_up_to(struct sweep *sweep, int64_t time)
{
    while (sweep->now < time) {
        enum time_part part = __builtin_ctz(sweep->claimed | 1U << TIME_HOST_CODE);
        const struct claim *claim = &sweep->claims[part];
        if (part != TIME_HOST_CODE && claim->until <= sweep->now) {
            sweep->claimed &= ~(1U << part);
            continue;
        }
        int64_t end = part == TIME_HOST_CODE ? time : MIN(time, claim->until);
        if (sweep->coming.count == 0 || sweep->delay_part >= part)
            charge(sweep, part, claim->by, end);
        else if (sweep->delay_from <= sweep->now)
            charge(sweep, sweep->delay_part, next_command(sweep), end);
        else
            charge(sweep, part, claim->by, MIN(end, sweep->delay_from));
    }
}

static inline void claim(struct sweep *sweep, enum time_part part, const struct call *call,
                         int64_t until)
{
    struct claim *claim = &sweep->claims[part];
    if (until >= claim->until) {
        claim->until = until;
        claim->by = call;
        sweep->claimed |= 1U << part;
    }
}

/* Where the running times of such commands are kept; NULL if they are too unlike each other. */
static float *usual_run_ns(const struct sweep *sweep, const struct call *call)
{
    if (call->role == CLTAP_ROLE_KERNEL)
        return &sweep->shapes_run_ns[call->shape];
    return call->bytes <= LATENCY_BOUND_BYTES ? &sweep->sites[call->site].run_ns : NULL;
}

/* A command that sampled timing left out is placed so as to fill its wait, lags and all. The timed
 * ones like it tell better how much of that it ran.
 */
static int64_t run_ns(struct sweep *sweep, const struct call *call)
{
    enum { RECENT_COMMANDS = 64 };
    float *usual = sweep->shapes_run_ns ? usual_run_ns(sweep, call) : NULL;
    if (!usual || is_first_use(call))
        return device_ns(call);
    if (!(call->flags & CALL_TIMED))
        return *usual > 0 ? to_whole(*usual) : device_ns(call);
    *usual += ((float)device_ns(call) - *usual) / (*usual > 0 ? RECENT_COMMANDS : 1);
    return device_ns(call);
}

/* The device's work within a wait is the difference of the running totals at its two ends. */
static void add_device_totals(struct sweep *sweep, uint32_t site, int sign)
{
    struct wait_split *wait = &sweep->sites[site].wait;
    wait->earlier_kernels_ns += sign * sweep->split->parts[TIME_KERNELS];
    wait->earlier_transfers_ns += sign * sweep->split->parts[TIME_TRANSFERS];
    wait->untimed_ns += sign * sweep->split->parts[TIME_UNTIMED];
}

static int64_t next_time(const struct heap *heap)
{
    return heap->count ? heap->items[0].time : INT64_MAX;
}

static void advance(struct sweep *sweep, int64_t time)
{
    for (;;) {
        int64_t next = MIN(next_time(&sweep->coming), next_time(&sweep->behind));
        account_up_to(sweep, MIN(next, time));
        if (next > time)
            return;
        if (next == next_time(&sweep->behind)) {
            add_device_totals(sweep, heap_pop(&sweep->behind).index, 1);
            continue;
        }
        const struct call *call = call_at(sweep->model, heap_pop(&sweep->coming).index);
        note_next_delay(sweep);
        if (call->role != CLTAP_ROLE_MARKER && call->role != CLTAP_ROLE_BARRIER)
            claim(sweep, is_transfer(call) ? TIME_TRANSFERS : TIME_KERNELS, call,
                  call->device_start + run_ns(sweep, call));
    }
}

/* Between the windows of sampled timing, a command's times are estimated from those within them. */
static bool has_times(const struct model *model, const struct call *call)
{
    return call->flags & CALL_TIMED || awaited_command(model, call)->flags & CALL_SAMPLED_OUT;
}

static bool waits_for_untimed(const struct model *model, const struct call *call)
{
    return !has_times(model, call) && (is_command(call) || call->awaited != NO_CALL);
}

static void begin_wait(struct sweep *sweep, const struct call *call)
{
    struct wait_split *wait = &sweep->sites[call->site].wait;
    wait->count++;
    wait->total_ns += host_ns(call);
    wait->max_ns = MAX(wait->max_ns, host_ns(call));
    if (waits_for_untimed(sweep->model, call))
        wait->untimed_ns += host_ns(call);
    if (!has_times(sweep->model, call))
        return;
    /* Its own command is timed, but one before that may not be. */
    claim(sweep, TIME_UNTIMED, call, MIN(sweep->untimed_until, MIN(call->device_start, call->end)));
    wait->command_ns +=
        MAX(MIN(call->end, call->device_end) - MAX(call->start, call->device_start), 0);
    /* With several devices, only what the command depends on is known to be in its way. */
    const struct call *command = awaited_command(sweep->model, call);
    int64_t ahead =
        MIN(sweep->has_one_device ? call->device_start : released_at(command), call->end);
    if (ahead > call->start) {
        add_device_totals(sweep, call->site, -1);
        heap_push(&sweep->behind, (struct heap_entry){ahead, call->site});
    }
}

static enum time_part host_part(const struct model *model, const struct call *call)
{
    if (call->flags & CALL_WAITS)
        return waits_for_untimed(model, call) ? TIME_UNTIMED : TIME_LATENCY;
    if (is_command(call))
        return TIME_OPENCL_CALLS;
    enum cltap_function function = model->sites.items[call->site].function;
    if (call->role == CLTAP_ROLE_SETUP || function == CLTAP_clReleaseContext ||
        function == CLTAP_clReleaseCommandQueue)
        return TIME_SET_UP;
    return call->role == CLTAP_ROLE_BUILD ? TIME_COMPILATION : TIME_OPENCL_CALLS;
}

/* The host code since `before_ns` was sleep, as far as the thread that ends it slept. */
static void note_sleep(struct sweep *sweep, const struct call *call, int64_t before_ns)
{
    const struct model *model = sweep->model;
    const struct call *last = sweep->claims[TIME_HOST_CODE].by,
                      *own_last = call_before(model, call);
    if (!last || !own_last || call->start <= own_last->end)
        return;
    /* Waking up takes a wait for a core, which is then no work either. */
    struct pause pause = model->pauses[call_index(model, call)];
    int64_t idle_ns = pause.slept_ns + (pause.slept_ns > pause.runnable_ns ? pause.runnable_ns : 0);
    double share = (double)idle_ns / (call->start - own_last->end);
    int64_t ns = to_whole(MIN(share, 1) * (sweep->split->parts[TIME_HOST_CODE] - before_ns));
    sweep->split->asleep += ns;
    sweep->sites[last->site].asleep_ns += ns;
    bool is_within_job = sweep->has_unfinished_work && ns < LONGEST_SLEEP_IN_JOB_NS;
    if (share < 0.5 || is_within_job || last->end <= sweep->process->span_start ||
        call->start >= sweep->process->span_end)
        return;
    sweep->split->rest += ns;
    sweep->split->rests++;
    sweep->sites[last->site].rest_ns += ns;
}

/* Quick calls lie somewhere in the host code since `before_ns`, and take their part of it. */
static void move_quick_calls(struct sweep *sweep, const struct call *call, int64_t before_ns)
{
    const struct call *last = sweep->claims[TIME_HOST_CODE].by,
                      *own_last = call_before(sweep->model, call);
    int64_t *parts = sweep->split->parts, host_ns = parts[TIME_HOST_CODE] - before_ns;
    if (!last || !own_last || host_ns <= 0)
        return;
    int64_t gap_ns = MAX(call->start - own_last->end, call->quick_ns);
    int64_t ns = MIN(to_whole((double)call->quick_ns * host_ns / gap_ns), host_ns);
    parts[TIME_HOST_CODE] -= ns;
    parts[TIME_OPENCL_CALLS] += ns;
    sweep->sites[last->site].parts[TIME_HOST_CODE].ns -= ns;
    sweep->sites[call->quick_site].parts[TIME_OPENCL_CALLS].ns += ns;
    sweep->sites[call->quick_site].has_quick_calls = true;
}

void sweep_call(struct sweep *sweep, const struct call *call)
{
    int64_t host_code_ns = sweep->split->parts[TIME_HOST_CODE];
    if (call->own_ns) {
        advance(sweep, call->start - call->own_ns);
        claim(sweep, TIME_PROFILER, call, call->start);
    }
    advance(sweep, call->start);
    if (call->quick_ns)
        move_quick_calls(sweep, call, host_code_ns);
    if (call->flags & CALL_HAS_PAUSE)
        note_sleep(sweep, call, host_code_ns);
    struct site_times *site = &sweep->sites[call->site];
    site->jobs += site->last_job != sweep->split->rests + 1;
    site->last_job = sweep->split->rests + 1;
    if (is_command(call) || call->flags & CALL_WAITS)
        sweep->has_unfinished_work = !(call->flags & CALL_WAITS);
    claim(sweep, host_part(sweep->model, call), call, call->end);
    claim(sweep, TIME_HOST_CODE, call, call->end);
    if (call->flags & CALL_WAITS)
        begin_wait(sweep, call);
    if (!is_command(call))
        return;
    if (!has_times(sweep->model, call)) {
        sweep->untimed_until = MAX(sweep->untimed_until, call->device_end);
        return;
    }
    bool is_next = call->device_start < next_time(&sweep->coming);
    heap_push(&sweep->coming,
              (struct heap_entry){call->device_start, call_index(sweep->model, call)});
    if (is_next)
        note_next_delay(sweep);
}

void sweep_finish(struct sweep *sweep)
{
    const struct process *process = sweep->process;
    advance(sweep, process->end);
    sweep->split->total =
        sweep->now - process->start - blank_ns(process, process->start, sweep->now);
    free(sweep->coming.items);
    free(sweep->behind.items);
}
