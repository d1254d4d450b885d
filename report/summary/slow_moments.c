/* Finds the calls and commands that took far longer than their like.
 *
 * Each is measured in several ways (enum slowness), so that a slow moment is put down to its cause
 * and not to the wait behind it. Launches are alike if they are of one kernel and about one work
 * size; anything else, if it is from one line and of about one size. The first use of a buffer is
 * held only to other first uses, as a service may make one for each request. What is usual is known
 * only after the pass, so each such set keeps its few longest until then.
 */
#include "report/summary/parts.h"

#include <stdlib.h>

enum {
    LEAST_SLOW_NS = 1000000,
    TIMES_THE_USUAL = 10,
    LEAST_TO_COMPARE = 8,
    /* With fewer values than this, p95 may be the slow one itself. */
    LEAST_FOR_P95 = 40,
    ENOUGH_FOR_USUAL = 256,
    KEPT_OF_LIKE = 8,
    /* The second pass may yet drop some. */
    MAX_CANDIDATES = 4 * MAX_SLOW_MOMENTS,
};

/* Calls that are held to each other. Those of one site, or of one kernel, form a list. */
struct like {
    struct like *next;
    unsigned kind; /* its size class, doubled, and 1 more if it is of first uses of buffers */
    struct samples times;
    ARRAY(struct slow_moment) longest;
};

struct finder {
    const struct model *model;
    struct like **by_site; /* and by enum slowness */
    struct like **by_kernel;
    uint8_t *size_classes; /* by shape */
    ARRAY(struct like *) likes;
    struct pool *pool;
    uint32_t sample_limit;
    uint32_t unwaited_flags; /* of the commands since the last wait, together */
    bool is_touching;        /* what is being measured includes the first use of a buffer */
};

static struct like *new_like(struct finder *finder, struct like **list, unsigned kind)
{
    struct like *like = POOL_ARRAY(finder->pool, struct like, 1);
    *like = (struct like){*list, kind, .times.limit = finder->sample_limit};
    return *APPEND(finder->likes) = *list = like;
}

static inline struct like *like_of(struct finder *finder, struct like **list, int size_class)
{
    unsigned kind = 2 * size_class + finder->is_touching;
    for (struct like *like = *list; like; like = like->next)
        if (like->kind == kind)
            return like;
    return new_like(finder, list, kind);
}

static void keep_if_longest(struct like *like, struct slow_moment moment)
{
    if (like->longest.count < KEPT_OF_LIKE) {
        *APPEND(like->longest) = moment;
        return;
    }
    struct slow_moment *shortest = like->longest.items;
    EACH (kept, like->longest)
        shortest = kept->duration_ns < shortest->duration_ns ? kept : shortest;
    if (moment.duration_ns > shortest->duration_ns)
        *shortest = moment;
}

ALWAYS_INLINE void measure(struct finder *finder, const struct call *call, enum slowness how,
                           int size_class, int64_t from, int64_t to)
{
    struct like **list = how == SLOW_ON_DEVICE && call->role == CLTAP_ROLE_KERNEL
                             ? &finder->by_kernel[call->kernel]
                             : &finder->by_site[(size_t)call->site * SLOWNESS_COUNT + how];
    struct like *like = like_of(finder, list, size_class);
    samples_add(&like->times, MAX(to - from, 0));
    if (to - from >= LEAST_SLOW_NS && (like->times.count > 1 || !finder->is_touching))
        keep_if_longest(like, (struct slow_moment){.call = call_index(finder->model, call),
                                                   .how = how,
                                                   .start = from,
                                                   .duration_ns = to - from});
}

static void see(void *state, const struct call *call)
{
    struct finder *finder = state;
    bool waits = call->flags & CALL_WAITS, is_timed = call->flags & CALL_TIMED;
    uint32_t flags = finder->unwaited_flags | call->flags;
    finder->unwaited_flags = waits ? 0 : flags;
    if (call->flags & CALL_FIRST_LAUNCH || call->role == CLTAP_ROLE_SETUP ||
        call->role == CLTAP_ROLE_BUILD)
        return;
    int size = call->bytes && call->role != CLTAP_ROLE_POLL ? size_class(call->bytes) : 0;
    finder->is_touching = flags & CALL_FIRST_TOUCH;
    if (waits && !(flags & CALL_FIRST_LAUNCH))
        measure(finder, call, SLOW_WAIT, size, call->start, call->end);
    finder->is_touching = call->flags & CALL_FIRST_TOUCH;
    if (!waits)
        measure(finder, call, SLOW_CALL, size, call->start, call->end);
    else if (is_timed)
        measure(finder, call, SLOW_TO_RETURN, size, MAX(call->start, call->device_end), call->end);
    if (!is_timed_command(call))
        return;
    measure(finder, call, SLOW_TO_START, size, MAX(ready_at(call), waits ? 0 : call->end),
            call->device_start);
    measure(finder, call, SLOW_ON_DEVICE,
            call->role == CLTAP_ROLE_KERNEL ? finder->size_classes[call->shape] : size,
            call->device_start, call->device_end);
}

static struct visitor open_part(const struct summarising *work)
{
    const struct model *model = work->model;
    struct pool *pool = pool_create();
    struct finder *finder = POOL_ARRAY(pool, struct finder, 1);
    *finder = (struct finder){
        .model = model,
        .by_site = POOL_ARRAY(pool, struct like *, model->sites.count * SLOWNESS_COUNT),
        .by_kernel = POOL_ARRAY(pool, struct like *, model->kernels.count),
        .size_classes = POOL_ARRAY(pool, uint8_t, model->shapes.count),
        .pool = pool,
        .sample_limit = MIN(samples_limit(model->sites.count * SLOWNESS_COUNT), ENOUGH_FOR_USUAL),
    };
    for (size_t i = 0; i < model->shapes.count; i++)
        finder->size_classes[i] = size_class(shape_work_items(&model->shapes.items[i]));
    return (struct visitor){see, finder, .roles = 0};
}

/* Calls with no role are in the stream only when they are slow, so the rest come from the tally. */
static struct spread with_quick_calls(const struct model *model, const struct like *like,
                                      struct spread times)
{
    const struct call *call = call_at(model, like->longest.items->call);
    const struct tally *tally = &model->sites.items[call->site].tally;
    if (call->role != CLTAP_ROLE_OTHER || tally->calls / 2 <= times.count)
        return times;
    int64_t quick_ns = MAX(tally->host_ns - times.total, 0) / (tally->calls - times.count);
    return (struct spread){.count = tally->calls,
                           .median = quick_ns,
                           .p95 = tally->calls / 20 > times.count ? quick_ns : times.median};
}

static void add_outliers(struct summary *summary, const struct like *like, struct spread times)
{
    int64_t least_ns = TIMES_THE_USUAL * times.median;
    if (times.count >= LEAST_FOR_P95)
        least_ns = MAX(least_ns, 2 * times.p95);
    size_t outliers = 0;
    EACH (moment, like->longest)
        outliers += moment->duration_ns >= least_ns;
    if (outliers * LEAST_TO_COMPARE > times.count)
        return;
    EACH (moment, like->longest) {
        moment->usual_ns = times.median;
        if (moment->duration_ns >= least_ns)
            *APPEND(summary->slowest) = *moment;
    }
}

static int longest_first(const void *a, const void *b)
{
    const struct slow_moment *x = a, *y = b;
    return x->duration_ns != y->duration_ns ? COMPARE(y->duration_ns, x->duration_ns)
                                            : COMPARE(x->start, y->start);
}

static void close_part(const struct summarising *work, void *state)
{
    struct finder *finder = state;
    struct summary *summary = work->summary;
    EACH (like, finder->likes) {
        struct spread times = samples_finish(&(*like)->times);
        if ((*like)->longest.count)
            add_outliers(summary, *like, with_quick_calls(work->model, *like, times));
        free((*like)->longest.items);
    }
    SORT(summary->slowest, longest_first);
    summary->slowest.count = MIN(summary->slowest.count, MAX_CANDIDATES);
    free(finder->likes.items);
    pool_destroy(finder->pool);
}

const struct summary_part slow_moments_part = {open_part, close_part};
